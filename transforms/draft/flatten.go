package draft

import (
	"errors"
	"maps"
	"slices"

	"github.com/nugo-gpu/nugo/internal/ir"
	"github.com/nugo-gpu/nugo/internal/ir/analysis"
	"github.com/nugo-gpu/nugo/internal/plan"
	"github.com/nugo-gpu/nugo/transforms/lower"
	"github.com/nugo-gpu/nugo/transforms/nest"
	"github.com/nugo-gpu/nugo/transforms/prove"
	"github.com/nugo-gpu/nugo/transforms/reshape"
	"github.com/nugo-gpu/nugo/transforms/simplify"
)

// Flat adds to the grid a directly nested loop whose bounds depend on the outer counters, over the least rectangle that holds it.
// If both bounds do, as in a band, the new loop counts from the lower one.
//
//	for i in 0..n { for j in 0..i { B } }  =>  for i in 0..n { for j in 0..n-1 { if j < i { B } } }
func Flat(d Draft) Draft {
	n, err := flatten(d.Nest)
	if err != nil {
		return d.Refuse("%w", err)
	}
	out := Start(n, d.Schedule.Target)
	out.Schedule = d.Schedule
	out.Schedule.Flat = true
	return out
}

func flatten(n nest.Nest) (nest.Nest, error) {
	a, loops := n.Analyze()
	g, last, written := n.Graph, len(n.Body)-1, ir.Written(n.Body)
	if !n.Test || len(n.Grid) == 3 || last < 0 || n.Body[last].Do != ir.For || n.Body[last].Info == nil || a.Rectangular(n.Body[last]) ||
		slices.ContainsFunc(n.Body[:last], func(s *ir.Stmt) bool { return s.Do != ir.Let && (s.Do != ir.Load || written[s.Mem]) }) {
		return n, errors.New("flat needs tests at launch, and an iteration that is one loop whose bounds depend on the outer counters")
	}
	loop := n.Body[last]
	lo, hi := a.Expand(loop.Args[0]), a.Expand(loop.Args[1])
	if lo == nil || hi == nil || !Countable(a, loop) {
		return n, errors.New("flat needs a loop whose iterations the host can count")
	}
	p := prove.Independent(a, loop, loops)
	if !n.Accept(p) {
		return n, errors.New("flat needs independent iterations, but " + p.Obstacle)
	}
	header := &ir.Stmt{Do: ir.For, Var: loop.Var.Like(loop.Var.Type), Info: loop.Info}
	from, to, counter := g.Op(plan.OpLow, a.Range(lo), a.Range(lo)), g.High(a.Range(hi)), header.Var.Ref()
	if !a.Invariant(lo) && !a.Invariant(hi) {
		from, to, counter = g.Const(0), g.High(a.Trips(loop)), ir.Plus(lo, counter)
	}
	header.Args = []*ir.Expr{g.Word("from", from), g.Word("to", to)}
	inside := ir.Binary(ir.Lt, counter, hi)
	if a.Invariant(hi) {
		inside = ir.Binary(ir.Le, lo, counter)
	}
	var b ir.Builder
	b.If(inside, func() { b.Add(ir.Clone(slices.Concat(n.Body[:last], loop.Body), loop.Var, counter)...) })

	const most = 1 << 30 // so that a GPU can count in 32 bits
	trips := g.Max(g.Sub(to, from), g.Const(0))
	total := trips
	for _, outer := range n.Trips {
		total = g.Mul(total, outer)
	}
	// A launch's iterations are numbered from the loop's start, not its own.
	total = g.Add(total, g.Mul(g.Div(total, n.Trips[0]), a.Range(loops[0].Args[0])))
	n.Demand(g.Min(g.Within(total, 0, plan.MaxIterations), a.Within(a.Op(plan.OpHull, a.Range(loop.Args[0]), a.Range(loop.Args[1])), -most, most)), "the iterations can be numbered")
	n.Grid, n.Trips, n.Body, n.Distinct = append(slices.Clip(n.Grid), header), append(slices.Clip(n.Trips), trips), simplify.List(b.List), true
	n.Uses = maps.Clone(n.Uses)
	for m, use := range n.Uses {
		use.Strides, use.Rest = nil, nil
		n.Uses[m] = use
	}
	return n, nil
}

// Countable reports whether the host knows the range of a For's bounds.
func Countable(a *analysis.Analysis, loop *ir.Stmt) bool {
	return loop.Do == ir.For && !slices.ContainsFunc(loop.Args, func(e *ir.Expr) bool { return !a.FromIndices(e) || !a.Range(e).Tame() })
}

