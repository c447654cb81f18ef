// Package vector runs the iterations of a loop in the lanes of vectors.
package vector

import (
	"slices"

	"github.com/nugo-gpu/nugo/internal/ir"
	"github.com/nugo-gpu/nugo/internal/ir/analysis"
	"github.com/nugo-gpu/nugo/transforms/machine"
	"github.com/nugo-gpu/nugo/transforms/prove"
	"github.com/nugo-gpu/nugo/transforms/simplify"
)

// Possible reports whether a list, one iteration of an independent loop, can run in lanes.
// A failed check sends all lanes back to scalar code, so nothing may have happened by then.
func Possible(list []*ir.Stmt) bool {
	effect := func(s *ir.Stmt) bool { return s.Writes() && s.Mem.Space != ir.Private || s.Do == ir.Reduce }
	_, own := ir.Declared(list)
	happened, ok := false, !ir.Does(list, ir.Atomic, ir.Print, ir.Barrier, ir.Fault) && simplify.PrivateBytes(list) <= 4096
	ir.Walk(list, func(s *ir.Stmt) {
		happened = happened || effect(s) || s.Writes() && !own[s.Mem] || s.IsLoop() && ir.Contains(s.Body, effect)
		ok = ok && (s.Do != ir.Check || !happened)
	})
	return ok
}

// Lanes runs a list for v = start, start+1, ... in the lanes of vectors. Each
// lane does its own iteration's operations in their order, so results are exact.
// Where control flow diverges, a mask says which lanes take part, and code runs only if some lane does.
// A failed check exits the block with the label bail.
//
//	t := a[4*v]; if t < 0 { b[4*v] = t }  =>  t := a[4*start] (8 lanes); b[4*start] = t where t < 0
func Lanes(list []*ir.Stmt, v *ir.Var, start *ir.Expr, lanes int, bail *ir.Label) []*ir.Stmt {
	list = simplify.SinkDecls(ir.Clone(list, nil, nil))
	z := &vectorizer{lanes: lanes, bail: bail, values: map[*ir.Var]*ir.Expr{v: ir.Stairs(start, ir.Long(1), lanes)},
		mems: map[*ir.Mem]*ir.Mem{}, gone: map[*ir.Label]*ir.Var{},
		varying: analysis.FindVarying(list, func(e *ir.Expr) bool { return e.Var == v })}
	z.list(list, ir.Truth(true), nil)
	return z.List
}

type vectorizer struct {
	ir.Builder
	lanes   int
	bail    *ir.Label
	varying *analysis.Varying
	values  map[*ir.Var]*ir.Expr
	mems    map[*ir.Mem]*ir.Mem
	gone    map[*ir.Label]*ir.Var // the lanes that have left a block
}

// A lap is the body of a loop that lanes leave one by one.
type lap struct {
	active *ir.Var
	done   *ir.Label
}

func (z *vectorizer) expr(e *ir.Expr) *ir.Expr {
	if e.Op == ir.Ref && z.values[e.Var] != nil {
		return z.values[e.Var]
	}
	if len(e.Args) == 0 {
		return e
	}
	args := make([]*ir.Expr, len(e.Args))
	for i, a := range e.Args {
		args[i] = z.expr(a)
	}
	if r := z.stairs(e, args); r != nil {
		return r
	}
	return e.With(args...)
}

// stairs returns an operation on ramps and scalars as a ramp, or nil.
func (z *vectorizer) stairs(e *ir.Expr, args []*ir.Expr) *ir.Expr {
	bases, strides := slices.Clone(args), slices.Clone(args)
	for i, a := range args {
		switch {
		case a.Op == ir.Ramp:
			bases[i], strides[i] = a.Args[0], a.Args[1]
		case a.Type.Lanes > 0:
			return nil
		case e.Op != ir.Select || i > 0:
			strides[i] = ir.Number(a.Type, 0)
		}
	}
	if !e.Type.IsInt() || !slices.ContainsFunc(args, func(a *ir.Expr) bool { return a.Op == ir.Ramp }) {
		return nil
	}
	switch {
	case e.Op == ir.Add, e.Op == ir.Sub, e.Op == ir.Neg, e.Op == ir.Select:
	case (e.Op == ir.Mul || e.Op == ir.Shl) && args[1].Type.Lanes == 0:
		strides[1] = args[1]
	case e.Op == ir.Mul && args[0].Type.Lanes == 0:
		strides[0] = args[0]
	case (e.Op == ir.Convert || e.Op == ir.Exact) && e.Type.Size() <= args[0].Type.Size():
		return ir.Stairs(ir.To(e.Type.Kind, bases[0]), ir.To(e.Type.Kind, strides[0]), z.lanes)
	default:
		return nil
	}
	if stride := e.With(strides...); !stride.Is(0) {
		return ir.Stairs(e.With(bases...), stride, z.lanes)
	}
	return e.With(bases...)
}

