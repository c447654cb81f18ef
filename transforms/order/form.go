package order

import (
	"slices"

	"github.com/nugo-gpu/nugo/internal/ir"
	"github.com/nugo-gpu/nugo/internal/ir/analysis"
	"github.com/nugo-gpu/nugo/transforms/simplify"
)

// A form is how iterations change a running value, if they only combine something into it, by one
// associative operator, or replace it. What any run of them does is then a total, and whether it replaces.
type form struct {
	// op is 0 if the value is only replaced. Lt and Le stand for if v < e { v = e }, or the reverse unless greatest is set.
	op       ir.Op
	greatest bool
}

func (f form) identity(t ir.Type) *ir.Expr {
	switch {
	case f.op == 0:
		return ir.Number(t, 0)
	case f.op.IsCompare() && f.greatest:
		return ir.Identity(ir.Max, t.Kind)
	case f.op.IsCompare():
		return ir.Identity(ir.Min, t.Kind)
	}
	return ir.Identity(f.op, t.Kind)
}

// after returns a value after some iterations.
func (f form) after(value, total, replaces *ir.Expr) *ir.Expr {
	switch {
	case f.op == 0:
	case f.op.IsCompare() && f.greatest:
		value = ir.Choose(ir.Binary(f.op, value, total), total, value)
	case f.op.IsCompare():
		value = ir.Choose(ir.Binary(f.op, total, value), total, value)
	default:
		value = ir.Binary(f.op, value, total)
	}
	return ir.Choose(replaces, total, value)
}

// rounds reports whether the result depends on how iterations are grouped.
func (f form) rounds(t ir.Type) bool { return t.IsFloat() && (f.op == ir.Add || f.op == ir.Mul) }

// findForm reports whether a list uses a running value for nothing but its next value, and in a form.
// It returns the list with a second argument for the value's hand-over: whether the iteration has replaced it.
//
//	t := select(c, 0, v) + x; reduce v t  =>  t := select(c, 0, v) + x; reduce v t, c
func findForm(list []*ir.Stmt, r *running) (_ form, flagged []*ir.Stmt, ok bool) {
	m := matcher{chain: analysis.FindDependent(list, func(e *ir.Expr) bool { return e.Var == r.start() }), flags: map[*ir.Var]*ir.Var{}, ok: true}
	flagged = ir.Descend(list, func(b *ir.Builder, s *ir.Stmt) bool {
		switch {
		case s.Reduction == r.Reduction:
			c := s.Copy()
			c.Args = []*ir.Expr{s.Args[0], m.replaced(s.Args[0])}
			b.Add(c)
			return true
		case !m.chain.Stmt(s):
		case s.Do > ir.Assign:
			m.ok = false
		default:
			if s.Do != ir.Assign {
				m.flags[s.Var] = s.Var.Like(ir.Scalar(ir.Bool))
			}
			b.Add(&ir.Stmt{Do: s.Do, Var: m.flags[s.Var], Args: []*ir.Expr{m.replaced(s.Args[0])}})
		}
		return false
	})
	return m.form, flagged, m.ok
}

type matcher struct {
	form
	chain *analysis.Varying
	flags map[*ir.Var]*ir.Var
	ok    bool
}

func (m *matcher) by(f form) {
	m.ok = m.ok && (m.op == 0 || m.form == f)
	m.form = f
}

var associative = []ir.Op{ir.Add, ir.Mul, ir.And, ir.Or, ir.Xor, ir.Min, ir.Max, ir.MathMin, ir.MathMax}

// replaced returns the condition that e does not depend on the value that the iteration started with.
func (m *matcher) replaced(e *ir.Expr) *ir.Expr {
	switch {
	case !m.chain.Expr(e):
		return ir.Truth(true)
	case e.Op == ir.Ref && m.flags[e.Var] != nil:
		return m.flags[e.Var].Ref()
	case e.Op == ir.Ref:
		return ir.Truth(false)
	case e.Op == ir.Select && !m.chain.Expr(e.Args[0]):
		return ir.Choose(e.Args[0], m.replaced(e.Args[1]), m.replaced(e.Args[2]))
	case e.Op == ir.Select:
		cond, other, old := e.Args[0], e.Args[1], e.Args[2]
		for i, greatest := range []bool{true, false} {
			if (cond.Op == ir.Lt || cond.Op == ir.Le) && ir.Same(cond.Args[i], old) && ir.Same(cond.Args[1-i], other) && !m.chain.Expr(other) {
				m.by(form{cond.Op, greatest})
				return m.replaced(old)
			}
		}
	case e.Op == ir.Not:
		m.by(form{op: ir.Xor})
		return m.replaced(e.Args[0])
	case len(e.Args) == 2 && m.chain.Expr(e.Args[0]) != m.chain.Expr(e.Args[1]):
		if flag := m.combined(e); flag != nil {
			return flag
		}
	}
	m.ok = false
	return ir.Truth(false)
}

// combined is replaced for an operation on the running value and something else. It returns nil if that fits no form.
func (m *matcher) combined(e *ir.Expr) *ir.Expr {
	op, old, other := e.Op, e.Args[0], e.Args[1]
	if m.chain.Expr(other) {
		old, other = other, old
	} else if op == ir.Sub {
		op = ir.Add
	}
	switch isBool := old.Type.Kind == ir.Bool; {
	case isBool && op == ir.Or: // which is how a branch that sets a bool is written
		return ir.Binary(ir.Or, other, m.replaced(old))
	case isBool && op == ir.And:
		return ir.Binary(ir.Or, ir.Negate(other), m.replaced(old))
	case isBool && (op == ir.Eq || op == ir.Ne):
		op = ir.Xor
	case !slices.Contains(associative, op):
		return nil
	}
	m.by(form{op: op})
	return m.replaced(old)
}

// withoutIdleChoices drops each choice between two integers that is made by whether they are equal, as a run-length encoder's is.
//
//	if x != v { v = x }  =>  v = x
func withoutIdleChoices(a *analysis.Analysis, list []*ir.Stmt) []*ir.Stmt {
	return simplify.List(ir.RewriteExprs(list, func(e *ir.Expr) *ir.Expr {
		if e.Op != ir.Select || e.Type.IsFloat() { // 0 equals -0
			return e
		}
		cond, x, y := a.Def(e.Args[0]), e.Args[1], e.Args[2]
		compares := func(x, y *ir.Expr) bool { return ir.Same(cond.Args[0], x) && ir.Same(cond.Args[1], y) }
		switch {
		case cond.Op == ir.Ne && (compares(x, y) || compares(y, x)):
			return x
		case cond.Op == ir.Eq && (compares(x, y) || compares(y, x)):
			return y
		}
		return e
	}))
}
