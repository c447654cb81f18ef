// Package syntax holds what several stages do to Go syntax.
package syntax

import (
	"fmt"
	"go/ast"
	"go/token"
)

// Fresh separates a fresh name's stem from its serial number until the
// expander chooses the final name. It is a letter that no language's words hold.
const Fresh = "ǂ"

// Declared returns the names that are declared anywhere in n, labels included and fields left out.
func Declared(n ast.Node) map[string]bool {
	names := map[string]bool{}
	add := func(exprs ...ast.Expr) {
		for _, e := range exprs {
			if id, ok := e.(*ast.Ident); ok && id.Name != "_" {
				names[id.Name] = true
			}
		}
	}
	ast.PreorderStack(n, nil, func(n ast.Node, stack []ast.Node) bool {
		var idents []*ast.Ident
		switch n := n.(type) {
		case *ast.AssignStmt:
			if n.Tok == token.DEFINE {
				add(n.Lhs...)
			}
		case *ast.RangeStmt:
			if n.Tok == token.DEFINE {
				add(n.Key, n.Value)
			}
		case *ast.LabeledStmt:
			add(n.Label)
		case *ast.TypeSpec:
			add(n.Name)
		case *ast.FuncDecl:
			if n.Recv == nil {
				add(n.Name)
			}
		case *ast.ValueSpec:
			idents = n.Names
		case *ast.Field:
			if _, isParameter := stack[len(stack)-2].(*ast.FuncType); isParameter {
				idents = n.Names
			}
		}
		for _, id := range idents {
			add(id)
		}
		return true
	})
	return names
}

// LineMark returns a comment that gives the next character the position p.
func LineMark(p token.Position) string {
	if p.Column == 0 {
		return fmt.Sprintf("/*line %s:%d*/", p.Filename, max(p.Line, 1))
	}
	return fmt.Sprintf("/*line %s:%d:%d*/", p.Filename, p.Line, p.Column)
}

// Unlabelled returns n without its labels.
func Unlabelled(n ast.Node) ast.Node {
	if l, ok := n.(*ast.LabeledStmt); ok {
		return Unlabelled(l.Stmt)
	}
	return n
}