func (z *vectorizer) wide(e *ir.Expr) *ir.Expr { return ir.Spread(z.expr(e), z.lanes) }

// define gives a variable that varies a vector in its place.
func (z *vectorizer) define(v *ir.Var) *ir.Var {
	if !z.varying.Vars[v] {
		return v
	}
	w := v.Like(ir.Type{Kind: v.Type.Kind, Lanes: z.lanes})
	z.values[v] = w.Ref()
	return w
}

// staying returns the lanes of a mask that have left none of the blocks around some statements, and whether any can have.
func (z *vectorizer) staying(mask *ir.Expr, list []*ir.Stmt) (*ir.Expr, bool) {
	some := false
	for _, label := range ir.Escapes(list) {
		if gone := z.gone[label]; gone != nil {
			mask, some = ir.Both(mask, ir.Negate(gone.Ref())), true
		}
	}
	return mask, some
}

func (z *vectorizer) list(list []*ir.Stmt, mask *ir.Expr, in *lap) {
	for i, s := range list {
		if in != nil && s.Do == ir.If && len(s.Else) == 0 && len(s.Body) == 1 && s.Body[0].Do == ir.Exit && z.gone[s.Body[0].Label] != nil {
			// The usual test of a loop: keep it off the other masks.
			cond, gone := z.Let("c", z.wide(s.Args[0])), z.gone[s.Body[0].Label]
			z.Assign(gone, ir.Binary(ir.Or, gone.Ref(), ir.Both(mask, cond)))
			mask = z.Let("active", ir.Both(mask, ir.Negate(cond)))
		} else {
			z.stmt(s, mask)
			rest, some := z.staying(mask, list[i:i+1])
			if !some {
				continue
			}
			mask = z.Let("active", rest)
		}
		if in == nil {
			z.If(ir.Unary(ir.AnyLane, mask), func() { z.list(list[i+1:], mask, nil) })
			return
		}
		z.Assign(in.active, mask)
		z.If(ir.Negate(ir.Unary(ir.AnyLane, mask)), func() { z.Exit(in.done) })
	}
}

func (z *vectorizer) stmt(s *ir.Stmt, mask *ir.Expr) {
	switch s.Do {
	case ir.Let:
		e := z.expr(s.Args[0])
		if e.Op == ir.Ramp {
			z.values[s.Var] = ir.Stairs(z.Let(s.Var.Name, e.Args[0]), z.Let("stride", e.Args[1]), z.lanes)
		} else {
			z.values[s.Var] = z.Let(s.Var.Name, e)
		}
	case ir.Decl:
		v := z.define(s.Var)
		z.Add(&ir.Stmt{Do: ir.Decl, Var: v, Args: []*ir.Expr{ir.Spread(z.expr(s.Args[0]), v.Type.Lanes)}})
	case ir.Assign:
		old := z.expr(s.Var.Ref())
		e := ir.Spread(z.expr(s.Args[0]), old.Type.Lanes)
		if z.varying.Partial[s] {
			e = ir.Choose(mask, e, old)
		}
		z.Assign(old.Var, e)
	case ir.Alloc:
		z.mems[s.Mem] = &ir.Mem{Name: s.Mem.Name, Size: s.Mem.Size * int64(z.lanes)}
		z.Add(&ir.Stmt{Do: ir.Alloc, Mem: z.mems[s.Mem]})
	case ir.Load, ir.Store, ir.Update:
		z.access(s, mask)
	case ir.Reduce:
		s = s.Map(z.wide)
		s.Mask = partial(mask, z.lanes)
		z.Add(s)
	case ir.Check:
		fails := ir.Negate(z.expr(prove.OneComparison(s)))
		if fails.Type.Lanes > 0 {
			fails = ir.Unary(ir.AnyLane, ir.Both(mask, fails))
		}
		z.If(fails, func() { z.Exit(z.bail) })
	case ir.If:
		z.branch(s, mask)
	case ir.Block:
		if z.varying.Labels[s.Label] {
			z.gone[s.Label] = z.Decl("gone", ir.Spread(ir.Truth(false), z.lanes))
		}
		z.Add(s.WithBody(z.Nested(func() { z.list(s.Body, mask, nil) })))
	case ir.Exit:
		if gone := z.gone[s.Label]; z.varying.Partial[s] {
			z.Assign(gone, ir.Binary(ir.Or, gone.Ref(), mask))
		} else {
			z.Add(s)
		}
	default:
		z.loop(s, mask)
	}
}

// partial returns a mask for a statement: nil if it has every lane.
func partial(mask *ir.Expr, lanes int) *ir.Expr {
	if mask.Is(1) {
		return nil
	}
	return ir.Spread(mask, lanes)
}

