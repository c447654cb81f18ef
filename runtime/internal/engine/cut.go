package engine

import (
	"errors"
	"fmt"
	"slices"
	"unsafe"

	"github.com/nugo-gpu/nugo/internal/plan"
	"github.com/nugo-gpu/nugo/runtime/internal/coherence"
	"github.com/nugo-gpu/nugo/runtime/internal/device"
)

// One mechanism serves split=n, several devices, and data that does not fit:
// the outermost loop is cut into pieces, each with its own variant and
// footprint. Legality is settled on the whole range first. Pieces are enqueued
// in order, and coherence makes one wait for another only if their bytes conflict.

// A cluster is plain memory that needs one buffer, because its operands overlap.
type cluster struct {
	addresses span
	base      unsafe.Pointer
	name      string
	guarded   bool
	region    *coherence.Region
}

// wanted returns the number of pieces that the user asked for.
func (r *run) wanted() int64 {
	if r.grid != nil || r.trial != nil {
		return 1
	}
	return min(int64(max(r.split, len(r.devices))), r.trips)
}

func (r *run) addPiece(first, count int64, d *device.Device) (*piece, error) {
	r.pieces = resize(r.pieces, len(r.pieces)+1)
	p := &r.pieces[len(r.pieces)-1]
	p.reset(first, count, d)
	return p, r.pick(p)
}

// cut decides on the pieces.
func (r *run) cut() error {
	r.pieces, r.tight = r.pieces[:0], false
	whole, err := r.addPiece(0, r.trips, r.devices[0])
	if n := r.wanted(); err == nil && n > 1 {
		err = r.cutEvenly(n)
	} else if err == nil && r.hasAmpleRoom(whole) {
		return nil
	}
	if err != nil || r.fits(r.pieces, 1) == nil {
		return err
	}
	// Arrays are on a device whole or not at all, so they go piece by piece as plain memory does.
	for k := range r.ops {
		r.ops[k].demoted = r.ops[k].Kind == plan.Array
	}
	if err = r.fits(r.pieces, 1); err != nil && r.grid == nil {
		err = r.cutToFit(r.pieces[0].count)
	}
	if _, full := errors.AsType[*tooLarge](err); full && !r.lean {
		r.lean = true
		if r.cut() == nil {
			return nil
		}
	}
	return err
}

// cutEvenly cuts the loop into n pieces, the longer ones first, and shares them among the devices.
func (r *run) cutEvenly(n int64) error {
	r.pieces = r.pieces[:0]
	each, rest := r.trips/n, r.trips%n
	for i := range n {
		count := each
		if i < rest {
			count++
		}
		if _, err := r.addPiece(i*each+min(i, rest), count, r.devices[i*int64(len(r.devices))/n]); err != nil {
			return err
		}
	}
	return nil
}

// hasAmpleRoom is a quick test for the common case: the operands would fit even whole, and in one buffer.
func (r *run) hasAmpleRoom(p *piece) bool {
	total := r.overhead(p)
	for k := range r.ops {
		total += 2 * (r.ops[k].size + 128) // more than its footprint
	}
	return total <= p.device.Capacity && (p.device.Flat || total <= p.device.MaxBuffer)
}

// cutToFit cuts the loop into pieces of at most limit iterations that each fit in their device's memory.
func (r *run) cutToFit(limit int64) error {
	r.pieces, r.tight = r.pieces[:0], true
	if _, err := r.addPiece(0, 1, r.devices[0]); err != nil {
		return err
	}
	// With half of the memory each, one piece's copies overlap another's kernel.
	share := int64(1)
	if r.fits(r.pieces, 4) == nil {
		share = 2
	}
	r.pieces = r.pieces[:0]
	for first := int64(0); first < r.trips; {
		n := len(r.pieces)
		p, err := r.addPiece(first, min(limit, r.trips-first), r.devices[n%len(r.devices)])
		if err != nil {
			return err
		}
		if p.count == 1 {
			share = 1
		}
		switch err := r.fits(r.pieces[n:], share); {
		case err == nil:
			first += p.count
		case p.count == 1:
			return err
		default:
			r.pieces, limit = r.pieces[:n], (p.count+1)/2
		}
	}
	return nil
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
		counted := func(p operand) bool { return p.array == o.array && !p.touched.IsEmpty() }
		if o.resident() && counted(*o) && !slices.ContainsFunc(r.ops[:k], counted) {
			add(o.Name, o.size)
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

// touchedBy sums up what the pieces do to each operand.
func (r *run) touchedBy(pieces []piece) {
	for k := range r.ops {
		o := &r.ops[k]
		o.touched, o.loose = span{}, false
		for i := range pieces {
			t := &pieces[i].touches[k]
			o.touched = o.touched.Hull(t.all())
			o.loose = o.loose || !t.dense && !t.write.IsEmpty()
		}
	}
}

// group gathers the touched plain operands into clusters. For a scope that
// outlives the launch, it leaves room for what later loops are likely to touch.
func (r *run) group(scope *coherence.Scope) {
	r.clusters = r.clusters[:0]
	for k := range r.ops {
		o := &r.ops[k]
		if o.resident() || o.touched.IsEmpty() {
			continue
		}
		want := o.touched
		if scope != nil && o.size <= max(4*want.Len(), 1<<20) {
			want = span{Hi: o.size}
		}
		// What nugo has gathered or copied is nobody else's, so needs no guard.
		c := cluster{addresses: want.Shift(addressOf(o.base)), name: o.Name, guarded: o.loose && o.base == o.home}
		if scope != nil {
			c.addresses = scope.Widen(c.addresses)
		}
		r.clusters = slices.DeleteFunc(r.clusters, func(other cluster) bool {
			if !other.addresses.Overlaps(c.addresses) {
				return false
			}
			c.addresses, c.guarded, c.name = c.addresses.Hull(other.addresses), c.guarded || other.guarded, other.name
			return true
		})
		c.base = unsafe.Add(o.base, c.addresses.Lo-addressOf(o.base))
		r.clusters = append(r.clusters, c)
	}
}

// clusterOf returns the cluster of a touched plain operand.
func (r *run) clusterOf(o *operand) *cluster {
	at := o.touched.Shift(addressOf(o.base))
	return &r.clusters[slices.IndexFunc(r.clusters, func(c cluster) bool { return c.addresses.Overlaps(at) })]
}
