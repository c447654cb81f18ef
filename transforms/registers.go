package transforms

import (
	"slices"

	"github.com/nugo-gpu/nugo/internal/analysis"
	"github.com/nugo-gpu/nugo/internal/ir"
)

// keepInRegisters holds an element that a loop keeps rewriting in a variable.
//
//	for k { c[o] = c[o] + f(k) }  =>  var s = c[o]; for k { s = s + f(k) }; c[o] = s
func (n *nest) keepInRegisters() {
	for again := n.test; again; {
		a, _ := n.analyze()
		again = false
		n.body = ir.Descend(n.body, func(b *ir.Builder, loop *ir.Stmt) bool {
			if loop.Do != ir.For || len(ir.Escapes(loop.Body)) > 0 {
				return false
			}
			i := slices.IndexFunc(loop.Body, func(s *ir.Stmt) bool { return accumulator(a, loop, s) })
			if i < 0 {
				return false
			}
			store, runs := loop.Body[i], ir.Binary(ir.Lt, loop.Args[0], loop.Args[1])
			if a.Rectangular(loop) && a.Trips(loop).Tame() && n.require(n.g.LE(n.g.Const(1), a.Trips(loop)), "the loop at "+where(loop)+" is not empty") {
				runs = ir.Truth(true)
			}
			b.If(runs, func() { holdElement(b, a, loop, store) })
			n.distinct, again = true, true
			n.note("%s stays in a register during the loop at %s", store.Site.Text, where(loop))
			return true
		})
		if again {
			n.body = simplify(n.body)
		}
	}
}

func where(loop *ir.Stmt) string {
	if loop.Info == nil {
		return "a copy or clear"
	}
	return loop.Info.Site.Where
}

// accumulator reports whether s, which every iteration of a loop runs, stores to an element that the loop reaches in no other way.
func accumulator(a *analysis.Analysis, loop, s *ir.Stmt) bool {
	if s.Do != ir.Store || s.Mem.Space != ir.Global || s.Site == nil || a.VariesWith(s.Args[0], loop) {
		return false
	}
	own, _ := ir.Declared(loop.Body)
	offset := a.Expand(s.Args[0])
	// A check that is left in the loop may be what makes the access valid.
	return offset != nil && !offset.Uses(own) && !offset.Uses(map[*ir.Var]bool{loop.Var: true}) && !ir.Contains(loop.Body, func(x *ir.Stmt) bool {
		_, known := distance(a, s, x)
		return x.IsAccess() && x.Mem == s.Mem && (!known && !a.OtherField(s.Args[0], x.Args[0], s.Mem.Stride) || x.Do > ir.Store) || x.Do == ir.Check && !a.VariesWith(x.Args[1], loop)
	})
}

func holdElement(b *ir.Builder, a *analysis.Analysis, loop, store *ir.Stmt) {
	offset := b.Let("at", a.Expand(store.Args[0]))
	first := b.Load(store.Mem.Name, store.Moved(), store.Mem, offset)
	b.List[len(b.List)-1].Site = store.Site
	held := b.Decl(store.Mem.Name, first)
	b.Add(loop.WithBody(ir.Descend(loop.Body, func(b *ir.Builder, s *ir.Stmt) bool {
		d, ok := distance(a, store, s)
		if ok = ok && d == 0; ok && s.Do == ir.Load {
			b.Add(&ir.Stmt{Do: ir.Let, Var: s.Var, Args: []*ir.Expr{held.Ref()}})
		} else if ok {
			b.Assign(held, s.Args[1])
		}
		return ok
	})))
	b.Add(&ir.Stmt{Do: ir.Store, Mem: store.Mem, Args: []*ir.Expr{offset, held.Ref()}, Site: store.Site})
}

// invariantPart splits a For's body into what may run once, before a loop that is not empty, and the rest.
func invariantPart(loop *ir.Stmt) (before, rest []*ir.Stmt) {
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
