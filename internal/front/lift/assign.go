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

// defined returns the variable that e declares or first gives a value, or nil.
func (l *lifter) defined(e ast.Expr) *types.Var {
	id, _ := e.(*ast.Ident)
	if v, ok := l.info().Defs[id].(*types.Var); ok {
		return v
	}
	return l.frame.pkg.Facts().Late[id]
}

// assignment evaluates both sides, and only then stores.
func (l *lifter) assignment(lhs, rhs []ast.Expr) {
	if len(lhs) != len(rhs) {
		l.hoist(slices.Concat(lhs, rhs)...)
		l.assign(lhs, l.values(rhs))
		return
	}
	if len(lhs) == 1 && (l.appendShared(lhs[0], rhs[0]) || l.flagUpdate(lhs[0], rhs[0])) {
		return
	}
	l.hoist(lhs...)
	targets, values, evaluate := slices.Clone(lhs), make([]value, len(rhs)), make([]func(), len(rhs))
	for i, e := range rhs {
		if p, ok := l.captured(lhs[i]); !ok {
			l.hoist(e)
			evaluate[i] = func() { values[i] = l.expr(e) }
		} else if slices.ContainsFunc(lhs[:i], func(earlier ast.Expr) bool { return l.names(earlier, p) }) {
			l.refuseWrite(p) // only the second would count
		} else {
			targets[i], evaluate[i] = nil, l.reduction(lhs[i], e)
		}
	}
	for i, e := range rhs {
		if l.affected(e, lhs[:i]) {
			evaluate[i]()
			evaluate[i] = func() {}
		}
	}
	places := make([]place, len(lhs))
	for i, e := range targets {
		evaluate[i]()
		places[i] = l.target(e)
	}
	l.bind(targets, places, values)
}

// affected reports whether assigning to some targets might change e. The Go compiler
// evaluates such operands before the others, which shows in which of two panics is raised.
func (l *lifter) affected(e ast.Expr, targets []ast.Expr) bool {
	for _, target := range targets {
		if isBlank(target) {
			continue
		}
		id, _ := ast.Unparen(target).(*ast.Ident)
		v, _ := l.info().ObjectOf(id).(*types.Var)
		inMemory := v == nil || isGlobal(v) || l.frame.pkg.Facts().Addressed[v]
		for n := range ast.Preorder(e) {
			switch n := n.(type) {
			case *ast.IndexExpr, *ast.StarExpr, *ast.SelectorExpr:
				if inMemory {
					return true
				}
			case *ast.Ident:
				if v != nil && l.info().Uses[n] == v {
					return true
				}
			}
		}
	}
	return false
}

// assign gives values that are already known to some targets.
func (l *lifter) assign(lhs []ast.Expr, values []value) {
	places := make([]place, len(lhs))
	for i, e := range lhs {
		places[i] = l.target(e)
	}
	l.bind(lhs, places, values)
}

// target returns the place of an operand on the left, or nothing if it is blank or new.
func (l *lifter) target(e ast.Expr) place {
	if isBlank(e) || l.defined(e) != nil {
		return place{}
	} else if l.isMapElement(e) {
		l.refuseMapWrite(e)
	}
	return l.place(e)
}

// bind stores each value in its place, or declares its variable.
func (l *lifter) bind(lhs []ast.Expr, places []place, values []value) {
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
	p := l.target(x)
	operand := func() value {
		if y == nil {
			return l.constant(constantOne, p.t)
		}
		return l.expr(y)
	}
	if p.host != nil && !l.runs(p) {
		l.accumulate(p, op, operand())
		return
	}
	if p.site != nil {
		p.site.Product = op == token.MUL && shapeOf(p.t) == complexShape
	}
	old := l.load(p)
	l.store(p, l.binary(op, old, operand(), p.t, l.at(x)))
}
