package analysis

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/nugo-gpu/nugo/internal/ir"
)

// An atom is an integer that polynomials cannot take apart: an input, a loop's
// counter, something loaded, a minimum.
type atom struct {
	id   int
	expr *ir.Expr
	// loops has the loops whose iterations may give it different values.
	loops   []*ir.Stmt
	counter *ir.Stmt // the For that it counts
	varying bool     // not the same throughout a launch
}

// A term is a coefficient times a product of atoms, which are in order.
type term struct {
	coef  int64
	atoms []*atom
}

// A poly is a sum of terms, in order and none of them zero; zero is nil. Since 64-bit
// arithmetic is a ring, it equals the expression that it came from even if that overflows.
type poly []term

func byProduct(a, b term) int {
	return slices.CompareFunc(a.atoms, b.atoms, func(x, y *atom) int { return cmp.Compare(x.id, y.id) })
}

func constant(c int64) poly {
	if c == 0 {
		return nil
	}
	return poly{{coef: c}}
}

func normal(p poly) poly {
	slices.SortStableFunc(p, byProduct)
	var out poly
	for _, t := range p {
		if n := len(out) - 1; n >= 0 && byProduct(out[n], t) == 0 {
			out[n].coef += t.coef
		} else {
			out = append(out, t)
		}
	}
	if out = slices.DeleteFunc(out, func(t term) bool { return t.coef == 0 }); len(out) == 0 {
		return nil
	}
	return out
}

func (p poly) plus(q poly) poly    { return p.plusMultiple(q, 1) }
func (p poly) minus(q poly) poly   { return p.plusMultiple(q, -1) }
func (p poly) scaled(c int64) poly { return poly(nil).plusMultiple(p, c) }

// plusMultiple returns p + c*q.
func (p poly) plusMultiple(q poly, c int64) poly {
	out := make(poly, 0, len(p)+len(q))
	for _, t := range q {
		for len(p) > 0 && byProduct(p[0], t) < 0 {
			out, p = append(out, p[0]), p[1:]
		}
		if t.coef *= c; len(p) > 0 && byProduct(p[0], t) == 0 {
			t.coef, p = t.coef+p[0].coef, p[1:]
		}
		if t.coef != 0 {
			out = append(out, t)
		}
	}
	if out = append(out, p...); len(out) == 0 {
		return nil
	}
	return out
}

func (p poly) times(q poly) poly {
	if c, ok := q.value(); ok {
		return p.scaled(c)
	}
	var out poly
	for _, a := range p {
		for _, b := range q {
			atoms := slices.Concat(a.atoms, b.atoms)
			slices.SortFunc(atoms, func(x, y *atom) int { return cmp.Compare(x.id, y.id) })
			out = append(out, term{a.coef * b.coef, atoms})
		}
	}
	return normal(out)
}

// value returns the number that p is, if it has no atoms.
func (p poly) value() (int64, bool) {
	if len(p) == 0 {
		return 0, true
	}
	return p[0].coef, len(p) == 1 && len(p[0].atoms) == 0
}

func (p poly) key() string {
	var b []byte
	for _, t := range p {
		b = strconv.AppendInt(append(b, '+'), t.coef, 10)
		for _, a := range t.atoms {
			b = strconv.AppendInt(append(b, '*'), int64(a.id), 10)
		}
	}
	return string(b)
}

func (p poly) equal(q poly) bool {
	return slices.EqualFunc(p, q, func(a, b term) bool { return a.coef == b.coef && byProduct(a, b) == 0 })
}

func (p poly) has(f func(*atom) bool) bool {
	return slices.ContainsFunc(p, func(t term) bool { return slices.ContainsFunc(t.atoms, f) })
}

func isVarying(a *atom) bool { return a.varying }

// split returns the terms that have an atom for which f holds, and the others.
func (p poly) split(f func(*atom) bool) (with, without poly) {
	for _, t := range p {
		if slices.ContainsFunc(t.atoms, f) {
			with = append(with, t)
		} else {
			without = append(without, t)
		}
	}
	return with, without
}

// A group is a product of atoms, and the polynomial that multiplies it.
type group struct {
	product []*atom
	factor  poly
}

