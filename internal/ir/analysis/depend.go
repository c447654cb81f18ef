package analysis

import (
	"math/rand/v2"
	"slices"

	"github.com/nugo-gpu/nugo/internal/ir"
	"github.com/nugo-gpu/nugo/internal/plan"
)

// A Query asks whether an access touches a byte that another touches in a
// later iteration of Carrier, in the same iteration of the loops of Same and,
// if Opposed is not nil, in an earlier iteration of that.
type Query struct {
	Same             []*ir.Stmt
	Carrier, Opposed *ir.Stmt
}

// A Conflict is two accesses that a Query may hold for: From runs first.
type Conflict struct {
	From, To *Access
	// Cond is true at least whenever they do meet.
	Cond *Node
	// Testable says that Cond is likely to be false at launch if they do not.
	Testable bool
	// Usual says that they meet, if both run, for all but the smallest sizes.
	Usual bool
	// Exact says that Cond is surely true only if they do meet.
	Exact bool
}

// Certain reports whether the dependence occurs whatever the data.
func (c *Conflict) Certain() bool {
	if !c.Usual {
		return false
	}
	// If every iteration reads one element, it is enough that some iteration may write it.
	fixed := !c.From.offset.has(isVarying) && !c.To.offset.has(isVarying)
	return c.From.Certain && c.To.Certain || fixed && (c.From.Certain && c.From.Do == ir.Load || c.To.Certain && c.To.Do == ir.Load)
}

// Tested reports whether a launch tells for sure if the accesses meet.
func (c *Conflict) Tested() bool {
	return c.Exact && c.Cond.Dynamic && c.From.Do != ir.Atomic && c.To.Do != ir.Atomic
}

// commute reports whether two accesses are updates that may change places across the iterations of a loop.
func commute(x, y *Access, loop *ir.Stmt) bool {
	ordered := (x.Ordered || y.Ordered) && (loop.Info == nil || !loop.Info.Marked)
	return x.Do == ir.Update && y.Do == ir.Update && x.Op == y.Op && !ordered
}

// Conflicts returns the pairs of accesses in q.Carrier, on the same memory, that may meet.
// Updates by one operator commute, so they count only if updates is set.
func (a *Analysis) Conflicts(q Query, updates bool) (found []Conflict) {
	_, own := ir.Declared(q.Carrier.Body)
	written := ir.Written(q.Carrier.Body)
	byMem := map[*ir.Mem][]*Access{}
	var inside []*Access
	for _, x := range a.inLoop[q.Carrier] {
		parted := x.Mem.Parted && q.Carrier.Info != nil && q.Carrier.Info.Marked
		if written[x.Mem] && !own[x.Mem] && !parted && (q.Opposed == nil || slices.Contains(x.Loops, q.Opposed)) {
			inside, byMem[x.Mem] = append(inside, x), append(byMem[x.Mem], x)
		}
	}
	const most = 128 // accesses to one Mem; beyond that, pairs take too long
	for _, x := range inside {
		if same := byMem[x.Mem]; len(same) > most {
			if x.Writes() {
				found = append(found, Conflict{From: x, To: x, Cond: a.Span(0, 1)})
			}
			continue
		}
		for _, y := range byMem[x.Mem] {
			if !x.Writes() && !y.Writes() || !updates && commute(x, y, q.Carrier) {
				continue
			}
			if c := a.conflict(q, x, y); c.Cond.Static.Hi > 0 {
				found = append(found, c)
			}
		}
	}
	return found
}

func (a *Analysis) conflict(q Query, x, y *Access) Conflict {
	sizeX, sizeY := x.Moved().Size(), y.Moved().Size()
	rowX, inX := a.row(x)
	rowY, inY := a.row(y)
	if rowX == nil || rowY == nil || x.Mem.Operand.Cap && rowX.minus(rowY) != nil {
		e := equation{a, q, x, y, x.offset, y.offset, sizeX, sizeY}
		c := e.solve()
		c.Usual = e.usual() || x == y && q.Opposed == nil && a.startsAlike(x, q.Carrier)
		c.Testable = c.Testable && !c.Usual
		return c
	}
	// Rows that are written do not overlap, so accesses meet only if their rows and their places in them do.
	c, columns := equation{a, q, x, y, rowX, rowY, 1, 1}.solve(), equation{a, q, x, y, inX, inY, sizeX, sizeY}.solve()
	const pitch = 1 << 32
	c.Usual = equation{a, q, x, y, rowX.scaled(pitch).plus(inX), rowY.scaled(pitch).plus(inY), sizeX, sizeY}.usual()
	c.Cond, c.Testable, c.Exact = a.Min(c.Cond, columns.Cond), (c.Testable || columns.Testable) && !c.Usual, false
	return c
}

