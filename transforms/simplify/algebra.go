package simplify

import (
	"github.com/nugo-gpu/nugo/internal/ir"
	"github.com/nugo-gpu/nugo/internal/ir/analysis"
)

// Cancel replaces a difference in which the counters cancel by what is left, so
// that the length of a row cut from a matrix is seen to be the same for all rows.
//
//	(i+1)*n - i*n  =>  n
func Cancel(g *analysis.Graph, list []*ir.Stmt) []*ir.Stmt {
	a, changed := analysis.Analyze(g, list), false
	var visit func(e *ir.Expr) *ir.Expr
	visit = func(e *ir.Expr) *ir.Expr {
		if e.Op == ir.Sub && e.Type == ir.Scalar(ir.I64) && !a.Invariant(e) {
			if rest := a.AsInvariant(e); rest != nil {
				changed = true
				return rest
			}
		}
		return e.Map(visit)
	}
	if out := ir.Rewrite(list, func(b *ir.Builder, s *ir.Stmt) { b.Add(s.Map(visit)) }); changed {
		return List(out)
	}
	return list
}

// Approximate makes the substitutions that fastmath allows and drivers do not find.
//
//	x / sqrt(y)  =>  x * rsqrt(y)
func Approximate(g *analysis.Graph, list []*ir.Stmt) []*ir.Stmt {
	a := analysis.Analyze(g, list)
	return Dead(ir.RewriteExprs(list, func(e *ir.Expr) *ir.Expr {
		if e.Op != ir.Div || e.Type.Kind != ir.F32 {
			return e
		}
		if root := a.Def(e.Args[1]); root.Op == ir.Call && root.Name == "Sqrt" {
			return ir.Times(e.Args[0], ir.Math("InverseSqrt", root.Args[0]))
		}
		return e
	}))
}
