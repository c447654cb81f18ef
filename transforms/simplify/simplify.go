// Package simplify holds the rewrites that need no proof: folding, sharing, removing what is dead, and unrolling completely.
package simplify

import (
	"fmt"
	"slices"

	"github.com/nugo-gpu/nugo/internal/ir"
)

// List propagates constants and copies, shares equal expressions, turns
// small branches into selects and removes what is dead. Afterwards a mutable
// variable is read only by a Let that copies it, so every other expression has
// one value wherever it appears.
//
//	var x = a; x = x + 1; m[x] = x  =>  t := a + 1; m[t] = t
func List(list []*ir.Stmt) []*ir.Stmt { return newSimplifier(list).run(list) }

type simplifier struct {
	ir.Builder
	renamed map[*ir.Var]*ir.Expr
	current map[*ir.Var]*ir.Expr // the values of mutable variables, where known
	changes []change             // to current, oldest first
	// known maps the key of an expression, or of a load, to a cheaper expression for it.
	known map[string]*ir.Expr
	added []string
	// epoch counts the stores that have been passed; a load is repeated in another epoch.
	epoch int
	// lists counts those that have been entered, and inside is the number of the current one.
	lists, inside int
	written       map[*ir.Mem]bool
	// expand, if set, may lift a loop itself, and says whether it did.
	expand func(s *ir.Stmt) bool
}

func newSimplifier(list []*ir.Stmt) *simplifier {
	return &simplifier{renamed: map[*ir.Var]*ir.Expr{}, current: map[*ir.Var]*ir.Expr{}, known: map[string]*ir.Expr{}, written: ir.Written(list)}
}

func (z *simplifier) run(list []*ir.Stmt) []*ir.Stmt {
	return Dead(z.Nested(func() { z.list(list) }))
}

func (z *simplifier) remember(key string, e *ir.Expr) {
	if z.known[key] == nil {
		z.known[key], z.added = e, append(z.added, key)
	}
}

// A change is a variable's value before another took its place.
type change struct {
	v   *ir.Var
	old *ir.Expr
}

// set records the value of a mutable variable, or with nil that it is not known.
func (z *simplifier) set(v *ir.Var, value *ir.Expr) {
	z.changes = append(z.changes, change{v, z.current[v]})
	z.current[v] = value
}

// A mark is a point to which what is known can be wound back.
type mark struct{ added, changes int }

func (z *simplifier) mark() mark { return mark{len(z.added), len(z.changes)} }

// since returns the values of the variables that have been set since m.
func (z *simplifier) since(m mark) map[*ir.Var]*ir.Expr {
	values := map[*ir.Var]*ir.Expr{}
	for _, c := range z.changes[m.changes:] {
		values[c.v] = z.current[c.v]
	}
	return values
}

// rewind forgets what was learned since m, and the values of the variables that some lists assign.
func (z *simplifier) rewind(m mark, lists ...[]*ir.Stmt) {
	for _, key := range z.added[m.added:] {
		delete(z.known, key)
	}
	for _, c := range slices.Backward(z.changes[m.changes:]) {
		z.current[c.v] = c.old
	}
	z.added, z.changes = z.added[:m.added], z.changes[:m.changes]
	z.forget(lists...)
}

func (z *simplifier) forget(lists ...[]*ir.Stmt) {
	for _, list := range lists {
		for _, v := range ir.Carried(list) {
			z.set(v, nil)
		}
	}
}

func (z *simplifier) assume(cond *ir.Expr, holds bool) {
	switch {
	case cond.Op == ir.Not:
		z.assume(cond.Args[0], !holds)
	case cond.Op == ir.And && holds, cond.Op == ir.Or && !holds:
		z.assume(cond.Args[0], holds)
		z.assume(cond.Args[1], holds)
	default:
		z.remember(cond.Key(), ir.Truth(holds))
		z.remember(ir.Negate(cond).Key(), ir.Truth(!holds))
	}
}

func (z *simplifier) expr(e *ir.Expr) *ir.Expr {
	return e.Rewrite(func(x *ir.Expr) *ir.Expr {
		switch {
		case x.Op == ir.Const:
			return x
		case x.Op == ir.Ref && x.Var.Mutable:
			if z.current[x.Var] == nil {
				z.set(x.Var, z.Let(x.Var.Name, x))
			}
			x = z.current[x.Var]
		case x.Op == ir.Ref && z.renamed[x.Var] != nil:
			x = z.renamed[x.Var]
		}
		if k := z.known[x.Key()]; k != nil {
			return k
		}
		return x
	})
}

// transparent reports whether an expression is better repeated than named, since its users fold with it.
func transparent(e *ir.Expr) bool {
	switch {
	case e.IsAtom():
		return true
	case e.Type.Lanes > 0:
		return false
	case e.Op == ir.Exact, e.Op == ir.Not, e.Op == ir.Convert && e.Type.IsFloat() && e.Args[0].Type.IsFloat():
		return e.Args[0].IsAtom()
	}
	return e.Op.IsCompare() && transparentOperand(e.Args[0]) && transparentOperand(e.Args[1])
}

func transparentOperand(e *ir.Expr) bool { return !e.Op.IsCompare() && transparent(e) }

