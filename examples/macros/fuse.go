package main

import (
	"errors"
	"go/ast"

	"github.com/nugo-gpu/nugo/annotate/quote"
)

// fuse is //nu:fuse, which makes one loop of two nested ones over ints.
var fuse = quote.Macro{Name: "fuse", Expand: func(nest ast.Stmt, args []string) (ast.Stmt, error) {
	v, ok := quote.Match("for $i := range $rows { for $j := range $cols { $body... } }", nest)
	switch {
	case len(args) > 0:
		return nil, errors.New("it takes no arguments; remove them")
	case !ok || !quote.Invariant(v["cols"], nest):
		return nil, errors.New("this is not a rectangular nest; write for i := range m { for j := range n { ... } }")
	case !quote.Invariant(v["i"], v["body"]) || quote.Contains(v["body"], "break", "continue $_"):
		return nil, errors.New("the body leaves a row early or changes its index; use if")
	}
	return quote.Stmt(`var rows, cols int = $rows, $cols
		if rows > 0 && cols > 0 {
			for k := range rows * cols { $i, $j := k/cols, k%cols; { $body... } }
		}`, v), nil
}}
