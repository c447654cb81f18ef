package launch_test

import (
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/nugo-gpu/nugo/internal/plan"
	"github.com/nugo-gpu/nugo/runtime/internal/cl"
	"github.com/nugo-gpu/nugo/runtime/internal/device"
	"github.com/nugo-gpu/nugo/runtime/internal/record"
	"github.com/nugo-gpu/nugo/runtime/internal/settings"
	"github.com/nugo-gpu/nugo/runtime/launch"
	"github.com/nugo-gpu/nugo/runtime/nu"
)

// costing makes a sketch claim that each iteration is this many operations.
func costing(each int64, exact bool) func(*plan.Plan) {
	return func(p *plan.Plan) { p.Cost[1].Args, p.Exact = []int64{each, each}, exact }
}

// where returns "device" if any of f's work ran there, and otherwise the first reason why not.
func where(t *testing.T, f func()) string {
	list := traced(t, f)
	if len(list.of(record.Launch)) > 0 {
		return "device"
	}
	return list.of(record.Host)[0].Why
}

// afresh starts the runtime anew, with nothing set but its cache.
func afresh(t *testing.T, cache string) {
	settings.Set(parse("NU_CACHE=" + cache))
	t.Cleanup(func() {
		for device.IsBusy() {
			time.Sleep(time.Millisecond)
		}
	})
}

// holdBuilds keeps every build from ending until it is told to stop.
func holdBuilds() (stop func()) {
	gate := make(chan struct{})
	end := intercept(func(call string) cl.Status {
		if call == "clBuildProgram" {
			<-gate
		}
		return 0
	})
	return sync.OnceFunc(func() { end(); close(gate) })
}

// sluggish is dst[i] += src[i] + k, whose first iteration of every 1000 takes a millisecond on goroutines. It never runs as the original.
func sluggish() *launch.Loop {
	s := add(1, "dst", "src")
	body := s.body
	s.body = func(w *item) {
		if body(w); w.i%1000 == 0 {
			time.Sleep(time.Millisecond)
		}
	}
	return s.with(func(p *plan.Plan) { costing(1000, false)(p); p.ExactOnCPU = true }).loop()
}

func TestSmallLoopsRunAsTheOriginal(t *testing.T) {
	afresh(t, cacheDir)
	l, a := add(1, "dst", "src").loop(), ramp(1<<20)
	require.Contains(t, where(t, func() { run(l, plain, 100, 1, a, a) }), "the original loop ran: it is too small")
	for _, n := range []int{100, 19990, 19999, 19999, 20000, 100 + 1<<16, 7} {
		require.Equal(t, n >= 20000, run(l, plain, n, 1, a, a), "%d iterations, of cost 5 each", n)
	}
	require.Contains(t, where(t, func() { run(l, plain, len(a), 1, a, a) }), "goroutines")
	require.Nil(t, device.Found(settings.Get()), "a short program does not load the driver")
}

func TestFewIterationsOfUnknownLengthAreTimed(t *testing.T) {
	afresh(t, cacheDir)
	guessed := func(p *plan.Plan) { p.Exact, p.Guessed = true, true }
	s, a := add(1, "dst", "src").with(guessed), ramp(8)
	quick := s.loop()
	require.Eventually(t, func() bool { return !run(quick, plain, 8, 1, a, a) }, time.Minute, time.Millisecond)

	s.body = func(*item) { time.Sleep(time.Millisecond) }
	for long, n := s.loop(), 0; n < 3; n++ {
		require.True(t, run(long, plain, 8, 1, a, a))
	}
}

func TestGoroutinesRunWhileTheKernelIsBuilt(t *testing.T) {
	afresh(t, t.TempDir())
	release := holdBuilds()
	defer release()
	l, got, want, src := sluggish(), ramp(20000), ramp(20000), ramp(20000)
	once := func() { run(l, plain, len(got), 1, got, src); addInGo(1, want, src, len(src), 1) }
	for !strings.Contains(where(t, once), "the driver is being loaded") {
	}
	for range 10 {
		require.Contains(t, where(t, once), "goroutines")
	}
	release()
	list := traced(t, func() {
		for range 3000 {
			if once(); !device.IsBusy() && device.Found(settings.Get()) != nil {
				break
			}
		}
		for once(); device.IsBusy(); {
			once()
		}
		once()
	})
	require.NotEmpty(t, list.of(record.Launch))
	require.True(t, list.of(record.Build)[0].Background)
	require.Equal(t, want, got)
}