// name returns a cheap expression for a simplified one.
func (z *simplifier) name(name string, e *ir.Expr) *ir.Expr {
	if e.Op == ir.Exact || e.Op.IsCompare() && e.Type.Lanes == 0 {
		e = e.Map(func(arg *ir.Expr) *ir.Expr {
			if transparentOperand(arg) {
				return arg
			}
			return z.name(name, arg)
		})
	}
	if transparent(e) {
		return e
	}
	ref := z.Let(name, e)
	z.remember(e.Key(), ref)
	return ref
}

func (z *simplifier) list(list []*ir.Stmt) {
	defer func(outer int) { z.inside = outer }(z.inside)
	z.lists++
	z.inside = z.lists
	for _, s := range list {
		if ir.Terminates(z.List) {
			return
		}
		z.stmt(s)
	}
}

func (z *simplifier) stmt(s *ir.Stmt) {
	switch s.Do {
	case ir.Let:
		z.renamed[s.Var] = z.name(s.Var.Name, z.expr(s.Args[0]))
	case ir.Decl, ir.Assign:
		value := z.name(s.Var.Name, z.expr(s.Args[0]))
		if old := z.current[s.Var]; s.Do == ir.Decl || old == nil || !ir.Same(old, value) {
			z.Add(&ir.Stmt{Do: s.Do, Var: s.Var, Args: []*ir.Expr{value}})
		}
		z.set(s.Var, value)
	case ir.Load:
		z.load(s.Map(z.expr))
	case ir.Check:
		z.check(s.Map(z.expr))
	case ir.If:
		z.branch(s)
	case ir.Block:
		z.block(s)
	case ir.For, ir.Loop:
		z.loop(s)
	default:
		if s.Writes() || s.Do == ir.Barrier {
			z.epoch++
		}
		z.Add(s.Map(z.expr))
	}
}

func (z *simplifier) check(s *ir.Stmt) {
	if cond := s.Args[0]; !cond.Is(1) {
		z.Add(s)
		z.assume(cond, true)
	}
}

func (z *simplifier) load(s *ir.Stmt) {
	m := s.Mem
	if m == nil || s.Mask != nil || m.Space != ir.Global {
		z.Add(s)
		return
	}
	if at, ok := s.Args[0].Int(); ok && m.Operand != nil && s.Var.Type.Lanes == 0 && 0 <= at && at+s.Var.Type.Size() <= int64(len(m.Operand.Data)) {
		var word int64
		for i, b := range m.Operand.Data[at : at+s.Var.Type.Size()] {
			word |= int64(b) << (8 * i)
		}
		z.renamed[s.Var] = ir.FromWord(s.Var.Type.Kind, ir.Int(ir.U64, word))
		return
	}
	key := fmt.Sprintf("%p %v %s", m, s.Var.Type, s.Args[0].Key())
	if !m.Immutable {
		key += fmt.Sprint(" in epoch ", z.epoch)
	}
	if z.written[m] || z.written[nil] && !m.Immutable { // an update is recognised only if its load is in the list of its store
		key += fmt.Sprint(" in list ", z.inside)
	}
	if same := z.known[key]; same != nil {
		z.renamed[s.Var] = same
		return
	}
	z.Add(s)
	z.remember(key, s.Var.Ref())
}

func (z *simplifier) block(s *ir.Stmt) {
	before := z.mark()
	body := z.Nested(func() { z.list(withFewerExits(s)) })
	if n := len(body) - 1; n >= 0 && body[n].Do == ir.Exit && body[n].Label == s.Label {
		body = body[:n]
	}
	if !ir.Leaves(body, s.Label) {
		z.Add(body...)
		return
	}
	z.rewind(before, body)
	z.Add(s.WithBody(body))
}

func (z *simplifier) loop(s *ir.Stmt) {
	if s.Do == ir.For {
		s = s.Copy()
		for i := range min(len(s.Args), 3) {
			s.Args[i] = z.expr(s.Args[i])
		}
		if len(s.Args) > 2 && s.Args[2].Is(1) {
			s.Args = s.Args[:2]
		} else if len(s.Args) > 2 && s.Args[2].Is(0) {
			z.list(AsLoop(s))
			return
		}
		if trips, ok := s.Trips(); ok && trips == 0 {
			return
		}
	}
	if z.expand != nil && z.expand(s) {
		return
	}
	z.forget(s.Body)
	if ir.Does(s.Body, ir.Store, ir.Update, ir.Atomic, ir.Barrier) {
		z.epoch++
	}
	if len(s.Args) > 2 {
		s.Args[3] = z.expr(s.Args[3])
	}
	before := z.mark()
	body := z.Nested(func() { z.list(s.Body) })
	z.rewind(before)
	z.Add(s.WithBody(body))
}

// AsLoop rewrites a For as a Loop. If its index may wrap, it then tests the Go loop's own condition.
func AsLoop(s *ir.Stmt) []*ir.Stmt {
	var b ir.Builder
	cond := ir.Binary(ir.Lt, s.Var.Ref(), s.Args[1])
	if len(s.Args) > 2 {
		cond = s.Args[3]
	}
	b.Block("done", func(done *ir.Label) {
		next := b.Decl(s.Var.Name, s.Args[0])
		b.Add(&ir.Stmt{Do: ir.Loop, Info: s.Info, Body: b.Nested(func() {
			b.Add(&ir.Stmt{Do: ir.Let, Var: s.Var, Args: []*ir.Expr{next.Ref()}})
			b.If(ir.Negate(cond), func() { b.Exit(done) })
			b.Add(s.Body...)
			b.Assign(next, ir.Plus(s.Var.Ref(), ir.Long(1)))
		})})
	})
	return b.List
}
