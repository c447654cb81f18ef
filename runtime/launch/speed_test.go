package launch_test

import (
	"os"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/nugo-gpu/nugo/runtime/internal/cl"
	"github.com/nugo-gpu/nugo/runtime/internal/coherence"
	"github.com/nugo-gpu/nugo/runtime/launch"
	"github.com/nugo-gpu/nugo/runtime/nu"
)

// marked is a marked loop as generated code has it.
//
//go:noinline
func marked(dst, src []uint32, n int, k uint32) {
	{
		n, k, dst, src := n, k, dst, src
		if done, _ := addSlices.Run(launch.Options{}, launch.Copy(&n), launch.Copy(&k), launch.Copy(&dst), launch.Copy(&src)); done {
			return
		}
	}
	unmarked(dst, src, n, k)
}

//go:noinline
func unmarked(dst, src []uint32, n int, k uint32) { addInGo(1, dst, src, n, k) }

func TestWarmLaunchesDoNotAllocate(t *testing.T) {
	if coherence.RaceDetector {
		t.Skip("the race detector makes sync.Pool drop what it is given")
	}
	x, y, a, b, s := ramp(100), ramp(100), nu.New[uint32](100), nu.New[uint32](100), nu.NewStream()
	for _, mode := range []string{"", shared, separate, host} {
		use(t, mode)
		for name, f := range map[string]func(){
			"slices": func() { marked(x, y, 100, 1) },
			"arrays": func() { run(blurArrays, launch.Options{On: s}, 98, 1, a, b) },
			"sum":    func() { sum(totalSlice, plain, 100, 1, x) },
			"faults": func() { clear(x); run(lookUpSlices, plain, 100, 1, x, y) },
			"scope": func() {
				var scope launch.Scope
				defer scope.Sync()
				run(evenSlices, launch.Options{Scope: &scope, On: s}, 50, 1, x, y)
				run(evenSlices, launch.Options{Scope: &scope, Split: 2}, 50, 1, y, x)
			},
		} {
			if mode == "" && name == "sum" { // which has no original loop to run
				continue
			}
			for range 600 {
				f()
			}
			require.Zero(t, testing.AllocsPerRun(200, f), "%s with %s", name, mode)
		}
	}
}

// BenchmarkSmallLoop reports what a mark adds to a loop that stays on the host.
func BenchmarkSmallLoop(b *testing.B) {
	use(b, "")
	x, y := ramp(100), ramp(100)
	b.ReportMetric(extra(b, 1000, func() { marked(x, y, 100, 1) }, func() { unmarked(x, y, 100, 1) }, func() {}), "extra-ns")
}

// extra returns how many nanoseconds longer f takes than base, from the best batch of each.
func extra(b *testing.B, batch int, f, base, drain func()) float64 {
	best := [2]time.Duration{time.Hour, time.Hour}
	for b.Loop() {
		for i, g := range [...]func(){f, base} {
			start := time.Now()
			for range batch {
				g()
			}
			best[i] = min(best[i], time.Since(start))
			drain()
		}
	}
	b.ReportMetric(float64(best[1])/float64(batch), "base-ns")
	return float64(best[0]-best[1]) / float64(batch)
}

// BenchmarkWarmLaunch reports what a launch adds to clSetKernelArg, clEnqueueNDRangeKernel and clFlush.
func BenchmarkWarmLaunch(b *testing.B) {
	use(b, separate)
	check := func(err error) {
		if err != nil {
			b.Fatal(err)
		}
	}
	platforms, _ := cl.DefaultSearch().Platforms()
	p := platforms[0]
	devices, err := p.Devices()
	check(err)
	context, err := p.NewContext(devices[0])
	check(err)
	queue, err := p.NewQueue(context, devices[0])
	check(err)
	program, err := p.NewProgram(context, blur("dst", "src").code().Sources[0])
	check(err)
	check(p.Build(program, ""))
	kernel, err := p.NewKernel(program, "loop")
	check(err)
	for i := range 2 {
		mem, err := p.NewBuffer(context, 1024)
		check(err)
		check(p.SetMem(kernel, 1+i, mem))
	}
	words, grid := make([]byte, 8*8), cl.Range{Dims: 1, Global: [3]int64{items}, Local: [3]int64{1}}
	raw := func() {
		check(p.SetValue(kernel, 0, words))
		event, err := p.Launch(queue, kernel, &grid, nil)
		check(err)
		check(p.Flush(queue))
		p.ReleaseEvent(event)
	}
	x, y := nu.New[uint32](100), nu.New[uint32](100)
	drain := func() { check(p.Finish(queue)); check(nu.Wait()) }
	b.ReportMetric(extra(b, 200, func() { run(blurArrays, plain, 98, 1, x, y) }, raw, drain), "extra-ns")
}

// BenchmarkMemoryStaysFlat reports the memory in use after each tenth of a
// million launches, every tenth of which is on a new array.
func BenchmarkMemoryStaysFlat(b *testing.B) {
	for _, mode := range []string{shared, separate} {
		b.Run(mode, func(b *testing.B) {
			use(b, mode)
			for b.Loop() {
				x, y := nu.New[uint32](4096), nu.New[uint32](4096)
				for n := 1; n <= 1e6; n++ {
					if run(blurArrays, plain, 10, 1, x, y); n%10 == 0 {
						x, y = nu.New[uint32](4096), x
					}
					if n%1e5 == 0 {
						var m runtime.MemStats
						runtime.ReadMemStats(&m)
						b.Logf("%7d launches: Go %d MiB, device %d MiB, process %s", n, m.Sys>>20, deviceBytes(b)>>20, resident())
					}
				}
			}
		})
	}
}

// resident returns the process's resident size, which includes the driver's, where Linux tells it.
func resident() string {
	status, _ := os.ReadFile("/proc/self/status")
	_, rest, _ := strings.Cut(string(status), "VmRSS:")
	size, _, _ := strings.Cut(rest, "\n")
	return strings.TrimSpace(size)
}
