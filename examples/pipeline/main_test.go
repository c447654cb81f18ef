package main

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestPiecesJoinUp(t *testing.T) {
	ramp := make([]float32, 10007)
	for i := range ramp {
		ramp[i] = float32(i)
	}
	for _, pieces := range []int{1, 3, 8} {
		out := smooth(ramp, pieces)
		require.Len(t, out, len(ramp)-window+1)
		for i, v := range out {
			require.Equal(t, float32(i)+(window-1)/2.0, v, "in %d pieces", pieces)
		}
	}
	require.Empty(t, smooth(ramp[:5], 2))
}
