package main

import (
	"errors"
	"go/ast"
	"slices"
	"strconv"
	"strings"

	"github.com/nugo-gpu/nugo/annotate/quote"
)

// peel is //nu:peel n, which runs a loop's first n iterations before the loop.
var peel = quote.Macro{Name: "peel", Expand: func(loop ast.Stmt, args []string) (ast.Stmt, error) {
	n, err := strconv.Atoi(strings.Join(args, " "))
	if err != nil || n < 1 || n > 64 {
		return nil, errors.New("it needs a count from 1 to 64; write it as in //nu:peel 2")
	}
	v, ok := quote.Match("for $i := $lo; $i < $hi; $i++ { $body... }", loop)
	if !ok || !quote.Invariant(v["i"], v["body"]) {
		return nil, errors.New("this is not a counted loop; write for i := a; i < b; i++ and leave i alone")
	}
	if quote.Contains(v["body"], "break", "continue", "break $_", "continue $_", "$_: $_") || !quote.Invariant(v["hi"], loop) {
		return nil, errors.New("the body jumps, or the bound may change; use if, and keep the bound in a variable")
	}
	v["next"] = quote.Fresh("next")
	v["first"] = slices.Repeat(quote.List{quote.Stmt("if $i := $next; $i < $hi { $next++; { $body... } }", v)}, n)
	return quote.Stmt("$next := $lo; $first...; for $i := $next; $i < $hi; $i++ { $body... }", v), nil
}}
