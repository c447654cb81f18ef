package prove

import (
	"github.com/nugo-gpu/nugo/internal/ir"
	"github.com/nugo-gpu/nugo/internal/ir/analysis"
	"github.com/nugo-gpu/nugo/transforms/simplify"
)

// HoistChecks removes the checks that always hold and, if r tests, those that
// the host can prove for the whole launch. A loop whose index may wrap becomes
// a plain For on the same terms, or else a Loop.
//
//	for i in 0..n { check 0 <= i+1 && i+1 < len(a); ... }  =>  for i in 0..n { ... }, requiring n < len(a)
func HoistChecks(g *analysis.Graph, list []*ir.Stmt, r *Terms) []*ir.Stmt {
	holds := func(sc *analysis.Scope, cond *ir.Expr, why string) bool {
		return sc.WorthTrying(cond) && r.Require(sc.Guarded(sc.Cond(cond)), why)
	}
	// The ranges of inner loops rest on those of outer ones, so settle one level at a time.
	for ir.Contains(list, mayWrap) {
		a := analysis.Analyze(g, list)
		list = ir.Descend(list, func(b *ir.Builder, s *ir.Stmt) bool {
			if !mayWrap(s) {
				return false
			}
			if holds(a.At(s), s.Args[2], "the index of the loop at "+s.Info.Site.Where+" does not wrap") {
				s = s.Copy()
				s.Args = s.Args[:2]
				b.Add(s)
			} else {
				b.Add(simplify.AsLoop(s)...)
			}
			return true
		})
		list = widen(g, simplify.List(list), r)
	}
	list = widen(g, list, r)
	a := analysis.Analyze(g, list)
	return simplify.List(DropChecks(a, list, func(s *ir.Stmt, cond *ir.Expr) bool {
		return a.At(s).Proved(cond) || (!r.SizesOnly || a.FromIndices(cond)) && holds(a.At(s), cond, s.Site.Text+" at "+s.Site.Where+CannotFault)
	}))
}

// DropChecks takes out of each check the parts of its condition that are known to hold.
func DropChecks(a *analysis.Analysis, list []*ir.Stmt, holds func(check *ir.Stmt, part *ir.Expr) bool) []*ir.Stmt {
	var rest func(s *ir.Stmt, cond *ir.Expr) *ir.Expr
	rest = func(s *ir.Stmt, cond *ir.Expr) *ir.Expr {
		switch def := a.Def(cond); {
		case def.Op == ir.And:
			return ir.Both(rest(s, def.Args[0]), rest(s, def.Args[1]))
		case holds(s, def):
			return ir.Truth(true)
		}
		return cond
	}
	return ir.Descend(list, func(b *ir.Builder, s *ir.Stmt) bool {
		if s.Do == ir.Check {
			c := s.Copy()
			c.Args[0] = rest(s, s.Args[0])
			b.Add(c)
		}
		return s.Do == ir.Check
	})
}

func mayWrap(s *ir.Stmt) bool { return s.Do == ir.For && len(s.Args) > 2 }

// OneComparison returns a check's condition, with 0 <= x && x < y as a single
// unsigned comparison. y is a length, or a bound that has been checked, so it is not negative.
func OneComparison(s *ir.Stmt) *ir.Expr {
	cond, x, y := s.Args[0], s.Args[1], s.Args[2]
	for _, op := range []ir.Op{ir.Lt, ir.Le} {
		if ir.Same(cond, ir.Both(ir.Binary(ir.Le, ir.Long(0), x), ir.Binary(op, x, y))) {
			return ir.Binary(op, ir.To(ir.U64, x), ir.To(ir.U64, y))
		}
	}
	return cond
}
