package engine

import (
	"errors"
	"fmt"
	"runtime"
	"slices"

	"github.com/nugo-gpu/nugo/internal/plan"
	"github.com/nugo-gpu/nugo/runtime/internal/device"
	"github.com/nugo-gpu/nugo/runtime/internal/record"
	"github.com/nugo-gpu/nugo/runtime/internal/settings"
	"github.com/nugo-gpu/nugo/runtime/internal/threads"
)

// Launch starts an explicit kernel. bind returns its Go function, for when there is no device.
func (l *Loop) Launch(c *Config, bind func() func(*threads.Thread), roots []Root) *Failure {
	in, failure := l.instance(roots)
	if failure != nil {
		return failure
	}
	r := newRun(in, settings.Get(), c.stream)
	defer r.free()
	r.grid, r.trips = &r.kernelGrid, 1
	err := errors.Join(r.config.Err, c.fill(r.grid))
	if err == nil {
		err = r.bind(roots)
	}
	for k := 0; err == nil && k < len(r.ops); k++ {
		if o := &r.ops[k]; o.Kind == plan.Array && o.array == nil && len(o.Path.Steps) == 0 && o.global == nil {
			err = fmt.Errorf("the array %s is nil", o.Name)
		}
	}
	if _, refused := errors.AsType[refusal](err); err != nil && !refused || err == nil && isEmpty(r.grid) {
		return in.failure(err)
	}
	var why string
	if err == nil {
		why, err = r.tryDevices()
	}
	if reason, refused := errors.AsType[refusal](err); refused {
		why = string(reason)
	}
	if why != "" {
		err = r.threadsOnHost(why, bind)
	} else if err == nil {
		r.deliver(roots)
	}
	if err == nil {
		err = r.passSuspects()
	}
	return in.failure(err)
}

// maxHostGroup is the largest group on goroutines. No device allows more.
const maxHostGroup = 1 << 13

func (r *run) threadsOnHost(why string, bind func() func(*threads.Thread)) error {
	grid := threads.Grid{Global: [3]int{1, 1, 1}, Local: [3]int{1, 1, 1}}
	for d := range r.grid.Dims {
		grid.Global[d], grid.Local[d] = int(r.grid.Global[d]), int(max(r.grid.Local[d], 1))
	}
	if r.grid.Local[0] == 0 {
		for grid.Local[0] = 256; grid.Global[0]%grid.Local[0] != 0; {
			grid.Local[0]--
		}
	}
	if grid.Local[0]*grid.Local[1]*grid.Local[2] > maxHostGroup {
		return fmt.Errorf("a group of %v is too large: goroutines allow %d threads", slices.Clone(grid.Local[:r.grid.Dims]), maxHostGroup)
	}
	if err := r.borrow(true, "a kernel runs on goroutines"); err != nil {
		return err
	}
	size, start := runtime.GOMAXPROCS(0), record.Now()
	if r.config.Device == settings.Serial {
		size = 1
	}
	f := threads.RunKernel(size, grid, bind())
	if f != nil {
		device.Mu.Lock()
		r.stream.Fault(fmt.Errorf("%s: kernel %s panicked: %v", f.Pos, r.Name, f.Value))
		device.Mu.Unlock()
	}
	r.ranOnHost(why, start)
	return nil
}
