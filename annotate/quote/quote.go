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
	"fmt"
	"go/ast"
	"go/parser"
	"go/scanner"
	"go/token"
	"strconv"
	"strings"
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

// Int returns the literal n.
func Int(n int) ast.Expr { return Expr(strconv.Itoa(n), nil) }

// To let go/parser read holes and directives, they become names that start with these letters.
const (
	holeMark      = "ǀ"
	listMark      = "ǁ"
	directiveMark = "ǃ"
)

// encode returns source as plain Go, and the directives that it held.
func encode(source string) (plain string, directives []string) {
	file := token.NewFileSet().AddFile("", -1, len(source))
	var s scanner.Scanner
	s.Init(file, []byte(source), nil, scanner.ScanComments)
	var b strings.Builder
	done := 0
	for pos, tok, text := s.Scan(); tok != token.EOF; pos, tok, text = s.Scan() {
		switch at := file.Offset(pos); {
		case tok == token.COMMENT && strings.HasPrefix(text, "//nu:"):
			fmt.Fprintf(&b, "%s%s%d", source[done:at], directiveMark, len(directives))
			directives, done = append(directives, text), at+len(text)
		case tok == token.ILLEGAL && text == "$":
			_, _, name := s.Scan()
			b.WriteString(source[done:at])
			mark := holeMark
			if done = min(at+1+len(name), len(source)); strings.HasPrefix(source[done:], "...") {
				mark, done = listMark, done+len("...")
			}
			b.WriteString(mark + name)
		}
	}
	return b.String() + source[done:], directives
}

func parseStmts(source string) ([]ast.Stmt, []string) {
	plain, directives := encode(source)
	file, err := parser.ParseFile(token.NewFileSet(), "", "package p; func _() {"+plain+"\n}", parser.SkipObjectResolution)
	if err != nil {
		panic(fmt.Sprintf("quote: %q is not a statement: %v", source, err))
	}
	return file.Decls[0].(*ast.FuncDecl).Body.List, directives
}

// hole returns the name of the hole that n is, as an expression or as a statement.
func hole(n ast.Node, mark string) (name string, ok bool) {
	if stmt, ok := n.(*ast.ExprStmt); ok {
		n = stmt.X
	}
	if id, ok := n.(*ast.Ident); ok {
		return strings.CutPrefix(id.Name, mark)
	}
	return "", false
}
