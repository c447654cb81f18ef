// Package quote builds and matches Go syntax by quasi-quotation, for macros.
//
// A pattern or template is Go source with holes. $x stands for one expression,
// name or statement, and $xs... for any number of statements or list elements:
//
//	for $i := range $n { $body... }
//
// A mistake in a pattern or template is a bug in the macro, and panics. The
// nugo command reports that as an error at the directive.
package quote

import (
	"go/ast"
	"go/token"
)

// A Macro defines the directive //nu:Name.
type Macro struct {
	Name string
	// Expand returns a statement that means what stmt does. It must not modify
	// stmt, and may use its parts any number of times. args are the directive's
	// arguments, as written. An error should give the cause and the remedy.
	//
	// The statement's label and its other directives move to the last of the
	// replacement's outermost loops.
	Expand func(stmt ast.Stmt, args []string) (ast.Stmt, error)
}

// Vars binds the holes of a pattern or template, by their names without the $.
type Vars map[string]ast.Node

// A List is what a hole written $xs... stands for.
type List []ast.Node

// Pos returns the position of the first node, if any.
func (l List) Pos() token.Pos {
	if len(l) == 0 {
		return token.NoPos
	}
	return l[0].Pos()
}

// End returns the end of the last node, if any.
func (l List) End() token.Pos {
	if len(l) == 0 {
		return token.NoPos
	}
	return l[len(l)-1].End()
}
