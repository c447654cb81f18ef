package quote

import (
	"go/ast"
	"go/token"
	"slices"
)

// Invariant reports whether e has the same value all through within, as far as
// syntax can tell: e is sums, differences and products of literals, names,
// fields and lengths, and within does not declare, assign or take the address of them.
// It cannot see a change that a called function or another pointer makes, and takes a length to be a slice's.
func Invariant(e, within ast.Node) bool {
	switch e := e.(type) {
	case *ast.BasicLit:
		return true
	case *ast.ParenExpr:
		return Invariant(e.X, within)
	case *ast.BinaryExpr:
		return slices.Contains([]token.Token{token.ADD, token.SUB, token.MUL}, e.Op) && Invariant(e.X, within) && Invariant(e.Y, within)
	case *ast.CallExpr:
		v, ok := Match("len($x)", e)
		return ok && Invariant(v["x"], within)
	case *ast.Ident, *ast.SelectorExpr:
		names := fieldPath(e)
		return names != nil && !changes(within, names)
	}
	return false
}

// fieldPath returns the names in x.y.z, or nil for any other node.
func fieldPath(n ast.Node) []string {
	switch n := n.(type) {
	case *ast.Ident:
		return []string{n.Name}
	case *ast.ParenExpr:
		return fieldPath(n.X)
	case *ast.StarExpr: // selecting follows pointers anyway
		return fieldPath(n.X)
	case *ast.SelectorExpr:
		if names := fieldPath(n.X); names != nil {
			return append(names, n.Sel.Name)
		}
	}
	return nil
}

// changes reports whether within may change the field that names lead to, a part of it, or what holds it.
func changes(within ast.Node, names []string) bool {
	is := func(e ast.Expr) bool {
		other := fieldPath(e)
		n := min(len(names), len(other))
		return n > 0 && slices.Equal(names[:n], other[:n])
	}
	return some(within, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.AssignStmt:
			return slices.ContainsFunc(n.Lhs, is)
		case *ast.IncDecStmt:
			return is(n.X)
		case *ast.RangeStmt:
			return is(n.Key) || is(n.Value)
		case *ast.UnaryExpr:
			return n.Op == token.AND && is(n.X)
		case *ast.ValueSpec:
			return slices.ContainsFunc(n.Names, func(id *ast.Ident) bool { return is(id) })
		}
		return false
	})
}
