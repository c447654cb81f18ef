package record

import (
	"cmp"
	"slices"
)

// A Timer follows one command. Its methods are called with the recorder
// locked, from any goroutine, so they must not take a lock that is held while
// emitting: a retained cl_event is enough.
type Timer interface {
	// Times reports, without blocking, whether the command has ended, well or
	// badly; and if so, when it was queued, began and ended on the device's
	// clock, in nanoseconds. They are zero if the queue does not profile.
	Times() (queued, start, end int64, done bool)
	// Release is called once, last.
	Release()
}

// pollEvery bounds the commands that finish unseen in a program that seldom waits.
const pollEvery = 64

type pending struct {
	id, t int64
	timer Timer
}

type queue struct {
	device, stream int
	pending        []pending
}

// An offset leads from a device's clock to the trace's.
type offset struct {
	ns   int64
	used bool // It must not change now, or the device's times would cease to be in order.
}

// timers turns finished commands into Done events.
type timers struct {
	queues   []queue
	offsets  map[int]*offset // by device
	finished []Event
}

func (ts *timers) add(device, stream int, p pending) {
	i := slices.IndexFunc(ts.queues, func(q queue) bool { return q.device == device && q.stream == stream })
	if i < 0 {
		i, ts.queues = len(ts.queues), append(ts.queues, queue{device: device, stream: stream})
	}
	ts.queues[i].pending = append(ts.queues[i].pending, p)
}

// collect appends a Done for each finished command. It sweeps until nothing
// more turns up, so that no command is reported before one that it waited for.
func (ts *timers) collect(b []byte) []byte {
	ts.finished = ts.finished[:0]
	for more := true; more; {
		before := len(ts.finished)
		for i := range ts.queues {
			ts.sweep(&ts.queues[i])
		}
		ts.queues = slices.DeleteFunc(ts.queues, func(q queue) bool { return len(q.pending) == 0 })
		more = len(ts.finished) > before
	}
	slices.SortFunc(ts.finished, func(a, b Event) int { return cmp.Compare(a.ID, b.ID) })
	for _, e := range ts.finished {
		if offset := ts.offsets[e.Device]; e.T != 0 {
			e.T, offset.used = max(e.T+offset.ns, 1), true
		}
		b = e.appendJSON(b)
	}
	return b
}

func (ts *timers) sweep(q *queue) {
	for len(q.pending) > 0 {
		p := q.pending[0]
		queued, start, end, done := p.timer.Times()
		if !done {
			return
		}
		p.timer.Release()
		q.pending = q.pending[1:]
		e := Event{Kind: Done, ID: p.id}
		if end > 0 {
			e.Device, e.T, e.Dur = q.device, start, max(end-start, 0)
			ts.synchronise(q.device, p.t-queued)
		}
		ts.finished = append(ts.finished, e)
	}
}

// synchronise keeps the least estimate of an offset: the host sees a command late, never early.
func (ts *timers) synchronise(device int, ns int64) {
	if known := ts.offsets[device]; known == nil || !known.used && ns < known.ns {
		ts.offsets[device] = &offset{ns: ns}
	}
}

func (ts *timers) release() {
	for _, q := range ts.queues {
		for _, p := range q.pending {
			p.timer.Release()
		}
	}
	ts.queues = nil
}
