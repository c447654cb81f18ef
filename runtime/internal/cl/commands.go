package cl

import "runtime"

// enqueue calls a function whose six arguments are followed by a wait list and an event.
func (p *Platform) enqueue(f *frame, fn function, after []Event, a [6]uintptr) (Event, error) {
	err := p.call(f, fn, a[0], a[1], a[2], a[3], a[4], a[5], uintptr(len(after)), first(after), heap(&f.result))
	runtime.KeepAlive(after)
	return Event(f.result), err
}

// Write starts a copy to the device. The driver owns from until it ends.
func (p *Platform) Write(q Queue, m Mem, offset int64, from []byte, after []Event) (Event, error) {
	f := newFrame()
	defer f.free()
	return p.enqueue(f, enqueueWriteBuffer, after, [6]uintptr{uintptr(q), uintptr(m), 0, uintptr(offset), uintptr(len(from)), first(from)})
}

// Read starts a copy from the device. The driver owns to until it ends.
func (p *Platform) Read(q Queue, m Mem, offset int64, to []byte, after []Event) (Event, error) {
	f := newFrame()
	defer f.free()
	return p.enqueue(f, enqueueReadBuffer, after, [6]uintptr{uintptr(q), uintptr(m), 0, uintptr(offset), uintptr(len(to)), first(to)})
}

// Move starts a copy within the device, between ranges that do not overlap.
func (p *Platform) Move(q Queue, to Mem, toOffset int64, from Mem, fromOffset, size int64, after []Event) (Event, error) {
	f := newFrame()
	defer f.free()
	return p.enqueue(f, enqueueCopyBuffer, after, [6]uintptr{uintptr(q), uintptr(from), uintptr(to), uintptr(fromOffset), uintptr(toOffset), uintptr(size)})
}

// Fill starts to set bytes of m to b.
func (p *Platform) Fill(q Queue, m Mem, offset, size int64, b byte, after []Event) (Event, error) {
	f := newFrame()
	defer f.free()
	for i := range f.pattern {
		f.pattern[i] = b
	}
	// Drivers fill a pattern at a time, so the longest that divides the range is fastest.
	width := offset | size | int64(len(f.pattern))
	width &= -width
	return p.enqueue(f, enqueueFillBuffer, after, [6]uintptr{uintptr(q), uintptr(m), heap(&f.pattern), uintptr(width), uintptr(offset), uintptr(size)})
}

// A Range is a grid of work-items. With Local[0] zero, the driver chooses the groups.
type Range struct {
	Dims          int
	Global, Local [3]int64
}

// Launch starts k with the arguments that it has now.
func (p *Platform) Launch(q Queue, k Kernel, r *Range, after []Event) (Event, error) {
	f := newFrame()
	defer f.free()
	for d := range r.Dims {
		f.sizes[d], f.sizes[3+d] = uintptr(r.Global[d]), uintptr(r.Local[d])
	}
	var local uintptr
	if r.Local[0] != 0 {
		local = heap(&f.sizes[3])
	}
	return p.enqueue(f, enqueueNDRangeKernel, after, [6]uintptr{uintptr(q), uintptr(k), uintptr(r.Dims), 0, heap(&f.sizes), local})
}

// Flush hands q's commands to the device.
func (p *Platform) Flush(q Queue) error { return p.do(flush, uintptr(q)) }

// Finish waits for all of q's commands.
func (p *Platform) Finish(q Queue) error { return p.do(finish, uintptr(q)) }

// Wait waits for one command.
func (p *Platform) Wait(e Event) error {
	f := newFrame()
	defer f.free()
	f.result = uintptr(e)
	return p.call(f, waitForEvents, 1, heap(&f.result))
}
