package engine

import (
	"github.com/nugo-gpu/nugo/internal/plan"
	"github.com/nugo-gpu/nugo/runtime/internal/device"
)

// passSuspects follows a launch. What it wrote may rest on the failed kernel of any array that it
// used. Arrays remember that; if the host gets anything else, the fault is returned now.
func (r *run) passSuspects() error {
	if !r.hasArrays {
		return nil
	}
	device.Mu.Lock()
	defer device.Mu.Unlock()
	s := &r.suspects
	defer s.Reset()
	if r.grid != nil {
		s.Add(r.stream)
	}
	for k := range r.ops {
		if a := r.ops[k].array; a != nil {
			s.Join(a.Suspects())
		}
	}
	if !s.Any() {
		return nil
	}
	seen := r.Record > 0 || len(r.Prints) > 0 || r.fault != nil
	for k := range r.ops {
		o := &r.ops[k]
		if o.Kind != plan.Array || o.array == nil {
			seen = seen || o.mayWrite
			continue
		}
		if o.mayWrite {
			o.array.Suspects().Join(s)
		}
		if o.array.Suspects().Any() {
			o.array.Close() // the launch may have borrowed it, which reports nothing
		}
	}
	if seen && r.grid == nil {
		return s.Await()
	}
	return nil
}
