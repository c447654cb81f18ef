package lift

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"

	"github.com/nugo-gpu/nugo/internal/ir"
)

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
		if l.stmts(list[:start]); l.unreachable() {
			return
		}
		l.block(labeled.Label.Name, func(label *ir.Label) {
			l.frame.jumps[labeled.Label.Name] = label
			l.stmts(list[start:end])
		})
		delete(l.frame.jumps, labeled.Label.Name)
		list = list[end:]
		break
	}
	list, leave := l.untilLeaving(list)
	for i, s := range list {
		if l.unreachable() {
			return
		}
		if labeled, ok := s.(*ast.LabeledStmt); ok && l.frame.jumps[labeled.Label.Name] == nil && firstJump(list[i:], labeled) < len(list[i:]) {
			l.repeating(labeled, list[i:])
			return
		}
		if !l.attempt(func() { l.stmt(s, "") }) {
			l.abandon(s)
		}
	}
	leave()
}

// repeating lifts the statements from a label on as a loop, which a backward goto continues.
func (l *lifter) repeating(labeled *ast.LabeledStmt, list []ast.Stmt) {
	name := labeled.Label.Name
	defer delete(l.frame.jumps, name)
	l.block("break", func(done *ir.Label) {
		l.Add(&ir.Stmt{Do: ir.Loop, Info: &ir.LoopInfo{Site: l.site(labeled.Pos(), name)}, Body: l.scope(func() {
			l.loops++
			l.block(name, func(again *ir.Label) {
				l.frame.jumps[name] = again
				if l.stmts(list); !l.unreachable() {
					l.exit(done)
				}
			})
			l.loops--
		})})
	})
}

// unreachable reports whether control never gets past what has been lifted.
func (l *lifter) unreachable() bool {
	r := l.frame.result
	return ir.Terminates(l.List) || r != nil && r.direct != nil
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
		if l.done[s] && len(l.calls) == 0 {
			l.assignRow(s)
		} else if s.Tok == token.ASSIGN || s.Tok == token.DEFINE {
			l.noteEmptying(s)
			l.assignment(s.Lhs, s.Rhs)
		} else {
			l.update(s.Lhs[0], token.ADD+(s.Tok-token.ADD_ASSIGN), s.Rhs[0])
		}
	case *ast.IfStmt:
		l.conditional(s)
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
	case *ast.TypeSwitchStmt:
		l.typeSwitch(s, label)
	}
}
