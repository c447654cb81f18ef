package plan

import (
	"testing"

	"github.com/stretchr/testify/require"
)

// A loop that tests with != is counted only if its index gets to the bound without wrapping.
func TestTripsUntilEqual(t *testing.T) {
	for _, down := range []bool{false, true} {
		h := Header{Cmp: "!=", Down: down, Bits: 8, Signed: true}
		for low := -128; low < 128; low += 17 {
			for high := -128; high < 128; high += 3 {
				for step := -3; step <= 3; step++ {
					i, want := low, int64(0)
					for ; i != high && i == int(int8(i)) && want < 300; want++ {
						i += step * map[bool]int{false: 1, true: -1}[down]
					}
					got, ok := h.Trips(uint64(low), uint64(high), uint64(step))
					require.Equal(t, i == high, ok, "%d to %d by %d, down %v", low, high, step, down)
					if ok {
						require.Equal(t, want, got)
					}
				}
			}
		}
	}
}
