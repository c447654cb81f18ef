package vector

import "github.com/nugo-gpu/nugo/internal/ir"

// InvariantPart splits a For's body into what may run once, before a loop that is not empty, and the rest.
func InvariantPart(loop *ir.Stmt) (before, rest []*ir.Stmt) {
	varies := map[*ir.Var]bool{loop.Var: true}
	for i, s := range loop.Body {
		mutable := false
		s.Exprs(func(e *ir.Expr) {
			mutable = mutable || e.Has(func(x *ir.Expr) bool { return x.Op == ir.Ref && x.Var.Mutable })
		})
		fixed := !mutable && !s.Uses(varies)
		switch {
		case fixed && (s.Do == ir.Let || s.Do == ir.Load && s.Mem.Immutable):
			before = append(before, s)
			continue
		case s.Do == ir.Check && guardsInvariant(s.Args[0], varies), s.Body != nil && (ir.Does(s.Body, ir.Check, ir.Exit) || ir.Does(s.Else, ir.Check, ir.Exit)):
			return before, append(rest, loop.Body[i:]...) // what follows may be valid only because of this
		}
		rest, varies[s.Var] = append(rest, s), true
	}
	return before, rest
}

func guardsInvariant(cond *ir.Expr, varies map[*ir.Var]bool) bool {
	if cond.Op == ir.And {
		return guardsInvariant(cond.Args[0], varies) || guardsInvariant(cond.Args[1], varies)
	}
	return !cond.Uses(varies)
}
