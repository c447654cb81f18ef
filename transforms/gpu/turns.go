package gpu

import (
	"slices"

	"github.com/nugo-gpu/nugo/internal/ir"
	"github.com/nugo-gpu/nugo/internal/ir/analysis"
	"github.com/nugo-gpu/nugo/transforms/lower"
	"github.com/nugo-gpu/nugo/transforms/vector"
)

// An accumulator is a variable into which a loop only combines values, by one operator.
type accumulator struct {
	v  *ir.Var
	op ir.Op
}

// A selection is variables that take the values of a turn whenever its key beats theirs, as in a search for the least.
type selection struct {
	vars []*ir.Var // the key first
	wins *ir.Expr  // whether they do in this turn
	rule ir.Reduction
}

// findSelection returns the selection that some carried variables make, or nil.
//
//	if e < least { least, at = e, k }
func findSelection(a *analysis.Analysis, body []*ir.Stmt, vars []*ir.Var) *selection {
	olds, values := map[*ir.Var]*ir.Var{}, map[*ir.Var]*ir.Expr{}
	tainted := map[*ir.Var]bool{}
	for _, v := range vars {
		tainted[v] = true
	}
	for _, s := range body {
		switch {
		case s.Do == ir.Let && tainted[s.Args[0].Var] && s.Args[0].Var.Mutable && values[s.Args[0].Var] == nil:
			olds[s.Var], tainted[s.Var] = s.Args[0].Var, true
		case s.Do == ir.Let:
			tainted[s.Var] = s.Uses(tainted)
		case s.Do == ir.Assign && tainted[s.Var] && values[s.Var] == nil:
			values[s.Var] = a.Def(s.Args[0])
		case ir.Contains([]*ir.Stmt{s}, func(s *ir.Stmt) bool { return s.Uses(tainted) || tainted[s.Var] }):
			return nil
		}
	}
	isOld := func(e *ir.Expr, v *ir.Var) bool { return v != nil && olds[a.Def(e).Var] == v }
	first := slices.IndexFunc(vars, func(v *ir.Var) bool { return values[v] != nil && values[v].Op == ir.Select })
	if first < 0 {
		return nil
	}
	s := &selection{wins: values[vars[first]].Args[0]}
	test := a.Def(s.wins)
	for test.Op == ir.And { // what does not depend on earlier turns only rules some out
		if test.Args[0].Uses(tainted) == test.Args[1].Uses(tainted) {
			return nil
		} else if test.Args[0].Uses(tainted) {
			test = a.Def(test.Args[0])
		} else {
			test = a.Def(test.Args[1])
		}
	}
	if test.Op != ir.Lt && test.Op != ir.Le {
		return nil
	}
	s.rule = ir.Reduction{Op: test.Op, Greatest: olds[a.Def(test.Args[0]).Var] != nil}
	contender, old, extreme := test.Args[0], test.Args[1], ir.Min
	if s.rule.Greatest {
		contender, old, extreme = old, contender, ir.Max
	}
	key := olds[a.Def(old).Var]
	if key == nil || contender.Uses(tainted) {
		return nil
	}
	s.vars = append([]*ir.Var{key}, slices.DeleteFunc(slices.Clone(vars), func(v *ir.Var) bool { return v == key })...)
	for _, v := range s.vars {
		e := values[v]
		switch {
		case e != nil && e.Op == ir.Select && ir.Same(e.Args[0], s.wins) && !e.Args[1].Uses(tainted) && isOld(e.Args[2], v) && (v != key || ir.Same(e.Args[1], contender)):
		case e != nil && v == key && test == a.Def(s.wins) && v.Type.IsInt() && e.Op == extreme &&
			(isOld(e.Args[0], v) && ir.Same(e.Args[1], contender) || isOld(e.Args[1], v) && ir.Same(e.Args[0], contender)):
		default:
			return nil
		}
		s.rule.Targets = append(s.rule.Targets, &ir.Param{Var: v})
	}
	return s
}

