package launch_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/nugo-gpu/nugo/internal/plan"
	"github.com/nugo-gpu/nugo/runtime/internal/record"
	"github.com/nugo-gpu/nugo/runtime/launch"
)

func exact(s sketch) *launch.Loop { return s.with(func(p *plan.Plan) { p.Exact = true }).loop() }

var exactBlur, exactEven = exact(blur("dst", "src")), exact(add(2, "dst", "src"))

// useSmallCache makes slices of some thousands of elements too large for the device's cache.
func useSmallCache(t *testing.T) {
	use(t, shared)
	d := usedDevice(t)
	cache := d.Cache
	d.Cache = 8 << 10
	t.Cleanup(func() { d.Cache = cache })
}

func TestTimeStepsRunTileByTile(t *testing.T) {
	const n, steps = 8000, 6
	useSmallCache(t)
	x, y, a, b := ramp(n), ramp(n), ramp(n), ramp(n)
	launches := traced(t, func() {
		var scope launch.Scope
		defer scope.Sync()
		for range steps {
			run(exactBlur, launch.Options{Scope: &scope}, n-2, 1, y, x)
			blurInGo(b, a, n-2, 1)
			x, y, a, b = y, x, b, a
		}
	}).of(record.Launch)
	require.Equal(t, a, x)
	require.Equal(t, b, y)
	require.Greater(t, len(launches), 4*steps)
	for _, e := range launches[:steps] {
		require.Less(t, e.Uses[0].Offset+e.Uses[0].Bytes, int64(n), "every step starts before any is a quarter done")
	}
}

func TestChainsOverAliasesMatchPlainSlices(t *testing.T) {
	const size = 3000
	useSmallCache(t)
	for seed := range uint64(6) {
		rng, memory, model := rand.New(rand.NewPCG(seed, 2)), ramp(5*size), ramp(5*size)
		var scope launch.Scope
		o := launch.Options{Scope: &scope}
		for range 120 {
			// Slices are mostly whole, and otherwise shifted against those of other launches.
			p, q := rng.IntN(4)*size+rng.IntN(2)*rng.IntN(size), rng.IntN(4)*size+rng.IntN(2)*rng.IntN(9)
			n, k, at := size-2-rng.IntN(2)*rng.IntN(size-2), rng.Uint32(), rng.IntN(len(memory))
			switch rng.IntN(24) {
			case 0:
				scope.Reads(memory, "[#]", at)
				require.Equal(t, model[at], memory[at])
			case 1:
				scope.Sets(memory, "[#]", at)
				memory[at], model[at] = k, k
			case 2:
				require.Equal(t, totalInGo(model[p:p+n], k), sum(totalSlice, o, n, k, memory[p:]))
			case 3:
				launch.Move(&scope, memory[p:p+9], memory[q:])
				copy(model[p:p+9], model[q:])
			case 4, 5, 6, 7, 8:
				if !run(exactEven, o, n/2, k, memory[p:p+size], memory[q:q+size]) {
					addInGo(2, memory[p:], memory[q:], n/2, k)
				}
				addInGo(2, model[p:], model[q:], n/2, k)
			default:
				if p < q+size && q < p+size {
					continue
				}
				require.True(t, run(exactBlur, o, n, k, memory[p:p+size], memory[q:q+size]))
				blurInGo(model[p:], model[q:], n, k)
			}
		}
		scope.Sync()
		require.True(t, slices.Equal(model, memory), "seed %d", seed)
	}
}
