package gpu

import (
	"slices"

	"github.com/nugo-gpu/nugo/internal/ir"
	"github.com/nugo-gpu/nugo/internal/ir/analysis"
	"github.com/nugo-gpu/nugo/internal/plan"
	"github.com/nugo-gpu/nugo/transforms/draft"
	"github.com/nugo-gpu/nugo/transforms/nest"
)

// A GPU's integers have 32 bits, and wider ones take two or more instructions. What counts as fitting
// leaves room to add or subtract margin, which bounds every step and constant that a pass brings in.
const (
	margin = 1 << 24
	most32 = 1<<31 - 2*margin
)

const countersFit = "its counters fit 32 bits"

// Narrow says, by conversions, which bounds, comparisons and divisions of counters the host shows to fit 32 bits.
//
//	for k in 0..n { min(i+k, w) }  =>  for k in 0..int64(int32(n)) { int64(min(int32(i+k), int32(w))) }
func Narrow(d draft.Draft) draft.Draft {
	a, loops := d.Analyze()
	g := d.Graph
	for _, loop := range loops {
		d.Demand(counts32(a, loop), countersFit)
	}
	// fit takes sums of a few sizes, which seldom fail the test. Products, as in a hash, often would.
	fit := func(values ...*ir.Expr) bool {
		r := g.None()
		for _, e := range values {
			r = g.Op(plan.OpHull, r, a.Range(e))
		}
		likely := r.Sample.Within(plan.Interval{Lo: -1 << 14, Hi: 1 << 14}) && !slices.ContainsFunc(values, func(e *ir.Expr) bool { return !a.FromIndices(e) })
		test := g.Within(r, -most32, most32)
		return (likely || test.Static.Holds()) && d.Require(test, countersFit)
	}
	var visit func(e *ir.Expr) *ir.Expr
	visit = func(e *ir.Expr) *ir.Expr {
		ordered := e.Op.IsCompare() || e.Op == ir.Min || e.Op == ir.Max || e.Op == ir.Div || e.Op == ir.Rem
		if !ordered || e.Args[0].Type != ir.Scalar(ir.I64) || a.Invariant(e) || !fit(e.Args...) {
			return e.Map(visit)
		}
		return ir.To(e.Type.Kind, ir.Binary(e.Op, ir.To(ir.I32, visit(e.Args[0])), ir.To(ir.I32, visit(e.Args[1]))))
	}
	d.Body = nest.BodyOf(ir.Rewrite(loops[:1], func(b *ir.Builder, s *ir.Stmt) {
		out := s.Map(visit)
		if s.Do == ir.For && !slices.ContainsFunc(d.Grid, func(l *ir.Stmt) bool { return l.Var == s.Var }) && fit(s.Args...) {
			out.Args = []*ir.Expr{as32(out.Args[0]), as32(out.Args[1])}
		}
		b.Add(out)
	}), d.Grid)
	return d
}

// as32 returns an int64 that is known to fit 32 bits, in a form that says so.
func as32(e *ir.Expr) *ir.Expr { return ir.To(ir.I64, ir.To(ir.I32, e)) }

// counts32 returns the condition that a For's bounds, and their difference, fit 32 bits.
func counts32(a *analysis.Analysis, loop *ir.Stmt) *analysis.Node {
	return a.Within(a.Op(plan.OpHull, a.Range(loop.Args[0]), a.Range(loop.Args[1])), -margin, most32)
}
