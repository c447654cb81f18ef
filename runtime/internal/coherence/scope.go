package coherence

import (
	"errors"
	"slices"
	"unsafe"

	"github.com/nugo-gpu/nugo/runtime/internal/device"
	"github.com/nugo-gpu/nugo/runtime/internal/record"
)

// A Scope holds regions of plain memory, no two of which overlap, while the
// host is known not to touch them. It belongs to one goroutine, which needs
// no lock to look at their addresses.
type Scope struct {
	// Pending, if not nil, has been launched as far as the program knows.
	Pending Pending
	// Scratch is for the engine's own memory, which the scope may hold.
	Scratch any
	// Backlog, if not nil, is the outcomes of launches that the engine has yet to look at.
	Backlog any

	regions []*Region // by address
	spare   []*Region
	bundles []*bundle

	size   int64  // of the regions
	apart  int64  // the same, if the device has memory of its own
	heap   int64  // the size of Go's heap when the scope became large
	spent  int64  // nanoseconds; see Spend
	latest uint64 // the epoch at which the last launch asked for its regions
}

// Pending is launches that have been held back. They come before any other use of the scope's regions, or of their own memory.
type Pending interface {
	Overlaps(addresses Span) bool
	Run() error
}

// Settle starts what is pending. It may give up Mu.
func (s *Scope) Settle() error {
	if p := s.Pending; p != nil {
		s.Pending = nil
		if err := p.Run(); err != nil {
			return lostError{err}
		}
	}
	return nil
}

func (s *Scope) awaits(addresses Span) bool { return s.Pending != nil && s.Pending.Overlaps(addresses) }

// settleAt is Settle, if what is pending uses any of these addresses.
func (s *Scope) settleAt(addresses Span) error {
	if !s.awaits(addresses) {
		return nil
	}
	return s.Settle()
}

// IsEmpty reports whether the scope, which may be nil, holds nothing.
func (s *Scope) IsEmpty() bool {
	return s == nil || len(s.regions) == 0 && s.Pending == nil && s.Backlog == nil
}

func (s *Scope) find(addresses Span) (i, j int) {
	if s == nil {
		return 0, 0
	}
	return overlapping(s.regions, addresses, (*Region).Address)
}

// Overlaps reports whether the scope, which may be nil, holds any of these addresses.
func (s *Scope) Overlaps(addresses Span) bool {
	i, j := s.find(addresses)
	return i < j || s != nil && (s.awaits(addresses) || slices.ContainsFunc(s.bundles, func(b *bundle) bool { return len(b.find(addresses)) > 0 }))
}

// Widen returns addresses, extended over the regions that they overlap.
func (s *Scope) Widen(addresses Span) Span {
	if i, j := s.find(addresses); i < j {
		return addresses.Hull(s.regions[i].Address()).Hull(s.regions[j-1].Address())
	}
	return addresses
}

// Region returns the region of exactly these bytes, having written back any
// others that overlap them. It must be guarded if a launch may write only part of a range.
func (s *Scope) Region(base unsafe.Pointer, size int64, guarded bool, name, pos string) (*Region, error) {
	addresses := Span{0, size}.Shift(int64(uintptr(base)))
	s.latest = epoch + 1
	i, j := s.find(addresses)
	if i < j && s.regions[i].Address() == addresses && (s.regions[i].guarded || !guarded) {
		return s.regions[i], nil
	}
	if err := s.Evict(addresses, "a loop uses another range of the same memory"); err != nil {
		return nil, err
	}
	if len(s.spare) == 0 {
		s.spare = append(s.spare, new(Region))
	}
	r := s.spare[len(s.spare)-1]
	s.spare, s.regions = s.spare[:len(s.spare)-1], slices.Insert(s.regions, i, r)
	r.id, r.name, r.base, r.address, r.size = record.NewArray(), name, base, addresses.Lo, size
	r.guarded, r.leaving, r.epoch = guarded, false, epoch
	s.size += size
	if record.On() {
		r.emit(record.Declare, r.all(), "", func(e *record.Event) { e.Class, e.Addr, e.Pos = record.Plain, uint64(r.address), pos })
	}
	return r, nil
}

