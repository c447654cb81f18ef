package launch_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/nugo-gpu/nugo/runtime/internal/record"
	"github.com/nugo-gpu/nugo/runtime/launch"
	"github.com/nugo-gpu/nugo/runtime/nu"
)

func TestKeepIsChecked(t *testing.T) {
	use(t, separate+" NU_CHECK=1")
	dst, src := ramp(10), ramp(10)
	release := nu.Keep(&struct{ src []uint32 }{src})
	run(blurSlices, plain, 8, 1, dst, src)
	src[3]++
	requireFailure(t, func() { run(blurSlices, plain, 8, 1, dst, src) }, "NU_CHECK: src has changed", "keep_test.go:16")
	requireFailure(t, release, "has changed")
}

// A small loop runs as plain Go, where the runtime sees none of its stores.
func TestSmallLoopEndsKeeping(t *testing.T) {
	x := ramp(10)
	defer nu.Keep(x)()
	use(t, separate)
	list := traced(t, func() { sum(totalSlice, plain, 10, 1, x); sum(totalSlice, plain, 10, 1, x) })
	require.Len(t, list.of(record.Upload), 1)

	use(t, "")
	require.False(t, run(addSlices, plain, 10, 1, x, x))
	addInGo(1, x, x, 10, 1)
	use(t, separate)
	require.Equal(t, totalInGo(x, 1), sum(totalSlice, plain, 10, 1, x))
}

// A scope keeps its slices alive, so it must let go of those that a time-step loop makes and drops.
func TestScopeDoesNotGrowWithGarbage(t *testing.T) {
	use(t, shared)
	var scope launch.Scope
	defer scope.Sync()
	list := traced(t, func() {
		for range 40 {
			run(blurSlices, launch.Options{Scope: &scope}, 1<<20-2, 1, make([]uint32, 1<<20), make([]uint32, 1<<20))
		}
	})
	require.LessOrEqual(t, len(list.of(record.Declare))-len(list.of(record.Free)), 8)
}
