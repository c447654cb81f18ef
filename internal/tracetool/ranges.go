package tracetool

import "slices"

// An extent is the bytes from lo up to hi.
type extent struct{ lo, hi int64 }

func (e extent) meets(other extent) bool { return max(e.lo, other.lo) < min(e.hi, other.hi) }

// ranges is a set of bytes: extents in order, with gaps between them. Its methods may change it in place.
type ranges []extent

// from returns the index of the first extent that ends at or after x.
func (s ranges) from(x int64) int {
	i, _ := slices.BinarySearchFunc(s, x, func(e extent, x int64) int { return int(min(max(e.hi-x, -1), 1)) })
	return i
}

// touching returns the indices of the extents that overlap or adjoin e.
func (s ranges) touching(e extent) (i, j int) {
	i = s.from(e.lo)
	for j = i; j < len(s) && s[j].lo <= e.hi; {
		j++
	}
	return i, j
}

func (s ranges) covers(e extent) bool {
	i := s.from(e.hi)
	return e.lo >= e.hi || i < len(s) && s[i].lo <= e.lo
}

func (s ranges) with(e extent) ranges {
	if e.lo >= e.hi {
		return s
	}
	i, j := s.touching(e)
	if i < j {
		e = extent{min(e.lo, s[i].lo), max(e.hi, s[j-1].hi)}
	}
	return slices.Replace(s, i, j, e)
}

func (s ranges) without(e extent) ranges {
	i, j := s.touching(e)
	if i == j || e.lo >= e.hi {
		return s
	}
	rest := slices.DeleteFunc([]extent{{s[i].lo, e.lo}, {e.hi, s[j-1].hi}}, func(e extent) bool { return e.lo >= e.hi })
	return slices.Replace(s, i, j, rest...)
}
