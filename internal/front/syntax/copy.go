package syntax

import (
	"go/ast"
	"go/token"
	"reflect"
)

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
