package lift

import (
	"go/ast"
	"go/printer"
	"go/token"
	"go/types"
	"slices"
	"strings"
)

// hasCalls reports whether e calls a function, other than a harmless built-in, or receives.
func (l *lifter) hasCalls(e ast.Expr) bool {
	for n := range ast.Preorder(e) {
		switch n := n.(type) {
		case *ast.CallExpr:
			if !l.info().Types[n.Fun].IsType() && !slices.Contains([]string{"len", "cap", "min", "max"}, l.builtinName(n)) {
				return true
			}
		case *ast.UnaryExpr:
			if n.Op == token.ARROW {
				return true
			}
		}
	}
	return false
}

// isPath reports whether e only names a variable or a field.
func (l *lifter) isPath(e ast.Expr) bool {
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		_, ok := l.info().Uses[e].(*types.Var)
		return ok
	case *ast.SelectorExpr:
		return l.info().Selections[e] == nil && l.isPath(e.Sel) || l.info().Selections[e] != nil && l.isPath(e.X)
	case *ast.StarExpr:
		return l.isPath(e.X)
	}
	return false
}

func isBlank(e ast.Expr) bool {
	id, ok := ast.Unparen(e).(*ast.Ident)
	return e == nil || ok && id.Name == "_"
}

// alike reports whether two expressions are written the same. types.ExprString would leave out what is in literals.
func alike(a, b ast.Expr) bool {
	text := func(e ast.Expr) string {
		var b strings.Builder
		_ = printer.Fprint(&b, token.NewFileSet(), ast.Unparen(e)) // a Builder cannot fail
		return b.String()
	}
	return text(a) == text(b)
}

// joined returns the operands of a chain of && or of ||.
func joined(e ast.Expr, op token.Token) []term {
	if chain, ok := ast.Unparen(e).(*ast.BinaryExpr); ok && chain.Op == op {
		return append(joined(chain.X, op), joined(chain.Y, op)...)
	}
	return []term{{e: e}}
}
