package device

import (
	"fmt"
	"slices"
	"unsafe"

	"github.com/nugo-gpu/nugo/internal/plan"
	"github.com/nugo-gpu/nugo/runtime/internal/record"
)

// A faultSlab has a fault buffer for each explicit kernel that a queue has
// launched and nobody has checked. One copy then checks them all.
type faultSlab struct {
	whole   *Buffer
	slots   []Mem
	clean   bool
	pending []pendingFault // for the first slots
}

type pendingFault struct {
	plan   *plan.Plan
	ticket Ticket
}

const faultSlots = 256

func (s *faultSlab) unreported() bool { return len(s.pending) > 0 }

// faults are those found and not yet reported, the first of each stream.
var faults []streamFault

type streamFault struct {
	stream int
	err    error
}

// unchecked counts the pending slots of all queues.
var unchecked int

func (s Stream) number() int {
	if s.state == nil {
		return 0
	}
	return s.state.number
}

// Fault records the fault of a kernel that ran on the host, to be reported as a device's would be.
func (s Stream) Fault(err error) { addFault(s.number(), err) }

// MayHaveFaulted reports whether a kernel's fault may be waiting to be reported.
func MayHaveFaulted() bool { return len(faults) > 0 || unchecked > 0 }

func addFault(stream int, err error) {
	if !slices.ContainsFunc(faults, func(f streamFault) bool { return f.stream == stream }) {
		faults = append(faults, streamFault{stream, err})
	}
}

// takeFault returns the stream's fault, once. The default stream takes any.
func (s Stream) takeFault() error {
	i := slices.IndexFunc(faults, func(f streamFault) bool { return s.number() == 0 || f.stream == s.number() })
	if i < 0 {
		return nil
	}
	err := faults[i].err
	faults = slices.Delete(faults, i, i+1)
	return err
}

// FinishedFault returns a fault of any kernel that has ended, once. The host
// asks before it looks at a result.
func FinishedFault() error {
	if unchecked > 0 {
		for _, q := range allQueues() {
			if q.faults.unreported() && q.faults.pending[0].ticket.Poll() {
				if err := q.collectFaults(); err != nil {
					return err
				}
			}
		}
	}
	return Stream{}.takeFault()
}

// FaultSlot returns the fault buffer for q's next kernel. [Queue.ExpectFault] must follow its launch.
func (q *Queue) FaultSlot() (Mem, error) {
	s, d := &q.faults, q.Device
	if len(s.pending) == faultSlots {
		if err := q.collectFaults(); err != nil {
			return Mem{}, err
		}
	}
	var err error
	if s.whole == nil {
		if s.whole, err = d.newBuffer(faultSlots * d.Align); err != nil {
			return Mem{}, err
		}
	}
	if !s.clean {
		if err := s.whole.fill(q, s.whole.size, 0xff, "fault reports"); err != nil {
			return Mem{}, err
		}
		s.clean = true
	}
	if n := len(s.pending); n == len(s.slots) {
		slot, err := d.api.NewSubBuffer(s.whole.Mem.handle, int64(n)*d.Align, 8*plan.FaultWords)
		if err != nil {
			return Mem{}, d.wrap(err)
		}
		s.slots = append(s.slots, newMem(slot))
	}
	return s.slots[len(s.pending)], nil
}

// ExpectFault says that q's newest command is p's kernel, and has the slot that FaultSlot returned.
func (q *Queue) ExpectFault(p *plan.Plan) {
	q.faults.pending = append(q.faults.pending, pendingFault{p, q.Last()})
	unchecked++
}

// collectFaults waits for the pending kernels, and moves their first fault to faults.
func (q *Queue) collectFaults() error {
	const why = "kernels may have faulted"
	s, align := &q.faults, q.Device.Align
	if !s.unreported() {
		return nil
	}
	data, ticket := s.whole.Host, s.pending[len(s.pending)-1].ticket
	if data == nil {
		var err error
		data = Aligned(int64(len(s.pending))*align, 8)
		if ticket, err = q.Read(s.whole.Mem, 0, data, &record.Event{Name: "fault reports", Why: why}); err != nil {
			return err
		}
	}
	if err := ticket.Block(why); err != nil {
		return err
	}
	for i, p := range s.pending {
		if f, ok := plan.DecodeFault((*[plan.FaultWords]uint64)(unsafe.Pointer(&data[int64(i)*align]))); ok {
			check := &p.plan.Checks[f.Check]
			addFault(q.stream, fmt.Errorf("%s: kernel %s panicked: %s", check.Pos, p.plan.Name, check.Message(f.X, f.Y)))
			s.clean = false
			break
		}
	}
	unchecked -= len(s.pending)
	s.pending = s.pending[:0]
	return nil
}
