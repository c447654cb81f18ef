package lift

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
)

func (l *lifter) declaration(d *ast.GenDecl) {
	for _, spec := range d.Specs {
		spec, ok := spec.(*ast.ValueSpec)
		if !ok || d.Tok != token.VAR {
			continue
		}
		var names []ast.Expr
		for _, name := range spec.Names {
			if names = append(names, name); len(spec.Values) == 0 {
				l.declare(l.defined(name), nil)
			}
		}
		if len(spec.Values) > 0 {
			l.assignment(names, spec.Values)
		}
	}
}

// defined returns the variable that e declares, or nil.
func (l *lifter) defined(e ast.Expr) *types.Var {
	id, _ := e.(*ast.Ident)
	v, _ := l.info().Defs[id].(*types.Var)
	return v
}

func isBlank(e ast.Expr) bool {
	id, ok := ast.Unparen(e).(*ast.Ident)
	return e == nil || ok && id.Name == "_"
}

// assignment evaluates the right side, then the places on the left, and only then stores.
func (l *lifter) assignment(lhs, rhs []ast.Expr) {
	if len(lhs) == len(rhs) {
		if lhs, rhs = l.reductions(lhs, rhs); len(lhs) == 0 {
			return
		}
	}
	l.hoist(slices.Concat(lhs, rhs)...)
	l.assign(lhs, l.values(rhs))
}

func (l *lifter) assign(lhs []ast.Expr, values []value) {
	places := make([]place, len(lhs))
	for i, e := range lhs {
		if !isBlank(e) && l.defined(e) == nil {
			places[i] = l.place(e)
		}
	}
	for i, e := range lhs {
		if places[i].t != nil {
			l.store(places[i], values[i])
		} else {
			l.declare(l.defined(e), &values[i])
		}
	}
}

// update lifts x op= y, or x++ and x-- if y is nil.
func (l *lifter) update(x ast.Expr, op token.Token, y ast.Expr) {
	l.hoist(x, y)
	p := l.place(x)
	operand := func() value {
		if y == nil {
			return l.constant(constantOne, p.t)
		}
		return l.expr(y)
	}
	if p.host != nil {
		l.accumulate(p, op, operand())
		return
	}
	if p.site != nil {
		p.site.Product = op == token.MUL && shapeOf(p.t) == complexShape
	}
	old := l.load(p)
	l.store(p, l.binary(op, old, operand(), p.t, l.at(x)))
}
