package vector

import (
	"github.com/nugo-gpu/nugo/internal/ir"
	"github.com/nugo-gpu/nugo/internal/ir/analysis"
	"github.com/nugo-gpu/nugo/transforms/prove"
	"github.com/nugo-gpu/nugo/transforms/simplify"
)

// A Segment is a run of a loop's iterations over which some comparisons, clamps and
// remainders of its counter do not change their outcome. In it they need neither
// masks nor gathers: it is the interior of a stencil, and the rest is its edge.
//
//	a[max(x-1, 0)]  =>  a[x-1], from x = 1 on
type Segment struct {
	// Setup computes, for a segment that starts at iteration start, whether it is valid and its greatest length.
	Setup         []*ir.Stmt
	start         *ir.Var
	valid, length *ir.Expr
	Body          []*ir.Stmt
	Tests         []prove.Requirement
}

type segmenter struct {
	ir.Builder
	Segment
	a      *analysis.Analysis
	loop   *ir.Stmt
	inside map[*ir.Stmt]bool
	own    map[*ir.Var]bool
	done   map[string]*ir.Expr
	test   bool
}

// newSegmenter looks at rest, which is a loop's body without what has been moved ahead of the loop.
func newSegmenter(a *analysis.Analysis, loop *ir.Stmt, rest []*ir.Stmt, test bool) *segmenter {
	z := &segmenter{a: a, loop: loop, inside: map[*ir.Stmt]bool{loop: true}, done: map[string]*ir.Expr{}, test: test}
	z.start, z.valid, z.length = ir.NewVar("start", ir.Scalar(ir.I64)), ir.Truth(true), ir.Long(int64(1<<62))
	z.own, _ = ir.Declared(rest)
	ir.Walk(rest, func(s *ir.Stmt) { z.inside[s] = s.IsLoop() })
	return z
}

// FindSegment settles all that it can.
func FindSegment(a *analysis.Analysis, loop *ir.Stmt, rest []*ir.Stmt, test bool) Segment {
	z := newSegmenter(a, loop, rest, test)
	rest = prove.DropChecks(a, rest, func(_ *ir.Stmt, cond *ir.Expr) bool {
		return cond.Op.IsCompare() && cond.Args[0].Type.IsInt() && z.settle(cond, ir.Truth(true)) != nil
	})
	z.Body = ir.Rewrite(rest, func(b *ir.Builder, s *ir.Stmt) {
		b.Add(s.Map(func(e *ir.Expr) *ir.Expr { return z.visit(e, nil) }))
	})
	z.Body, z.Setup = simplify.List(z.Body), z.List
	return z.Segment
}

// visit settles what it can in e. If want is not nil, only segments in which the condition e has that value are wanted.
func (z *segmenter) visit(e, want *ir.Expr) *ir.Expr {
	moves := func(e *ir.Expr) bool { return z.a.VariesWith(e, z.loop) }
	const most = 48
	if len(e.Args) == 0 || !moves(e) || len(z.done) >= most && z.done[e.Key()] == nil {
		return e
	}
	x, y := e.Args[0], e.Args[len(e.Args)-1]
	switch {
	case e.Op == ir.And && e.Type.Kind == ir.Bool && want != nil && want.Is(1):
		return ir.Both(z.visit(x, want), z.visit(y, want))
	case e.Op == ir.Select && e.Type.IsInt() && moves(e.Args[1]) != moves(y):
		return ir.Choose(z.visit(x, ir.Truth(moves(e.Args[1]))), z.visit(e.Args[1], nil), z.visit(y, nil))
	case !x.Type.IsInt():
	case e.Op.IsCompare():
		if r := z.settle(e, want); r != nil {
			return r
		}
	case (e.Op == ir.Min || e.Op == ir.Max) && moves(x) != moves(y):
		if moves(y) {
			x, y = y, x
		}
		// The clamp of a clamp is linear once the inner one is settled.
		inner := z.visit(z.a.Def(x), nil)
		wins := ir.Binary(ir.Le, inner, y)
		if e.Op == ir.Max {
			wins = ir.Binary(ir.Le, y, inner)
		}
		if wins.Op != ir.Const && z.settle(wins, ir.Truth(true)) != nil {
			return z.visit(x, nil)
		}
	case (e.Op == ir.Rem || e.Op == ir.Div) && !moves(y):
		if q := z.quotient(x, y); q != nil && e.Op == ir.Div {
			return q
		} else if q != nil {
			return ir.Cast(ir.Exact, e.Type.Kind, ir.Minus(ir.To(ir.I64, x), ir.Times(ir.To(ir.I64, q), ir.To(ir.I64, y))))
		}
	}
	return e.Map(func(arg *ir.Expr) *ir.Expr { return z.visit(arg, nil) })
}

