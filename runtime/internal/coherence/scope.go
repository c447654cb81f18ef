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
	regions []*Region // least recently used first
	spare   []*Region
}

// IsEmpty reports whether the scope, which may be nil, holds nothing.
func (s *Scope) IsEmpty() bool { return s == nil || len(s.regions) == 0 }

// Overlaps reports whether the scope, which may be nil, holds any of these addresses.
func (s *Scope) Overlaps(addresses Span) bool {
	return s != nil && slices.ContainsFunc(s.regions, func(r *Region) bool { return r.Address().Overlaps(addresses) })
}

// Widen returns addresses, extended over the regions that they overlap.
func (s *Scope) Widen(addresses Span) Span {
	for _, r := range s.regions {
		if r.Address().Overlaps(addresses) {
			addresses = addresses.Hull(r.Address())
		}
	}
	return addresses
}

// Region returns the region of exactly these bytes, having written back any
// others that overlap them. It must be guarded if a launch may write only part of a range.
func (s *Scope) Region(base unsafe.Pointer, size int64, guarded bool, name, pos string) (*Region, error) {
	addresses := Span{0, size}.Shift(int64(uintptr(base)))
	for i, r := range slices.Backward(s.regions) {
		if r.Address() == addresses && (r.guarded || !guarded) {
			s.regions = append(slices.Delete(s.regions, i, i+1), r)
			return r, nil
		}
		if r.Address().Overlaps(addresses) {
			if err := s.drop(i, "a loop uses another range of the same memory", device.Ticket.Block); err != nil {
				return nil, err
			}
		}
	}
	if len(s.spare) == 0 {
		s.spare = append(s.spare, new(Region))
	}
	r := s.spare[len(s.spare)-1]
	s.spare, s.regions = s.spare[:len(s.spare)-1], append(s.regions, r)
	r.id, r.name, r.base, r.address, r.size = record.NewArray(), name, base, addresses.Lo, size
	r.guarded, r.leaving = guarded, false
	if record.On() {
		r.emit(record.Declare, r.all(), "", func(e *record.Event) { e.Class, e.Addr, e.Pos = record.Plain, uint64(r.address), pos })
	}
	return r, nil
}

// Shrink writes back the regions that have been idle longest, until keep are left.
// Regions that Region has returned may be gone afterwards.
func (s *Scope) Shrink(keep int, why string) error {
	for len(s.regions) > keep {
		if err := s.drop(0, why, device.Ticket.Block); err != nil {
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
	r.discard("the host takes it back")
	r.base, r.pos = nil, ""
	s.regions, s.spare = slices.Delete(s.regions, i, i+1), append(s.spare, r)
	if err != nil {
		return lostError{err}
	}
	return nil
}

// Sync writes everything back, and empties the scope. It gives up Mu while it waits.
func (s *Scope) Sync(why, pos string) (err error) {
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
