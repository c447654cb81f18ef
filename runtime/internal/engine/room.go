package engine

import (
	"fmt"
	"slices"

	"github.com/nugo-gpu/nugo/internal/plan"
	"github.com/nugo-gpu/nugo/runtime/internal/coherence"
	"github.com/nugo-gpu/nugo/runtime/internal/device"
)

// hasAmpleRoom is a quick test for the common case: the operands would fit even whole, and in one buffer.
func (r *run) hasAmpleRoom(p *piece) bool {
	total := r.overhead(p)
	for k := range r.ops {
		size := r.ops[k].size
		if r.ops[k].resident() {
			size = r.ops[k].array.Whole().Len()
		}
		total += 2 * (size + 128) // more than its footprint
	}
	return total <= p.device.Capacity && (p.device.Flat || total <= p.device.MaxBuffer)
}

// tooLarge says which operand keeps a launch off a device.
type tooLarge struct {
	name              string
	size, total, room int64
	device            *device.Device
	isKernel          bool
}

func (e *tooLarge) Error() string {
	text := fmt.Sprintf("it needs %s of %s at once, and %s in all", byteCount(e.size), e.name, byteCount(e.total))
	if !e.isKernel {
		text += ", however it is cut"
	}
	return fmt.Sprintf("%s, but %s has room for %s, and %s in one buffer; use less data, or allow more with NU_MEMORY",
		text, e.device.Name, byteCount(e.room), byteCount(min(e.room, e.device.MaxBuffer)))
}

// fits reports whether all that the pieces touch fits in one share of each of their devices' memory.
func (r *run) fits(pieces []piece, shares int64) error {
	r.touchedBy(pieces)
	r.group(nil)
	return r.clustersFit(pieces, shares)
}

func (r *run) clustersFit(pieces []piece, shares int64) error {
	e := tooLarge{isKernel: r.grid != nil}
	add := func(name string, size int64) {
		if e.total += coherence.Footprint(size); size > e.size {
			e.name, e.size = name, size
		}
	}
	for _, c := range r.clusters {
		add(c.name, c.addresses.Len())
	}
	for k := range r.ops {
		o := &r.ops[k]
		counted := func(p operand) bool { return p.resident() && p.array.Shares(o.array) && !p.touched.IsEmpty() }
		if o.resident() && counted(*o) && !slices.ContainsFunc(r.ops[:k], counted) {
			add(o.Name, o.array.Whole().Len())
		}
	}
	for i := range pieces {
		p := &pieces[i]
		d, total := p.device, e.total+r.overhead(p)
		if total > d.Capacity/shares || !d.Flat && coherence.Footprint(e.size) > d.MaxBuffer {
			failure := e
			failure.total, failure.room, failure.device = total, d.Capacity, d
			return &failure
		}
	}
	return nil
}

// overhead returns the device memory that p needs beside its operands.
func (r *run) overhead(p *piece) (total int64) {
	v := p.variant
	for _, n := range v.Scratch {
		total += device.Round(p.number(n))
	}
	if v.Prints {
		total += 8 * plan.LogWords
	}
	const small = 256 // fault words and rounding
	return total + device.Round(8*int64(r.Record)*p.number(v.Records)) + device.Round(8*int64(r.wordCount(v))) + small
}

func byteCount(n int64) string {
	switch {
	case n >= 1<<20:
		return fmt.Sprintf("%.1f MiB", float64(n)/(1<<20))
	case n >= 1<<10:
		return fmt.Sprintf("%.1f KiB", float64(n)/(1<<10))
	}
	return fmt.Sprintf("%d bytes", n)
}
