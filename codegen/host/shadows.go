package host

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"
)

// A shadower rewrites one function's uses of what may be late. See Note [Late floats].
type shadower struct {
	*keeper
	l *lateness
}

// shadow returns a pointer to v's shadow.
func (s shadower) shadow(v *types.Var) string {
	return fmt.Sprintf("&%s[%d]", s.shadows, slices.Index(s.l.late, v))
}

// declarations returns the code that follows Enter.
func (s shadower) declarations() (text string) {
	if len(s.l.late) > 0 {
		text = fmt.Sprintf(" var %s [%d]%s; _ = &%[1]s;", s.shadows, len(s.l.late), s.imports.launch("Shadow"))
	}
	if n := s.l.params; n > 0 {
		text += fmt.Sprintf(" %s.Passed(%s[:%d]);", s.scope, s.shadows, n)
	}
	return text
}

// take returns the statements after which a marked loop can use its variables as plain Go does.
func (s shadower) take(loop Loop) (text string) {
	for _, v := range s.l.namedIn(loop) {
		if slices.Contains(s.l.late, v) {
			text += fmt.Sprintf("%s = %s(%[1]s, %[3]s); ", s.names.of(v), s.imports.launch("Take"), s.shadow(v))
		}
	}
	return text
}

// ofRoots returns the shadows that RunAhead takes.
func (s shadower) ofRoots(loop Loop) string {
	var list []string
	for i, root := range loop.Unit.Roots {
		if slices.Contains(s.l.late, root.Var) {
			list = append(list, fmt.Sprintf("%d: %s", i, s.shadow(root.Var)))
		}
	}
	if list == nil {
		return "nil"
	}
	return fmt.Sprintf("[]*%s{%s}", s.imports.launch("Shadow"), strings.Join(list, ", "))
}

func (s shadower) rewrite() {
	done := map[ast.Node]bool{} // expressions that are dealt with
	s.l.walk(func(n, parent ast.Node) bool {
		if a, ok := assigningOf(n); ok {
			s.assign(n, a, done)
		}
		switch n := n.(type) {
		case *ast.ReturnStmt:
			if result := s.l.result(); n.Results == nil && slices.Contains(s.l.late, result) {
				s.after(n, " "+s.get(result)+s.giving())
			} else if len(n.Results) == 1 && s.l.gives && s.l.isLate(n.Results[0]) {
				s.number(n.Results[0], s.giving(), done)
			}
		case *ast.Ident:
			if !done[n] && s.l.Package.Info.Uses[n] != nil && s.l.isLate(n) {
				s.number(n, ".Known()", done)
			}
		case *ast.CallExpr:
			if callee, _ := s.l.callee(n); !done[n] && callee != nil && s.l.isLate(n) {
				_, isDropped := parent.(*ast.ExprStmt)
				s.number(n, map[bool]string{false: ".Known()"}[isDropped], done)
			}
			for i, arg := range n.Args {
				if callee, param := s.l.parameter(n, i); callee != nil && slices.Contains(callee.late, param) && s.l.isLate(arg) {
					s.number(arg, fmt.Sprintf(".Pass(&%s, %d)", s.scope, slices.Index(callee.late, param)), done)
				}
			}
		}
		return true
	})
}

func (s shadower) get(v *types.Var) string {
	return fmt.Sprintf("%s(%s, %s)", s.imports.launch("Get"), s.names.of(v), s.shadow(v))
}

func (s shadower) giving() string {
	if s.l.gives {
		return ".Give(&" + s.scope + ")"
	}
	return ".Known()"
}

// assign has a statement set the shadows of the variables that it assigns.
func (s shadower) assign(stmt ast.Node, a assigning, done map[ast.Node]bool) {
	for _, e := range a.left {
		v := s.l.variable(e)
		if !slices.Contains(s.l.late, v) {
			continue
		}
		done[e] = true
		put := ".Put(" + s.shadow(v) + ")"
		switch late := a.isSingle() && s.l.isLate(a.right[0]); {
		case a.op != token.ASSIGN:
			at := stmt.(*ast.AssignStmt).TokPos
			s.edits.add(edit{at, at + 2, fmt.Sprintf("= %s(%s, '%s',", s.imports.launch(joining(true, late)), s.get(v), binaryOf[a.op])})
			if s.wrap(a.right[0], "", ")"+put); late {
				s.number(a.right[0], "", done)
			}
		case late:
			s.number(a.right[0], put, done)
		default:
			s.after(stmt, fmt.Sprintf("; %s = %s{}", s.shadow(v)[1:], s.imports.launch("Shadow")))
		}
	}
}

// joining names the function for an operator whose left and right operands may be late, or not.
func joining(left, right bool) string {
	switch {
	case left && right:
		return "Both"
	case left:
		return "Left"
	}
	return "Right"
}

// number makes a launch.Number of e, which isLate, and adds a suffix.
func (s shadower) number(e ast.Expr, suffix string, done map[ast.Node]bool) {
	done[e] = true
	launch := s.imports.launch
	switch e := e.(type) {
	case *ast.ParenExpr:
		s.wrap(e, "", suffix)
		s.number(e.X, "", done)
	case *ast.Ident:
		s.wrap(e, launch("Get")+"(", ", "+s.shadow(s.l.variable(e))+")"+suffix)
	case *ast.UnaryExpr:
		s.wrap(e, "", ".Negated()"+suffix)
		s.edits.add(edit{e.OpPos, e.OpPos + 1, ""})
		s.number(e.X, "", done)
	case *ast.BinaryExpr:
		left, right := s.l.isLate(e.X), s.l.isLate(e.Y)
		s.wrap(e, launch(joining(left, right))+"(", ")"+suffix)
		if s.edits.add(edit{e.OpPos, e.OpPos + 1, fmt.Sprintf(", '%s',", e.Op)}); left {
			s.number(e.X, "", done)
		}
		if right {
			s.number(e.Y, "", done)
		}
	case *ast.CallExpr:
		switch {
		case s.l.isSqrt(e):
			s.wrap(e, launch("Sqrt")+"(", suffix)
			s.edits.add(edit{e.Lparen, e.Lparen + 1, ", "})
		case s.l.Package.Info.Types[e.Fun].IsType():
			s.wrap(e, "", suffix)
			s.wrap(e.Fun, launch("Convert")+"[", "]")
		default:
			s.wrap(e, launch("Returned")+"(", ", &"+s.scope+")"+suffix)
			return
		}
		s.number(e.Args[0], "", done)
	}
}
