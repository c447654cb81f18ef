package engine

import (
	"cmp"

	"github.com/nugo-gpu/nugo/runtime/internal/coherence"
	"github.com/nugo-gpu/nugo/runtime/internal/device"
)

// prepareRows places the rows for a launch on devices.
func (r *run) prepareRows() error {
	if !r.hasTables {
		return nil
	}
	if err := r.settleScope(); err != nil {
		return err
	}
	if !r.rowsInPlace() && !r.isolated && !r.more.writesObjects() && !r.tables.backup.hasRows && !r.hasAtomics {
		if r.scope != nil {
			return r.keepRows(r.scope)
		} else if coherence.AnyKept() {
			return r.keepRows(&r.private)
		}
	}
	err := r.reclaim("a loop uses it as a row")
	r.placeRows(r.rowsInPlace())
	return err
}

// chooseScope returns the caller's scope if the launch can leave its plain memory there.
func (r *run) chooseScope() (_ *coherence.Scope, err error) {
	const why = "a loop needs its data on the host"
	if !keeping.Load() {
		keeping.Store(true)
	}
	switch {
	case r.tight || r.isolated:
		err = cmp.Or(syncScope(r.scope, why, r.Pos), syncScope(&r.private, why, r.Pos))
	case r.scope == nil:
		return &r.private, nil
	case r.mayStay():
		return r.scope, r.releaseGathered()
	default:
		err = r.reclaim(why)
	}
	if r.tables.kept {
		r.placeRows(false) // with the same sizes, so the pieces hold
	}
	return &r.private, err
}

func (r *run) mayStay() bool {
	for k := range r.ops {
		o := &r.ops[k]
		if o.demoted || o.copied || o.array != nil && r.scope.Overlaps(o.extent()) {
			return false
		}
		for _, v := range r.watched {
			// The host stores a result, which no copy that outlives the launch may then have.
			if v.isResult && v.addresses.Overlaps(o.extent()) {
				return false
			}
		}
	}
	return !r.hasTables || r.tables.kept
}

// releaseGathered prepares for flat operands whose memory earlier loops knew as rows.
func (r *run) releaseGathered() (err error) {
	const why = "a loop uses rows as a flat slice"
	if !r.scope.HasGathered() {
		return nil
	}
	device.Mu.Lock()
	defer device.Mu.Unlock()
	for k := 0; err == nil && k < len(r.ops); k++ {
		// All of a region may be uploaded at once.
		o := &r.ops[k]
		if err = r.scope.ReleaseGathered(r.scope.Widen(o.extent()), coherence.Read, why); err == nil && o.mayWrite {
			err = r.scope.ReleaseGathered(o.extent(), coherence.Update, why)
		}
	}
	return err
}

// settleResults takes out of the scope the variables that the launch will store.
func (r *run) settleResults() (err error) {
	const why = "a loop's result is stored in it"
	for _, v := range r.watched {
		if err == nil && v.isResult && r.scope.Overlaps(v.addresses) {
			device.Mu.Lock()
			err = cmp.Or(r.scope.Evict(v.addresses, why), r.scope.EvictGathered(v.addresses, why))
			device.Mu.Unlock()
		}
	}
	return err
}

// reclaim makes the launch's operands and rows current on the host, and leaves the scope its other memory.
func (r *run) reclaim(why string) (err error) {
	if r.scope.IsEmpty() {
		return nil
	} else if len(r.Values.Classes) > 0 { // what pointers lead to is known only by following them
		return syncScope(r.scope, "a loop follows pointers", r.Pos)
	}
	device.Mu.Lock()
	defer device.Mu.Unlock()
	for k := 0; err == nil && k < len(r.ops); k++ {
		err = r.scope.Release(r.ops[k].extent(), r.ops[k].access(), why)
	}
	for i := 0; err == nil && i < len(r.tables.rows); i++ {
		w := &r.tables.rows[i]
		err = r.scope.ReleaseRow(w.addresses(), r.ops[w.operand].access(), why)
	}
	return err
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
		} else if coherence.Kept(addresses) != nil {
			there = addresses.Len() // or it will be, once for all launches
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
		if c.region, err = scope.Region(c.base, c.addresses.Len(), c.guarded || lasting && !c.own, c.name, r.Pos); err != nil {
			return err
		}
	}
	return nil
}
