package lift

import (
	"go/ast"
	"go/token"
	"slices"

	"github.com/nugo-gpu/nugo/internal/ir"
)

// flagUpdate lifts x = x || e and x = x && e for an x in memory that iterations may share, and reports whether
// the assignment is of that kind. Later passes see an update in it only if e needs no branch. Otherwise
// a plain store would let an iteration undo what another has just done.
func (l *lifter) flagUpdate(x, e ast.Expr) bool {
	chain, _ := ast.Unparen(e).(*ast.BinaryExpr)
	if chain == nil || chain.Op != token.LAND && chain.Op != token.LOR || l.defined(x) != nil || l.hasCalls(x) {
		return false
	}
	terms := joined(e, chain.Op)
	self := slices.IndexFunc(terms, func(t term) bool { return alike(t.e, x) })
	var p place
	if self >= 0 {
		l.Nested(func() { p = l.place(x) })
	}
	if p.tag == nil || l.isPrivate(p.tag) {
		return false
	}
	op, _ := l.operator(e)
	if l.memOf(p.tag) != nil && p.offset.Op == ir.Const && !l.isKernel { // one element for all iterations: a reduction in all but name
		others := l.conditions(op, terms, self)
		p = l.place(x)
		l.store(p, scalar(p.t, ir.Binary(op, l.load(p).num(), others)))
		return true
	}
	var v value
	list := l.Nested(func() { v = l.eval(e) })
	l.Add(list...)
	p = l.place(x)
	mayChange := ir.Contains(list, func(s *ir.Stmt) bool {
		return s.Writes() && s.Moved().Kind == ir.Bool && (!l.isPrivate(s.Tag) || l.memOf(p.tag) == nil)
	})
	if decides := ir.Truth(op == ir.Or); ir.Does(list, ir.If) && !mayChange {
		// The other result means that x already has it.
		if p.site != nil {
			p.site.Flag = true
			ir.Walk(list, func(s *ir.Stmt) {
				if s.Do == ir.Load && s.Site != nil && s.Site.Text == p.site.Text {
					s.Site.Flag = true
				}
			})
		}
		l.If(ir.Binary(ir.Eq, v.num(), decides), func() { l.store(p, scalar(p.t, decides)) })
	} else {
		l.store(p, v)
	}
	return true
}
