package transforms

import (
	"slices"

	"github.com/nugo-gpu/nugo/internal/analysis"
	"github.com/nugo-gpu/nugo/internal/ir"
)

// A Requirement is something that the host must establish before a launch.
type Requirement struct {
	Node *analysis.Node
	Why  string
}

// CannotFault ends the reason for a requirement that stands in for a check.
const CannotFault = " cannot fault"

// requirements collects them. With test unset, it accepts only what always holds.
type requirements struct {
	list []Requirement
	test bool
	// sizesOnly leaves a check on the device if it depends on data, as that of bins[b] does for a byte b.
	sizesOnly bool
}

// require reports whether n may be relied on.
func (r *requirements) require(n *analysis.Node, why string) bool {
	ok := n.Static.Holds() || r.test && n.Dynamic
	if ok {
		r.demand(n, why)
	}
	return ok
}

// demand adds a requirement whether or not r tests.
func (r *requirements) demand(n *analysis.Node, why string) {
	if !n.Static.Holds() && !slices.ContainsFunc(r.list, func(have Requirement) bool { return have.Node == n }) {
		r.list = append(r.list, Requirement{n, why})
	}
}

func (r *requirements) demandAll(list []Requirement) {
	for _, t := range list {
		r.demand(t.Node, t.Why)
	}
}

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
	var rest func(s *ir.Stmt, cond *ir.Expr) *ir.Expr
	rest = func(s *ir.Stmt, cond *ir.Expr) *ir.Expr {
		if def := a.Def(cond); def.Op == ir.And {
			return ir.Both(rest(s, def.Args[0]), rest(s, def.Args[1]))
		}
		if a.At(s).Proved(cond) || (!r.sizesOnly || a.FromIndices(cond)) && holds(a.At(s), cond, s.Site.Text+" at "+s.Site.Where+CannotFault) {
			return ir.Truth(true)
		}
		return cond
	}
	return simplify(ir.Descend(list, func(b *ir.Builder, s *ir.Stmt) bool {
		if s.Do == ir.Check {
			c := s.Copy()
			c.Args[0] = rest(s, s.Args[0])
			b.Add(c)
		}
		return s.Do == ir.Check
	}))
}

func mayWrap(s *ir.Stmt) bool { return s.Do == ir.For && len(s.Args) > 2 }

// widen computes 32-bit index arithmetic in 64 bits, where it does not wrap, so that offsets are polynomials.
//
//	int64(i32 * w32)  =>  int64(i32) * int64(w32), requiring that the product fits
func widen(g *analysis.Graph, list []*ir.Stmt, r *requirements) []*ir.Stmt {
	candidate := func(e *ir.Expr) bool {
		ring := e.Op == ir.Add || e.Op == ir.Sub || e.Op == ir.Mul || e.Op == ir.Neg || e.Op == ir.Convert && e.Args[0].Type.IsWide()
		return ring && e.Type.IsInt() && e.Type.Size() == 4
	}
	found := false
	ir.VisitExprs(list, func(e *ir.Expr) { found = found || candidate(e) })
	if !found || !r.test {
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
			!r.require(g.Within(value, lo, hi), "32-bit index arithmetic does not wrap") {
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
	return simplify(ir.Rewrite(list, func(b *ir.Builder, s *ir.Stmt) { b.Add(s.Map(visit)) }))
}