// shareOut adds a team's turns of a loop, and leaves what the loop carries with the first member or, if toAll is set, with every one.
func (t *team) shareOut(x *sharing, toAll bool) {
	if x.ordered != nil {
		t.inOrder(x)
		return
	}
	g, b := t.group, &t.Builder
	loop, body, lo := x.loop, x.loop.Body, x.loop.Args[0]
	var tallies []tally
	var before []*ir.Expr
	for _, s := range x.sums {
		before = append(before, b.Let(s.v.Name, s.v.Ref()))
		b.Assign(s.v, ir.Identity(s.op, s.v.Type.Kind))
		tallies = append(tallies, tally{[]*ir.Var{s.v}, func(_ *ir.Builder, have, add []*ir.Expr) []*ir.Expr {
			return []*ir.Expr{ir.Binary(s.op, have[0], add[0])}
		}})
	}
	if s := x.best; s != nil { // every member starts from the same values, and the number of the turn settles ties
		turn := b.Decl("turn", x.narrowed(ir.Long(-1)))
		body = append(slices.Clip(body), &ir.Stmt{Do: ir.Assign, Var: turn, Args: []*ir.Expr{ir.Choose(s.wins, x.narrowed(ir.Minus(loop.Var.Ref(), lo)), turn.Ref())}})
		tallies = append(tallies, tally{append(slices.Clip(s.vars), turn), func(b *ir.Builder, have, add []*ir.Expr) []*ir.Expr {
			return lower.Combined(b, &s.rule, have, add, ir.Truth(true))
		}})
	}
	block := g.inner(loop).Block
	deal := func(base, from, to *ir.Expr) {
		rest := from
		if block > 1 {
			rest = wholeRuns(b, from, to, block*g.team)
			g.stride(b, "first", ir.Plus(from, g.Member.Ref()), rest, ir.Long(block*g.team), func(first *ir.Expr) {
				b.Add(t.careful(b.Nested(func() {
					for u := range block {
						b.Add(ir.Clone(body, loop.Var, ir.Plus(base, first, ir.Long(u*g.team)))...)
					}
				}))...)
			})
		}
		g.stride(b, loop.Var.Name, ir.Plus(rest, g.Member.Ref()), to, ir.Long(g.team), func(k *ir.Expr) {
			b.Add(t.careful(ir.Clone(body, loop.Var, ir.Plus(base, k)))...)
		})
	}
	g.unlessRepeated(b, func() {
		if x.counted {
			deal(ir.Long(0), lo, loop.Args[1])
			return
		}
		// Bounds from data may lie any distance apart. A run of turns can be counted in 32 bits, and a member that has failed stops after it.
		const runs = 64
		left := x.countdown(b)
		b.While(ir.Both(left.some(), t.intact()), func(*ir.Label) {
			base, count := left.take(b, min(runs*block*g.team, margin))
			deal(base, ir.Long(0), count)
		})
	})
	if len(tallies) == 0 {
		return
	}
	slot := ir.Long(0)
	for _, axis := range g.Axes {
		slot = ir.Plus(ir.Times(slot, ir.Long(axis.Block)), g.Places[axis.Depth].Copy.Ref())
	}
	meet(b) // the group may have been here before
	tree{slot: ir.Plus(ir.Times(slot, ir.Long(g.size)), g.ID.Ref()), slots: g.size * blockSize(g.Axes), stride: g.memberStride(),
		member: g.Member.Ref(), members: g.team}.reduce(b, tallies, toAll)
	for i, s := range x.sums {
		b.Assign(s.v, ir.Binary(s.op, before[i], s.v.Ref()))
	}
}

// narrowed returns the number of a turn in the type that holds them all.
func (x *sharing) narrowed(turn *ir.Expr) *ir.Expr {
	if x.counted {
		return ir.To(ir.I32, turn)
	}
	return turn
}

