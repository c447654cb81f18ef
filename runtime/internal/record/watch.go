package record

import (
	"context"
	"runtime/trace"
)

// This file tells Go's own tools of each loop.

// A Watched is a launch that Go's tracer or CPU profiler is looking at.
type Watched struct {
	region *trace.Region
	blame  *blame
}

// Watch returns nil unless one of them is on. The caller then waits for the launch to finish, and calls End.
func Watch(name, pos string) *Watched {
	tracing, profiling := trace.IsEnabled(), isProfiling()
	if !tracing && !profiling {
		return nil
	}
	w := new(Watched)
	if tracing {
		w.region = trace.StartRegion(context.Background(), "nugo: "+name+" at "+pos)
	}
	if profiling {
		w.blame = startBlame()
	}
	return w
}

// End is called on the goroutine that called Watch.
func (w *Watched) End() {
	if w.blame != nil {
		w.blame.end()
	}
	if w.region != nil {
		w.region.End()
	}
}
