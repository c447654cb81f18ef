package engine

import (
	"slices"
	"unsafe"

	"github.com/nugo-gpu/nugo/runtime/internal/coherence"
)

// A cluster is plain memory that needs one buffer, because its operands overlap.
type cluster struct {
	addresses span
	base      unsafe.Pointer
	name      string
	guarded   bool
	own       bool // nugo has gathered or copied it, so it is nobody else's, and needs no guard
	region    *coherence.Region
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
		own := o.base != o.home
		if scope != nil && (r.devices[0].Flat || o.size <= max(4*want.Len(), 1<<20)) || own && r.tables.kept {
			want = span{Hi: o.size}
		}
		c := cluster{addresses: want.Shift(addressOf(o.base)), name: o.Name, guarded: o.loose && !own, own: own}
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