// Unguard runs an iteration that is all under a condition on its counters whether or not that holds, with only its
// effects under it, so that a block or group can share its loads. It does nothing unless the host can show that every load is still valid.
//
//	if j < i { t := a[j]; c[i][j] = t }  =>  t := a[j]; if j < i { c[i][j] = t }
func Unguard(d Draft) Draft {
	a, _ := d.Analyze()
	last := len(d.Body) - 1
	if last < 0 || d.Body[last].Do != ir.If || d.Body[last].Else != nil || !a.FromIndices(d.Body[last].Args[0]) ||
		slices.ContainsFunc(d.Body[:last], func(s *ir.Stmt) bool { return s.Do != ir.Let }) || !Repeatable(a, d.Body) {
		return d
	}
	out, guard, written := d, d.Body[last], ir.Written(d.Body)
	out.Body, out.Guard = slices.Concat(d.Body[:last], Guarded(guard.Body, guard.Args[0])), a.Expand(guard.Args[0])
	a, _ = out.Analyze()
	if out.Guard == nil || ir.Contains(out.Body, func(s *ir.Stmt) bool {
		return s.Do == ir.Alloc || s.IsLoop() && (!a.Rectangular(s) || !Countable(a, s))
	}) {
		return d
	}
	out.Uses = maps.Clone(d.Uses)
	for _, x := range a.Accesses {
		if x.Do != ir.Load || written[x.Mem] {
			continue
		}
		if test := x.Readable(x.Mem, x.Args[0]); test == nil || !out.Require(test, "what the loop would read without its guard is in range") {
			return d
		}
		use := out.Uses[x.Mem]
		use.Read, use.Strides, use.Rest = a.Op(plan.OpHull, use.Read, x.Bytes()), nil, nil
		out.Uses[x.Mem] = use
	}
	out.Distinct = true
	return out
}

// Reached returns a condition that holds if the guard that Unguard took off does for some iteration of
// a block or group. span returns the first iteration of that along an axis, and how many it has.
func (d Draft) Reached(span func(Axis) (first *ir.Expr, count int)) *ir.Expr {
	if d.Guard == nil {
		return ir.Truth(true)
	}
	list := reshape.Nested(d.Grid, nil)
	a := analysis.Analyze(d.Graph, list)
	var some func(cond *ir.Expr) *ir.Expr
	some = func(cond *ir.Expr) *ir.Expr {
		if cond.Op == ir.And {
			return ir.Both(some(cond.Args[0]), some(cond.Args[1]))
		} else if cond.Op != ir.Lt && cond.Op != ir.Le || cond.Args[0].Type.Kind != ir.I64 {
			return ir.Truth(true)
		}
		// Each side is taken at the corner that favours the condition most.
		sides := slices.Clone(cond.Args)
		for i, side := range sides {
			factors, linear := a.Linear(side, func(*ir.Stmt) bool { return true })
			if !linear || !a.Range(side).Static.Within(plan.Interval{Lo: -1 << 62, Hi: 1 << 62}) {
				return ir.Truth(true)
			}
			corner := map[*ir.Var]*ir.Expr{}
			for _, x := range d.Axes {
				first, count := span(x)
				corner[x.Var] = first
				if slices.ContainsFunc(factors, func(f analysis.Factor) bool { return f.Loop.Var == x.Var && (f.By > 0) == (i == 1) }) {
					corner[x.Var] = ir.Plus(first, ir.Long(count-1))
				}
			}
			sides[i] = side.Replace(corner)
		}
		return cond.With(sides...)
	}
	return some(d.Guard)
}

// Guarded puts an iteration's effects under a condition, and its reads of what they write, which another work-item may be changing.
// Local memory, but for private copies, only passes values within the group.
func Guarded(list []*ir.Stmt, cond *ir.Expr) []*ir.Stmt {
	written := ir.Written(list)
	return ir.Descend(list, func(b *ir.Builder, s *ir.Stmt) bool {
		switch {
		case s.Do == ir.If && s.Else == nil && ir.Same(s.Args[0], cond):
			b.Add(s)
		case s.Do == ir.Reduce || s.Writes() && (s.Mem.Space == ir.Global || s.Mem.Space == ir.Local && s.Do == ir.Update):
			b.If(cond, func() { b.Add(s) })
		case s.Do == ir.Load && s.Mem.Space == ir.Global && written[s.Mem]:
			lower.GuardedAccess(b, s, cond)
		default:
			return false
		}
		return true
	})
}
