package lift

import (
	"go/ast"
	"go/token"
	"slices"

	"github.com/nugo-gpu/nugo/internal/ir"
)

// switching lifts a switch. Without fallthrough it is a chain of ifs; with it, a number first says where to start.
func (l *lifter) switching(s *ast.SwitchStmt, name string) {
	l.simple(s.Init)
	tag := scalar(boolType, ir.Truth(true))
	if s.Tag != nil {
		tag = l.pin("tag", l.eval(s.Tag))
	}
	var clauses []*ast.CaseClause
	falls, otherwise := false, -1
	for i, c := range s.Body.List {
		clause := c.(*ast.CaseClause)
		clauses, falls = append(clauses, clause), falls || fallsThrough(clause)
		if clause.List == nil {
			otherwise = i
		}
	}
	var choose func(i int, run func(int))
	choose = func(i int, run func(int)) {
		switch {
		case i == len(clauses) && otherwise >= 0:
			run(otherwise)
		case i == otherwise:
			choose(i+1, run)
		case i < len(clauses):
			l.branch(l.matches(tag, clauses[i].List), func() { run(i) }, func() { choose(i+1, run) })
		}
	}
	l.block("switch", func(exit *ir.Label) {
		defer l.enter(breakable{name: name, exit: exit})()
		if !falls {
			choose(0, func(i int) { l.stmts(clauses[i].Body) })
			return
		}
		next := l.Decl("case", ir.Long(-1))
		choose(0, func(i int) { l.Assign(next, ir.Long(i)) })
		for i, clause := range clauses {
			l.branch(ir.Binary(ir.Eq, l.Let("case", next.Ref()), ir.Long(i)), func() {
				if l.stmts(clause.Body); fallsThrough(clause) {
					l.Assign(next, ir.Long(i+1))
				}
			}, func() {})
		}
	})
}

func fallsThrough(c *ast.CaseClause) bool {
	for _, s := range slices.Backward(c.Body) {
		for labeled, ok := s.(*ast.LabeledStmt); ok; labeled, ok = s.(*ast.LabeledStmt) {
			s = labeled.Stmt
		}
		if _, empty := s.(*ast.EmptyStmt); !empty {
			b, ok := s.(*ast.BranchStmt)
			return ok && b.Tok == token.FALLTHROUGH
		}
	}
	return false
}

// matches returns whether tag equals one of the expressions, which are evaluated only until one does.
func (l *lifter) matches(tag value, list []ast.Expr) *ir.Expr {
	first := l.equal(tag, l.eval(list[0]), l.at(list[0]))
	if len(list) == 1 {
		return first
	}
	return l.shortCircuit(ir.Or, first, func() *ir.Expr { return l.matches(tag, list[1:]) })
}
