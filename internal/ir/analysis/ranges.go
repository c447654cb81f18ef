package analysis

import (
	"math"
	"slices"

	"github.com/nugo-gpu/nugo/internal/ir"
	"github.com/nugo-gpu/nugo/internal/plan"
)

// A fact bounds a sum of varying terms.
type fact struct {
	form  poly
	bound *Node
}

// Range returns the values that an integer or bool may have here.
func (sc *Scope) Range(e *ir.Expr) *Node {
	if e.Type.Kind == ir.Bool {
		return sc.Cond(e)
	}
	return sc.polyRange(sc.a.poly(e))
}

// polyRange bounds w*(y+dy) + (x+dx) as w times a bound of y+dy, plus a bound
// of x+dx, since those sums are what guards test.
func (sc *Scope) polyRange(p poly) *Node {
	a := sc.a
	if c, ok := p.value(); ok {
		return a.Const(c)
	}
	key := p.key()
	if r := sc.ranges[key]; r != nil {
		return r
	}
	varying, fixed := p.split(isVarying)
	groups := varying.groups(func(x *atom) bool { return !x.varying })
	r := a.Const(0)
	switch {
	case len(varying) > 0 && len(fixed) > 0:
		r = a.Add(sc.polyRange(varying), sc.polyRange(fixed))
	case len(groups) > 1 || len(groups) == 1 && len(groups[0].product) > 0:
		for _, g := range groups {
			r = a.Add(r, a.Mul(sc.polyRange(poly{{1, g.product}}), sc.polyRange(g.factor)))
		}
	case len(p) > 1:
		for _, t := range p {
			r = a.Add(r, sc.polyRange(poly{t}))
		}
	case p[0].coef != 1 || len(p[0].atoms) > 1:
		r = a.Const(p[0].coef)
		for _, x := range p[0].atoms {
			r = a.Mul(r, sc.polyRange(poly{{1, []*atom{x}}}))
		}
	default:
		r = sc.atomRange(p[0].atoms[0])
	}
	for _, f := range sc.facts {
		// A fact about a single atom has had its say by now, unless p is that atom.
		if k, ok := p.multipleOf(f.form); ok && len(fixed) == 0 && (len(f.form) > 1 || len(p) == 1 && k == 1) {
			r = a.meet(r, a.Add(a.Mul(a.Const(k), f.bound), sc.polyRange(p.minus(f.form.scaled(k)))))
		}
	}
	sc.ranges[key] = r
	return r
}

// atomRange bounds an atom by what it is made of. Every scope would look at the whole chain of definitions again, so one
// question may only visit so many. The others count for what they can be anywhere, which is found once.
func (sc *Scope) atomRange(x *atom) *Node {
	const ofIndices, ofData = 400, 60
	a := sc.a
	switch {
	case len(x.expr.Args) == 0:
	case sc.facts == nil && sc.asking == nil && sc != a.root, sc != a.root && a.visits == 1:
		return a.root.polyRange(poly{{1, []*atom{x}}})
	case sc == a.root || a.visits == 0:
		defer func(outer int) { a.visits = outer }(a.visits)
		if a.visits = ofData; a.FromIndices(x.expr) {
			a.visits = ofIndices
		}
	default:
		a.visits--
	}
	return sc.partsRange(x)
}

