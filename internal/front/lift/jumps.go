package lift

import (
	"go/ast"
	"go/token"
	"slices"

	"github.com/nugo-gpu/nugo/internal/ir"
)

// A breakable is a loop or switch in progress. The marked loop has no exit.
type breakable struct {
	name       string
	exit, next *ir.Label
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
			l.fail(s.Pos(), "on a device, goto cannot jump back over a label that an earlier goto jumps to", "use a for loop, or continue")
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
