package quote

import (
	"fmt"
	"go/ast"
	"go/token"
	"maps"
	"reflect"
	"slices"

	"github.com/nugo-gpu/nugo/internal/front/syntax"
)

// Match reports whether n has the form of a pattern, which is one statement or
// expression, and returns what its holes stand for. A hole that occurs twice
// must stand for the same code, but for $_. Parentheses in n are ignored.
func Match(pattern string, n ast.Node) (Vars, bool) {
	return match(parsePattern(pattern), n)
}

// Contains reports whether n, or any statement or expression in it, matches one of the patterns.
func Contains(n ast.Node, patterns ...string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		p := parsePattern(pattern)
		return some(n, func(n ast.Node) bool {
			_, ok := match(p, n)
			return ok
		})
	})
}

// some reports whether ok holds for n or for a node in it.
func some(n ast.Node, ok func(ast.Node) bool) bool {
	if list, isList := n.(List); isList {
		return slices.ContainsFunc(list, func(n ast.Node) bool { return some(n, ok) })
	}
	for n := range ast.Preorder(n) {
		if ok(n) {
			return true
		}
	}
	return false
}

func parsePattern(pattern string) ast.Stmt {
	list, _ := parseStmts(pattern)
	if len(list) != 1 {
		panic(fmt.Sprintf("quote: the pattern %q is not one statement", pattern))
	}
	return list[0]
}

func match(pattern, n ast.Node) (Vars, bool) {
	if stmt, ok := pattern.(*ast.ExprStmt); ok {
		if _, ok := n.(ast.Expr); ok {
			pattern = stmt.X
		}
	}
	if v := (Vars{}); v.match(reflect.ValueOf(pattern), reflect.ValueOf(n)) {
		return v, true
	}
	return nil, false
}

func same(a, b ast.Node) bool { return Vars{}.match(reflect.ValueOf(a), reflect.ValueOf(b)) }

func (v Vars) bind(name string, n ast.Node) bool {
	if bound := v[name]; bound != nil {
		return same(bound, n)
	}
	if name != "_" {
		v[name] = n
	}
	return true
}

func (v Vars) match(p, n reflect.Value) bool {
	if p.Kind() == reflect.Interface || p.Kind() == reflect.Pointer {
		if syntax.Ignored(p.Type()) {
			return true
		}
		if p.IsNil() || n.IsNil() {
			return p.IsNil() == n.IsNil()
		}
		pattern, node := p.Interface().(ast.Node), n.Interface().(ast.Node)
		if name, ok := hole(pattern, holeMark); ok {
			return v.bind(name, node)
		}
		if paren, ok := node.(*ast.ParenExpr); ok {
			return v.match(p, reflect.ValueOf(paren.X))
		}
		if paren, ok := pattern.(*ast.ParenExpr); ok {
			return v.match(reflect.ValueOf(paren.X), n)
		}
		p, n = reflect.Indirect(reflect.ValueOf(pattern)), reflect.Indirect(reflect.ValueOf(node))
	}
	switch {
	case p.Type() != n.Type():
		return false
	case p.Kind() == reflect.Slice:
		return v.list(p, n)
	case p.Kind() != reflect.Struct:
		return p.Equal(n)
	}
	for i := range p.NumField() {
		if pos, ok := p.Field(i).Interface().(token.Pos); !ok {
			if !v.match(p.Field(i), n.Field(i)) {
				return false
			}
		} else if name := p.Type().Field(i).Name; (name == "Ellipsis" || name == "Assign") && pos.IsValid() == n.Field(i).IsZero() {
			return false // f(xs...) is not f(xs), and an alias is not a new type
		}
	}
	return true
}

func (v Vars) list(p, n reflect.Value) bool {
	if p.Len() == 0 {
		return n.Len() == 0
	}
	rest := p.Slice(1, p.Len())
	name, isList := hole(p.Index(0).Interface().(ast.Node), listMark)
	if !isList {
		return n.Len() > 0 && v.match(p.Index(0), n.Index(0)) && v.list(rest, n.Slice(1, n.Len()))
	}
	taken := List{}
	for i := 0; ; i++ {
		if trial := maps.Clone(v); trial.bind(name, taken) && trial.list(rest, n.Slice(i, n.Len())) {
			maps.Copy(v, trial)
			return true
		}
		if i == n.Len() {
			return false
		}
		taken = append(taken, n.Index(i).Interface().(ast.Node))
	}
}
