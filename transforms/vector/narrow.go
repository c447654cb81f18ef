package vector

import (
	"github.com/nugo-gpu/nugo/internal/ir"
	"github.com/nugo-gpu/nugo/internal/ir/analysis"
	"github.com/nugo-gpu/nugo/internal/plan"
)

// NarrowLanes computes integer vectors in the narrowest type that holds their values, so that more fit a register.
//
//	uint8((int64(a) + int64(b)) / 2)  =>  uint8((int16(a) + int16(b)) / 2), for bytes a and b
func NarrowLanes(g *analysis.Graph, list []*ir.Stmt) []*ir.Stmt {
	z := narrower{analysis.Analyze(g, list), map[*ir.Var]*ir.Expr{}}
	return ir.Rewrite(list, func(b *ir.Builder, s *ir.Stmt) {
		if e := s.Args; s.Do == ir.Let && e[0].Type.Lanes > 0 && e[0].Type.IsInt() && z.fitting(e[0]).Size() < e[0].Type.Size() {
			z.vars[s.Var] = b.Let(s.Var.Name, z.in(z.fitting(e[0]), e[0]))
		} else {
			b.Add(s.Map(z.visit))
		}
	})
}

type narrower struct {
	a    *analysis.Analysis
	vars map[*ir.Var]*ir.Expr
}

// fitting returns the narrowest kind, from int16 up, that holds some values of one kind.
func (z narrower) fitting(values ...*ir.Expr) ir.Kind {
	r := plan.None
	for _, e := range values {
		r = r.Hull(z.a.Range(e).Static)
	}
	own := values[0].Type.Kind
	for _, k := range []ir.Kind{ir.I16, ir.I32} {
		if lo, hi := k.Limits(); k.Size() < own.Size() && r.Within(plan.Interval{Lo: lo, Hi: hi}) && (own.IsSigned() || r.Lo >= 0) {
			return k
		}
	}
	return own
}

func (z narrower) visit(e *ir.Expr) *ir.Expr {
	switch {
	case e.Op == ir.Ref && z.vars[e.Var] != nil:
		return ir.To(e.Type.Kind, z.vars[e.Var])
	case len(e.Args) == 0 || e.Args[len(e.Args)-1].Type.Lanes == 0 || !e.Args[len(e.Args)-1].Type.IsInt():
	case e.Op.IsCompare():
		k := z.fitting(e.Args...)
		return ir.Binary(e.Op, z.in(k, e.Args[0]), z.in(k, e.Args[1]))
	case e.Op == ir.Convert && e.Type.IsFloat():
		return ir.To(e.Type.Kind, z.in(z.fitting(e.Args[0]), e.Args[0]))
	case e.Type.IsInt() && e.Op != ir.Lane:
		return ir.To(e.Type.Kind, z.in(z.fitting(e), e))
	}
	return e.Map(z.visit)
}

// in returns the low bits of e as kind k, which is no wider than e's.
func (z narrower) in(k ir.Kind, e *ir.Expr) *ir.Expr {
	all := func(k ir.Kind) *ir.Expr {
		args := make([]*ir.Expr, len(e.Args))
		for i, a := range e.Args {
			if args[i] = a; a.Type.IsInt() {
				args[i] = z.in(k, a)
			} else {
				args[i] = z.visit(a)
			}
		}
		return e.With(args...)
	}
	shifts := func(k ir.Kind) bool { n, ok := e.Args[1].Int(); return ok && n < int64(k.Bits()) }
	switch e.Op {
	case ir.Ref:
		return ir.To(k, z.visit(e))
	case ir.Add, ir.Sub, ir.Mul, ir.Neg, ir.And, ir.Or, ir.Xor, ir.Not, ir.Select:
		return all(k)
	case ir.Shl:
		if shifts(k) {
			return all(k)
		}
	case ir.Min, ir.Max, ir.Div, ir.Rem, ir.Shr:
		if exact := z.fitting(e, e.Args[0], e.Args[1]); e.Op != ir.Shr || shifts(exact) {
			return ir.To(k, all(exact))
		}
	case ir.Convert, ir.Exact:
		if from := e.Args[0]; from.Type.IsInt() && from.Type.Size() >= k.Size() {
			return z.in(k, from)
		}
	case ir.Ramp:
		return ir.Stairs(ir.To(k, e.Args[0]), ir.To(k, e.Args[1]), e.Type.Lanes)
	}
	return ir.To(k, e.Map(z.visit))
}