// Release lets the host access some addresses, and leaves the rest where it is. Whatever uses memory
// other than through the scope's regions, under any name, comes here or to Evict first. It gives up Mu while it waits.
func (s *Scope) Release(addresses Span, how Access, why string) error {
	if err := s.ReleaseGathered(addresses, how, why); err != nil {
		return err
	}
	return s.releaseRegions(addresses, how, why)
}

func (s *Scope) releaseRegions(addresses Span, how Access, why string) error {
	if err := s.settleAt(addresses); err != nil {
		return err
	}
	i, j := s.find(addresses)
	for _, r := range s.regions[i:j] {
		part := addresses.Shift(-r.address).Meet(r.all())
		if err := r.ready(part, how, why, device.Ticket.Wait); err != nil {
			return lostError{err}
		}
		r.taken(part, how)
	}
	return nil
}

// Evict writes back, and forgets, the regions that have any of these addresses.
func (s *Scope) Evict(addresses Span, why string) error {
	if err := s.settleAt(addresses); err != nil {
		return err
	}
	for i, j := s.find(addresses); i < j; j-- {
		if err := s.drop(i, why, device.Ticket.Block); err != nil {
			return err
		}
	}
	return nil
}

// idlest returns the index of the region that has been idle longest.
func (s *Scope) idlest() (idlest int) {
	for i, r := range s.regions {
		if other := s.regions[idlest]; r.epoch < other.epoch || r.epoch == other.epoch && r.id < other.id {
			idlest = i
		}
	}
	return idlest
}

// Shrink writes back the regions that have been idle longest, until keep are left.
// Regions that Region has returned may be gone afterwards.
func (s *Scope) Shrink(keep int, why string) error {
	for len(s.regions) > keep {
		if err := s.drop(s.idlest(), why, device.Ticket.Block); err != nil {
			return err
		}
	}
	return nil
}

// ErrLost is among the errors of a scope that has given up data which only a device had.
var ErrLost = errors.New("results of earlier loops are lost")

// drop writes back the ith region, and forgets it even if that fails.
func (s *Scope) drop(i int, why string, wait waiter) error {
	r := s.regions[i]
	err := r.Download(nil, r.all(), why)
	r.leaving = len(r.landings) == 1
	if err == nil {
		err = r.home(r.all(), true, why, wait)
	} else {
		for _, a := range r.accesses {
			_ = a.ticket.Block(why) // the first error says enough
		}
	}
	if err == nil && record.On() {
		r.emit(record.Write, r.all(), "", nil)
	}
	s.forget(r, err == nil)
	r.discard("the host takes it back")
	r.base, r.pos = nil, ""
	s.regions, s.spare = slices.Delete(s.regions, i, i+1), append(s.spare, r)
	if s.size -= r.size; len(s.regions) == 0 {
		s.heap = 0
	}
	if err != nil {
		return lostError{err}
	}
	return nil
}

// Sync writes everything back, and empties the scope. It gives up Mu while it waits.
func (s *Scope) Sync(why, pos string) (err error) {
	err = s.Settle()
	// All the copies are queued before any is waited for. drop tries a failed one again.
	for _, r := range s.regions {
		r.pos = pos
		_ = r.Download(nil, r.all(), why)
	}
	for len(s.regions) > 0 {
		if failure := s.drop(len(s.regions)-1, why, device.Ticket.Wait); !errors.Is(err, failure) {
			err = errors.Join(err, failure)
		}
	}
	return err
}

type lostError struct{ cause error }

func (e lostError) Error() string   { return ErrLost.Error() + ": " + e.cause.Error() }
func (e lostError) Unwrap() []error { return []error{ErrLost, e.cause} }
