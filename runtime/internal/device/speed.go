package device

import (
	"encoding/json"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/nugo-gpu/nugo/runtime/internal/cache"
	"github.com/nugo-gpu/nugo/runtime/internal/cl"
)

// model names all that decides which kernels a device runs, and how it rounds.
func (d *Device) model() string { return fmt.Sprint(d.Identity(), "; ", d.Units, "; ", d.Target()) }

// Alike reports whether the devices all give the same bits for the same piece of a loop.
func Alike(devices []*Device) bool {
	return !slices.ContainsFunc(devices, func(d *Device) bool { return d.model() != devices[0].model() })
}

// StoredSpeeds is like Speeds, but the same in every run that has the same cache. It returns nil if nothing can be stored.
func StoredSpeeds(devices []*Device) []float64 {
	var models []string
	for _, d := range devices {
		models = append(models, d.model())
	}
	shelf, key := cache.Shelf{Root: devices[0].settings.Cache, Folder: "speeds", Format: "nugo-speeds-1"}, cache.Key(models...)
	var speeds []float64
	if json.Unmarshal(shelf.Load(key), &speeds) == nil && len(speeds) == len(devices) {
		return speeds
	}
	speeds = Speeds(devices)
	if text, err := json.Marshal(speeds); err != nil || speeds == nil || shelf.Store(key, text) != nil {
		return nil
	}
	return speeds
}

// Speeds returns how fast each device does arithmetic, with all at work at once. It returns nil
// if one fails, as a loop on it then will too, with the reason. The caller must not hold Mu.
func Speeds(devices []*Device) []float64 {
	speeds := make([]float64, len(devices))
	var built, done sync.WaitGroup
	built.Add(len(devices))
	for i, d := range devices {
		done.Go(func() {
			p, err := d.newProbe()
			built.Done()
			if built.Wait(); err == nil {
				speeds[i] = p.speed()
			}
		})
	}
	if done.Wait(); slices.Contains(speeds, 0) {
		return nil
	}
	return speeds
}

// The sum is never negative, but the compiler cannot know.
const probeSource = `__kernel void probe(__global float *out) {
	float16 a = (float16)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15) + (float)get_global_id(0), b = a + 16, c = b + 16, d = c + 16;
	for (int i = 0; i < 4096; i++) {
		a = a * 0.999f + 1; b = b * 0.999f + 1; c = c * 0.999f + 1; d = d * 0.999f + 1;
	}
	float16 sum = a + b + c + d;
	if (any(sum < 0)) *out = sum.s0;
}`

// probeTime is long beside the slices in which a busy machine hands out its processors.
const probeTime = 40 * time.Millisecond

type probe struct {
	*Device
	kernels []*Kernel
	out     cl.Mem
}

func (d *Device) newProbe() (p probe, err error) {
	if p.Device, err = d, d.Open(); err != nil {
		return p, err
	}
	if p.kernels, err = d.Build(&Source{Name: "a test of speed", Text: probeSource, Kernels: []string{"probe"}}); err != nil {
		return p, err
	}
	if p.out, err = d.api.NewBuffer(d.context, 4); err != nil {
		Release(p.kernels)
		return p, err
	}
	p.run(d.Units) // Some drivers compile again now.
	return p, nil
}

// speed returns work-items a second, or zero, and frees p.
func (p probe) speed() float64 {
	defer Release(p.kernels)
	defer p.api.ReleaseMem(p.out)
	for items := 64 * p.Units; items < 1<<31; items *= 2 {
		if took := p.run(items); took <= 0 {
			break
		} else if took >= probeTime {
			return float64(items) / took.Seconds()
		}
	}
	return 0
}

func (p probe) run(items int64) time.Duration {
	defer cl.SaveSignals().Restore()
	grid := cl.Range{Dims: 1, Global: [3]int64{items}}
	if p.Kind() == "CPU" { // Left to choose, a driver may make one group, and compiles for each size.
		grid.Local = [3]int64{1, 1, 1}
	}
	if p.api.SetMem(p.kernels[0].handle, 0, p.out) != nil {
		return 0
	}
	e, err := p.api.Launch(p.utility, p.kernels[0].handle, &grid, nil)
	if err != nil {
		return 0
	}
	defer p.api.ReleaseEvent(e)
	if p.api.Finish(p.utility) != nil {
		return 0
	}
	_, start, end := p.api.Times(e)
	return time.Duration(end - start)
}
