package vector

import (
	"github.com/nugo-gpu/nugo/internal/ir"
	"github.com/nugo-gpu/nugo/internal/ir/analysis"
)

// InvariantPart splits a For's body into what may run once, before a loop that is not empty, and the rest.
func InvariantPart(loop *ir.Stmt) (before, rest []*ir.Stmt) {
	varies, a := map[*ir.Var]bool{loop.Var: true}, analysis.Skim(analysis.NewGraph(&ir.Func{}), loop.Body)
	guarded := false
	for i, s := range loop.Body {
		mutable := false
		s.Exprs(func(e *ir.Expr) {
			mutable = mutable || e.Has(func(x *ir.Expr) bool { return x.Op == ir.Ref && x.Var.Mutable })
		})
		fixed := !mutable && !s.Uses(varies)
		switch {
		case fixed && (s.Do == ir.Let || s.Do == ir.Load && s.Mem.Immutable && !guarded):
			before = append(before, s)
			continue
		case s.Do == ir.Check && guardsInvariant(s.Args[0], varies), s.Body != nil && (ir.Does(s.Body, ir.Check, ir.Exit) || ir.Does(s.Else, ir.Check, ir.Exit)):
			return before, append(rest, loop.Body[i:]...) // what follows may be valid only because of this
		}
		guarded = guarded || a.Guards(s, func(e *ir.Expr) bool { return e.Uses(varies) })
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
