package engine

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nugo-gpu/nugo/internal/plan"
	"github.com/nugo-gpu/nugo/runtime/internal/settings"
)

// On a GPU, a work-item runs one tile or one group of a sweep. Neither may grow with the loop.
func TestFineTilesDoNotGrow(t *testing.T) {
	for buckets, size := range map[int64]int64{0: fineTile, 256: 256 * finePerBucket} {
		for _, trips := range []int64{4096, 100_003, 10_000_000, 1 << 40} {
			head := &instance{Plan: plan.Plan{Order: &plan.Order{TileBytes: 1, Buckets: []plan.Buckets{{Len: plan.Bound{Param: -1, Const: buckets}}}}}}
			o := &ordered{Progress: new(plan.Progress), head: head, config: new(settings.Settings), trips: trips, whole: placement{work: 8 * trips}, grain: fine}
			require.True(t, o.cut(nil))
			assert.Equal(t, size, o.Size, "%d iterations", trips)
			assert.Equal(t, min(trips, maxPiece)/size, o.Tiles, "%d iterations", trips)
			assert.EqualValues(t, fineRadix, o.Radix, "%d iterations", trips)
		}
	}
}
