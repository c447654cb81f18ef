package engine

import "github.com/nugo-gpu/nugo/runtime/internal/coherence"

// chooseScope returns the caller's scope if the launch can leave its plain memory there.
func (r *run) chooseScope() (*coherence.Scope, error) {
	stay := r.scope != nil && !r.tight && !r.hasTables && !r.isolated
	for k := 0; stay && k < len(r.ops); k++ {
		o := &r.ops[k]
		stay = !o.demoted && !o.copied && (o.array == nil || !r.scope.Overlaps(o.extent()))
	}
	if stay {
		return r.scope, nil
	}
	return &r.private, syncScope(r.scope, "a loop needs its data on the host", r.Pos)
}

func (r *run) hasPlainMemory() bool {
	for k := range r.ops {
		if !r.ops[k].resident() {
			return true
		}
	}
	return false
}

// claim gives the clusters their regions, for these pieces.
func (r *run) claim(pieces []piece, scope *coherence.Scope) (err error) {
	if !r.hasPlainMemory() {
		return nil
	}
	lasting := scope != &r.private
	r.touchedBy(pieces)
	if lasting {
		r.group(scope)
	}
	if !lasting || r.clustersFit(pieces, 1) != nil {
		r.group(nil)
	}
	for i := range r.clusters {
		c := &r.clusters[i]
		// A later loop may write part of what this one only reads.
		if c.region, err = scope.Region(c.base, c.addresses.Len(), c.guarded || lasting, c.name, r.Pos); err != nil {
			return err
		}
	}
	return nil
}
