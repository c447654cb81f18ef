package engine

import (
	"cmp"
	"slices"
	"sync"

	"github.com/nugo-gpu/nugo/internal/plan"
	"github.com/nugo-gpu/nugo/runtime/internal/coherence"
	"github.com/nugo-gpu/nugo/runtime/internal/device"
)

// A backlog is the outcomes of a scope's launches that the host has not waited for: sums, and reports of faults.
// All are on one queue. When the host needs any of them it catches up with all, in one wait.
type backlog struct {
	scope  *coherence.Scope
	device *device.Device
	queue  *device.Queue
	last   device.Ticket

	lates      []*Late        // each comes after its operands
	calculated int            // how many of them the device computes
	slots      device.Mailbox // which it does here; the first word is for stores that nobody reads
	records    []*records
	// A launch skips itself if the report before it has a fault, and then marks its own. So the last stands for all.
	reports []report

	calculation calculation
}

// records are a launch's partial sums, of width words each.
type records struct {
	device.Mailbox
	width int
}

type report struct {
	device.Mailbox
	loop *instance
}

const (
	// mostLates is what an instruction can number.
	mostLates = 255
	// mostOutcomes bounds the mailboxes that a backlog holds to what a device's pool keeps. It also ends a program that only a panic would.
	mostOutcomes = 56
)

var backlogs = sync.Pool{New: func() any { return new(backlog) }}

// backlogOf returns the backlog of a scope, if it has one. s may be nil.
func backlogOf(s *coherence.Scope) (b *backlog) {
	if s != nil {
		b, _ = s.Backlog.(*backlog)
	}
	return b
}

func (b *backlog) add(l *Late) {
	b.lates = append(b.lates, l)
	l.backlog, l.slot = b, len(b.lates)
}

// mayFault reports whether a launch may have failed. b may be nil.
func (b *backlog) mayFault() bool { return b != nil && len(b.reports) > 0 }

// Confirm panics if a loop that the host has run ahead of does. s may be nil.
func (s *Scope) Confirm() error {
	if s.IsEmpty() {
		return nil
	}
	return confirm(s.held)
}

func confirm(s *coherence.Scope) error {
	if b := backlogOf(s); b.mayFault() {
		return b.catchUp()
	}
	return nil
}

// catchUp waits for the backlog, and ends it. b may be nil. The caller must not hold the lock.
func (b *backlog) catchUp() error {
	raise, err := b.end()
	if raise != nil {
		raise()
	}
	return err
}

// end is catchUp, but returns the function that panics, if a loop has.
func (b *backlog) end() (raise func(), err error) {
	if b == nil {
		return nil, nil
	}
	var k []*device.Kernel
	if !b.device.Shared && b.calculated < len(b.lates) { // one word is less to copy than the records
		k, _ = calculators.on(b.device).ready()
	}
	device.Mu.Lock()
	defer device.Mu.Unlock()
	if err = b.fetch(k); err == nil {
		raise, err = b.firstFault()
	}
	for i, l := range b.lates {
		switch {
		case err != nil:
			l.know(0)
		case i < b.calculated:
			l.know(b.slots.Words()[l.slot])
		default:
			l.know(l.calculate())
		}
	}
	b.slots.Close(b.last)
	for _, r := range b.records {
		r.Close(b.last)
	}
	for i := range b.reports {
		if m := &b.reports[i].Mailbox; raise == nil && err == nil {
			leaveReport(b.device, m, b.last)
		} else {
			m.Close(b.last)
		}
	}
	clear(b.lates)
	clear(b.records)
	b.scope.Backlog = nil
	*b = backlog{lates: b.lates[:0], records: b.records[:0], reports: b.reports[:0]}
	backlogs.Put(b)
	return raise, err
}

// fetch brings the host all that it needs to know. k, if not nil, is the calculator.
func (b *backlog) fetch(k []*device.Kernel) (err error) {
	if k != nil {
		err = b.calculate(k[0])
	}
	if err == nil && b.calculated > 0 {
		err = b.slots.PeekAt(b.queue, int64(b.calculated+1), "")
	}
	for _, l := range b.lates[b.calculated:] {
		if err == nil && l.op == addUp {
			err = l.records.Fetch(b.queue, "")
		}
	}
	if err == nil && b.mayFault() {
		last := &b.reports[len(b.reports)-1]
		err = last.PeekAt(b.queue, plan.FaultSigns, last.loop.Pos)
	}
	if !b.device.Shared {
		b.last = b.queue.Last()
	}
	return cmp.Or(err, b.last.Wait("the host needs the outcome of earlier loops"))
}

func (b *backlog) firstFault() (raise func(), err error) {
	if !b.mayFault() || !plan.HasFault(b.reports[len(b.reports)-1].Words()) {
		return nil, nil
	}
	for i := 0; err == nil && i < len(b.reports); i++ {
		err = b.reports[i].Peek(b.queue, b.reports[i].loop.Pos)
	}
	if b.last = b.queue.Last(); err == nil {
		err = b.last.Wait("a loop has panicked")
	}
	if err != nil {
		return nil, err
	}
	first := b.reports[slices.IndexFunc(b.reports, func(r report) bool { return plan.HasFault(r.Words()) })]
	f, _ := plan.DecodeFault((*[plan.FaultWords]uint64)(first.Words()))
	return func() { first.loop.raise(&f) }, nil
}
