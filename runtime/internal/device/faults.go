package device

import (
	"fmt"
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
	stream *streamState
	ticket Ticket
}

const faultSlots = 256

// faultStride is the distance between slots, which must be aligned.
func (d *Device) faultStride() int64 { return (8*plan.FaultWords + d.Align - 1) / d.Align * d.Align }

func (s *faultSlab) unreported() bool { return len(s.pending) > 0 }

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
		if s.whole, err = d.newBuffer(faultSlots * d.faultStride()); err != nil {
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
		slot, err := d.api.NewSubBuffer(s.whole.Mem.handle, int64(n)*d.faultStride(), 8*plan.FaultWords)
		if err != nil {
			return Mem{}, d.wrap(err)
		}
		s.slots = append(s.slots, newMem(slot))
	}
	return s.slots[len(s.pending)], nil
}

// ExpectFault says that q's newest command is p's kernel, and has the slot that FaultSlot returned.
func (q *Queue) ExpectFault(p *plan.Plan, s Stream) {
	q.faults.pending = append(q.faults.pending, pendingFault{p, s.get(), q.Last()})
	s.get().pending++
}

// collectFaults waits for the pending kernels, and hands their faults to their streams.
func (q *Queue) collectFaults() error {
	const why = "kernels may have faulted"
	s, stride := &q.faults, q.Device.faultStride()
	if !s.unreported() {
		return nil
	}
	data, ticket := s.whole.Host, s.pending[len(s.pending)-1].ticket
	if data == nil {
		var err error
		data = Aligned(int64(len(s.pending))*stride, 8)
		if ticket, err = q.Read(s.whole.Mem, 0, data, &record.Event{Name: "fault reports", Why: why}); err != nil {
			return err
		}
	}
	if err := ticket.Block(why); err != nil {
		return err
	}
	for i, p := range s.pending {
		if f, ok := plan.DecodeFault((*[plan.FaultWords]uint64)(unsafe.Pointer(&data[int64(i)*stride]))); ok {
			check := &p.plan.Checks[f.Check]
			p.stream.addFault(fmt.Errorf("%s: kernel %s panicked: %s", check.Pos, p.plan.Name, check.Message(f.X, f.Y)))
			s.clean = false
		}
		p.stream.pending--
	}
	clear(s.pending)
	s.pending = s.pending[:0]
	return nil
}
