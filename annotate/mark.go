package annotate

import (
	"errors"
	"go/ast"
	"go/scanner"
	"go/token"
	"slices"
	"strings"

	"github.com/nugo-gpu/nugo/internal/front/syntax"
)

// A Mark is a comment that is written as a directive, before its meaning is checked.
type Mark struct {
	Comment *ast.Comment
	Name    string
	// Target is the statement, without its labels, or the function declaration
	// that follows. It is nil if something else does, or if code precedes the comment on its line.
	Target ast.Node

	text comment
}

// Marks returns the directives of a file in order, known or not. It needs no types.
func Marks(fset *token.FileSet, file *ast.File) []Mark {
	return slices.DeleteFunc(candidates(fset, file), func(m Mark) bool { return !m.text.exact() })
}

// candidates returns the comments that are, or resemble, directives.
func candidates(fset *token.FileSet, file *ast.File) []Mark {
	var marks []Mark
	for _, group := range file.Comments {
		for _, c := range group.List {
			if text, ok := splitComment(c.Text); ok {
				marks = append(marks, Mark{Comment: c, Name: text.name, text: text})
			}
		}
	}
	if marks == nil {
		return nil
	}

	// A comment marks the node whose first token is the next one.
	var edges []token.Pos
	starts := map[token.Pos]ast.Node{}
	ast.Inspect(file, func(n ast.Node) bool {
		switch n := n.(type) {
		case nil, *ast.CommentGroup:
			return false
		case *ast.CaseClause, *ast.CommClause, *ast.EmptyStmt:
		case *ast.FuncDecl:
			starts[n.Pos()] = n
		case ast.Stmt:
			if starts[n.Pos()] == nil {
				starts[n.Pos()] = syntax.Unlabelled(n)
			}
		}
		edges = append(edges, n.Pos(), n.End()-1)
		return true
	})
	slices.Sort(edges)
	line := func(p token.Pos) int { return fset.PositionFor(p, false).Line }
	for i, m := range marks {
		next, _ := slices.BinarySearch(edges, m.Comment.Pos())
		if next < len(edges) && (next == 0 || line(edges[next-1]) < line(m.Comment.Pos())) {
			marks[i].Target = starts[edges[next]]
		}
	}
	return marks
}

// Args splits what follows the name. Arguments are Go expressions, or
// name=expression, apart by spaces or commas; the first few may stand in parentheses.
func (m Mark) Args() ([]string, error) {
	words, err := scan(m.text.rest)
	if err != nil {
		return nil, err
	}
	var args []string
	start, end, depth := -1, 0, 0
	flush := func() {
		if start >= 0 {
			args = append(args, m.text.rest[start:end])
		}
		start = -1
	}
	listed := false // within the parentheses of //nu:work(16, 16)
	for i, w := range words {
		switch {
		case i == 0 && w.tok == token.LPAREN:
			listed = true
		case depth == 0 && listed && w.tok == token.RPAREN:
			listed = false
			flush()
		case depth == 0 && w.tok == token.COMMA:
			if start < 0 && (i == 0 || words[i-1].tok != token.RPAREN) {
				return nil, errors.New("an argument is missing before a comma")
			}
			flush()
		default:
			if depth == 0 && start >= 0 && beginsArgument(words, i) {
				flush()
			}
			if start < 0 {
				start = w.start
			}
			end = w.end
			if depth += nesting(w.tok); depth < 0 {
				return nil, errors.New("its brackets do not match")
			}
		}
	}
	if depth > 0 || listed {
		return nil, errors.New("its brackets do not match")
	}
	flush()
	return args, nil
}

type word struct {
	tok        token.Token
	start, end int
}

// scan returns the tokens of text, without comments.
func scan(text string) (words []word, err error) {
	file := token.NewFileSet().AddFile("", -1, len(text))
	var s scanner.Scanner
	s.Init(file, []byte(text), func(_ token.Position, msg string) { err = errors.New(strings.ReplaceAll(msg, "\n", " ")) }, 0)
	for {
		pos, tok, lit := s.Scan()
		switch {
		case tok == token.EOF:
			return words, err
		case tok == token.SEMICOLON && lit == "\n":
			continue
		case lit == "":
			lit = tok.String()
		}
		start := file.Offset(pos)
		words = append(words, word{tok, start, min(start+len(lit), len(text))})
	}
}

func nesting(tok token.Token) int {
	switch tok {
	case token.LPAREN, token.LBRACK, token.LBRACE:
		return 1
	case token.RPAREN, token.RBRACK, token.RBRACE:
		return -1
	}
	return 0
}

// beginsArgument tells "4 -1" and "a b", which are two arguments, from "n - 1" and "f(x)".
func beginsArgument(words []word, i int) bool {
	prev, w := words[i-1], words[i]
	if prev.end == w.start || prev.tok.IsOperator() && nesting(prev.tok) >= 0 {
		return false
	}
	if w.tok == token.SUB || w.tok == token.ADD {
		return i+1 < len(words) && words[i+1].start == w.end
	}
	return !w.tok.IsOperator() || w.tok == token.LPAREN
}
