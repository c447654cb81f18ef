package vector

import (
	"slices"

	"github.com/nugo-gpu/nugo/internal/ir"
	"github.com/nugo-gpu/nugo/internal/ir/analysis"
	"github.com/nugo-gpu/nugo/transforms/prove"
)

// A Sum is a variable into which an inner loop only accumulates, by one
// operator. It does not keep the rest of the loop's work out of vector lanes.
type Sum struct {
	v *ir.Var
	r *ir.Reduction
	// Ordered says that the lanes are added to v one by one, since another order would round differently.
	Ordered bool
	lanes   *ir.Var // otherwise, the partial results
}

// FindSums returns a loop's body with each accumulation as a Reduce. It reports false if the loop carries anything else.
//
//	t := s; s = t + e  =>  reduce s e
func FindSums(a *analysis.Analysis, body []*ir.Stmt, fastMath bool) (sums []*Sum, rewritten []*ir.Stmt, ok bool) {
	for _, v := range ir.Carried(body) {
		reads, s := ir.Reads(body), &Sum{v: v}
		var old *ir.Var
		var assigns []*ir.Stmt
		for _, x := range body {
			if x.Do == ir.Let && x.Args[0].Var == v {
				old = x.Var
			}
		}
		ir.Walk(body, func(x *ir.Stmt) {
			if x.Do == ir.Assign && x.Var == v {
				assigns = append(assigns, x)
			}
		})
		if old == nil || reads[v] != 1 || len(assigns) != 1 || !slices.Contains(body, assigns[0]) {
			return nil, nil, false
		}
		value, uses, cond := assigns[0].Args[0], 1, ir.Truth(true)
		if def := a.Def(value); def.Op == ir.Select && reads[value.Var] == 1 && def.Args[2].Var == old {
			value, uses, cond = def.Args[1], 2, def.Args[0]
		}
		op, terms := prove.Without(a, reads, value, old, 0)
		if terms == nil || reads[old] != uses {
			return nil, nil, false
		}
		s.r = &ir.Reduction{Op: op, Targets: []*ir.Param{{Var: v}}}
		s.Ordered = v.Type.IsFloat() && (op == ir.Add || op == ir.Mul) && !fastMath
		if s.Ordered && len(terms) > 1 {
			return nil, nil, false // (s + a) + b is not s + (a + b)
		}
		body = slices.Clone(body)
		body[slices.Index(body, assigns[0])] = &ir.Stmt{Do: ir.Reduce, Reduction: s.r, Args: []*ir.Expr{ir.Choose(cond, prove.Joined(op, terms), ir.Identity(op, v.Type.Kind))}}
		sums = append(sums, s)
	}
	return sums, body, true
}

// lowerSums turns the Reduce statements of some sums, in vector code, into assignments.
func lowerSums(list []*ir.Stmt, sums []*Sum) []*ir.Stmt {
	return ir.Rewrite(list, func(b *ir.Builder, x *ir.Stmt) {
		i := slices.IndexFunc(sums, func(s *Sum) bool { return s.r == x.Reduction })
		if i < 0 {
			b.Add(x)
			return
		}
		s, e := sums[i], x.Args[0]
		if x.Mask != nil {
			e = ir.Choose(x.Mask, e, ir.Identity(s.r.Op, e.Type.Kind))
		}
		if s.Ordered {
			s.fold(b, b.Let("e", e))
		} else {
			b.Assign(s.lanes, ir.Binary(s.r.Op, s.lanes.Ref(), e))
		}
	})
}

// fold combines the lanes of a vector into the sum, in order.
func (s *Sum) fold(b *ir.Builder, vector *ir.Expr) {
	for lane := range vector.Type.Lanes {
		b.Assign(s.v, ir.Binary(s.r.Op, s.v.Ref(), ir.Extract(vector, lane)))
	}
}

// withSums adds what body does, between the start and the end of the partial results of some sums.
func withSums(b *ir.Builder, sums []*Sum, lanes int, body func()) {
	for _, s := range sums {
		if !s.Ordered {
			s.lanes = b.Decl(s.v.Name, ir.Spread(ir.Identity(s.r.Op, s.v.Type.Kind), lanes))
		}
	}
	body()
	for _, s := range sums {
		if !s.Ordered {
			s.fold(b, b.Let("lanes", s.lanes.Ref()))
		}
	}
}
