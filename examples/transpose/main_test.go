package main

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/nugo-gpu/nugo/runtime/nu"
)

func Example() {
	main()
	// Output: [1 4 2 5 3 6]
}

func TestPartialTiles(t *testing.T) {
	const rows, cols = 3*side + 1, 2*side - 1
	m := nu.New2[float32](rows, cols)
	for i := range rows * cols {
		m.Set(i/cols, i%cols, float32(i))
	}
	turned, err := transpose(m)
	require.NoError(t, err)
	for i := range rows * cols {
		require.Equal(t, float32(i), turned.At(i%cols, i/cols))
	}
}