func (sc *Scope) partsRange(x *atom) *Node {
	a, e := sc.a, x.expr
	k := e.Type.Kind
	if x.counter != nil {
		return a.counters[x.counter]
	}
	if n := a.inputs[e.Var]; n != nil {
		return n
	}
	if home := a.homes[e.Var]; home != nil && home.Do == ir.Load && home.Mem != nil && home.Mem.Rows != nil {
		_, fixed := a.poly(home.Args[0]).split(func(*atom) bool { return true })
		if at, _ := fixed.value(); at%home.Mem.Stride != 0 { // a row's length or capacity
			return a.literal(plan.Interval{Lo: -1, Hi: 1 << 48}, plan.Any)
		}
	}
	if p, ok := a.ring(e); ok && !k.IsWide() {
		return a.Op(plan.OpFit, sc.polyRange(p), a.data(k))
	}
	arg := func(i int) *Node { return sc.Range(e.Args[i]) }
	switch e.Op {
	case ir.Select:
		return sc.selectRange(e)
	case ir.Convert:
		if e.Args[0].Type.Kind == ir.Bool {
			return arg(0)
		}
	case ir.PopCount, ir.LeadingZeros:
		return a.Span(0, 64)
	case ir.Min, ir.Max, ir.Div:
		r := a.Op(map[ir.Op]plan.Op{ir.Min: plan.OpMin, ir.Max: plan.OpMax, ir.Div: plan.OpDiv}[e.Op], arg(0), arg(1))
		if e.Op == ir.Div {
			r = a.hull(r, a.when(a.equal(arg(1), a.Const(0)), a.Const(0)))
		}
		if k == ir.U64 { // the operation was signed
			r = a.unless(a.LE(a.Const(0), a.Min(arg(0), arg(1))), r)
			if e.Op == ir.Min {
				r = a.meet(r, a.unless(a.LE(a.Const(0), arg(1)), a.between(a.Const(0), arg(1))))
			}
		}
		return a.Op(plan.OpFit, r, a.data(k))
	case ir.Rem, ir.Shl, ir.Shr, ir.And, ir.Or, ir.Xor:
		op := map[ir.Op]plan.Op{ir.Rem: plan.OpRem, ir.Shl: plan.OpShl, ir.Shr: plan.OpShr, ir.And: plan.OpAnd, ir.Or: plan.OpMix, ir.Xor: plan.OpMix}[e.Op]
		if !k.IsSigned() && e.Op == ir.Rem {
			op = plan.OpURem
		} else if !k.IsSigned() && e.Op == ir.Shr {
			op = plan.OpUShr
		}
		r := a.Op(op, arg(0), arg(1))
		if e.Op == ir.Shl || e.Op == ir.Shr {
			r = a.unless(a.Within(arg(1), 0, int64(k.Bits()-1)), r)
		}
		return a.Op(plan.OpFit, r, a.data(k))
	}
	if e.Op.IsPosition() {
		return a.literal(plan.Interval{Hi: plan.MaxIterations}, plan.Any)
	}
	return a.data(k)
}

// selectRange bounds each side of a select under its condition. Every level of that looks at the earlier
// selects again, so beyond a few it takes what is known of them where the first was asked about.
func (sc *Scope) selectRange(e *ir.Expr) *Node {
	const deepest = 3
	if len(sc.asking) == deepest {
		return sc.asking[0].Range(e)
	}
	inner := sc.fork()
	inner.asking = append(slices.Clip(sc.asking), sc)
	side := func(cond, value *ir.Expr) *Node { return sc.a.when(inner.Cond(cond), inner.Assume(cond).Range(value)) }
	return sc.a.hull(side(e.Args[0], e.Args[1]), side(ir.Negate(e.Args[0]), e.Args[2]))
}

// unless returns n, or any value if cond may fail.
func (g *Graph) unless(cond, n *Node) *Node { return g.hull(n, g.when(g.Not(cond), g.Any())) }

// small is the condition that differences of a and b do not overflow.
func (g *Graph) small(a, b *Node) *Node { return g.Within(g.hull(a, b), -1<<61, 1<<61) }

// Cond returns the values, 0 or 1, that a condition may have here.
func (sc *Scope) Cond(e *ir.Expr) *Node {
	a := sc.a
	if c, ok := e.Int(); ok {
		return a.Const(c)
	}
	if r := sc.ranges[e.Key()]; r != nil {
		return r
	}
	r := a.Span(0, 1)
	switch {
	case e.Op == ir.Ref && a.defs[e.Var] != nil:
		r = sc.Cond(a.defs[e.Var])
	case e.Op == ir.Ref && a.inputs[e.Var] != nil:
		r = a.inputs[e.Var]
	case e.Op == ir.Not:
		r = a.Not(sc.Cond(e.Args[0]))
	case e.Op == ir.And:
		r = a.Min(sc.Cond(e.Args[0]), sc.Cond(e.Args[1]))
	case e.Op == ir.Or:
		r = a.Max(sc.Cond(e.Args[0]), sc.Cond(e.Args[1]))
	case !e.Op.IsCompare() || !e.Args[0].Type.IsInt():
	case e.Op == ir.Eq || e.Op == ir.Ne:
		if r = a.equal(sc.Range(e.Args[0]), sc.Range(e.Args[1])); e.Op == ir.Ne {
			r = a.Not(r)
		}
	default:
		r = sc.order(e)
	}
	sc.ranges[e.Key()] = r
	return r
}

