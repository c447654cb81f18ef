package record

import (
	"cmp"
	"slices"

	"github.com/nugo-gpu/nugo/runtime/tracefile"
)

// A Timer follows one command. Its methods are called with the recorder
// locked, from any goroutine, so they must not take a lock that is held while
// emitting.
type Timer interface {
	// Times reports, without blocking, whether the command has ended, well or
	// badly; and if so, when it was queued, began and ended on the device's
	// clock, in nanoseconds. They are zero if the queue does not profile.
	// queued alone is zero on another machine, where the host does not see that moment.
	Times() (queued, start, end int64, done bool)
	// Release is called once, last.
	Release()
}

// pollEvery bounds the commands that finish unseen in a program that seldom waits.
const pollEvery = 64

type pending struct {
	id, t int64
	timer Timer
	local bool // it moves nothing to or from the host, and is no kernel
}

type queue struct {
	device, stream int
	pending        []pending
}

// A result is when a command ran, on its device's clock; or zeros.
type result struct {
	id, start, length int64
	device            int
	remote            bool
}

// An offset leads from a device's clock to the trace's.
type offset struct {
	ns   int64
	used bool // It must not change now, or the device's times would cease to be in order.
	// reached is the end of a remote device's last command, on its clock.
	reached int64
}

// timers turns finished commands into Done events.
type timers struct {
	queues   []queue
	offsets  map[int]*offset // by device
	finished []result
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
		// On a single queue, order is sure.
		more = len(ts.finished) > before && len(ts.queues) > 1
	}
	if len(ts.queues) > 1 {
		ts.queues = slices.DeleteFunc(ts.queues, func(q queue) bool { return len(q.pending) == 0 })
	}
	slices.SortFunc(ts.finished, func(a, b result) int { return cmp.Compare(a.id, b.id) })
	for _, r := range ts.finished {
		if offset := ts.offsets[r.device]; r.remote {
			// PoCL-Remote adds a copy's time on the network to its end, so that it seems to overlap the next command.
			end := max(r.start+r.length, offset.reached)
			r.start = max(r.start, offset.reached)
			r.length, offset.reached = end-r.start, end
		}
		e := Event{Kind: tracefile.Done, ID: r.id, Device: r.device, Dur: r.length}
		if offset := ts.offsets[r.device]; r.start != 0 {
			e.T, offset.used = max(r.start+offset.ns, 1), true
		}
		b = e.AppendLine(b)
	}
	return b
}

func (ts *timers) sweep(q *queue) {
	before := len(ts.finished)
	for _, p := range q.pending {
		queued, start, end, done := p.timer.Times()
		if !done {
			break
		}
		p.timer.Release()
		r := result{id: p.id}
		if end > 0 && (queued != 0 || !p.local) { // PoCL-Remote's times for a fill or a move mean nothing.
			r.device, r.start, r.length, r.remote = q.device, start, max(end-start, 0), queued == 0
			if r.remote {
				ts.synchronise(q.device, Now()-end)
			} else {
				ts.synchronise(q.device, p.t-queued)
			}
		}
		ts.finished = append(ts.finished, r)
	}
	q.pending = slices.Delete(q.pending, 0, len(ts.finished)-before)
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