// groups writes p as a sum over the products of the atoms for which f holds.
func (p poly) groups(f func(*atom) bool) (groups []group) {
	for _, t := range p {
		var in, out []*atom
		for _, a := range t.atoms {
			if f(a) {
				in = append(in, a)
			} else {
				out = append(out, a)
			}
		}
		i := slices.IndexFunc(groups, func(g group) bool { return slices.Equal(g.product, in) })
		if i < 0 {
			i, groups = len(groups), append(groups, group{product: in})
		}
		groups[i].factor = groups[i].factor.plus(poly{{t.coef, out}})
	}
	return groups
}

// factorOf returns what multiplies a product of varying atoms in p.
func (p poly) factorOf(product ...*atom) poly {
	for _, g := range p.groups(isVarying) {
		if slices.Equal(g.product, product) {
			return g.factor
		}
	}
	return nil
}

// multipleOf returns r if p includes r times every term of q, which is not empty.
func (p poly) multipleOf(q poly) (r int64, ok bool) {
	for i, t := range q {
		at, found := slices.BinarySearchFunc(p, t, byProduct)
		if !found {
			return 0, false
		}
		if i == 0 {
			r = p[at].coef / t.coef
		}
		if p[at].coef != r*t.coef {
			return 0, false
		}
	}
	return r, true
}

// poly returns the value of an integer expression as a polynomial. That of a uint64 is its bits.
func (a *Analysis) poly(e *ir.Expr) poly {
	if e.Op == ir.Const {
		return constant(int64(e.Bits))
	}
	if def := a.defs[e.Var]; def != nil {
		e = def
	}
	p, ok := a.polys[e]
	if !ok {
		p, ok = a.ring(e)
		const most, highest = 32, 5
		ok = ok && len(p) <= most && !slices.ContainsFunc(p, func(t term) bool { return len(t.atoms) > highest })
		if !ok || !e.Type.IsWide() && e.Op != ir.Exact && !a.root.polyRange(p).Static.Within(limits(e.Type.Kind)) {
			p = poly{{1, []*atom{a.atom(e)}}}
		}
		a.polys[e] = p
	}
	return p
}

// ring returns what e would be if its type did not wrap, if e is a sum, a product or a conversion.
func (a *Analysis) ring(e *ir.Expr) (poly, bool) {
	if len(e.Args) == 0 {
		if e.Op == ir.Const || a.defs[e.Var] != nil {
			return a.poly(e), true
		}
		return nil, false
	}
	if !e.Type.IsInt() || !e.Args[0].Type.IsInt() {
		return nil, false
	}
	switch e.Op {
	case ir.Add:
		return a.poly(e.Args[0]).plus(a.poly(e.Args[1])), true
	case ir.Sub:
		return a.poly(e.Args[0]).minus(a.poly(e.Args[1])), true
	case ir.Mul:
		return a.poly(e.Args[0]).times(a.poly(e.Args[1])), true
	case ir.Neg:
		return a.poly(e.Args[0]).scaled(-1), true
	case ir.Shl:
		if n, ok := e.Args[1].Int(); ok {
			return a.poly(e.Args[0]).scaled(1 << n), true
		}
	case ir.Convert, ir.Exact, ir.Splat:
		return a.poly(e.Args[0]), true
	}
	return nil, false
}

func (a *Analysis) atom(e *ir.Expr) *atom {
	x := a.atoms[e.Key()]
	if x == nil {
		x = &atom{id: len(a.atoms), expr: e}
		x.loops, x.varying = a.variesWith(e)
		if s := a.homes[e.Var]; s != nil && s.Do == ir.For {
			x.counter = s
		}
		a.atoms[e.Key()] = x
	}
	return x
}

// variation says with which loops a variable may change, and whether it may change at all.
type variation struct {
	loops    []*ir.Stmt
	varying  bool
	fromData bool // it depends on memory or a mutable variable
}

func (a *Analysis) variesWith(e *ir.Expr) (loops []*ir.Stmt, varying bool) {
	e.Visit(func(x *ir.Expr) {
		if varying = varying || x.Op.IsPosition() || x.Op == ir.Ramp; x.Op != ir.Ref {
			return
		}
		v := a.variations[x.Var]
		if varying = varying || v.varying; loops == nil {
			loops = slices.Clip(v.loops)
		}
		for _, l := range v.loops {
			if !slices.Contains(loops, l) {
				loops = append(loops, l)
			}
		}
	})
	return loops, varying
}

