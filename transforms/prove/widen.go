package prove

import (
	"github.com/nugo-gpu/nugo/internal/ir"
	"github.com/nugo-gpu/nugo/internal/ir/analysis"
	"github.com/nugo-gpu/nugo/transforms/simplify"
)

// widen computes 32-bit index arithmetic in 64 bits, where it does not wrap, so that offsets are polynomials.
//
//	int64(i32 * w32)  =>  int64(i32) * int64(w32), requiring that the product fits
func widen(g *analysis.Graph, list []*ir.Stmt, r *Terms) []*ir.Stmt {
	candidate := func(e *ir.Expr) bool {
		ring := e.Op == ir.Add || e.Op == ir.Sub || e.Op == ir.Mul || e.Op == ir.Neg || e.Op == ir.Convert && e.Args[0].Type.IsWide()
		return ring && e.Type.IsInt() && e.Type.Size() == 4
	}
	found := false
	ir.VisitExprs(list, func(e *ir.Expr) { found = found || candidate(e) })
	if !found || !r.Test {
		return list
	}
	a := analysis.Analyze(g, list)
	// Only what a check depends on is an index. Other arithmetic, as in a hash, may well wrap.
	indices := map[*ir.Expr]bool{}
	var note func(e *ir.Expr)
	note = func(e *ir.Expr) {
		if e = a.Def(e); !indices[e] && (e.Op != ir.And && e.Op != ir.Rem && e.Op != ir.Shr || e.Type.Kind != ir.U32) {
			indices[e] = true
			for _, arg := range e.Args {
				note(arg)
			}
		}
	}
	ir.Walk(list, func(s *ir.Stmt) {
		if s.Do == ir.Check || s.Do == ir.If || s.Do == ir.For {
			s.Exprs(note)
		}
	})
	wide := map[*ir.Expr]*ir.Expr{} // in terms of the original variables, which a knows
	var widened func(e *ir.Expr) *ir.Expr
	widened = func(e *ir.Expr) *ir.Expr {
		if !indices[e] || !candidate(e) || !a.FromIndices(e) {
			return nil
		}
		if wide[e] != nil {
			return wide[e]
		}
		args := make([]*ir.Expr, len(e.Args))
		for i, arg := range e.Args {
			if args[i] = widened(a.Def(arg)); args[i] == nil {
				args[i] = ir.To(ir.I64, arg)
			}
			if c, ok := arg.Int(); ok && e.Type.Kind == ir.U32 && e.Op == ir.Add {
				args[i] = ir.Long(int64(int32(c))) // x - 1 has become x + 0xffffffff
			}
		}
		w := args[0]
		if e.Op != ir.Convert {
			w = e.With(args...)
		}
		lo, hi := e.Type.Limits()
		// The statement may have been moved out of the branch that guards it, so rely on no guard.
		value := a.Range(w)
		if !value.Tame() || value.Sample.Hi > 1<<36 || ir.Size([]*ir.Stmt{{Args: []*ir.Expr{w}}}) > 40 || e.Type.Kind == ir.U32 && value.Sample.Lo < 0 ||
			!r.Require(g.Within(value, lo, hi), "32-bit index arithmetic does not wrap") {
			return nil
		}
		wide[e] = w
		return w
	}
	var visit func(e *ir.Expr) *ir.Expr
	visit = func(e *ir.Expr) *ir.Expr {
		if w := widened(e); w != nil {
			return ir.Cast(ir.Exact, e.Type.Kind, w)
		}
		return e.Map(visit)
	}
	return simplify.List(ir.Rewrite(list, func(b *ir.Builder, s *ir.Stmt) { b.Add(s.Map(visit)) }))
}
