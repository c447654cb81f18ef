package simplify

import (
	"slices"

	"github.com/nugo-gpu/nugo/internal/ir"
	"github.com/nugo-gpu/nugo/transforms/machine"
)

// withFewerExits returns the body of a block without its final exits, unless they are many:
// each nests what follows one deeper, and compilers limit nesting.
func withFewerExits(block *ir.Stmt) []*ir.Stmt {
	const most = 16
	exits := 0
	if ir.Contains(block.Body, func(s *ir.Stmt) bool {
		if s.Do == ir.Exit && s.Label == block.Label {
			exits++
		}
		return exits > most
	}) || exits == 0 {
		return block.Body
	}
	return withoutFinalExits(block.Body, block.Label)
}

// withoutFinalExits turns early returns and continues into branches, in the body of the block with a label.
//
//	l: { if c { A; exit l }; B }  =>  l: { if c { A } else { B } }
func withoutFinalExits(list []*ir.Stmt, label *ir.Label) []*ir.Stmt {
	for i, s := range list {
		rest := list[i+1:]
		switch {
		case s.Do == ir.Exit && s.Label == label:
			return list[:i]
		case s.Do != ir.If && s.Do != ir.Block || !ir.Leaves(list[i:i+1], label):
			continue
		case s.Do == ir.Block && len(rest) == 0:
			s = s.WithBody(ir.Rewrite(s.Body, func(b *ir.Builder, e *ir.Stmt) {
				if e.Do == ir.Exit && e.Label == label {
					b.Exit(s.Label)
				} else {
					b.Add(e)
				}
			}))
		case s.Do == ir.Block:
			continue
		case ir.Terminates(s.Body), ir.Terminates(s.Else), len(rest) == 0:
			s = s.Copy()
			if ir.Terminates(s.Body) {
				s.Else = slices.Concat(s.Else, rest)
			} else {
				s.Body = slices.Concat(s.Body, rest)
			}
			s.Body, s.Else = withoutFinalExits(s.Body, label), withoutFinalExits(s.Else, label)
		default:
			continue
		}
		return append(list[:i:i], s)
	}
	return list
}

func (z *simplifier) branch(s *ir.Stmt) {
	cond, then, otherwise := z.expr(s.Args[0]), s.Body, s.Else
	if cond.Is(0) || len(then) == 0 || !cond.Is(1) && ir.Terminates(otherwise) && !ir.Terminates(then) {
		cond, then, otherwise = ir.Negate(cond), otherwise, then
	}
	if c, ok := cond.Int(); ok {
		if c == 0 {
			then = otherwise
		}
		z.list(then)
		return
	}
	before := z.mark()
	side := func(list []*ir.Stmt, holds bool) ([]*ir.Stmt, map[*ir.Var]*ir.Expr) {
		z.assume(cond, holds)
		list = z.Nested(func() { z.list(list) })
		values := z.since(before)
		z.rewind(before)
		return list, values
	}
	then, thenValues := side(then, true)
	if ir.Terminates(then) {
		if last := len(then) - 1; then[last].Do == ir.Check && onlyLets(then[:last]) {
			check := then[last].Copy()
			check.Args[0] = ir.Negate(cond)
			z.Add(then[:last]...)
			z.Add(check)
		} else {
			z.Add(&ir.Stmt{Do: ir.If, Args: []*ir.Expr{cond}, Body: then})
		}
		z.assume(cond, false)
		z.list(otherwise)
		return
	}
	otherwise, elseValues := side(otherwise, false)
	both := slices.Concat(then, otherwise)
	if store := commonStore(cond, then, otherwise); store != nil {
		both = slices.Concat(then[:len(then)-1], otherwise[:len(otherwise)-1])
		defer func() { z.stmt(store) }()
	} else if !Speculable(both) {
		z.forget(both)
		z.Add(&ir.Stmt{Do: ir.If, Args: []*ir.Expr{cond}, Body: then, Else: otherwise})
		return
	}
	// Compute both sides, and select.
	for _, s := range both {
		if s.Do == ir.Let {
			z.Add(s)
		}
	}
	if len(both) > 0 {
		cond = z.name("c", cond)
	}
	for _, v := range ir.Carried(both) {
		value := func(values map[*ir.Var]*ir.Expr) *ir.Expr {
			if values[v] != nil {
				return values[v]
			}
			return z.expr(v.Ref())
		}
		z.set(v, z.name(v.Name, ir.Choose(cond, value(thenValues), value(elseValues))))
		z.Assign(v, z.current[v])
	}
}

// commonStore returns one store for two branches that only compute a little and then store to the same place, or nil.
//
//	if c { m[o] = a } else { m[o] = b }  =>  m[o] = select(c, a, b)
func commonStore(cond *ir.Expr, then, otherwise []*ir.Stmt) *ir.Stmt {
	var stores [2]*ir.Stmt
	var offsets [2]*ir.Expr
	for i, list := range [][]*ir.Stmt{then, otherwise} {
		last := len(list) - 1
		if last < 0 || list[last].Do != ir.Store || list[last].Mem == nil || list[last].Mask != nil || !Speculable(list[:last]) {
			return nil
		}
		defs := map[*ir.Var]*ir.Expr{}
		for _, s := range list[:last] {
			if s.Do == ir.Let {
				defs[s.Var] = s.Args[0].Replace(defs)
			}
		}
		stores[i], offsets[i] = list[last], list[last].Args[0].Replace(defs)
	}
	if stores[0].Mem != stores[1].Mem || stores[0].Moved() != stores[1].Moved() || !ir.Same(offsets[0], offsets[1]) {
		return nil
	}
	store := stores[0].Copy()
	store.Args[1] = ir.Choose(cond, store.Args[1], stores[1].Args[1])
	return store
}

func onlyLets(list []*ir.Stmt) bool {
	return !slices.ContainsFunc(list, func(s *ir.Stmt) bool { return s.Do != ir.Let })
}

// Speculable reports whether statements only compute, and so little that a branch would cost more.
func Speculable(list []*ir.Stmt) bool {
	const most = 12
	var cost float64
	for _, s := range list {
		if s.Do != ir.Let && s.Do != ir.Decl && s.Do != ir.Assign {
			return false
		}
		cost += machine.ExprCost(s.Args[0])
	}
	return cost <= most
}
