// Package macro expands users' own directives, from text to text, before a file is type-checked.
package macro

import (
	"bytes"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"slices"

	"github.com/nugo-gpu/nugo/annotate"
	"github.com/nugo-gpu/nugo/annotate/quote"
	"github.com/nugo-gpu/nugo/internal/diag"
	"github.com/nugo-gpu/nugo/internal/front/syntax"
)

// Limits that stop a macro whose replacement uses the macro again.
const (
	maxRounds = 64
	maxGrowth = 16 << 20 // bytes, for a file
)

// A Set is the macros of one nugo command.
type Set []quote.Macro

// Check reports a macro that cannot be used.
func (s Set) Check() error {
	for i, m := range s {
		switch {
		case !token.IsIdentifier(m.Name) || m.Expand == nil:
			return fmt.Errorf("the macro %q needs a Name that is a Go identifier, and an Expand function", m.Name)
		case annotate.Builtin(m.Name) || slices.Contains(s[:i].Names(), m.Name):
			return fmt.Errorf("there is already a directive //nu:%s; rename the macro", m.Name)
		}
	}
	return nil
}

// Names returns the names of the directives.
func (s Set) Names() (names []string) {
	for _, m := range s {
		names = append(names, m.Name)
	}
	return names
}

// Expand returns src with every macro replaced, and line directives that keep the user's positions.
// A round expands the outermost uses, and of those on one statement the nearest to it.
func (s Set) Expand(fset *token.FileSet, name string, src []byte) ([]byte, diag.List) {
	limit := len(src) + maxGrowth
	for round := 0; len(s) > 0; round++ {
		file, err := parser.ParseFile(fset, name, src, parser.ParseComments|parser.SkipObjectResolution)
		if err != nil {
			break // the loader parses it again, and says what is wrong
		}
		x := newExpander(fset, file, src)
		uses := x.outermost(s.Names())
		if len(uses) == 0 {
			break
		}
		if round == maxRounds || len(src) > limit {
			x.errs.Add(uses[0].Comment.Pos(), fmt.Sprintf("//nu:%s does not stop expanding", uses[0].Name),
				fmt.Sprintf("macros may nest %d deep and add %d MiB to a file", maxRounds, maxGrowth>>20))
			return nil, x.errs
		}
		var out []byte
		done := file.FileStart
		for _, use := range uses {
			if text, ok := x.expand(s[slices.Index(s.Names(), use.Name)], use); ok {
				out = append(out, x.text(done, x.start(use.Target))+text+x.mark(use.Target.End())...)
				done = use.Target.End()
			}
		}
		if len(x.errs) > 0 {
			return nil, x.errs
		}
		src = append(out, x.text(done, file.FileEnd)...)
	}
	return src, nil
}

// An expander does one round on one file.
type expander struct {
	fset   *token.FileSet
	src    []byte
	all    []annotate.Mark
	marks  map[ast.Node][]annotate.Mark // by target
	labels map[ast.Node][]*ast.LabeledStmt
	names  map[string]bool // in the file, or given out
	hidden map[string]bool // predeclared, and declared again in the file
	errs   diag.List
}

func newExpander(fset *token.FileSet, file *ast.File, src []byte) *expander {
	x := &expander{
		fset: fset, src: src, all: annotate.Marks(fset, file),
		marks: map[ast.Node][]annotate.Mark{}, labels: map[ast.Node][]*ast.LabeledStmt{},
		names: map[string]bool{}, hidden: map[string]bool{},
	}
	for _, m := range x.all {
		x.marks[m.Target] = append(x.marks[m.Target], m)
	}
	for n := range ast.Preorder(file) {
		switch n := n.(type) {
		case *ast.Ident:
			x.names[n.Name] = true
		case *ast.LabeledStmt:
			x.labels[syntax.Unlabelled(n)] = append(x.labels[syntax.Unlabelled(n)], n)
		}
	}
	for name := range syntax.Declared(file) {
		x.hidden[name] = types.Universe.Lookup(name) != nil
	}
	return x
}

func (x *expander) outermost(macros []string) (uses []annotate.Mark) {
	for _, m := range x.all {
		switch last := len(uses) - 1; {
		case !slices.Contains(macros, m.Name):
		case last >= 0 && uses[last].Target == m.Target && m.Target != nil:
			uses[last] = m
		case last < 0 || uses[last].Target == nil || m.Comment.Pos() >= uses[last].Target.End():
			uses = append(uses, m)
		}
	}
	return uses
}

// start returns where a node starts, with its labels and directives.
func (x *expander) start(n ast.Node) token.Pos {
	n = syntax.Unlabelled(n)
	pos := n.Pos()
	if labels := x.labels[n]; labels != nil {
		pos = labels[0].Pos()
	}
	if marks := x.marks[n]; marks != nil {
		pos = min(pos, marks[0].Comment.Pos())
	}
	return pos
}

func (x *expander) text(start, end token.Pos) string {
	file := x.fset.File(start)
	return string(x.src[file.Offset(start):file.Offset(end)])
}

func (x *expander) mark(pos token.Pos) string { return " " + syntax.LineMark(x.fset.Position(pos)) }

// expand returns the text that replaces one use of a macro.
func (x *expander) expand(m quote.Macro, use annotate.Mark) (text string, ok bool) {
	fail := func(cause, remedy string) (string, bool) {
		x.errs.Add(use.Comment.Pos(), "//nu:"+m.Name+cause, remedy)
		return "", false
	}
	const fixMacro = "this is a bug in the macro"
	defer func() {
		if cause := recover(); cause != nil {
			text, ok = fail(fmt.Sprint(" panicked: ", cause), fixMacro)
		}
	}()
	stmt, isStmt := use.Target.(ast.Stmt)
	if !isStmt {
		return fail(" does not mark a statement", "put it on a line of its own above one")
	}
	args, err := use.Args()
	if err != nil {
		return fail(": "+err.Error(), "separate its arguments by spaces or commas")
	}
	r := newReplacement(x, stmt, use)
	before := source(stmt)
	tree, err := m.Expand(stmt, args)
	switch {
	case err != nil:
		return fail(": "+err.Error(), "")
	case tree == nil:
		return fail(" returned no statement", fixMacro)
	case !bytes.Equal(before, source(stmt)):
		return fail(" modified the statement that it was given", fixMacro)
	}
	text = r.print(tree)
	if _, err := parser.ParseFile(token.NewFileSet(), "", "package p; func _() {"+text+"\n}", parser.SkipObjectResolution); err != nil {
		return fail(" returned what is not a Go statement", fixMacro)
	}
	return text, true
}
