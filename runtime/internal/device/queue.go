package device

import (
	"errors"
	"slices"
	"unsafe"

	"github.com/nugo-gpu/nugo/runtime/internal/cl"
	"github.com/nugo-gpu/nugo/runtime/internal/record"
)

// A Queue is one stream's commands on one device. They run in order.
type Queue struct {
	Device *Device

	handle cl.Queue
	stream int // zero for the default stream, positive for the user's, negative for a lane
	listed bool

	issued, done uint64    // how many commands were enqueued, and are known to have ended
	verified     uint64    // how many are known to have ended well
	ring         []command // the others, by number
	weight       int64     // the host memory that they keep alive
	after        []Ticket  // what the next command must wait for
	unflushed    bool
	backlog      float64 // the slices of work enqueued since mark
	mark         Ticket

	events []cl.Event // the wait list being built
	ids    []int64    // and its names in the trace
	anchor *Buffer
	claims *Buffer
	faults faultSlab
}

type command struct {
	handle cl.Event
	shared *event // nil while only the queue needs the handle
	id     int64
	after  []Ticket // its wait list
	holds  []unsafe.Pointer
	weight int64
}

// A Ticket names a command. The zero Ticket's command has ended.
type Ticket struct {
	Queue  *Queue
	number uint64
}

// Done reports whether the command is known to have ended.
func (t Ticket) Done() bool { return t.Queue == nil || t.number <= t.Queue.done }

func (d *Device) newQueue() (*Queue, error) {
	handle, err := d.api.NewQueue(d.context, d.id)
	if err != nil {
		return nil, d.wrap(err)
	}
	return &Queue{Device: d, handle: handle, ring: make([]command, 8)}, nil
}

func (q *Queue) command(number uint64) *command { return &q.ring[number&uint64(len(q.ring)-1)] }

// Last returns the newest command's ticket.
func (q *Queue) Last() Ticket { return Ticket{q, q.issued} }

// After makes q's next command wait for t.
func (q *Queue) After(t Ticket) error {
	if t.Done() || t.Queue == q {
		return nil
	}
	if t.Queue.Device != q.Device {
		return t.Block("another device needs its result") // events do not cross contexts
	}
	if i := slices.IndexFunc(q.after, func(u Ticket) bool { return u.Queue == t.Queue }); i >= 0 {
		q.after[i].number = max(q.after[i].number, t.number)
	} else {
		q.after = append(q.after, t)
	}
	return t.Queue.Flush()
}

// Follow makes q's next command wait for all that other has been asked to do.
func (q *Queue) Follow(other *Queue) error {
	for _, t := range other.after {
		if err := q.After(t); err != nil {
			return err
		}
	}
	return q.After(other.Last())
}

func (q *Queue) idle() bool {
	q.after = slices.DeleteFunc(q.after, Ticket.Done)
	return q.done == q.issued && len(q.after) == 0
}

// takeTurn applies the default stream's rule: it waits for all others, and they for it.
func (q *Queue) takeTurn() error {
	d := q.Device
	switch {
	case q.stream > 0:
		if !q.listed {
			q.listed, d.streams = true, append(d.streams, q)
		}
		return q.Follow(d.main)
	case q.stream == 0 && len(d.streams) > 0:
		d.streams = slices.DeleteFunc(d.streams, func(s *Queue) bool {
			s.listed = !s.idle() || s.faults.unreported()
			return !s.listed
		})
		for _, s := range d.streams {
			if err := q.Follow(s); err != nil {
				return err
			}
		}
	}
	return nil
}

// begin builds the next command's wait list.
func (q *Queue) begin() error {
	if q.Device.lost != nil {
		return q.Device.lost
	}
	if err := q.takeTurn(); err != nil {
		return err
	}
	q.events, q.ids = q.events[:0], q.ids[:0]
	for _, t := range q.after {
		if !t.Done() {
			c := t.Queue.command(t.number)
			q.events, q.ids = append(q.events, c.handle), append(q.ids, c.id)
		}
	}
	return nil
}

// enqueued takes over the outcome of a clEnqueue call. e describes the command, for the trace.
func (q *Queue) enqueued(handle cl.Event, err error, e *record.Event) (Ticket, error) {
	if err != nil {
		return Ticket{}, q.Device.wrap(err)
	}
	if q.issued-q.done == uint64(len(q.ring)) {
		old := q.ring
		q.ring = make([]command, 2*len(old))
		for n := q.done + 1; n <= q.issued; n++ {
			*q.command(n) = old[n&uint64(len(old)-1)]
		}
	}
	q.issued++
	c := q.command(q.issued)
	c.handle, c.id, c.after = handle, 0, append(c.after[:0], q.after...)
	q.after, q.unflushed = q.after[:0], true
	if record.On() {
		e.Device, e.Stream, e.After = q.Device.Index, q.stream, q.ids
		c.id = record.Enqueued(e, c.share(q.Device.api))
	}
	return q.Last(), nil
}