func TestOneLongLaunchMovesToTheDevice(t *testing.T) {
	afresh(t, cacheDir)
	const n = 1 << 24 // many seconds on goroutines
	got, want, src := make([]uint32, n), make([]uint32, n), ramp(n)
	list := traced(t, func() { run(sluggish(), plain, n, 1, got, src) })
	addInGo(1, want, src, n, 1)
	require.True(t, slices.Equal(want, got))
	require.NotEmpty(t, list.of(record.Host))
	require.NotEmpty(t, list.of(record.Launch))
}

// The launch at which such a loop moves is the same, whether its kernel is ready long before or not yet.
func TestInexactLoopsMoveByCount(t *testing.T) {
	cache, a := t.TempDir(), ramp(1000)
	for range 2 {
		afresh(t, cache)
		l := total("src").with(costing(1e6, false)).loop()
		var places []string
		for range 18 {
			places = append(places, where(t, func() { require.Equal(t, totalInGo(a, 1), sum(l, plain, len(a), 1, a)) }))
		}
		require.Equal(t, []string{"device", "device", "device"}, places[15:])
		require.Contains(t, places[14], "its rounding depends on the place")
		require.NotContains(t, places[:15], "device")
	}
}

func TestWarm(t *testing.T) {
	for _, exact := range []bool{false, true} {
		afresh(t, cacheDir)
		l, a := add(1, "dst", "src").with(costing(1000, exact)).loop(), ramp(1000)
		launch := func() { run(l, plain, len(a), 1, a, a) }
		require.Contains(t, where(t, launch), "goroutines")
		require.Equal(t, "device", where(t, func() { nu.Warm(launch) }))
		if !exact { // an exact one goes where it is quicker
			require.Equal(t, "device", where(t, launch))
		}
	}
}

func TestVariablesForDevicesKeepLoopsThere(t *testing.T) {
	use(t, "NU_ZEROCOPY=0")
	l, a := add(1, "dst", "src").loop(), ramp(1<<16)
	var scope launch.Scope
	defer scope.Sync()
	require.Contains(t, where(t, func() { run(l, plain, 100, 1, a, a) }), "too small")
	for _, n := range []int{len(a), 100} {
		require.Equal(t, "device", where(t, func() { run(l, launch.Options{Scope: &scope}, n, 1, a, a) }))
	}
}

func TestLongLaunchesGoInSlices(t *testing.T) {
	const n = 5001
	long := costing(1e6, false)
	adds, sums, looks := add(1, "dst", "src").with(long).loop(), total("src").with(long).loop(), lookUp("dst", "table").with(long).loop()
	inModes(t, []string{shared, views, separate, small}, func(t *testing.T) {
		got, want := ramp(n), ramp(n)
		addInGo(1, want, want, n, 1)
		list := traced(t, func() {
			var scope launch.Scope
			defer scope.Sync()
			run(adds, launch.Options{Scope: &scope}, n, 1, got, got)
		})
		require.Equal(t, want, got)
		require.Greater(t, len(list.of(record.Launch)), 1)
		queued := 0
		for _, e := range list {
			switch e.Kind {
			case record.Launch:
				queued++
			case record.Wait:
				queued = min(queued, 1)
			}
			require.LessOrEqual(t, queued, 2, "others would wait behind them")
		}

		require.Equal(t, totalInGo(want, 3), sum(sums, plain, n, 3, want))
		indices := make([]uint32, n)
		indices[3000], indices[4900] = 77, 99
		require.ErrorContains(t, recovered(func() { run(looks, plain, n, 1, indices, ramp(5)) }).(error), "[77] with length 5")
	})
}
