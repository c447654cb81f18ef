package transforms

import (
	"github.com/nugo-gpu/nugo/internal/ir"
	"github.com/nugo-gpu/nugo/internal/ir/analysis"
)

// hoistChecks removes the checks that always hold and, if r tests, those that
// the host can prove for the whole launch. A loop whose index may wrap becomes
// a plain For on the same terms, or else a Loop.
//
//	for i in 0..n { check 0 <= i+1 && i+1 < len(a); ... }  =>  for i in 0..n { ... }, requiring n < len(a)
func hoistChecks(g *analysis.Graph, list []*ir.Stmt, r *requirements) []*ir.Stmt {
	holds := func(sc *analysis.Scope, cond *ir.Expr, why string) bool {
		return sc.WorthTrying(cond) && r.require(sc.Guarded(sc.Cond(cond)), why)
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
				b.Add(asLoop(s)...)
			}
			return true
		})
		list = widen(g, simplify(list), r)
	}
	list = widen(g, list, r)
	a := analysis.Analyze(g, list)
	return simplify(dropChecks(a, list, func(s *ir.Stmt, cond *ir.Expr) bool {
		return a.At(s).Proved(cond) || (!r.sizesOnly || a.FromIndices(cond)) && holds(a.At(s), cond, s.Site.Text+" at "+s.Site.Where+CannotFault)
	}))
}

// dropChecks takes out of each check the parts of its condition that are known to hold.
func dropChecks(a *analysis.Analysis, list []*ir.Stmt, holds func(check *ir.Stmt, part *ir.Expr) bool) []*ir.Stmt {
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
