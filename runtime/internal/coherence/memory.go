package coherence

import (
	"runtime"
	"slices"

	"github.com/nugo-gpu/nugo/runtime/internal/device"
	"github.com/nugo-gpu/nugo/runtime/internal/record"
)

// residents holds the regions that have a replica.
var residents = map[*Region]struct{}{}

// The device memory that arrays have taken since the last collection that was
// forced here, and that they kept through it.
var grown, kept int64

// Alloc returns device memory for q, and makes room if need be: first from
// dropped arrays, then from the regions that have been idle longest.
func Alloc(q *device.Queue, size int64) (*device.Buffer, error) {
	d := q.Device
	for {
		b, err := d.Alloc(size, q)
		if err == nil || !device.IsNoRoom(err) {
			return b, err
		}
		if grown >= d.Used()/4 && grown > 0 && collect() {
			continue
		}
		victim := idlest(d)
		if victim == nil {
			return nil, err
		}
		if err := victim.evict(d, "the device's memory is short"); err != nil {
			return nil, err
		}
	}
}

// WithRoom calls enqueue and, if the driver runs out of memory, once more after [EvictAll].
// Drivers allocate lazily, and have less than they say.
func WithRoom(d *device.Device, enqueue func() error) error {
	err := enqueue()
	if device.IsNoRoom(err) {
		if err = EvictAll(d); err == nil {
			err = enqueue()
		}
	}
	return err
}

// EvictAll frees all that it can on d, for a driver that ran out of memory earlier than it said it would.
func EvictAll(d *device.Device) error {
	Begin()
	collect()
	for r := idlest(d); r != nil; r = idlest(d) {
		if err := r.evict(d, "the driver ran out of memory"); err != nil {
			return err
		}
	}
	return d.Trim()
}

func idlest(d *device.Device) (victim *Region) {
	for r := range residents {
		if r.epoch == epoch || r.replicaOn(d) == nil {
			continue
		}
		if victim == nil || r.epoch < victim.epoch || r.epoch == victim.epoch && r.id < victim.id {
			victim = r
		}
	}
	return victim
}

// collect frees the memory of dropped arrays, without waiting for their
// cleanups to run. It reports whether there was any.
func collect() (freed bool) {
	runtime.GC()
	grown, kept = 0, 0
	for r := range residents {
		if r.memory() == nil {
			r.discard("the array was collected")
			freed = true
		} else if r.isArray {
			kept += r.size
		}
	}
	return freed
}

func (r *Region) newReplica(q *device.Queue, pad int64) (_ *replica, err error) {
	// The collector does not see device memory, so it must be told.
	const slack = 256 << 20
	if r.isArray && grown > max(kept, slack) {
		collect()
	}
	if r.guarded && r.shadow == nil {
		if r.shadow, err = q.Device.Staging(r.size); err != nil {
			return nil, err
		}
	}
	// The buffer ends at a multiple of 8, because narrow atomics work on whole words.
	b, err := Alloc(q, (pad+r.size+7)&^7)
	if err != nil {
		return nil, err
	}
	for _, t := range b.Busy {
		r.note(t, b, r.all(), true)
	}
	b.Busy = b.Busy[:0]
	n := len(r.replicas)
	r.replicas = slices.Grow(r.replicas, 1)[:n+1]
	r.replicas[n] = replica{device: q.Device, buffer: b, pad: pad, valid: r.replicas[n].valid[:0], writer: q}
	residents[r] = struct{}{}
	if r.isArray {
		grown += r.size
	}
	if record.On() {
		r.emit(record.Alloc, r.all(), "", func(e *record.Event) { e.Device = q.Device.Index })
	}
	return &r.replicas[n], nil
}

// evict moves the region off d.
func (r *Region) evict(d *device.Device, why string) error {
	if r.memory() == nil {
		r.discard("the array was collected")
		return nil
	}
	alive := r.memory()
	if err := r.Download(nil, r.all(), why); err != nil {
		return err
	}
	if err := r.land(device.Ticket.Block, why); err != nil {
		return err
	}
	runtime.KeepAlive(alive)
	r.release(slices.IndexFunc(r.replicas, func(rep replica) bool { return rep.device == d }), why, false, false)
	return nil
}

// release gives up the ith replica. The trace is told if the region is at its end, and if that loses data.
func (r *Region) release(i int, why string, end, lossy bool) {
	rep, last := r.replicas[i], len(r.replicas)-1
	r.accesses = slices.DeleteFunc(r.accesses, func(a access) bool {
		if a.buffer == rep.buffer {
			a.buffer.Busy = append(a.buffer.Busy, a.ticket)
		}
		return a.buffer == rep.buffer
	})
	if record.On() {
		r.emit(record.Free, Span{}, why, func(e *record.Event) { e.Device, e.Last, e.Discard = rep.device.Index, end, lossy })
	}
	rep.buffer.Release()
	r.replicas[i], r.replicas[last] = r.replicas[last], replica{valid: rep.valid}
	if r.replicas = r.replicas[:last]; last == 0 {
		delete(residents, r)
	}
}

// discard frees all that the region has, whatever is newer there.
func (r *Region) discard(why string) {
	lossy := len(r.stale) > 0 || len(r.landings) > 0
	for len(r.replicas) > 0 {
		r.release(0, why, true, lossy)
	}
	for _, d := range r.views {
		d.ReleaseViews(r.address, r.address+r.size)
		if record.On() {
			r.emit(record.Free, Span{}, why, func(e *record.Event) { e.Device, e.Shared, e.Last = d.Index, true, true })
		}
	}
	for _, l := range r.landings {
		if l.staging != nil {
			l.staging.ReleaseAfter(l.ticket)
		}
	}
	if r.shadow != nil {
		for _, a := range r.accesses {
			r.shadow.Busy = append(r.shadow.Busy, a.ticket)
		}
		r.shadow.Release()
	}
	r.shadow, r.views, r.landings, r.accesses = nil, r.views[:0], r.landings[:0], r.accesses[:0]
	r.stale, r.loose, r.shadowed = r.stale[:0], r.loose[:0], r.shadowed[:0]
}