// bounded reports whether differences of some values cannot overflow, perhaps after a test at launch.
func (z *segmenter) bounded(values ...*ir.Expr) bool {
	var tests []prove.Requirement
	for _, e := range values {
		r, least := z.a.Range(e), int64(-1<<60)
		if e.Type.Kind == ir.U64 {
			least = 0
		}
		if small := z.a.Within(r, least, 1<<60); !small.Static.Holds() {
			if !z.test || !r.Tame() || !small.Dynamic {
				return false
			}
			tests = append(tests, prove.Requirement{Node: small, Why: "indices are far from overflowing"})
		}
	}
	z.Tests = append(z.Tests, tests...)
	return true
}

// atStart returns the least and greatest value of e in the segment's first iteration, and how much it grows with each.
func (z *segmenter) atStart(e *ir.Expr) (least, most *ir.Expr, step int64) {
	factors, ok := z.a.Linear(e, func(s *ir.Stmt) bool { return z.inside[s] })
	full := z.a.Expand(e)
	if !ok || full == nil {
		return nil, nil, 0
	}
	low, high := map[*ir.Var]*ir.Expr{}, map[*ir.Var]*ir.Expr{}
	for _, f := range factors {
		first, last := z.start.Ref(), z.start.Ref()
		if f.Loop == z.loop {
			step = f.By
		} else if first, last = z.a.Expand(f.Loop.Args[0]), z.a.Expand(ir.Minus(f.Loop.Args[1], ir.Long(1))); first == nil || last == nil {
			return nil, nil, 0
		}
		if f.By < 0 {
			first, last = last, first
		}
		low[f.Loop.Var], high[f.Loop.Var] = first, last
	}
	least, most = full.Replace(low), full.Replace(high)
	counter := map[*ir.Var]bool{z.loop.Var: true}
	if step < -1<<20 || step > 1<<20 || least.Uses(z.own) || most.Uses(z.own) || least.Uses(counter) || most.Uses(counter) {
		return nil, nil, 0
	}
	return least, most, step
}

func (z *segmenter) limit(applies, length *ir.Expr) {
	z.length = z.Let("length", ir.Choose(applies, ir.Binary(ir.Min, z.length, length), z.length))
}

// settle returns the value that a comparison has throughout the segment, or nil.
func (z *segmenter) settle(e, want *ir.Expr) *ir.Expr {
	if r := z.done[e.Key()]; r != nil && (want == nil || ir.Same(r, want)) {
		return r
	}
	d := ir.Minus(ir.To(ir.I64, e.Args[0]), ir.To(ir.I64, e.Args[1]))
	least, most, step := z.atStart(d)
	if step == 0 || !z.bounded(e.Args...) {
		return nil
	}
	// The difference stays at or below top, or at or above bottom.
	top, bottom := ir.Long(-1), ir.Long(1)
	switch e.Op {
	case ir.Lt:
		bottom = ir.Long(0)
	case ir.Le:
		top = ir.Long(0)
	}
	below, above := z.Let("below", ir.Binary(ir.Le, most, top)), z.Let("above", ir.Binary(ir.Le, bottom, least))
	r, holds := below, ir.Binary(ir.Or, below, above)
	switch {
	case e.Op == ir.Eq || e.Op == ir.Ne:
		if r = ir.Truth(e.Op == ir.Ne); want != nil && !ir.Same(r, want) {
			return nil
		}
	case want != nil:
		r, holds = want, ir.Choose(want, below, above)
	}
	z.valid = z.Let("valid", ir.Both(z.valid, holds))
	if step > 0 {
		z.limit(below, ir.Plus(ir.Binary(ir.Div, ir.Minus(top, most), ir.Long(step)), ir.Long(1)))
	} else {
		z.limit(above, ir.Plus(ir.Binary(ir.Div, ir.Minus(least, bottom), ir.Long(-step)), ir.Long(1)))
	}
	z.done[e.Key()] = r
	return r
}

// quotient returns the value that x / y has throughout the segment, or nil.
func (z *segmenter) quotient(x, y *ir.Expr) *ir.Expr {
	key := x.Key() + y.Key()
	if z.done[key] != nil {
		return z.done[key]
	}
	least, most, step := z.atStart(ir.To(ir.I64, x))
	divisor := z.a.Expand(ir.To(ir.I64, y))
	const shortest = 64
	if c, constant := y.Int(); step != 1 || !ir.Same(least, most) || divisor == nil || divisor.Uses(z.own) || constant && c < shortest || !z.bounded(x) {
		return nil
	}
	least = z.Let("x", least)
	z.valid = z.Let("valid", ir.Both(z.valid, ir.Binary(ir.Le, ir.Long(0), least), ir.Binary(ir.Lt, ir.Long(0), divisor)))
	q := z.Let("q", ir.Binary(ir.Div, least, divisor))
	z.limit(ir.Truth(true), ir.Minus(divisor, ir.Minus(least, ir.Times(q, divisor))))
	z.done[key] = ir.Cast(ir.Exact, x.Type.Kind, q)
	return z.done[key]
}
