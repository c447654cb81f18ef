package quote

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/scanner"
	"go/token"
	"strings"
)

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