// A countdown is the turns that a loop has left.
type countdown struct{ next, left *ir.Var }

func (x *sharing) countdown(b *ir.Builder) countdown {
	lo, hi, kind := x.loop.Args[0], x.loop.Args[1], ir.U64
	if x.counted {
		kind = ir.U32
	}
	some := ir.Binary(ir.Lt, x.narrowed(lo), x.narrowed(hi))
	return countdown{b.Decl("next", x.narrowed(lo)), b.Decl("left", ir.Choose(some, ir.To(kind, x.narrowed(ir.Minus(hi, lo))), ir.Int(kind, 0)))}
}

func (c countdown) some() *ir.Expr { return ir.Binary(ir.Ne, c.left.Ref(), ir.Number(c.left.Type, 0)) }

// take removes at most so many turns, and returns the first and their number.
func (c countdown) take(b *ir.Builder, most int) (first, count *ir.Expr) {
	first = b.Let("first", ir.To(ir.I64, c.next.Ref()))
	count = b.Let("count", ir.Binary(ir.Min, c.left.Ref(), ir.Int(c.left.Type.Kind, int64(most))))
	b.Assign(c.next, ir.Plus(c.next.Ref(), ir.To(c.next.Type.Kind, count)))
	b.Assign(c.left, ir.Minus(c.left.Ref(), count))
	return first, b.Let("count", as32(count))
}

// unlessRepeated adds statements that a repeated iteration may skip, under one test unless that would part a block.
func (g group) unlessRepeated(b *ir.Builder, body func()) {
	if blockSize(g.Axes) > 1 {
		body()
	} else {
		b.If(g.Fresh.Ref(), body)
	}
}

// termsOf returns a loop's body with a Reduce for the one term that each turn has for each sum, or nil.
func termsOf(a *analysis.Analysis, loop *ir.Stmt) []*ir.Stmt {
	_, body, _ := vector.FindSums(a, loop.Body, false)
	return body
}

