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
	follower     spare
}

// A spare is kernels that save time, and that a launch can do without.
type spare struct {
	asked   atomic.Int32
	once    sync.Once
	kernels atomic.Pointer[[]*device.Kernel]
}

// ready returns the kernels, which are nil if the build has failed or not ended.
func (s *spare) ready() (_ []*device.Kernel, ended bool) {
	if k := s.kernels.Load(); k != nil {
		return *k, true
	}
	return nil, false
}

// ask returns the kernels, or nil. They are built once they have been asked for often enough to suggest a loop of steps.
func (s *spare) ask(background bool, build func() ([]*device.Kernel, error)) []*device.Kernel {
	const often = 3
	finish := func() {
		s.once.Do(func() {
			kernels, _ := build() // without them the host waits, and no result changes
			s.kernels.Store(&kernels)
		})
	}
	switch asked := s.asked.Add(1); {
	case background && asked == often:
		device.InBackground(finish)
	case !background && asked >= often:
		finish()
		return *s.kernels.Load()
	}
	return nil
}

func (in *instance) source(v *variant) *device.Source {
	s := &device.Source{Name: in.Name + " " + v.Name, Pos: in.Pos, Text: v.Source, Needs: v.Needs}
	for _, step := range v.Steps {
		s.Kernels = append(s.Kernels, step.Kernel)
	}
	return s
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
	in, s := r.instance, r.source(v)
	s.Passing, s.Background = r.trial != nil, r.impatient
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
