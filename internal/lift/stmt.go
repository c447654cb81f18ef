package lift

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/nugo-gpu/nugo/internal/ir"
)

// A breakable is a loop or switch in progress. The marked loop has no exit.
type breakable struct {
	name       string
	exit, next *ir.Label
}

// stmts lifts a list. A forward goto becomes an exit from a block that ends at its label.
func (l *lifter) stmts(list []ast.Stmt) {
	for end := len(list) - 1; end > 0; end-- {
		labeled, ok := list[end].(*ast.LabeledStmt)
		if !ok {
			continue
		}
		start := firstJump(list[:end], labeled)
		if start == end {
			continue
		}
		// Blocks nest, so this one takes in the whole of any that it cuts.
		for i := end - 1; i > start; i-- {
			if inner, ok := list[i].(*ast.LabeledStmt); ok {
				start = min(start, firstJump(list[:i], inner))
			}
		}
		if first, ok := list[start].(*ast.LabeledStmt); ok && firstJump(list[:start], first) < start {
			start = firstJump(list[:start], first)
		}
		l.stmts(list[:start])
		l.block(labeled.Label.Name, func(label *ir.Label) {
			l.frame.jumps[labeled.Label.Name] = label
			l.stmts(list[start:end])
		})
		delete(l.frame.jumps, labeled.Label.Name)
		list = list[end:]
		break
	}
	for _, s := range list {
		if r := l.frame.result; ir.Terminates(l.List) || r != nil && r.direct != nil {
			return
		}
		if !l.attempt(func() { l.stmt(s, "") }) {
			l.abandon(s)
		}
	}
}

// firstJump returns the index of the first statement with a goto to a label, or len(list).
func firstJump(list []ast.Stmt, to *ast.LabeledStmt) int {
	for i, s := range list {
		found := false
		ast.Inspect(s, func(n ast.Node) bool {
			if b, ok := n.(*ast.BranchStmt); ok && b.Tok == token.GOTO && b.Label.Name == to.Label.Name {
				found = true
			}
			_, isLiteral := n.(*ast.FuncLit)
			return !isLiteral
		})
		if found {
			return i
		}
	}
	return len(list)
}

// abandon marks the variables of a refused statement, so that their uses add no errors.
func (l *lifter) abandon(s ast.Node) {
	for n := range ast.Preorder(s) {
		if id, ok := n.(*ast.Ident); ok {
			if v, ok := l.info().Defs[id].(*types.Var); ok {
				l.frame.vars[v] = place{broken: true}
			}
		}
	}
}

// simple lifts the init or post statement of another, which goes on after an error in it.
func (l *lifter) simple(s ast.Stmt) {
	if s != nil {
		l.stmts([]ast.Stmt{s})
	}
}

// condition evaluates a condition. After an error in it, the statements that it guards are still looked at.
func (l *lifter) condition(e ast.Expr) *ir.Expr {
	cond := ir.NewInput("refused", ir.Bool).Ref()
	l.attempt(func() { cond = l.eval(e).num() })
	return cond
}

func (l *lifter) stmt(s ast.Stmt, label string) {
	l.current = s.Pos()
	if l.steps++; l.steps == maxSteps {
		l.steps++
		l.fail(l.unit.Pos, fmt.Sprintf("with its calls inlined, this code has over %d statements", maxSteps), "split it into several loops")
	} else if l.steps > maxSteps {
		panic(bailout{})
	}
	switch s := s.(type) {
	case *ast.EmptyStmt:
	case *ast.BlockStmt:
		l.stmts(s.List)
	case *ast.LabeledStmt:
		l.stmt(s.Stmt, s.Label.Name)
	case *ast.ExprStmt:
		l.eval(s.X)
	case *ast.DeclStmt:
		l.declaration(s.Decl.(*ast.GenDecl))
	case *ast.IncDecStmt:
		l.update(s.X, token.ADD+(s.Tok-token.INC), nil)
	case *ast.AssignStmt:
		if s.Tok == token.ASSIGN || s.Tok == token.DEFINE {
			l.assignment(s.Lhs, s.Rhs)
		} else {
			l.update(s.Lhs[0], token.ADD+(s.Tok-token.ADD_ASSIGN), s.Rhs[0])
		}
	case *ast.IfStmt:
		l.simple(s.Init)
		if !l.selection(s) {
			l.branch(l.condition(s.Cond), func() { l.stmts(s.Body.List) }, func() { l.simple(s.Else) })
		}
	case *ast.SwitchStmt:
		l.switching(s, label)
	case *ast.ForStmt, *ast.RangeStmt:
		l.loop(s, label)
	case *ast.BranchStmt:
		l.jump(s)
	case *ast.ReturnStmt:
		l.returning(s)
	case *ast.GoStmt:
		l.fail(s.Pos(), "a device cannot start a goroutine", "call the function directly")
	case *ast.DeferStmt:
		l.fail(s.Pos(), "a device cannot defer a call", "call the function where it is to run")
	case *ast.SendStmt:
		l.refuseType(s.Pos(), l.typeOf(s.Chan))
	case *ast.SelectStmt:
		l.refuseType(s.Pos(), types.NewChan(types.SendRecv, intType))
	default:
		l.fail(s.Pos(), "a type switch cannot run on a device", "choose by type outside the loop")
	}
}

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

// enter makes a statement the target of break and continue, until the function that it returns is called.
func (l *lifter) enter(b breakable) (leave func()) {
	f, before := l.frame, l.frame.inside
	f.inside = append(slices.Clip(before), b)
	return func() { f.inside = before }
}

func (l *lifter) jump(s *ast.BranchStmt) {
	var target *ir.Label
	switch s.Tok {
	case token.FALLTHROUGH:
		return
	case token.GOTO:
		if target = l.frame.jumps[s.Label.Name]; target == nil {
			l.fail(s.Pos(), "on a device, goto can only jump forward, and within the loop", "use a for loop, or continue")
		}
	default:
		for _, b := range slices.Backward(l.frame.inside) {
			if s.Label != nil && s.Label.Name == b.name || s.Label == nil && (s.Tok == token.BREAK || b.next != nil) {
				if target = b.next; s.Tok == token.BREAK {
					target = b.exit
				}
				break
			}
		}
	}
	if target == nil {
		l.fail(s.Pos(), s.Tok.String()+" would leave the parallel loop, whose iterations have no order",
			"use continue, set a flag such as found = true, or keep the first index with at = min(at, i)")
	}
	l.exit(target)
}
