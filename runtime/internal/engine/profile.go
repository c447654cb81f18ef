package engine

import (
	"cmp"

	"github.com/nugo-gpu/nugo/runtime/internal/device"
	"github.com/nugo-gpu/nugo/runtime/internal/record"
)

// endWatch waits for the launch's kernels, so that Go's profiler and tracer give their time to this loop and no later one.
func (r *run) endWatch(watch *record.Watched, err error) error {
	defer watch.End()
	if !r.started {
		return err
	}
	device.Mu.Lock()
	defer device.Mu.Unlock()
	for i := range r.pieces {
		err = cmp.Or(err, r.pieces[i].last.Wait("Go's profiler or tracer is on"))
	}
	return err
}
