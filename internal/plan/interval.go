package plan

import (
	"math"
	"math/bits"
)

// An Interval is the set of int64 values from Lo to Hi. Each operation returns
// a superset of what wrapping int64 arithmetic can give for members of its
// arguments. An empty interval belongs to code that is never reached.
type Interval struct{ Lo, Hi int64 }

// Any and None are the largest and the smallest interval.
var (
	Any  = Interval{math.MinInt64, math.MaxInt64}
	None = Interval{1, 0}
)

// Point returns the interval that holds only v.
func Point(v int64) Interval { return Interval{v, v} }

// IsEmpty reports whether a has no member.
func (a Interval) IsEmpty() bool { return a.Lo > a.Hi }

// IsPoint reports whether a has exactly one member.
func (a Interval) IsPoint() bool { return a.Lo == a.Hi }

// Holds reports whether a condition, 0 or 1, is true wherever it is reached.
func (a Interval) Holds() bool { return a.IsEmpty() || a.Lo > 0 }

// Within reports whether a is a subset of b.
func (a Interval) Within(b Interval) bool { return a.IsEmpty() || b.Lo <= a.Lo && a.Hi <= b.Hi }

// Meet returns the intersection.
func (a Interval) Meet(b Interval) Interval {
	if r := (Interval{max(a.Lo, b.Lo), min(a.Hi, b.Hi)}); !r.IsEmpty() {
		return r
	}
	return None
}

// Hull returns the smallest interval that includes both.
func (a Interval) Hull(b Interval) Interval {
	switch {
	case a.IsEmpty():
		return b
	case b.IsEmpty():
		return a
	}
	return Interval{min(a.Lo, b.Lo), max(a.Hi, b.Hi)}
}

func (a Interval) add(b Interval) Interval {
	lo, hi := a.Lo+b.Lo, a.Hi+b.Hi
	if (a.Lo^lo)&(b.Lo^lo) < 0 || (a.Hi^hi)&(b.Hi^hi) < 0 {
		return Any
	}
	return Interval{lo, hi}
}

func (a Interval) sub(b Interval) Interval {
	lo, hi := a.Lo-b.Hi, a.Hi-b.Lo
	if (a.Lo^b.Hi)&(a.Lo^lo) < 0 || (a.Hi^b.Lo)&(a.Hi^hi) < 0 {
		return Any
	}
	return Interval{lo, hi}
}

// product returns x*y and whether it is exact.
func product(x, y int64) (int64, bool) {
	hi, lo := bits.Mul64(uint64(x), uint64(y))
	high := int64(hi) - x>>63&y - y>>63&x
	return int64(lo), high == int64(lo)>>63
}

func (a Interval) mul(b Interval) Interval {
	p, ok1 := product(a.Lo, b.Lo)
	q, ok2 := product(a.Hi, b.Hi)
	r, ok3 := product(a.Lo, b.Hi)
	s, ok4 := product(a.Hi, b.Lo)
	if !ok1 || !ok2 || !ok3 || !ok4 {
		return Any
	}
	return Interval{min(p, q, r, s), max(p, q, r, s)}
}

// div ignores a zero divisor, which has faulted before.
func (a Interval) div(b Interval) Interval {
	r := None
	for _, d := range [...]Interval{b.Meet(Interval{1, math.MaxInt64}), b.Meet(Interval{math.MinInt64, -1})} {
		if d.IsEmpty() {
			continue
		}
		if a.Lo == math.MinInt64 && d.Hi == -1 {
			return Any
		}
		p, q, s, t := a.Lo/d.Lo, a.Lo/d.Hi, a.Hi/d.Lo, a.Hi/d.Hi
		r = r.Hull(Interval{min(p, q, s, t), max(p, q, s, t)})
	}
	if r.IsEmpty() {
		return Any
	}
	return r
}

func (a Interval) rem(b Interval) Interval {
	if b == Point(0) || b.Lo == math.MinInt64 {
		return a.Hull(Point(0))
	}
	if b.IsPoint() && a.Lo/b.Lo == a.Hi/b.Lo {
		return Interval{a.Lo % b.Lo, a.Hi % b.Lo}
	}
	limit := max(b.Hi, -b.Lo) - 1
	return a.Hull(Point(0)).Meet(Interval{-limit, limit})
}

func (a Interval) urem(b Interval) Interval {
	switch {
	case b.Lo < 0 || b.Hi == 0:
		return Any
	case a.Lo < 0:
		return Interval{0, b.Hi - 1}
	}
	return a.rem(b)
}

// shr shifts in the sign. A count outside 0..63 shifts everything out.
func (a Interval) shr(b Interval) Interval {
	if b.Lo < 0 {
		b = Interval{0, 63}
	}
	return Interval{min(a.Lo>>b.Lo, a.Lo>>b.Hi), max(a.Hi>>b.Lo, a.Hi>>b.Hi)}
}

func (a Interval) ushr(b Interval) Interval {
	switch {
	case a.Lo >= 0:
		return a.shr(b)
	case b.Lo > 0:
		return Interval{0, int64(uint64(math.MaxUint64) >> b.Lo)}
	}
	return Any
}

func (a Interval) shl(b Interval) Interval {
	if !b.Within(Interval{0, 62}) {
		return Any
	}
	return a.mul(Interval{1 << b.Lo, 1 << b.Hi})
}

func (a Interval) and(b Interval) Interval {
	switch {
	case a.IsPoint() && b.IsPoint():
		return Point(a.Lo & b.Lo)
	case a.Lo >= 0 && b.Lo >= 0:
		return Interval{0, min(a.Hi, b.Hi)}
	case a.Lo >= 0:
		return Interval{0, a.Hi}
	case b.Lo >= 0:
		return Interval{0, b.Hi}
	}
	return Any
}

// mix bounds both a|b and a^b.
func (a Interval) mix(b Interval) Interval {
	if a.Lo < 0 || b.Lo < 0 {
		return Any
	}
	return Interval{0, int64(uint64(1)<<bits.Len64(uint64(a.Hi|b.Hi)) - 1)}
}

func truth(surely, possibly bool) Interval {
	switch {
	case surely:
		return Point(1)
	case possibly:
		return Interval{0, 1}
	}
	return Point(0)
}
