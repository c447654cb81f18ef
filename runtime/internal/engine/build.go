package engine

import (
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/nugo-gpu/nugo/runtime/internal/device"
)

// A build is a variant's kernels on one device.
type build struct {
	once    sync.Once
	kernels []*device.Kernel
	err     error

	begun, ended atomic.Bool
}

var errBuilding = errors.New("its kernel is being built")

// kernels returns v's kernels for d, a kernel for each step. An impatient
// launch leaves them to be built in the background. The caller must not hold the lock.
func (r *run) kernels(v *variant, d *device.Device) ([]*device.Kernel, error) {
	b := v.builds.on(d)
	if b.ended.Load() {
		return b.kernels, b.err
	}
	if r.impatient && b.begun.Swap(true) {
		return nil, errBuilding
	}
	in := r.instance
	s := &device.Source{Name: in.Name + " " + v.Name, Pos: in.Pos, Text: v.Source, Needs: v.Needs, Passing: r.trial != nil, Background: r.impatient}
	for _, step := range v.Steps {
		s.Kernels = append(s.Kernels, step.Kernel)
	}
	finish := func() {
		b.once.Do(func() {
			b.kernels, b.err = d.Build(s)
			in.history.noteBuilt(s.Background && s.Loaded)
			b.ended.Store(true)
		})
	}
	if r.impatient {
		device.InBackground(finish)
		return nil, errBuilding
	}
	finish()
	r.began = time.Now() // building is no part of the launch's time
	return b.kernels, b.err
}