// Invariant reports whether e has one value throughout a launch.
func (a *Analysis) Invariant(e *ir.Expr) bool {
	_, varying := a.variesWith(e)
	return !varying
}

// VariesWith reports whether e may differ between the iterations of a loop.
func (a *Analysis) VariesWith(e *ir.Expr, loop *ir.Stmt) bool {
	loops, _ := a.variesWith(e)
	return slices.Contains(loops, loop)
}

// Expand returns e in terms of inputs, counters and loaded values alone, or nil if that is long.
func (a *Analysis) Expand(e *ir.Expr) *ir.Expr {
	budget := 200
	var expand func(*ir.Expr) *ir.Expr
	expand = func(e *ir.Expr) *ir.Expr {
		if budget--; budget < 0 {
			return e
		} else if def := a.defs[e.Var]; def != nil {
			return expand(def)
		}
		return e.Map(expand)
	}
	if e = expand(e); budget < 0 {
		return nil
	}
	return e
}

// Stride returns by how much an integer grows with each iteration of a For, if that is a constant.
func (a *Analysis) Stride(e *ir.Expr, loop *ir.Stmt) (int64, bool) {
	factors, ok := a.Linear(e, func(s *ir.Stmt) bool { return s == loop })
	if len(factors) == 0 {
		return 0, ok
	}
	return factors[0].By, true
}

// Linear returns the constant factor of each counter of some loops in e, if e depends on those loops in no other way.
func (a *Analysis) Linear(e *ir.Expr, loops func(*ir.Stmt) bool) (factors []Factor, ok bool) {
	with, _ := a.poly(e).split(func(x *atom) bool { return slices.ContainsFunc(x.loops, loops) })
	for _, t := range with {
		if len(t.atoms) > 1 || t.atoms[0].counter == nil {
			return nil, false
		}
		factors = append(factors, Factor{t.atoms[0].counter, t.coef})
	}
	return factors, true
}

// A Factor multiplies the counter of a loop.
type Factor struct {
	Loop *ir.Stmt
	By   int64
}

// Range returns the values that an integer or bool may have wherever it can be evaluated.
func (a *Analysis) Range(e *ir.Expr) *Node { return a.root.Range(e) }

// Def returns what e stands for, if it is a variable defined by a Let, and otherwise e.
func (a *Analysis) Def(e *ir.Expr) *ir.Expr {
	for a.defs[e.Var] != nil {
		e = a.defs[e.Var]
	}
	return e
}

// AsInvariant returns an int64 in terms of inputs alone, or nil if more is left once its terms are collected.
func (a *Analysis) AsInvariant(e *ir.Expr) *ir.Expr {
	sum := ir.Long(0)
	for _, t := range a.poly(e) {
		product := ir.Long(t.coef)
		for _, x := range t.atoms {
			factor := a.Expand(x.expr)
			if x.varying || factor == nil {
				return nil
			}
			product = ir.Times(product, ir.To(ir.I64, factor))
		}
		sum = ir.Plus(sum, product)
	}
	return sum
}

// Distance returns x - y, if that is a constant.
func (a *Analysis) Distance(x, y *ir.Expr) (int64, bool) { return a.poly(x).minus(a.poly(y)).value() }

// Apart splits an integer into a constant and a key, which all integers share that lie a constant away.
func (a *Analysis) Apart(e *ir.Expr) (key string, fixed int64) {
	moving, rest := a.poly(e).split(func(*atom) bool { return true })
	fixed, _ = rest.value()
	return moving.key(), fixed
}

// OtherField reports whether two offsets lead to different fields of elements of a size, whichever elements those are.
func (a *Analysis) OtherField(x, y *ir.Expr, size int64) bool {
	moving, fixed := a.poly(x).minus(a.poly(y)).split(func(*atom) bool { return true })
	gap, _ := fixed.value()
	return size > 0 && gap%size != 0 && !slices.ContainsFunc(moving, func(t term) bool { return t.coef%size != 0 })
}

// FromIndices reports whether e depends on inputs and counters alone, not on data.
func (a *Analysis) FromIndices(e *ir.Expr) bool {
	return !e.Has(func(x *ir.Expr) bool { return x.Op == ir.Ref && a.variations[x.Var].fromData || x.Op.IsPosition() })
}