// Hold keeps host memory alive until q's newest command has ended.
func (q *Queue) Hold(p unsafe.Pointer, size int64) {
	if q.done < q.issued {
		c := q.command(q.issued)
		c.holds = append(c.holds, p)
		c.weight += size
		q.weight += size
	}
}

// Write starts a copy to the device. e names the data and gives the reason.
func (q *Queue) Write(m Mem, offset int64, from []byte, e *record.Event) (Ticket, error) {
	if err := q.begin(); err != nil {
		return Ticket{}, err
	}
	e.Kind, e.Dir, e.Bytes = record.Copy, record.Upload, int64(len(from))
	if record.On() && e.Array != 0 {
		e.Digest = record.Digest(from)
	}
	event, err := q.Device.api.Write(q.handle, m.handle, offset, from, q.events)
	defer q.Hold(unsafe.Pointer(&from[0]), e.Bytes)
	return q.enqueued(event, err, e)
}

// Read starts a copy from the device.
func (q *Queue) Read(m Mem, offset int64, to []byte, e *record.Event) (Ticket, error) {
	if err := q.begin(); err != nil {
		return Ticket{}, err
	}
	e.Kind, e.Dir, e.Bytes = record.Copy, record.Download, int64(len(to))
	event, err := q.Device.api.Read(q.handle, m.handle, offset, to, q.events)
	defer q.Hold(unsafe.Pointer(&to[0]), e.Bytes)
	return q.enqueued(event, err, e)
}

// Move starts a copy within the device, between ranges that do not overlap.
func (q *Queue) Move(to Mem, toOffset int64, from Mem, fromOffset, size int64, e *record.Event) (Ticket, error) {
	if err := q.begin(); err != nil {
		return Ticket{}, err
	}
	e.Kind, e.Bytes = record.Move, size
	event, err := q.Device.api.Move(q.handle, to.handle, toOffset, from.handle, fromOffset, size, q.events)
	return q.enqueued(event, err, e)
}

// Fill starts to set bytes of m to b.
func (q *Queue) Fill(m Mem, offset, size int64, b byte, e *record.Event) (Ticket, error) {
	if err := q.begin(); err != nil {
		return Ticket{}, err
	}
	e.Kind, e.Bytes = record.Fill, size
	event, err := q.Device.api.Fill(q.handle, m.handle, offset, size, b, q.events)
	return q.enqueued(event, err, e)
}

// Launch starts k with the arguments that it has now.
func (q *Queue) Launch(k *Kernel, r *cl.Range, e *record.Event) (Ticket, error) {
	if err := q.begin(); err != nil {
		return Ticket{}, err
	}
	if !k.launched {
		// Some drivers compile again now, on another thread.
		k.launched, q.Device.signals = true, cl.SaveSignals()
		defer q.Device.signals.Restore()
	}
	e.Kind, e.Items = record.Launch, 1
	for _, n := range r.Global[:r.Dims] {
		e.Items *= n
	}
	event, err := q.Device.api.Launch(q.handle, k.handle, r, q.events)
	return q.enqueued(event, err, e)
}

// Flush makes sure that q's commands start without a further call.
func (q *Queue) Flush() error {
	if !q.unflushed {
		return nil
	}
	q.unflushed = false
	if err := q.Device.api.Flush(q.handle); err != nil {
		return q.fail(err)
	}
	return nil
}

// fail gives up on the device, having first tried to stop it from using the host's memory.
func (q *Queue) fail(err error) error {
	return q.Device.lose(errors.Join(err, q.Device.api.Finish(q.handle)))
}

// Lane returns the nth of the queues on which the pieces of one launch overlap.
// It follows q, and q must [Queue.Follow] it afterwards.
func (q *Queue) Lane(n int) (*Queue, error) {
	const lanes = 4
	d := q.Device
	for len(d.lanes) <= n%lanes {
		lane, err := d.newQueue()
		if err != nil {
			return nil, err
		}
		d.lanes = append(d.lanes, lane)
		lane.stream = -len(d.lanes)
	}
	lane := d.lanes[n%lanes]
	if err := q.takeTurn(); err != nil {
		return nil, err
	}
	return lane, lane.Follow(q)
}
