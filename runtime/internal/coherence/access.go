package coherence

import (
	"slices"

	"github.com/nugo-gpu/nugo/runtime/internal/record"
)

// An Access is what the host is about to do with some bytes.
type Access int

// The accesses.
const (
	Read      Access = iota
	Update           // it may read them, and may write any
	Overwrite        // it is certain to write them all, and reads none
)

func accessOf(write bool) Access {
	if write {
		return Update
	}
	return Read
}

// ready waits until the host may access s. Then comes taken.
func (r *Region) ready(s Span, how Access, why string, wait waiter) error {
	if how == Overwrite {
		return r.quiet(s, true, why, wait)
	}
	return r.home(s, how == Update, why, wait)
}

// taken records the host's access.
func (r *Region) taken(s Span, how Access) {
	kind := record.Read
	if how != Read {
		kind = record.Write
		r.written(nil, s, true)
	}
	if record.On() {
		r.emit(kind, s, "", func(e *record.Event) { e.Discard = how == Overwrite })
	}
}

// isAway reports whether the host's memory lacks some of a device's results in s.
func (r *Region) isAway(s Span) bool { return !r.stale.within(s).IsEmpty() || r.isLanding(s) }

func (r *Region) isLanding(s Span) bool {
	return slices.ContainsFunc(r.landings, func(l landing) bool { return l.span.Overlaps(s) })
}
