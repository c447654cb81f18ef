package host

import (
	"bytes"
	"fmt"
	"go/format"
	"go/scanner"
	"go/token"
	"iter"
	"slices"
	"strings"
)

// A lexeme is a token or a comment.
type lexeme struct {
	kind     token.Token
	text     string
	offset   int
	position token.Position // as line directives give it
	line     int            // as it lies in the text
}

func tokens(src []byte) iter.Seq[lexeme] {
	return func(yield func(lexeme) bool) {
		file := token.NewFileSet().AddFile("", -1, len(src))
		var s scanner.Scanner
		s.Init(file, src, nil, scanner.ScanComments)
		for {
			pos, kind, text := s.Scan()
			if kind == token.EOF || !yield(lexeme{kind, text, file.Offset(pos), file.Position(pos), file.PositionFor(pos, false).Line}) {
				return
			}
		}
	}
}

// words returns the names, keywords and literals after the imports. Formatting
// keeps them all, in order; it adds and removes only punctuation.
func words(src []byte) []lexeme {
	var list []lexeme
	for t := range tokens(src) {
		declares := t.kind == token.FUNC || t.kind == token.VAR || t.kind == token.TYPE || t.kind == token.CONST
		if declares || list != nil && (t.kind.IsLiteral() || t.kind.IsKeyword()) {
			list = append(list, t)
		}
	}
	return list
}

// formatted returns src as gofmt would have it, with each line attributed as
// before. Formatting joins and splits lines, so the line directives are removed,
// and new ones put wherever they are needed. self is the file's own name.
func formatted(src []byte, self string) ([]byte, error) {
	want := words(src)
	out, err := format.Source(withoutLineDirectives(bytes.ReplaceAll(src, []byte("\r\n"), []byte("\n"))))
	if err != nil {
		return nil, err
	}
	got := words(out)
	if len(got) != len(want) {
		return nil, fmt.Errorf("formatting turned %d words into %d", len(want), len(got))
	}

	own := "//line " + self + ":1\n"
	lines := bytes.SplitAfter(out, []byte("\n"))
	file, shift := self, 0 // a line is attributed to file, at its own number plus shift
	for i, t := range got {
		line, at := lines[t.line-1], want[i].position
		indent := len(line) - len(bytes.TrimLeft(line, "\t "))
		first := t.offset == indent || t.offset > indent && out[t.offset-indent-1] == '\n'
		switch {
		case !first || i > 0 && got[i-1].line == t.line:
		case at.Filename == self && file != self:
			lines[t.line-1], file = append([]byte(own), line...), self
		case at.Filename == self || at.Filename == file && (at.Line == t.line+shift || isGlue(line)):
		default:
			lines[t.line-1] = fmt.Appendf(nil, "//line %s:%d\n%s", strings.ReplaceAll(at.Filename, `\`, "/"), at.Line, line)
			file, shift = at.Filename, at.Line-t.line
		}
	}
	if out, err = format.Source(bytes.Join(lines, nil)); err != nil {
		return nil, err
	}
	lines = bytes.SplitAfter(out, []byte("\n"))
	for i, line := range lines {
		if string(line) == own {
			lines[i] = fmt.Appendf(nil, "//line %s:%d\n", self, i+2)
		}
	}
	return bytes.Join(lines, nil), nil
}

// isGlue reports whether a line is generated and cannot panic, so that its position does not matter.
func isGlue(line []byte) bool {
	return bytes.Contains(line, []byte("nu_")) && !bytes.ContainsAny(line, "([.*/%<>")
}

func withoutLineDirectives(src []byte) []byte {
	var out []byte
	done := 0
	for t := range tokens(src) {
		wholeLine := strings.HasPrefix(t.text, "//line ") && (t.offset == 0 || src[t.offset-1] == '\n')
		if t.kind == token.COMMENT && (wholeLine || strings.HasPrefix(t.text, "/*line ")) {
			out = append(out, src[done:t.offset]...)
			if done = t.offset + len(t.text); wholeLine {
				done = min(done+1, len(src))
			} else {
				out = append(out, ' ')
			}
		}
	}
	return slices.Concat(out, src[done:])
}