// startsAlike reports whether an access, in the first turn of the loops between it and carrier,
// reaches the same element in every iteration of carrier, as scratch[k-lo] does for k from lo.
func (a *Analysis) startsAlike(x *Access, carrier *ir.Stmt) bool {
	if trips, constant := carrier.Trips(); constant && trips < 2 || carrier.Args != nil && carrier.Args[0].Var == a.first && a.trips < 2 {
		return false
	}
	offset, inner := x.offset, x.Loops[slices.Index(x.Loops, carrier)+1:]
	for _, loop := range slices.Backward(inner) {
		if loop.Do == ir.For {
			counter := a.counterOf(loop)
			offset = offset.plus(offset.factorOf(counter).times(a.poly(loop.Args[0]).minus(poly{{1, []*atom{counter}}})))
		}
	}
	return !offset.has(func(t *atom) bool {
		return slices.ContainsFunc(t.loops, func(l *ir.Stmt) bool { return l == carrier || slices.Contains(inner, l) })
	})
}

// row splits an offset in the rows of a table into the offset in the table, plus one, and the offset in the row.
func (a *Analysis) row(x *Access) (row, within poly) {
	isRow := func(t *atom) bool {
		home := a.homes[t.expr.Var]
		return home != nil && home.Do == ir.Load && home.Mem == x.Mem.Table
	}
	starts, within := x.offset.split(isRow)
	if len(starts) != 1 || starts[0].coef != 1 || len(starts[0].atoms) != 1 {
		return nil, nil
	}
	row = a.poly(a.homes[starts[0].atoms[0].expr.Var].Args[0])
	if x.Mem.Table.Table != nil {
		outer, inner := a.row(&Access{Stmt: a.homes[starts[0].atoms[0].expr.Var], offset: row})
		if outer == nil {
			return nil, nil
		}
		// The same row may be in two tables only if it overlaps itself, which the runtime rules out.
		row = outer.scaled(1 << 24).plus(inner)
	}
	return row.plus(constant(1)), within
}

// An equation says that px, at access x, and py, at access y, share a byte.
type equation struct {
	a            *Analysis
	q            Query
	x, y         *Access
	px, py       poly
	sizeX, sizeY int64
}

// An unknown is a product of varying atoms, with its factor on each side.
type unknown struct {
	product []*atom
	fx, fy  poly
	shared  bool     // it has the same value on both sides
	loop    *ir.Stmt // the loop that it counts
}

func (e equation) unknowns() (list []unknown) {
	add := func(product ...*atom) {
		if len(product) == 0 || slices.ContainsFunc(list, func(u unknown) bool { return slices.Equal(u.product, product) }) {
			return
		}
		u := unknown{product: product, fx: e.px.factorOf(product...), fy: e.py.factorOf(product...), shared: true}
		for _, t := range product {
			for _, loop := range t.loops {
				u.shared = u.shared && slices.Contains(e.q.Same, loop)
			}
			u.shared = u.shared && !t.expr.Has(func(x *ir.Expr) bool { return x.Op == ir.Ref && x.Var.Mutable })
		}
		if len(product) == 1 {
			u.loop = product[0].counter
		}
		list = append(list, u)
	}
	for _, loop := range []*ir.Stmt{e.q.Carrier, e.q.Opposed} {
		if loop != nil && loop.Do == ir.For {
			add(e.a.counterOf(loop))
		}
	}
	for _, g := range slices.Concat(e.px.groups(isVarying), e.py.groups(isVarying)) {
		add(g.product...)
	}
	return list
}

// sign is the direction in which y's iteration of a loop lies from x's, or 0 for any.
func (e equation) sign(loop *ir.Stmt) int64 {
	switch loop {
	case nil:
	case e.q.Carrier:
		return 1
	case e.q.Opposed:
		return -1
	}
	return 0
}

func (e equation) gap() poly {
	_, fixedX := e.px.split(isVarying)
	_, fixedY := e.py.split(isVarying)
	return fixedY.minus(fixedX)
}

