package opencl

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/nugo-gpu/nugo/internal/plan"
	"github.com/nugo-gpu/nugo/runtime/nu"
)

// The grids here are also larger than the machine at hand would get, and all launches share one set of counters.
func TestEachTileRunsOnce(t *testing.T) {
	for name, prefix := range map[string]string{"by processor": "", "by thread": "#undef __linux__\n"} {
		t.Run(name, func(t *testing.T) {
			p := &printer{defined: map[string]bool{}}
			p.helper("nu_next_tile", cursorHelper)
			kernel, err := nu.Compile(prefix+p.helpers.String()+`kernel void count(global uint *runs, global uint *claims, ulong tiles) {
				for (nu_cursor c = {0, 0, nu_home(claims), get_global_size(0)}; nu_next_tile(&c, claims, tiles);) atomic_inc(runs + c.tile);
			}`, "count")
			require.NoError(t, err)
			claims := nu.New[uint32](plan.ClaimBytes / 4)
			for _, tiles := range []int{1, 2, 3, 127, 128, 129, 1000, 70001} {
				for _, items := range []int{1, 2, 3, 64, plan.MaxClaimers} {
					runs := nu.New[uint32](tiles + 1)
					require.NoError(t, kernel.Launch(nu.Grid(min(items, tiles)).Group(1), nu.InOut(runs), nu.InOut(claims), uint64(tiles)))
					require.True(t, slices.Equal(append(slices.Repeat([]uint32{1}, tiles), 0), runs.Read()), "%d tiles, %d work-items", tiles, items)
				}
			}
		})
	}
}
