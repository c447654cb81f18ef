package plan

import "math/bits"

// maxTerms bounds the unknowns of one equation.
const maxTerms = 12

// MaxSolveArgs bounds the arguments of OpSolve.
const MaxSolveArgs = 1 + 2*maxTerms

// A term is stride times an unknown in x.
type term struct {
	stride int64
	x      Interval
}

// Solve returns the value of OpSolve.
func Solve(args []Interval) Interval {
	var terms [maxTerms]term
	n := 0
	for _, a := range args {
		if a.IsEmpty() {
			return Point(0)
		}
	}
	for k := 1; k < len(args); k += 2 {
		if !args[k].IsPoint() {
			return Interval{0, 1}
		}
		terms[n] = term{args[k].Lo, args[k+1]}
		n++
	}
	return solvable(terms[:n], args[0])
}

// solvable returns the condition that some sum of the terms lies in target.
// It tries the values of the largest stride first. In a row-major layout at
// most two of them leave a target that the other terms can reach.
func solvable(given []term, target Interval) Interval {
	const limit = 1 << 58 // so that no sum below overflows
	small := Interval{-limit, limit}
	var s solver
	for _, t := range given {
		if t.x.IsEmpty() {
			return Point(0)
		}
		if t.stride == 0 {
			continue
		}
		if !Point(t.stride).Within(small) || !t.x.mul(Point(t.stride)).Within(small) {
			return Interval{0, 1}
		}
		if t.stride < 0 {
			t = term{-t.stride, Interval{-t.x.Hi, -t.x.Lo}}
		}
		s.insert(t)
	}
	var divisor int64
	for k := s.n - 1; k >= 0; k-- {
		t := s.terms[k]
		s.reach[k] = s.reach[k+1].add(t.x.mul(Point(t.stride)))
		for a := t.stride; a != 0; {
			divisor, a = a, divisor%a
		}
		s.divisor[k] = divisor
	}
	s.budget = 256
	found := s.search(0, target)
	return truth(found, s.budget < 0)
}

type solver struct {
	terms   [maxTerms]term // by falling stride
	reach   [maxTerms + 1]Interval
	divisor [maxTerms]int64
	n       int
	budget  int
}

func (s *solver) insert(t term) {
	k := 0
	for k < s.n && s.terms[k].stride > t.stride {
		k++
	}
	if k < s.n && s.terms[k].stride == t.stride {
		s.terms[k].x = s.terms[k].x.add(t.x)
		return
	}
	copy(s.terms[k+1:], s.terms[k:s.n])
	s.terms[k] = t
	s.n++
}

func (s *solver) search(k int, target Interval) bool {
	target = target.Meet(s.reach[k])
	if target.IsEmpty() || k == s.n {
		return !target.IsEmpty()
	}
	if multiples(target, s.divisor[k]).IsEmpty() {
		return false
	}
	t := s.terms[k]
	xs := multiples(target.sub(s.reach[k+1]), t.stride).Meet(t.x)
	step := int64(1)
	// Strides such as n and n-1, from an element and its mirror image, leave many values in reach. Few of them leave a multiple of what divides the rest.
	if sums := multiples(target, s.divisor[k]); sums.IsPoint() && k+1 < s.n && xs.Hi-xs.Lo > 2 && !xs.IsEmpty() {
		step = s.divisor[k+1] / s.divisor[k]
		xs.Lo += modulo(quotientModulo(sums.Lo, t.stride/s.divisor[k], step)-xs.Lo, step)
	}
	for x := xs.Lo; x <= xs.Hi; x += step {
		if s.budget--; s.budget < 0 {
			return false
		}
		if s.search(k+1, target.sub(Point(x*t.stride))) {
			return true
		}
	}
	return false
}

func modulo(a, m int64) int64 { return (a%m + m) % m }

// quotientModulo returns an x for which x*b and a are equal modulo m. b and m are positive, and have no common divisor.
func quotientModulo(a, b, m int64) int64 {
	inverse, next := int64(1), int64(0)
	for p, q := b, m; q != 0; {
		p, q, inverse, next = q, p%q, next, inverse-p/q*next
	}
	hi, lo := bits.Mul64(uint64(modulo(a, m)), uint64(modulo(inverse, m)))
	return int64(bits.Rem64(hi, lo, uint64(m)))
}

// multiples returns the x for which x*d lies in a. d is positive.
func multiples(a Interval, d int64) Interval {
	lo, hi := a.Lo/d, a.Hi/d
	if lo*d < a.Lo {
		lo++
	}
	if hi*d > a.Hi {
		hi--
	}
	return Interval{lo, hi}
}
