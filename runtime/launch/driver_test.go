package launch_test

import (
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/nugo-gpu/nugo/internal/plan"
	"github.com/nugo-gpu/nugo/runtime/internal/cl"
	"github.com/nugo-gpu/nugo/runtime/internal/settings"
	"github.com/nugo-gpu/nugo/runtime/launch"
	"github.com/nugo-gpu/nugo/runtime/nu"
)

func TestDroppedStreamsHoldNoQueues(t *testing.T) {
	settings.Set(parse(shared))
	a := nu.New[uint32](4)
	var queues atomic.Int64
	defer intercept(func(call string) cl.Status {
		if call == "clCreateCommandQueue" {
			queues.Add(1)
		}
		return 0
	})()
	streams := make([]*nu.Stream, 1000)
	for i := range streams {
		streams[i] = nu.NewStream()
		require.NoError(t, launchReverse(nu.Grid(4).Group(4).On(streams[i]), a, 1))
	}
	require.Equal(t, []uint32{1000, 1000, 1000, 1000}, a.Read())
	require.Less(t, queues.Load(), int64(40))

	// Streams that share a queue keep their faults apart.
	for i, s := range streams[:100] {
		require.NoError(t, launchReverse(nu.Grid(4).Group(4).On(s), nu.New[uint32](4-i%3), 1))
	}
	for i, s := range streams[:100] {
		require.Equal(t, i%3 != 0, s.Wait() != nil, i)
	}
}

func TestKernelFaultFollowsTheData(t *testing.T) {
	const want = "kernel test.reverse panicked"
	inModes(t, kernelModes[:len(kernelModes)-1], func(t *testing.T) {
		mine, theirs := nu.NewStream(), nu.NewStream()
		failed := func() *nu.Array[uint32] {
			a := nu.New[uint32](6)
			require.NoError(t, launchReverse(nu.Grid(8).Group(4).On(mine), a, 1))
			return a
		}
		healthy, bad := nu.New[uint32](4), failed()
		require.NoError(t, launchReverse(nu.Grid(4).Group(4).On(theirs), healthy, 1))
		run(blurArrays, plain, 1, 1, nu.New[uint32](3), nu.New[uint32](3)) // the default stream waits for both
		require.Equal(t, totalInGo(ramp(9), 1), sum(totalArray, plain, 9, 1, nu.Wrap(ramp(9))))
		require.EqualValues(t, 1, healthy.At(0))
		requireFailure(t, func() { bad.At(0) }, want)

		copied := nu.New[uint32](6)
		run(blurArrays, launch.Options{On: theirs}, 4, 1, copied, failed())
		require.NoError(t, theirs.Wait())
		requireFailure(t, func() { copied.At(0) }, want)

		requireFailure(t, func() { run(blurMixed, plain, 4, 1, make([]uint32, 6), failed()) }, want)
		requireFailure(t, func() { sum(totalArray, plain, 6, 1, failed()) }, want)
		require.NoError(t, mine.Wait())
	})
}

// counting applies an atomic operation to dst[0], with src[i].
func counting(op, c string, body func(p *uint32, v uint32)) *launch.Loop {
	s := sketch{
		name: "counting", operands: operands("dst", "src"), c: c,
		uses: func(b *builder) []plan.Use {
			return []plan.Use{{Read: b.span(0, 3), Write: b.span(0, 3)}, b.strided(1, 0, 0, true, false)}
		},
		body: func(w *item) { body(w.at(0, 0), *w.at(1, w.i)) },
	}
	s.operands[0].Atomic = plan.Atomic{Size: 4, Op: op}
	return s.loop()
}

func TestAtomicsFromSeveralGoroutines(t *testing.T) {
	add := func(p *uint32, v uint32) { atomic.AddUint32(p, v) }
	sums, others := counting("+", "atomic_add(dst, src[i]);", add), counting("", "atomic_add(dst, src[i]);", add)
	inModes(t, everyMode, func(t *testing.T) {
		for _, l := range []*launch.Loop{sums, others} {
			total, src := make([]uint32, 1), ramp(1000)
			var wg sync.WaitGroup
			for range 8 {
				wg.Go(func() {
					for range 10 {
						if run(l, plain, len(src), 0, total, src); l == sums {
							add(&total[0], 1)
						}
					}
				})
			}
			wg.Wait()
			want := 80 * totalInGo(src, 1)
			if l == sums {
				want += 80
			}
			require.Equal(t, want, total[0])
		}
	})

	use(t, separate)
	total := make([]uint32, 1)
	defer intercept(func(call string) cl.Status {
		if call == "clEnqueueNDRangeKernel" {
			add(&total[0], 1)
		}
		return 0
	})()
	requireFailure(t, func() { run(others, plain, 9, 0, total, ramp(9)) }, "another goroutine changed dst")
}