func (z *vectorizer) branch(s *ir.Stmt, mask *ir.Expr) {
	cond := z.expr(s.Args[0])
	if cond.Type.Lanes == 0 {
		z.IfElse(cond, func() { z.list(s.Body, mask, nil) }, func() { z.list(s.Else, mask, nil) })
		return
	}
	cond = z.Let("c", cond)
	side := func(list []*ir.Stmt, cond *ir.Expr) {
		if len(list) == 0 {
			return
		}
		mask := z.Let("mask", ir.Both(mask, cond))
		some := ir.Unary(ir.AnyLane, mask)
		// Masked assignments are harmless with no lane on, and cheaper than a branch.
		if machine.ListCost(list) < 8 && !ir.Contains(list, func(x *ir.Stmt) bool {
			return x.Do > ir.Assign && x.Do != ir.Reduce && x.Do != ir.Exit
		}) {
			some = ir.Truth(true)
		}
		z.If(some, func() { z.list(list, mask, nil) })
	}
	side(s.Body, cond)
	side(s.Else, ir.Negate(cond))
}

func (z *vectorizer) loop(s *ir.Stmt, mask *ir.Expr) {
	head := s.Map(z.expr)
	_, leaves := z.staying(mask, s.Body)
	counted := s.Do == ir.For && head.Args[0].Type.Lanes+head.Args[1].Type.Lanes == 0
	if !leaves && (counted || s.Do == ir.Loop) {
		z.Add(head.WithBody(z.Nested(func() { z.list(s.Body, mask, nil) })))
		return
	}
	in := &lap{active: z.Decl("active", ir.Spread(mask, z.lanes))}
	z.Block("done", func(done *ir.Label) {
		in.done = done
		if counted || s.Do == ir.Loop {
			z.Add(head.WithBody(z.Nested(func() { z.list(s.Body, z.Let("active", in.active.Ref()), in) })))
			return
		}
		next, hi := z.Decl(s.Var.Name, head.Args[0]), z.Let("hi", head.Args[1])
		z.Add(&ir.Stmt{Do: ir.Loop, Info: s.Info, Body: z.Nested(func() {
			z.values[s.Var] = z.Let(s.Var.Name, next.Ref())
			mask := z.Let("active", ir.Both(in.active.Ref(), ir.Binary(ir.Lt, z.values[s.Var], hi)))
			z.Assign(in.active, mask)
			z.If(ir.Negate(ir.Unary(ir.AnyLane, mask)), func() { z.Exit(done) })
			z.Assign(next, ir.Plus(z.values[s.Var], ir.Long(1)))
			z.list(s.Body, mask, in)
		})})
	})
}

func (z *vectorizer) access(s *ir.Stmt, mask *ir.Expr) {
	s = s.Copy()
	offset, size := z.expr(s.Args[0]), ir.Long(s.Moved().Size())
	if m := z.mems[s.Mem]; m != nil { // the lanes' copies are interleaved
		s.Mem, offset = m, ir.Times(offset, ir.Long(z.lanes))
		if offset.Type.Lanes == 0 {
			offset = ir.Stairs(offset, size, z.lanes)
		} else {
			offset = ir.Plus(offset, ir.Stairs(ir.Long(0), size, z.lanes))
		}
	}
	if s.Do == ir.Load && offset.Type.Lanes == 0 {
		s.Args[0] = offset
		z.Add(s)
		return
	}
	contiguous := offset.Op == ir.Ramp && ir.Same(offset.Args[1], size)
	if s.Args[0], s.Mask = ir.Spread(offset, z.lanes), partial(mask, z.lanes); contiguous {
		s.Args[0] = offset.Args[0]
	}
	if s.Do == ir.Load {
		v := s.Var
		s.Var = v.Like(ir.Type{Kind: v.Type.Kind, Lanes: z.lanes})
		z.values[v] = s.Var.Ref()
		z.Add(s)
		return
	}
	if s.Args[1] = z.wide(s.Args[1]); s.Do == ir.Store || contiguous && s.Mem.Operand == nil && s.Mem.Space != ir.Local {
		z.Add(s)
		return
	}
	// Lanes may update the same element, so they go one at a time.
	if offset.Op != ir.Ramp {
		offset = z.Let("at", offset)
	}
	value := z.Let("e", s.Args[1])
	for lane := range z.lanes {
		z.If(ir.Extract(mask, lane), func() {
			z.Add(&ir.Stmt{Do: ir.Update, Op: s.Op, Mem: s.Mem, Site: s.Site, Args: []*ir.Expr{ir.Extract(offset, lane), ir.Extract(value, lane)}})
		})
	}
}
