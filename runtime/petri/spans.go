package petri

import "fmt"

// A span is the bytes from lo up to, but without, hi.
type span struct{ lo, hi int64 }

func (s span) String() string { return fmt.Sprintf("bytes %d to %d", s.lo, s.hi-1) }

func (s span) meets(t span) bool { return max(s.lo, t.lo) < min(s.hi, t.hi) }

// spans is a set of bytes: sorted spans, with gaps between them. It is never changed in place.
type spans []span

// missing returns the first part of s that is not in the set.
func (set spans) missing(s span) (span, bool) {
	for _, t := range set {
		switch {
		case t.hi <= s.lo:
		case t.lo > s.lo:
			s.hi = min(s.hi, t.lo)
			return s, s.lo < s.hi
		default:
			s.lo = t.hi
		}
	}
	return s, s.lo < s.hi
}

func (set spans) meets(s span) bool {
	for _, t := range set {
		if t.meets(s) {
			return true
		}
	}
	return false
}

func (set spans) with(s span) spans {
	if _, ok := set.missing(s); !ok {
		return set
	}
	out := make(spans, 0, len(set)+1)
	for len(set) > 0 && set[0].hi < s.lo {
		out, set = append(out, set[0]), set[1:]
	}
	for len(set) > 0 && set[0].lo <= s.hi {
		s, set = span{min(s.lo, set[0].lo), max(s.hi, set[0].hi)}, set[1:]
	}
	return append(append(out, s), set...)
}

func (set spans) without(s span) spans {
	if !set.meets(s) {
		return set
	}
	var out spans
	for _, t := range set {
		if t.lo < s.lo {
			out = append(out, span{t.lo, min(t.hi, s.lo)})
		}
		if t.hi > s.hi {
			out = append(out, span{max(t.lo, s.hi), t.hi})
		}
	}
	return out
}

func (set spans) minus(other spans) spans {
	for _, s := range other {
		set = set.without(s)
	}
	return set
}
