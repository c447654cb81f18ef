package gpu

import (
	"math/bits"
	"slices"

	"github.com/nugo-gpu/nugo/internal/ir"
)

// A sum is a 64-bit integer as a polynomial, in which equal values are written alike.
type sum struct {
	terms []term // in order of their atoms
	fixed int64
	// exact is how many of the low bits are right, since a conversion to 32 bits has been looked through.
	exact int
}

// A term is a coefficient times some atoms, which are numbers in a ring, in order.
type term struct {
	coef  int64
	atoms []int
}

// A ring numbers the expressions that sums do not take apart.
type ring struct {
	numbers map[string]int
	atoms   []*ir.Expr
}

func (r *ring) atom(e *ir.Expr) sum {
	n, ok := r.numbers[e.Key()]
	if !ok {
		if r.numbers == nil {
			r.numbers = map[string]int{}
		}
		n, r.numbers[e.Key()], r.atoms = len(r.atoms), len(r.atoms), append(r.atoms, e)
	}
	return sum{terms: []term{{1, []int{n}}}, exact: 64}
}

func constant(c int64) sum { return sum{fixed: c, exact: 64} }

// expand multiplies out a wide integer's additions and products, and leaves the rest to leaf.
func expand(e *ir.Expr, leaf func(*ir.Expr) sum) sum {
	const most = 16 // terms; more would cost more than they save
	arg := func(i int) sum { return expand(e.Args[i], leaf) }
	var s sum
	switch e.Op {
	case ir.Const:
		return constant(int64(e.Bits))
	case ir.Add:
		s = arg(0).plus(arg(1))
	case ir.Sub:
		s = arg(0).plus(arg(1).times(constant(-1)))
	case ir.Neg:
		s = arg(0).times(constant(-1))
	case ir.Mul:
		s = arg(0).times(arg(1))
	default:
		return leaf(e)
	}
	if len(s.terms) > most || slices.ContainsFunc(s.terms, func(t term) bool { return len(t.atoms) > 4 }) {
		return leaf(e)
	}
	return s
}

func (s sum) plus(t sum) sum {
	all := slices.Concat(s.terms, t.terms)
	slices.SortStableFunc(all, func(a, b term) int { return slices.Compare(a.atoms, b.atoms) })
	out := sum{fixed: s.fixed + t.fixed, exact: min(s.exact, t.exact)}
	for _, x := range all {
		if n := len(out.terms) - 1; n >= 0 && slices.Equal(out.terms[n].atoms, x.atoms) {
			out.terms[n].coef += x.coef
		} else {
			out.terms = append(out.terms, x)
		}
	}
	out.terms = slices.DeleteFunc(out.terms, func(x term) bool { return x.coef == 0 })
	return out
}

func (s sum) times(t sum) sum {
	out := sum{fixed: s.fixed * t.fixed, exact: min(s.exact+t.zeros(), t.exact+s.zeros(), 64)}
	for _, a := range append(slices.Clip(s.terms), term{coef: s.fixed}) {
		for _, b := range append(slices.Clip(t.terms), term{coef: t.fixed}) {
			if atoms := slices.Concat(a.atoms, b.atoms); len(atoms) > 0 {
				slices.Sort(atoms)
				out.terms = append(out.terms, term{a.coef * b.coef, atoms})
			}
		}
	}
	return out.plus(constant(0))
}

// zeros returns how many of the value's low bits are surely zero.
func (s sum) zeros() int {
	all := s.fixed
	for _, t := range s.terms {
		all |= t.coef
	}
	return min(bits.TrailingZeros64(uint64(all)), s.exact)
}

// normal rewrites an expression without variables of its own, so that its equal sums are written alike.
func (r *ring) normal(e *ir.Expr) *ir.Expr {
	if e.Type != ir.Scalar(ir.I64) {
		return e.Map(r.normal)
	}
	s, out := expand(e, func(x *ir.Expr) sum { return r.atom(x.Map(r.normal)) }), ir.Long(0)
	for _, t := range s.terms {
		product := ir.Long(t.coef)
		for _, n := range t.atoms {
			product = ir.Times(product, r.atoms[n])
		}
		out = ir.Plus(out, product)
	}
	return ir.Plus(out, ir.Long(s.fixed))
}