func (e equation) solve() Conflict {
	a := e.a
	c := Conflict{From: e.x, To: e.y, Exact: e.x.Certain && e.y.Certain}
	target := a.Add(a.root.polyRange(e.gap()), a.Span(1-e.sizeX, e.sizeY-1))
	// With different factors, x < y cannot be stated exactly. Each of three looser equations must have a solution:
	// with y as x plus a distance, with x as y less one, and with no order.
	ordered, backward, free, differ := []*Node{target}, []*Node{target}, []*Node{target}, false
	for _, u := range e.unknowns() {
		product := poly{{1, u.product}}
		terms := func(f poly, r *Node) []*Node {
			if f == nil {
				return nil
			}
			return []*Node{a.root.polyRange(f), r}
		}
		difference := u.fx.minus(u.fy)
		apart := slices.Concat(terms(u.fx, e.x.polyRange(product)), terms(u.fy.scaled(-1), e.y.polyRange(product)))
		if u.shared && difference == nil {
			continue
		}
		c.Exact = c.Exact && u.loop != nil && a.Rectangular(u.loop)
		if u.shared {
			apart = terms(difference, e.x.polyRange(product))
		}
		free = append(free, apart...)
		fromY := apart
		if sign := e.sign(u.loop); sign != 0 {
			span := a.counters[u.loop]
			distance := a.meet(a.Sub(span, span), a.Span(1, plan.MaxIterations))
			apart = append(terms(difference, e.x.polyRange(product)), a.root.polyRange(u.fy.scaled(-sign)), distance)
			fromY = append(terms(difference, e.y.polyRange(product)), a.root.polyRange(u.fx.scaled(-sign)), distance)
			differ = differ || difference != nil
		}
		ordered, backward = append(ordered, apart...), append(backward, fromY...)
	}
	if c.Cond = a.solve(ordered); differ {
		c.Cond, c.Exact = a.Min(c.Cond, a.Min(a.solve(backward), a.solve(free))), false
	}
	c.Testable = c.Cond.Dynamic && target.Tame() && e.testable()
	return c
}

// testable reports whether the unknowns that matter are counters with tame bounds, or, like c/2,
// come from the counters of inner loops alone while the carrier steps over them.
func (e equation) testable() bool {
	unknowns := e.unknowns()
	steps := e.q.Carrier.Do == ir.For && unknowns[0].fx != nil && unknowns[0].fx.minus(unknowns[0].fy) == nil
	for _, u := range unknowns {
		if u.fx == nil && u.fy == nil || u.shared && u.fx.minus(u.fy) == nil {
			continue
		}
		if u.loop == nil {
			if !steps || slices.ContainsFunc(u.product, func(x *atom) bool { return !e.a.FromIndices(x.expr) || slices.Contains(x.loops, e.q.Carrier) }) {
				return false
			}
		} else if u.fx.minus(u.fy) != nil && !e.a.counters[u.loop].Tame() {
			return false
		}
	}
	return true
}

// usual reports whether the equation has a solution within the first few
// iterations, whatever the sizes and strides. It tries two sets of unrelated large numbers for those.
func (e equation) usual() bool {
	for seed := range uint64(2) {
		symbolic := false
		number := func(p poly) (sum int64) {
			for _, t := range p {
				for _, x := range t.atoms {
					if x.expr.Var != nil && x.expr.Var == e.a.first {
						t.coef = 0
					} else {
						t.coef *= 1<<18 + rand.New(rand.NewPCG(seed, uint64(x.id))).Int64N(1<<18)
						symbolic = true
					}
				}
				sum += t.coef
			}
			return sum
		}
		gap := number(e.gap())
		args := []plan.Interval{{Lo: gap + 1 - e.sizeX, Hi: gap + e.sizeY - 1}}
		for _, u := range e.unknowns() {
			fx, fy := number(u.fx), number(u.fy)
			if u.shared && fx == fy {
				continue
			}
			if u.loop == nil {
				return false
			}
			trips, sign := e.usualTrips(u.loop, symbolic), e.sign(u.loop)
			var lo int64
			if e.a.Rectangular(u.loop) {
				lo = number(e.a.poly(u.loop.Args[0]))
			} else if sign == 0 || fx != fy {
				return false
			}
			values := plan.Interval{Lo: lo, Hi: lo + trips - 1}
			switch {
			case u.shared:
				args = append(args, plan.Point(fx-fy), values)
			case sign == 0:
				args = append(args, plan.Point(fx), values, plan.Point(-fy), values)
			case fx == fy:
				args = append(args, plan.Point(-sign*fy), plan.Interval{Lo: 1, Hi: trips - 1})
			default: // either half leaves room for the distance
				args = append(args, plan.Point(fx-fy), plan.Interval{Lo: lo, Hi: lo + (trips-1)/2}, plan.Point(-sign*fy), plan.Interval{Lo: 1, Hi: trips / 2})
			}
		}
		if len(args) > plan.MaxSolveArgs || plan.Solve(args).Lo == 0 {
			return false
		}
	}
	return true
}

// usualTrips is how many iterations of a loop to count on.
func (e equation) usualTrips(loop *ir.Stmt, symbolic bool) int64 {
	trips, constant := loop.Trips()
	if v := loop.Args[0].Var; v != nil && v == e.a.first && e.a.trips < plan.MaxIterations {
		trips, constant = e.a.trips, true
	}
	switch {
	case constant && symbolic:
		return min(trips, 256) // far less than a symbol's number
	case constant:
		return trips
	case e.sign(loop) != 0:
		return 9
	}
	return 2
}