func (sc *Scope) order(e *ir.Expr) *Node {
	a, x, y := sc.a, e.Args[0], e.Args[1]
	ordered := func(lo, hi *Node) *Node {
		if e.Op == ir.Lt {
			return a.Not(a.LE(hi, lo))
		}
		return a.LE(lo, hi)
	}
	maybe := func(cond, r *Node) *Node { return a.hull(r, a.when(a.Not(cond), a.Span(0, 1))) }
	rx, ry := sc.Range(x), sc.Range(y)
	r := ordered(rx, ry)
	if !a.Invariant(x) && !a.Invariant(y) && !r.Static.IsPoint() {
		r = a.meet(r, maybe(a.small(rx, ry), ordered(a.Const(0), sc.polyRange(a.poly(y).minus(a.poly(x))))))
	}
	if x.Type.Kind == ir.U64 {
		r = maybe(a.LE(a.Const(0), a.Min(rx, ry)), r)
	}
	return r
}

// Assume returns the scope in which a condition holds as well.
func (sc *Scope) Assume(cond *ir.Expr) *Scope {
	c := sc.fork()
	c.assume(cond, true)
	return c
}

func (sc *Scope) assume(e *ir.Expr, holds bool) {
	a := sc.a
	switch {
	case a.defs[e.Var] != nil:
		sc.assume(a.defs[e.Var], holds)
		return
	case e.Op == ir.Not:
		sc.assume(e.Args[0], !holds)
		return
	case e.Op == ir.And && holds, e.Op == ir.Or && !holds:
		sc.assume(e.Args[0], holds)
		sc.assume(e.Args[1], holds)
		return
	case !holds:
		e = ir.Negate(e)
	}
	sc.reach = a.when(sc.Cond(e), sc.reach)
	if !e.Op.IsCompare() || !e.Args[0].Type.IsInt() {
		return
	}
	x, y := e.Args[0], e.Args[1]
	switch e.Op {
	case ir.Eq:
		sc.bound(a.poly(x), sc.Range(y))
		sc.bound(a.poly(y), sc.Range(x))
	case ir.Ne:
		if a.Invariant(x) {
			x, y = y, x
		}
		if rx, ry := sc.Range(x), sc.Range(y); a.Invariant(y) {
			sc.bound(a.poly(x), a.hull(a.meet(rx, a.between(a.Any(), a.plus(ry, -1))), a.meet(rx, a.between(a.plus(ry, 1), a.Any()))))
		}
	default:
		var gap int64
		if e.Op == ir.Lt {
			gap = 1
		}
		rx, ry := sc.Range(x), sc.Range(y)
		top := a.plus(a.meet(ry, a.Span(math.MinInt64+gap, math.MaxInt64)), -gap)
		bottom := a.plus(a.meet(rx, a.Span(math.MinInt64, math.MaxInt64-gap)), gap)
		if x.Type.Kind == ir.U64 {
			plain := a.LE(a.Const(0), ry)
			sc.bound(a.poly(x), a.unless(plain, a.between(a.Const(0), top)))
			sc.bound(a.poly(y), a.unless(a.Min(plain, a.LE(a.Const(0), rx)), a.between(bottom, a.Any())))
			return
		}
		sc.bound(a.poly(x), a.between(a.Any(), top))
		sc.bound(a.poly(y), a.between(bottom, a.Any()))
		if !a.Invariant(x) && !a.Invariant(y) {
			sc.relate(x, y, gap)
		}
	}
}

// relate records that x + gap <= y.
func (sc *Scope) relate(x, y *ir.Expr, gap int64) {
	a := sc.a
	sc.bound(a.poly(y).minus(a.poly(x)), a.unless(a.small(sc.Range(x), sc.Range(y)), a.Span(gap, math.MaxInt64)))
}

// bound records that p lies in r.
func (sc *Scope) bound(p poly, r *Node) {
	a := sc.a
	form, fixed := p.split(isVarying)
	if len(form) == 0 || !r.Dynamic && r.Static == plan.Any {
		return
	}
	r = a.Sub(a.meet(sc.polyRange(p), r), sc.polyRange(fixed))
	if form[0].coef < 0 {
		form, r = form.scaled(-1), a.Sub(a.Const(0), r)
	}
	sc.facts = append(slices.DeleteFunc(slices.Clone(sc.facts), func(f fact) bool { return f.form.equal(form) }), fact{form, r})
	const most = 12 // matching sums against facts is exponential in their number
	sc.facts = sc.facts[max(0, len(sc.facts)-most):]
	sc.ranges = map[string]*Node{}
}
