package device

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/nugo-gpu/nugo/internal/plan"
	"github.com/nugo-gpu/nugo/runtime/internal/cache"
	"github.com/nugo-gpu/nugo/runtime/internal/cl"
	"github.com/nugo-gpu/nugo/runtime/internal/record"
)

// A Kernel is a built kernel of one device.
type Kernel struct {
	// MaxGroup is the most work-items that one group may have.
	MaxGroup int64
	// NeedsGroup says that the driver would choose larger groups than that.
	NeedsGroup bool
	// Parameters is filled in for hand-written kernels.
	Parameters []cl.Parameter

	device   *Device
	handle   cl.Kernel
	launched bool
	mems     []Mem // the arguments as last set
	entry    struct {
		once    sync.Once
		address uintptr
	}
}

// A Source is a program to build.
type Source struct {
	Name, Pos string // for the trace
	Text      string
	Kernels   []string
	Needs     plan.Needs
	// HandWritten programs describe their parameters, which binaries cannot, so they are not cached.
	HandWritten bool
	// Passing programs are not worth caching.
	Passing bool
	// Background says that the program is not waiting for it.
	Background bool
	// Build sets Loaded if it finds the program in the cache.
	Loaded bool
}

func (d *Device) options(s *Source) string {
	if s.HandWritten {
		return "-cl-kernel-arg-info"
	}
	options := "-cl-std=CL1.2 -w"
	if s.Needs.ExactDivide && d.ExactDivide {
		options += " -cl-fp32-correctly-rounded-divide-sqrt"
	} else if s.Needs.ExactDivide && !d.DividesExactly() {
		options += " -DNU_WIDE_DIVIDE"
	}
	if s.Needs.FastMath {
		options += " -cl-unsafe-math-optimizations"
	}
	if d.hasEntries() {
		options += " -DNU_CALLABLE"
	}
	return options
}

// Identity names the device and its driver, for keys of cached files.
func (d *Device) Identity() string {
	return strings.Join([]string{d.Platform, d.PlatformVersion, d.Name, d.Version, d.Driver}, "; ")
}

// Build returns the source's kernels, for a device that is open. It takes long, so the caller must not hold Mu.
func (d *Device) Build(s *Source) ([]*Kernel, error) {
	start := record.Now()
	kernels, err := d.build(s)
	if err == nil && record.On() {
		why := "compiled"
		if s.Loaded {
			why = "loaded from the cache"
		}
		record.Emit(&record.Event{Kind: record.Build, Name: s.Name, Pos: s.Pos, Device: d.Index, Dur: record.Now() - start, Why: why, Background: s.Background})
	}
	return kernels, err
}

func (d *Device) build(s *Source) (kernels []*Kernel, err error) {
	if err := d.roomToBuild(); err != nil {
		return nil, d.wrap(err)
	}
	cl.GuardSignals(func() { kernels, err = d.loadOrCompile(s) })
	return kernels, err
}

func (d *Device) loadOrCompile(s *Source) ([]*Kernel, error) {
	shelf := cache.Shelf{Root: d.settings.Cache, Folder: "kernels", Format: "nugo-kernel-1"}
	key := cache.Key(d.Identity(), d.options(s), s.Text)
	var kernels []*Kernel
	if binary := shelf.Load(key); len(binary) > 0 {
		if prog, err := d.api.LoadProgram(d.context, d.id, binary); err == nil {
			kernels, _ = d.link(prog, s) // a binary that the driver refuses is replaced below
			d.api.ReleaseProgram(prog)
		}
	}
	if s.Loaded = kernels != nil; !s.Loaded {
		prog, err := d.api.NewProgram(d.context, s.Text)
		if err != nil {
			return nil, d.wrap(err)
		}
		defer d.api.ReleaseProgram(prog)
		if kernels, err = d.link(prog, s); err != nil {
			return nil, d.wrap(err)
		}
		if !s.HandWritten && !s.Passing && shelf.Root != "" {
			if binary, err := d.api.Binary(prog); err == nil && len(binary) > 0 {
				_ = shelf.Store(key, binary) // costs only time
			}
		}
	}
	return kernels, nil
}

func (d *Device) link(prog cl.Program, s *Source) ([]*Kernel, error) {
	if err := d.api.Build(prog, d.options(s)); err != nil {
		if log := d.api.BuildLog(prog, d.id); log != "" {
			err = fmt.Errorf("%w:\n%s", err, log)
		}
		return nil, fmt.Errorf("the kernel does not compile: %w", err)
	}
	kernels := []*Kernel{}
	for _, name := range s.Kernels {
		handle, err := d.api.NewKernel(prog, name)
		if err == nil {
			k := &Kernel{device: d, handle: handle}
			kernels = append(kernels, k)
			if k.MaxGroup, err = d.api.GroupLimit(handle, d.id); err == nil && s.HandWritten {
				k.Parameters, err = d.api.Parameters(handle)
			}
			if s.Needs.Private > 0 && d.Kind() == "CPU" {
				// A CPU's driver keeps a whole group's arrays on one thread's stack, and does not look whether they fit.
				k.MaxGroup, k.NeedsGroup = min(k.MaxGroup, threadStack()/8*7/s.Needs.Private), true
			}
		}
		if err != nil {
			Release(kernels)
			return nil, fmt.Errorf("cannot get the kernel %q from its source: %w", name, err)
		}
	}
	return kernels, nil
}

// Release frees kernels, once their launches have ended. The caller need not hold Mu.
func Release(kernels []*Kernel) {
	for _, k := range kernels {
		k.device.api.ReleaseKernel(k.handle)
	}
}

// SetValue sets an argument that is passed by value.
func (k *Kernel) SetValue(index int, value []byte) error {
	if err := k.device.api.SetValue(k.handle, index, value); err != nil {
		return k.device.wrap(err)
	}
	return nil
}

// SetMem sets a buffer argument.
func (k *Kernel) SetMem(index int, m Mem) error {
	if index >= len(k.mems) {
		k.mems = slices.Grow(k.mems, index+1-len(k.mems))[:index+1]
	}
	if k.mems[index] != m {
		k.mems[index] = Mem{}
		if err := k.device.api.SetMem(k.handle, index, m.handle); err != nil {
			return k.device.wrap(err)
		}
		k.mems[index] = m
	}
	return nil
}

// Allows reports whether a group of k may have this shape.
func (k *Kernel) Allows(r *cl.Range) bool {
	items := int64(1)
	for d, n := range r.Local[:r.Dims] {
		if items *= n; n > k.device.MaxItems[d] || items > k.MaxGroup {
			return false
		}
	}
	return true
}
