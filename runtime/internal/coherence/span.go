package coherence

import "slices"

// A Span is the bytes from Lo up to Hi: offsets, or addresses.
type Span struct{ Lo, Hi int64 }

// Len returns the number of bytes.
func (s Span) Len() int64 { return max(s.Hi-s.Lo, 0) }

// IsEmpty reports whether there are no bytes.
func (s Span) IsEmpty() bool { return s.Hi <= s.Lo }

// Meet returns the bytes that are in both.
func (s Span) Meet(t Span) Span { return Span{max(s.Lo, t.Lo), min(s.Hi, t.Hi)} }

// Overlaps reports whether a byte is in both.
func (s Span) Overlaps(t Span) bool { return !s.Meet(t).IsEmpty() }

// Shift returns s moved by n.
func (s Span) Shift(n int64) Span { return Span{s.Lo + n, s.Hi + n} }

// Hull returns the smallest span that includes both.
func (s Span) Hull(t Span) Span {
	switch {
	case s.IsEmpty():
		return t
	case t.IsEmpty():
		return s
	}
	return Span{min(s.Lo, t.Lo), max(s.Hi, t.Hi)}
}

// A set is spans in order, none empty and no two touching.
type set []Span

func (s *set) add(t Span) {
	if t.IsEmpty() {
		return
	}
	i := 0
	for i < len(*s) && (*s)[i].Hi < t.Lo {
		i++
	}
	if i < len(*s) && (*s)[i].Meet(t) == t {
		return
	}
	j := i
	for ; j < len(*s) && (*s)[j].Lo <= t.Hi; j++ {
		t = t.Hull((*s)[j])
	}
	*s = slices.Replace(*s, i, j, t)
}

func (s *set) remove(t Span) {
	for i := 0; i < len(*s); i++ {
		u := (*s)[i]
		if !u.Overlaps(t) {
			continue
		}
		rest := make([]Span, 0, 2)
		if u.Lo < t.Lo {
			rest = append(rest, Span{u.Lo, t.Lo})
		}
		if t.Hi < u.Hi {
			rest = append(rest, Span{t.Hi, u.Hi})
		}
		*s = slices.Replace(*s, i, i+1, rest...)
		i += len(rest) - 1
	}
}

// within returns the first run of t's bytes that are in s.
func (s set) within(t Span) Span {
	for _, u := range s {
		if u.Overlaps(t) {
			return u.Meet(t)
		}
	}
	return Span{}
}

// outside returns the first run of t's bytes that are not in s.
func (s set) outside(t Span) Span {
	for _, u := range s {
		switch {
		case !u.Overlaps(t):
		case t.Lo < u.Lo:
			return Span{t.Lo, u.Lo}
		default:
			t.Lo = u.Hi
		}
	}
	return t
}
