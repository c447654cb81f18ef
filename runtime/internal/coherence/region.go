// Package coherence knows which copy of each byte is current, and moves data
// only when the other side needs it.
//
// A [Region] is a range of host memory. Arrays that overlap share one for
// life; a [Scope] owns those of plain slices for a launch or a function call.
// Only this package's transfer.go changes where a region's bytes are current.
//
// Callers hold device.Mu unless a function says otherwise.
package coherence

import (
	"slices"
	"unsafe"
	"weak"

	"github.com/nugo-gpu/nugo/runtime/internal/device"
	"github.com/nugo-gpu/nugo/runtime/internal/record"
)

// A Region is host memory that devices use. Its spans are offsets from its first byte.
type Region struct {
	id      int64
	name    string // as the last launch knew it
	pos     string // of the launch under way, for the trace
	address int64
	size    int64

	// base is the memory, unless owner has it: a region with device memory is
	// reachable from here, and must not keep a dropped array's elements alive.
	base    unsafe.Pointer
	owner   weak.Pointer[store]
	isArray bool

	stale    set       // bytes that are newer in a replica, and not on their way back
	zero     set       // bytes that are zero everywhere, so that a fill can stand for an upload
	landings []landing // downloads that have not reached the host's memory yet
	replicas []replica
	views    []*device.Device // the shared devices that have used it in place
	accesses []access

	// Other goroutines may own bytes between those that a loop writes in plain
	// memory. So the devices' view of a guarded region is kept in shadow, and
	// only loose bytes that differ from it are stored back.
	guarded  bool
	shadow   *device.Buffer
	shadowed set
	loose    set  // stale bytes that no launch is known to have written
	leaving  bool // the region is being written back for the last time

	epoch uint64 // of the last launch that used it
}

// A replica is a region's copy in a device's memory.
type replica struct {
	device *device.Device
	buffer *device.Buffer
	pad    int64 // where the region starts in the buffer
	valid  set
	writer *device.Queue // the last
}

// An access sums up one queue's unfinished reads, or writes, of a buffer (of the host's memory, if nil).
type access struct {
	buffer *device.Buffer
	write  bool
	span   Span
	ticket device.Ticket
}

// Address returns the region's addresses.
func (r *Region) Address() Span { return r.all().Shift(r.address) }

func (r *Region) all() Span { return Span{0, r.size} }

// memory returns the host's bytes, or nil if their array has been collected.
func (r *Region) memory() []byte {
	base := r.base
	if base == nil {
		a := r.owner.Value()
		if a == nil {
			return nil
		}
		base = a.base
	}
	return unsafe.Slice((*byte)(base), r.size)
}

func (r *Region) replicaOn(d *device.Device) *replica {
	for i := range r.replicas {
		if r.replicas[i].device == d {
			return &r.replicas[i]
		}
	}
	return nil
}

// order makes q's next command wait for those that conflict with its access.
func (r *Region) order(q *device.Queue, b *device.Buffer, s Span, write bool) error {
	for i := range r.accesses {
		if a := &r.accesses[i]; a.ticket.Queue != q && a.buffer == b && (write || a.write) && a.span.Overlaps(s) {
			if err := q.After(a.ticket); err != nil {
				return err
			}
		}
	}
	return nil
}

// note records the access of a command that has been enqueued.
func (r *Region) note(t device.Ticket, b *device.Buffer, s Span, write bool) {
	if s.IsEmpty() {
		return
	}
	for i := range r.accesses {
		if a := &r.accesses[i]; a.buffer == b && a.write == write && a.ticket.Queue == t.Queue {
			if !a.ticket.Done() {
				s = s.Hull(a.span)
			}
			a.span, a.ticket = s, t
			return
		}
	}
	r.accesses = slices.DeleteFunc(r.accesses, func(a access) bool { return a.ticket.Done() })
	r.accesses = append(r.accesses, access{b, write, s, t})
}

// conflict returns an unfinished command that keeps the host from its own memory.
func (r *Region) conflict(s Span, write bool) (device.Ticket, bool) {
	for _, a := range r.accesses {
		if a.buffer == nil && (write || a.write) && a.span.Overlaps(s) && !a.ticket.Done() {
			return a.ticket, true
		}
	}
	return device.Ticket{}, false
}

// event starts a trace event about the span s.
func (r *Region) event(kind record.Kind, s Span, why string) record.Event {
	return record.Event{Kind: kind, Array: r.id, Name: r.name, Offset: s.Lo, Bytes: s.Len(), Why: why, Pos: r.pos}
}

func (r *Region) emit(kind record.Kind, s Span, why string, edit func(*record.Event)) {
	e := r.event(kind, s, why)
	if edit != nil {
		edit(&e)
	}
	record.Emit(&e)
}
