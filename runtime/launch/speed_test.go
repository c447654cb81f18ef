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
			"ahead": func() {
				var scope launch.Scope
				var shadow launch.Shadow
				defer scope.Sync()
				clear(x)
				n, k, a, b := 100, uint32(1), x, y
				lookUpSlices.RunAhead(launch.Options{Scope: &scope}, []*launch.Shadow{1: &shadow}, launch.Copy(&n), launch.Copy(&k), launch.Copy(&a), launch.Copy(&b))
			},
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

// A device may keep the address of whatever a root refers to, so that must not be on a stack, which moves.
func TestWhatRootsReferToIsOnTheHeap(t *testing.T) {
	require.EqualValues(t, 1, testing.AllocsPerRun(1, func() {
		s := make([]uint32, 8)
		_ = launch.Copy(&s)
	}))
	require.EqualValues(t, 1, testing.AllocsPerRun(1, func() {
		var table [8]uint32
		_ = launch.Share(&table)
	}))
}

// A bareDriver makes OpenCL calls with no runtime around them.
type bareDriver struct {
	*cl.Platform
	b       *testing.B
	context cl.Context
	queue   cl.Queue
}

func newBareDriver(b *testing.B) *bareDriver {
	platforms, _ := cl.DefaultSearch().Platforms()
	d := &bareDriver{Platform: platforms[0], b: b}
	devices, err := d.Devices()
	d.check(err)
	d.context, err = d.NewContext(devices[0])
	d.check(err)
	d.queue, err = d.NewQueue(d.context, devices[0])
	d.check(err)
	return d
}

func (d *bareDriver) check(err error) {
	if err != nil {
		d.b.Fatal(err)
	}
}

// launcher builds a kernel that takes a value and then buffers, and returns a function that launches it.
func (d *bareDriver) launcher(source, name string, value []byte, buffers int, items int64) func() {
	program, err := d.NewProgram(d.context, source)
	d.check(err)
	d.check(d.Build(program, ""))
	kernel, err := d.NewKernel(program, name)
	d.check(err)
	for i := range buffers {
		mem, err := d.NewBuffer(d.context, 1024)
		d.check(err)
		d.check(d.SetMem(kernel, 1+i, mem))
	}
	grid := cl.Range{Dims: 1, Global: [3]int64{items}, Local: [3]int64{1}}
	return func() {
		d.check(d.SetValue(kernel, 0, value))
		event, err := d.Launch(d.queue, kernel, &grid, nil)
		d.check(err)
		d.check(d.Flush(d.queue))
		d.ReleaseEvent(event)
	}
}

// BenchmarkWarmLaunch reports what a launch adds to clSetKernelArg, clEnqueueNDRangeKernel and clFlush,
// from the best batch of each. On a busy device, the batch queues behind a long kernel. On an idle one, the
// driver's threads run each kernel as it comes, and contend with the next launch for locks and cores.
func BenchmarkWarmLaunch(b *testing.B) {
	const (
		batch = 200
		spin  = `kernel void spin(int unused, volatile global int *a) { for (int i = 0; i < 2000000; i++) *a = 3 * *a + i; }`
	)
	use(b, separate)
	bare := newBareDriver(b)
	spinner, err := nu.Compile(spin, "spin")
	bare.check(err)
	x, y, z := nu.New[uint32](100), nu.New[uint32](100), nu.New[int32](1)
	ways := [...]struct{ occupy, launch, drain func() }{{
		occupy: bare.launcher(spin, "spin", make([]byte, 4), 1, 1),
		launch: bare.launcher(blur("dst", "src").code().Sources[0], "loop", make([]byte, 8*8), 2, items),
		drain:  func() { bare.check(bare.Finish(bare.queue)) },
	}, {
		occupy: func() { bare.check(spinner.Launch(nu.Grid(1), int32(0), nu.InOut(z))) },
		launch: func() { run(blurArrays, plain, 98, 1, x, y) },
		drain:  func() { bare.check(nu.Wait()) },
	}}
	for _, state := range []string{"busy", "idle"} {
		b.Run(state, func(b *testing.B) {
			best := [len(ways)]time.Duration{time.Hour, time.Hour}
			for b.Loop() {
				for i, way := range ways {
					if state == "busy" {
						way.occupy()
					}
					start := time.Now()
					for range batch {
						way.launch()
					}
					best[i] = min(best[i], time.Since(start))
					way.drain()
				}
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(float64(best[0])/batch, "bare-ns")
			b.ReportMetric(float64(best[1]-best[0])/batch, "extra-ns")
		})
	}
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
