package engine

import (
	"github.com/nugo-gpu/nugo/runtime/internal/coherence"
	"github.com/nugo-gpu/nugo/runtime/internal/device"
)

// chooseScope returns the caller's scope if the launch can leave its plain memory there.
func (r *run) chooseScope() (*coherence.Scope, error) {
	if !keeping.Load() {
		keeping.Store(true)
	}
	if r.scope == nil || r.tight || r.isolated {
		return &r.private, syncScope(r.scope, "a loop needs its data on the host", r.Pos)
	}
	stay := !r.hasTables
	for k := 0; stay && k < len(r.ops); k++ {
		o := &r.ops[k]
		stay = !o.demoted && !o.copied && (o.array == nil || !r.scope.Overlaps(o.extent()))
		for _, v := range r.watched {
			// The host stores a result, which no copy that outlives the launch may then have.
			stay = stay && (!v.isResult || !v.addresses.Overlaps(o.extent()))
		}
	}
	if stay {
		return r.scope, nil
	}
	return &r.private, r.reclaim("a loop needs its data on the host")
}

// settle makes current, by their addresses, what the runtime itself reads or stores for any launch: rows and results.
func (r *run) settle() error {
	if r.scope.IsEmpty() || !r.hasTables && len(r.watched) == 0 {
		return nil
	}
	device.Mu.Lock()
	defer device.Mu.Unlock()
	for _, v := range r.watched {
		if v.isResult {
			if err := r.scope.Evict(v.addresses, "a loop's result is stored in it"); err != nil {
				return err
			}
		}
	}
	for i := range r.tables.rows {
		w := &r.tables.rows[i]
		if err := r.scope.Release(w.addresses(), r.ops[w.operand].access(), "a loop uses it as a row"); err != nil {
			return err
		}
	}
	return nil
}

// reclaim makes the launch's operands current on the host, and leaves the scope its other memory.
func (r *run) reclaim(why string) error {
	if r.scope.IsEmpty() {
		return nil
	}
	device.Mu.Lock()
	defer device.Mu.Unlock()
	for k := range r.ops {
		if err := r.scope.Release(r.ops[k].extent(), r.ops[k].access(), why); err != nil {
			return err
		}
	}
	return nil
}

func (r *run) trim() error {
	if r.scope == nil {
		return nil
	}
	return r.scope.Trim(r.devices[0])
}

// away returns the bytes that would move for the launch to run on d, which may be nil, and on the host.
// It counts whole operands. The caller must not hold the lock.
func (r *run) away(d *device.Device) (toDevice, toHost int64) {
	if d != nil && d.Shared {
		return 0, 0
	}
	device.Mu.Lock()
	defer device.Mu.Unlock()
	count := func(array *coherence.Array, addresses span) {
		there, newer := r.scope.Where(addresses, d)
		if array != nil {
			there, newer = array.Where(addresses, d)
		}
		toDevice, toHost = toDevice+addresses.Len()-there, toHost+newer
	}
	for k := range r.ops {
		count(r.ops[k].array, r.ops[k].extent())
	}
	for i := range r.tables.rows {
		count(nil, r.tables.rows[i].addresses())
	}
	return toDevice, toHost
}

func (s *source) access() coherence.Access {
	if s.mayWrite {
		return coherence.Update
	}
	return coherence.Read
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
