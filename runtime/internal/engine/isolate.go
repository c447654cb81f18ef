package engine

import (
	"math"
	"slices"
	"unsafe"

	"github.com/nugo-gpu/nugo/internal/plan"
	"github.com/nugo-gpu/nugo/runtime/internal/coherence"
	"github.com/nugo-gpu/nugo/runtime/internal/device"
)

// A clone stands in for memory that a launch may write.
type clone struct{ data, original []byte }

// isolate makes the launch work on clones, so that the program's data stays as it is.
func (r *run) isolate() error {
	const why = "a loop is run on a copy, to be checked or tuned"
	if err := syncScope(r.scope, why, r.Pos); err != nil {
		return err
	}
	for k := range r.ops { // a launch that is being tuned may have copies of its own
		if o := &r.ops[k]; !o.Table {
			o.base, o.staged = o.home, false
		}
	}
	r.placeRows(false)
	r.isolated = true
	if err := r.borrow(true, why); err != nil {
		return err
	}
	for k := range r.ops {
		o := &r.ops[k]
		o.demoted, o.touched, o.loose = o.Kind == plan.Array, span{Hi: o.size}, o.mayWrite
		if o.Kind == plan.Rows && o.mayWrite {
			data := bytesAt(o.base, o.size)
			r.copies = append(r.copies, clone{data, slices.Clone(data)})
		}
	}
	// Operands that overlap must go on overlapping, so whole clusters are cloned.
	r.group(nil)
	for _, c := range r.clusters {
		if !c.guarded {
			continue
		}
		size, pad := c.addresses.Len(), c.addresses.Lo%128
		data := device.Aligned(pad+size, 128)[pad:]
		r.copies = append(r.copies, clone{data, bytesAt(c.base, size)})
		coherence.Snapshot(data, bytesAt(c.base, size))
		for k := range r.ops {
			if o := &r.ops[k]; o.base == o.home && o.extent().Overlaps(c.addresses) {
				o.base = unsafe.Pointer(&data[addressOf(o.home)-c.addresses.Lo])
			}
		}
	}
	return nil
}

// noteMagnitudes adds up the sizes of a record's floats, which bound the error of their sum.
func (r *run) noteMagnitudes(record []uint64) {
	if r.magnitudes == nil {
		r.magnitudes = make([]float64, len(r.Results))
	}
	for i, p := range r.Results {
		if x, isFloat := float(p.Type, record[i]); isFloat && isFinite(x) {
			r.magnitudes[i] += math.Abs(x)
		}
	}
}
