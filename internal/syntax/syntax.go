// Package syntax holds what several stages do to Go syntax.
package syntax

import (
	"fmt"
	"go/ast"
	"go/token"
	"reflect"
)

// Fresh separates a fresh name's stem from its serial number until the
// expander chooses the final name. It is a letter that no language's words hold.
const Fresh = "ǂ"

var (
	nodeType = reflect.TypeFor[ast.Node]()
	posType  = reflect.TypeFor[token.Pos]()
)

// Ignored reports whether a field of this type says nothing about what code means.
func Ignored(t reflect.Type) bool {
	switch t.String() {
	case "*ast.Object", "*ast.Scope", "*ast.CommentGroup":
		return true
	}
	return false
}

// A Replacer is asked about each node, with its parent and the type of the field or
// element that holds it. It returns what to put there, or false to have the node copied.
// Only a list has room for other than one node.
type Replacer func(n, parent ast.Node, slot reflect.Type) ([]ast.Node, bool)

// Copy returns a copy of n, with replacements. The positions of copied nodes say only whether a token is there.
func Copy[N ast.Node](n N, replace Replacer) N {
	return one(reflect.ValueOf(&n).Elem(), nil, replace).Interface().(N)
}

func one(v reflect.Value, parent ast.Node, replace Replacer) reflect.Value {
	values := many(v, parent, replace)
	if len(values) != 1 {
		panic("a list stands where there is room for one node")
	}
	return values[0]
}

func many(v reflect.Value, parent ast.Node, replace Replacer) (values []reflect.Value) {
	switch t := v.Type(); {
	case Ignored(t):
		return []reflect.Value{reflect.Zero(t)}
	case t == posType:
		return []reflect.Value{reflect.ValueOf(min(v.Interface().(token.Pos), 1))}
	case t.Kind() == reflect.Slice && !v.IsNil():
		list := reflect.MakeSlice(t, 0, v.Len())
		for i := range v.Len() {
			list = reflect.Append(list, many(v.Index(i), parent, replace)...)
		}
		return []reflect.Value{list}
	case !t.Implements(nodeType) || v.IsNil():
		return []reflect.Value{v}
	}

	n := v.Interface().(ast.Node)
	if nodes, ok := replace(n, parent, v.Type()); ok {
		for _, n := range nodes {
			values = append(values, reflect.ValueOf(n))
		}
		return values
	}
	old := reflect.ValueOf(n).Elem()
	copied := reflect.New(old.Type())
	for i := range old.NumField() {
		copied.Elem().Field(i).Set(one(old.Field(i), n, replace))
	}
	return []reflect.Value{copied}
}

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
