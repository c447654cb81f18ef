package coherence

import (
	"runtime"
	"slices"
	"sort"
	"sync"
	"sync/atomic"
	"unsafe"
	"weak"

	"github.com/nugo-gpu/nugo/runtime/internal/device"
	"github.com/nugo-gpu/nugo/runtime/internal/record"
)

// A store is the memory of all arrays that overlap, so that each byte has one copy on a device.
type store struct {
	base   unsafe.Pointer
	size   int64
	region *Region // nil until a device uses it
	fresh  bool    // it is zero, and nobody has written it
	kept   bool    // it is nu.Keep's
	owners int     // the arrays, but for views, that have not been freed
	sets   int64   // single elements that the host has set since the last launch

	open     []*Array // those whose gate is not closed
	suspects device.Suspects
	merged   atomic.Pointer[store] // the store that has taken over from this one
}

func (s *store) addresses() Span { return Span{0, s.size}.Shift(int64(uintptr(s.base))) }

func (s *store) lend() *Region {
	if s.sets = 0; s.region != nil {
		return s.region
	}
	r := &Region{id: record.NewArray(), address: s.addresses().Lo, size: s.size, owner: weak.Make(s), isArray: true}
	if s.fresh {
		r.zero.add(r.all())
	}
	if record.On() {
		r.emit(record.Declare, r.all(), "", func(e *record.Event) { e.Class, e.Zero, e.Kept = record.Lazy, s.fresh, s.kept })
	}
	runtime.AddCleanup(s, func(r *Region) {
		device.Mu.Lock()
		defer device.Mu.Unlock()
		r.discard("the array was collected")
	}, r)
	s.region, s.fresh = r, false
	return r
}

// discard frees the devices' copies.
func (s *store) discard(why string) {
	// The program may go on to use the host's memory. A device that has failed is reported to whoever needs something of it.
	for s.region != nil {
		if t, busy := s.region.conflict(s.region.all(), true); !busy || t.Block(why) != nil {
			s.region.discard(why)
			s.region = nil
		}
	}
}

// raise opens a's gate.
func (s *store) raise(a *Array, gate uint32) {
	if atomic.LoadUint32(&a.Gate) == Closed {
		const mostOpen = 256 // the list keeps dropped views alive, and each launch walks it
		if len(s.open) >= mostOpen {
			s.lower(s.addresses(), Closed)
		}
		s.open = append(s.open, a)
	}
	atomic.StoreUint32(&a.Gate, gate)
}

// lower brings down to gate the gates of the arrays that have any of these addresses.
func (s *store) lower(addresses Span, gate uint32) {
	s.open = slices.DeleteFunc(s.open, func(a *Array) bool {
		if a.size > 0 && !a.Addresses().Overlaps(addresses) {
			return false
		}
		atomic.StoreUint32(&a.Gate, min(gate, atomic.LoadUint32(&a.Gate)))
		return gate == Closed
	})
}

// directory finds stores by address. Its lock comes after device.Mu, which most new arrays then need not wait for.
var directory struct {
	sync.Mutex
	entries []entry // in order, and apart
	purgeAt int
}

type entry struct {
	Span
	store weak.Pointer[store]
}

// enter lists s unless stores that are in use overlap it, in which case it returns them.
func (s *store) enter() (others []*store) {
	d, at := &directory, s.addresses()
	d.Lock()
	defer d.Unlock()
	if len(d.entries) >= d.purgeAt {
		d.entries = slices.DeleteFunc(d.entries, func(e entry) bool { return e.store.Value() == nil })
		d.purgeAt = 2*len(d.entries) + 64
	}
	i, j := overlapping(d.entries, at, func(e entry) Span { return e.Span })
	for _, e := range d.entries[i:j] {
		if other := e.store.Value(); other != nil {
			others = append(others, other)
		}
	}
	if others == nil {
		d.entries = slices.Replace(d.entries, i, j, entry{at, weak.Make(s)})
	}
	return others
}

// leave takes s out of the directory, if it is there.
func (s *store) leave() {
	d := &directory
	d.Lock()
	defer d.Unlock()
	if i, j := overlapping(d.entries, s.addresses(), func(e entry) Span { return e.Span }); i < j && d.entries[i].store.Value() == s {
		d.entries[i].store = weak.Pointer[store]{}
	}
}

// overlapping returns the part of a list, whose spans are in order and apart, that overlaps s.
func overlapping[T any](list []T, s Span, spanOf func(T) Span) (i, j int) {
	i = sort.Search(len(list), func(i int) bool { return spanOf(list[i]).Hi > s.Lo })
	for j = i; j < len(list) && spanOf(list[j]).Overlaps(s); {
		j++
	}
	return i, j
}

// join returns the one store for s's memory and all that overlaps it.
func (s *store) join() (*store, error) {
	adopted := s.addresses()
	var absorbed []*store
	defer func() { // only now, since Array.Whole takes no lock
		for _, other := range absorbed {
			other.merged.Store(s)
		}
	}()
	for others := s.enter(); others != nil; others = s.enter() {
		other := others[0]
		r := other.region
		switch {
		case r != nil && r.isAway(adopted.Shift(-r.address)):
			// The program did not read those results, and may since have filled the slice anew.
		case other.addresses().Meet(s.addresses()) == s.addresses():
			return other, nil
		default:
			if err := s.absorb(other); err != nil {
				return nil, err
			}
			absorbed = append(absorbed, other)
		}
		other.leave()
	}
	return s, nil
}

func (s *store) absorb(other *store) error {
	const why = "another array is made over the same memory"
	if r := other.region; r != nil {
		if err := r.home(r.all(), true, why, device.Ticket.Block); err != nil {
			return err
		}
	}
	other.discard(why)
	hull := s.addresses().Hull(other.addresses())
	if hull.Lo < s.addresses().Lo {
		s.base = other.base
	}
	s.size, s.owners, s.open = hull.Len(), s.owners+other.owners, append(s.open, other.open...)
	s.suspects.Join(&other.suspects)
	other.open = nil
	return nil
}
