package coherence

import (
	"slices"

	"github.com/nugo-gpu/nugo/runtime/internal/device"
	"github.com/nugo-gpu/nugo/runtime/internal/record"
)

// A shared device reaches the host's memory through buffers over whole pages. OpenCL leaves
// a command undefined if two of its buffers overlap, so regions that share a page share a buffer.

// A pin is addresses that the launch under way uses.
type pin struct {
	Span
	write bool
}

var pinned []pin

// pagesOn returns the pages of the buffer through which d would use the region in place, if it can.
func (u *Use) pagesOn(d *device.Device) (pages pin, ok bool) {
	if !d.Shared || d.Flat && !u.Bare {
		return pin{}, d.Shared
	}
	align := d.HostAlign()
	round := func(s Span) Span { return Span{s.Lo &^ (align - 1), (s.Hi + align - 1) &^ (align - 1)} }
	pages = pin{round(u.Region.Address()), !u.Write.IsEmpty()}
	for before := (pin{}); pages != before; {
		before = pages
		for _, p := range pinned {
			if other := round(p.Span); other.Overlaps(pages.Span) {
				pages = pin{pages.Hull(other), pages.write || p.write}
			}
		}
	}
	return pages, pages.Len() <= d.MaxBuffer && (!u.Bare || pages.Lo == u.Region.address)
}

func (u *Use) inPlace(q *device.Queue, pages pin) (err error) {
	r, d := u.Region, q.Device
	if len(r.replicas) > 0 || len(r.landings) > 0 {
		if err := r.home(u.Read.Hull(u.Write), false, "a device uses the host's memory", device.Ticket.Block); err != nil {
			return err
		}
	}
	if !slices.Contains(r.views, d) {
		if r.views = append(r.views, d); record.On() {
			r.emit(record.Alloc, r.all(), "", func(e *record.Event) { e.Device, e.Shared = d.Index, true })
		}
	}
	if pages.IsEmpty() {
		var start uintptr
		u.Mem, start, err = q.Anchor()
		u.Offset = r.address - int64(start)
		return err
	}
	u.Mem, err = d.View(pages.Lo, pages.Hi, pages.write)
	u.Offset = r.address - pages.Lo
	return err
}