// inOrder is shareOut for sums that must keep their order. The teams put their terms into a tile, and the first
// work-items of the group each add up one iteration's.
//
//	for k { s += f(k) }  =>  for K { tile[place][member] = f(K + member); barrier; for t { s += tile[id][t] }; barrier }
func (t *team) inOrder(x *sharing) {
	g, b := t.group, &t.Builder
	loop, block, id := x.loop, g.inner(x.loop).Block, g.ID.Ref()
	depth, rows, row := block*g.team, 1, ir.Long(0)
	for _, axis := range g.Axes {
		rows, row = rows*extent(axis), ir.Plus(ir.Times(row, ir.Long(extent(axis))), g.place(axis))
	}
	type lane struct {
		accumulator
		tile, handed *ir.Mem
		total        *ir.Var
	}
	var lanes []lane
	for _, s := range x.sums {
		k := s.v.Type
		lanes = append(lanes, lane{s, localArray(s.v.Name+"Terms", k, rows*padded(k, depth)), localArray(s.v.Name, k, rows), b.Decl(s.v.Name, ir.Number(k, 0))})
	}
	each := func(cond *ir.Expr, f func(l lane)) {
		b.If(cond, func() {
			for _, l := range lanes {
				f(l)
			}
		})
	}
	cell := func(l lane, row, turn *ir.Expr) *ir.Expr {
		return at(l.v.Type, ir.Plus(ir.Times(row, ir.Long(padded(l.v.Type, depth))), turn))
	}
	produce := func(first, turn, exists *ir.Expr) {
		terms := map[*ir.Var]*ir.Var{}
		each(ir.Truth(true), func(l lane) { terms[l.v] = b.Decl("term", ir.Identity(l.op, l.v.Type.Kind)) })
		body := b.Nested(func() { b.If(exists, func() { b.Add(ir.Clone(x.ordered, loop.Var, ir.Plus(first, turn))...) }) })
		b.Add(t.careful(ir.Rewrite(body, func(b *ir.Builder, s *ir.Stmt) {
			if s.Do == ir.Reduce && terms[s.Reduction.Targets[0].Var] != nil {
				b.Assign(terms[s.Reduction.Targets[0].Var], s.Args[0])
			} else {
				b.Add(s)
			}
		}))...)
		each(ir.Truth(true), func(l lane) { b.Store(l.tile, cell(l, row, turn), terms[l.v].Ref()) })
	}
	consume := func(turn *ir.Expr) {
		each(ir.Truth(true), func(l lane) {
			b.Assign(l.total, ir.Binary(l.op, l.total.Ref(), b.Load("term", l.v.Type, l.tile, cell(l, id, turn))))
		})
	}
	adds := g.less(id, ir.Long(rows))

	// round adds a tile of terms. between runs after they have been stored, and before they may be stored again.
	round := func(first *ir.Expr, exists func(turn *ir.Expr) *ir.Expr, between func()) {
		for u := range block {
			turn := ir.Plus(g.Member.Ref(), ir.Long(u*g.team))
			produce(first, turn, exists(turn))
		}
		meet(b)
		between()
		const run = 32 // terms that are added between tests of the counter
		b.If(adds, func() { unrolled(b, depth, run, consume) })
		meet(b)
	}
	leads, flag := g.less(g.Member.Ref(), ir.Long(1)), ir.Scalar(ir.U32)
	more := localArray("more", flag, 1)

	meet(b) // the group may have been here before
	each(leads, func(l lane) { b.Store(l.handed, at(l.v.Type, row), l.v.Ref()) })
	if !x.uniform {
		b.If(g.less(id, ir.Long(1)), func() { b.Store(more, ir.Long(0), ir.Number(flag, 0)) })
	}
	meet(b)
	each(adds, func(l lane) { b.Assign(l.total, b.Load("start", l.v.Type, l.handed, at(l.v.Type, id))) })
	if x.uniform {
		lo, hi := loop.Args[0], loop.Args[1]
		rest := wholeRuns(b, lo, hi, depth)
		g.stride(b, "first", lo, rest, ir.Long(depth), func(first *ir.Expr) { round(first, func(*ir.Expr) *ir.Expr { return ir.Truth(true) }, func() {}) })
		left := b.Let("left", g.fitted(ir.Minus(hi, rest)))
		g.stride(b, "turn", g.Member.Ref(), left, ir.Long(g.team), func(turn *ir.Expr) { produce(rest, turn, ir.Truth(true)) })
		meet(b)
		b.If(adds, func() { b.For("turn", ir.Long(0), left, consume) })
	} else { // each team that needs another round writes its number, and those that have finished add identities
		left, number := x.countdown(b), b.Decl("round", ir.Number(flag, 0))
		b.While(ir.Truth(true), func(done *ir.Label) {
			next := b.Let("round", ir.Plus(number.Ref(), ir.Number(flag, 1)))
			first, count := left.take(b, depth)
			b.If(ir.Both(leads, left.some(), t.intact()), func() {
				b.Add(&ir.Stmt{Do: ir.Atomic, Op: ir.Const, Mem: more, Args: []*ir.Expr{ir.Long(0), next}})
			})
			round(first, func(turn *ir.Expr) *ir.Expr { return g.less(turn, count) }, func() { b.Assign(number, b.Load("more", flag, more, ir.Long(0))) })
			b.If(ir.Binary(ir.Ne, number.Ref(), next), func() { b.Exit(done) })
		})
	}
	each(adds, func(l lane) { b.Store(l.handed, at(l.v.Type, id), l.total.Ref()) })
	meet(b)
	each(ir.Truth(true), func(l lane) { b.Assign(l.v, b.Load(l.v.Name, l.v.Type, l.handed, at(l.v.Type, row))) })
}
