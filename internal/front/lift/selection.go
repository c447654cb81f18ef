package lift

import (
	"go/ast"
	"go/token"
	"slices"

	"github.com/nugo-gpu/nugo/internal/ir"
)

// selection lifts if e > m { m, at = e, i } as a reduction, and reports whether s has that form.
// The comparison may be one of several conditions joined by &&.
func (l *lifter) selection(s *ast.IfStmt) bool {
	lhs, rhs := l.capturedAssignments(s.Body)
	if len(lhs) == 0 || s.Else != nil {
		return false
	}
	conds := joined(s.Cond, token.LAND)
	for at, cond := range conds {
		cmp, _ := ast.Unparen(cond.e).(*ast.BinaryExpr)
		if cmp == nil || mirrored[cmp.Op] == 0 {
			continue
		}
		for key := range lhs {
			p := l.shared(lhs[key])
			candidate, op := cmp.X, cmp.Op
			if l.names(cmp.X, p) {
				candidate, op = cmp.Y, mirrored[op]
			} else if !l.names(cmp.Y, p) {
				continue
			}
			if !alike(candidate, rhs[key]) {
				continue
			}
			lhs[0], lhs[key], rhs[0], rhs[key] = lhs[key], lhs[0], rhs[key], rhs[0]
			l.selecting(conds, at, candidate, op, lhs, rhs)
			return true
		}
	}
	return false
}

// guardedExtreme lifts if c && e > h[k] { h[k] = e } as two ifs, and reports whether s has that form.
// The read then stands beside the branch that stores, where later passes look for it.
func (l *lifter) guardedExtreme(s *ast.IfStmt) bool {
	conds := joined(s.Cond, token.LAND)
	at := slices.IndexFunc(conds, func(cond term) bool {
		cmp, _ := ast.Unparen(cond.e).(*ast.BinaryExpr)
		return cmp != nil && mirrored[cmp.Op] != 0 && (storesElement(s.Body, cmp.X) || storesElement(s.Body, cmp.Y))
	})
	if at < 1 {
		return false
	}
	all := func(conds []term) *ir.Expr {
		cond := l.condition(conds[0].e)
		for _, next := range conds[1:] {
			cond = l.shortCircuit(ir.And, cond, func() *ir.Expr { return l.condition(next.e) })
		}
		return cond
	}
	l.branch(all(conds[:at]), func() {
		l.branch(all(conds[at:]), func() { l.stmts(s.Body.List) }, func() {})
	}, func() {})
	return true
}

// storesElement reports whether a block's own statements assign to e, and that is no plain variable.
func storesElement(body *ast.BlockStmt, e ast.Expr) bool {
	_, plain := ast.Unparen(e).(*ast.Ident)
	return !plain && slices.ContainsFunc(body.List, func(s ast.Stmt) bool {
		a, ok := s.(*ast.AssignStmt)
		return ok && a.Tok == token.ASSIGN && slices.ContainsFunc(a.Lhs, func(x ast.Expr) bool { return alike(x, e) })
	})
}

// capturedAssignments returns the two sides of a block that only assigns to captured numbers, and structs of them.
func (l *lifter) capturedAssignments(body *ast.BlockStmt) (lhs, rhs []ast.Expr) {
	seen := map[string]bool{}
	for _, s := range body.List {
		a, ok := s.(*ast.AssignStmt)
		if !ok || a.Tok != token.ASSIGN || len(a.Lhs) != len(a.Rhs) {
			return nil, nil
		}
		for _, e := range a.Lhs {
			more := numbersIn(l.shared(e))
			if len(more) == 0 || slices.ContainsFunc(more, func(p place) bool { return seen[p.host.key()] || l.runs(p) }) {
				return nil, nil
			}
			for _, p := range more {
				seen[p.host.key()] = true
			}
			lhs = append(lhs, e)
		}
		rhs = append(rhs, a.Rhs...)
	}
	return lhs, rhs
}

// selecting lifts a selection whose comparison, candidate op lhs[0], is conds[at].
func (l *lifter) selecting(conds []term, at int, candidate ast.Expr, op token.Token, lhs, rhs []ast.Expr) {
	before := l.conditions(ir.And, conds[:at], at)
	l.branch(before, func() {
		places := []place{l.place(lhs[0])}
		var values []*ir.Expr
		// Go evaluates the candidate again for the assignment, so it must be free of side effects.
		l.guess(false, candidate, func() { values = l.pin("v", l.eval(candidate)).parts })
		l.Nested(func() { l.guess(true, candidate, func() { l.eval(candidate) }) })
		l.branch(l.conditions(ir.And, conds[at:], 0), func() {
			for i := 1; i < len(lhs); i++ {
				l.guess(true, rhs[i], func() {
					values = append(values, l.eval(rhs[i]).flat()...)
					places = append(places, numbersIn(l.place(lhs[i]))...)
				})
			}
			keep, greatest := ir.Lt, op == token.GTR || op == token.GEQ
			switch plain := len(values) == 1 && values[0].Type.IsInt(); { // equal integers are alike, so ties do not matter
			case plain && greatest:
				keep, greatest = ir.Max, false
			case plain:
				keep = ir.Min
			case op == token.LEQ || op == token.GEQ:
				keep = ir.Le
			}
			l.reduce(keep, greatest, places, values)
		}, func() {})
	}, func() {})
}

// numbersIn returns the places of the numbers and bools that make up a captured variable, or nil if it has other parts.
func numbersIn(p place) (places []place) {
	switch {
	case p.host == nil:
	case shapeOf(p.t) == scalarShape || shapeOf(p.t) == complexShape:
		return []place{p}
	case shapeOf(p.t) == structShape:
		for i := range fieldsOf(p.t).NumFields() {
			more := numbersIn(p.field(i))
			if more == nil || fieldsOf(p.t).Field(i).Name() == "_" {
				return nil
			}
			places = append(places, more...)
		}
	}
	return places
}
