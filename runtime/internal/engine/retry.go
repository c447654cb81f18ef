package engine

import (
	"cmp"
	"slices"

	"github.com/nugo-gpu/nugo/internal/plan"
	"github.com/nugo-gpu/nugo/runtime/internal/coherence"
)

// backUp saves what the launch both reads and writes, if it may have to be run again.
func (r *run) backUp() error {
	if !r.hasRetry || r.isolated {
		return nil
	}
	var p piece
	p.reset(0, r.trips, nil)
	known := r.pick(&p) == nil
	if known && !p.variant.Faults {
		return nil
	}
	var parts [][]byte
	for k := range r.ops {
		o := &r.ops[k]
		reads := slices.ContainsFunc(r.variants, func(v *variant) bool { return v.Uses[k].Read != 0 })
		switch {
		case !o.mayWrite || o.copied || !reads && !r.hasTables:
		case o.Kind == plan.Rows:
			parts = r.rowsOf(k, parts)
		case known:
			if w := p.touches[k].write; !w.IsEmpty() {
				parts = append(parts, bytesAt(o.home, o.homeSize)[w.Lo:w.Hi])
			}
		default:
			parts = append(parts, bytesAt(o.home, o.homeSize))
		}
	}
	if len(parts) == 0 {
		return nil
	}
	const why = "a loop may have to be run again"
	if err := cmp.Or(r.fetchParts(parts, why), r.borrow(true, why)); err != nil {
		return err
	}
	r.save(parts)
	return nil
}

func (r *run) save(parts [][]byte) {
	total := 0
	for _, part := range parts {
		total += len(part)
	}
	all := resize(r.tables.backup, total)
	r.tables.backup = all
	for _, part := range parts {
		coherence.Snapshot(all, part)
		r.reach.saved, all = append(r.reach.saved, clone{all[:len(part)], part}), all[len(part):]
	}
}

// rowsOf appends the memory of the kth operand, which is rows or a class of objects.
func (r *run) rowsOf(k int, parts [][]byte) [][]byte {
	for _, w := range r.tables.rows {
		if int(w.operand) == k {
			parts = append(parts, bytesAt(w.home, w.size))
		}
	}
	for _, o := range r.tables.graph.found {
		if c := &r.more.classes[o.class]; c.operand == k && c.Written {
			parts = append(parts, bytesAt(o.at, o.count*c.Size))
		}
	}
	return parts
}

// undo takes back a launch in which a check that is marked Retry failed first. Its refusal
// leads to the original loop, unless an instance with more room takes over.
func (r *run) undo(check *plan.Check) error {
	const why = "a loop is run again"
	if err := cmp.Or(syncScope(r.scope, why, r.Pos), r.borrow(true, why)); err != nil {
		return err
	}
	for _, c := range r.reach.saved {
		coherence.StoreChanged(c.original, c.original, c.data)
	}
	switch {
	case r.Values.Roomier:
		r.more.outgrown.Store(true)
		return refusal("it needs more memory for each iteration")
	case check.Explicit:
		return r.tell(check.Pos + ": " + check.Text)
	}
	return refusal("a check failed that Go might not have reached")
}
