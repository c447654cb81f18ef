package macro

import (
	"errors"
	"go/ast"
	"go/format"
	"go/parser"
	"go/token"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nugo-gpu/nugo/annotate/quote"
)

func rewrite(name, pattern, template string) quote.Macro {
	return quote.Macro{Name: name, Expand: func(stmt ast.Stmt, args []string) (ast.Stmt, error) {
		v, ok := quote.Match(pattern, stmt)
		if !ok {
			return nil, errors.New("no match; write another loop")
		}
		for _, arg := range args {
			v["arg"] = quote.Expr(arg, nil)
		}
		return quote.Stmt(template, v), nil
	}}
}

var macros = Set{
	rewrite("down", "for $i := range $n { $body... }", "last := $n*1 - 1; for $i := last; $i >= 0; $i-- { $body... }"),
	rewrite("guard", "$s", "if ok { $s }"),
	rewrite("by", "for $i := range $n { $body... }", "//nu:unroll $arg\nfor $i := range min($n, 9) { $body... }"),
	rewrite("flat", "for range $m { for range $n { $body... } }", "for range $m * $n { $body... }"),
	rewrite("turn", "for range $m { for $j := range $n { $body... } }", "//nu:permute $j k\n//nu:work split=p.k\nfor k := range $m { for $j := range $n { $body... } }"),
	rewrite("again", "$s", "//nu:again\n$s"),
	rewrite("typo", "$s", "$t"),
	{Name: "edit", Expand: func(stmt ast.Stmt, _ []string) (ast.Stmt, error) {
		stmt.(*ast.IncDecStmt).Tok = token.DEC
		return stmt, nil
	}},
}

func inFunction(body string) []byte { return []byte("package p\n\nfunc f() {\n" + body + "\n}\n") }

// plain returns Go source without line directives, on one line.
func plain(t *testing.T, src []byte) string {
	src, err := format.Source(regexp.MustCompile(`/\*line .*?\*/`).ReplaceAll(src, nil))
	require.NoError(t, err)
	return strings.Join(strings.Fields(string(src)), " ")
}

func TestExpand(t *testing.T) {
	for body, want := range map[string]string{
		// The user's last is not captured, a sum keeps its grouping, and directives and labels follow the loop.
		"//nu:work\n//nu:down\nL:\nfor i := range a + last { continue L }": "{ last_1 := (a + last)*1 - 1\n//nu:work\nL: for i := last_1; i >= 0; i-- { continue L } }",
		// A template's directives follow its fresh names.
		"//nu:turn\nfor range m { for j := range n { f(j) } }": "{\n//nu:permute j k_1\n//nu:work split=p.k\nfor k_1 := range m { for j := range n { f(j) } } }",
		// The nearest macro goes first, and those inside come later.
		"//nu:guard\n//nu:down\nfor i := range n {\n//nu:guard\nf(i)\n}":  "{ last_1 := n*1 - 1\nif ok { for i := last_1; i >= 0; i-- { if ok { f(i) } } } }",
		"//nu:by 4\nfor i := range n {\n//nu:inline\nfor range i {\n}\n}": "{\n//nu:unroll 4\nfor i := range min(n, 9) {\n//nu:inline\nfor range i {\n}\n} }",
	} {
		got, errs := macros.Expand(token.NewFileSet(), "p.go", inFunction(body))
		require.Empty(t, errs, body)
		assert.Equal(t, plain(t, inFunction(want)), plain(t, got))
	}
}

func TestExpandKeepsPositions(t *testing.T) {
	src := inFunction("//nu:guard\n//nu:down\nfor i := range bound {\n\n  inside(i)\n}\nafter()")
	expanded, errs := macros.Expand(token.NewFileSet(), "p.go", src)
	require.Empty(t, errs)
	positions := func(src []byte) map[string]string {
		fset := token.NewFileSet()
		file, err := parser.ParseFile(fset, "p.go", src, 0)
		require.NoError(t, err)
		found := map[string]string{}
		for n := range ast.Preorder(file) {
			if id, ok := n.(*ast.Ident); ok && len(id.Name) > 4 && !strings.Contains(id.Name, "_") {
				found[id.Name] = fset.Position(id.Pos()).String()
			}
		}
		return found
	}
	require.Len(t, positions(src), 3)
	assert.Equal(t, positions(src), positions(expanded))
}

func TestMistakes(t *testing.T) {
	for body, want := range map[string]string{
		"//nu:down\nx++":     "p.go:4:1: //nu:down: no match; write another loop",
		"x++ //nu:guard":     "p.go:4:5: //nu:guard does not mark a statement",
		"//nu:again\nx++":    "p.go:4:1: //nu:again does not stop expanding",
		"//nu:typo\nx++":     "p.go:4:1: //nu:typo panicked: quote: nothing is bound to $t",
		"//nu:edit\nx++":     "p.go:4:1: //nu:edit modified the statement",
		"//nu:guard (1\nx++": "p.go:4:1: //nu:guard: its brackets do not match",
		"min := 1\n//nu:by 2\nfor i := range n {}":                 "p.go:5:1: //nu:by needs Go's own min",
		"//nu:flat\nfor range m {\n//nu:inline\nfor range n {}\n}": "p.go:6:1: //nu:flat takes apart the statement that //nu:inline marks",
	} {
		fset := token.NewFileSet()
		_, errs := macros.Expand(fset, "p.go", inFunction(body))
		require.Len(t, errs, 1, body)
		assert.Contains(t, errs[0].Format(func(p token.Pos) string { return fset.Position(p).String() }), want)
	}
}

func TestCheck(t *testing.T) {
	assert.NoError(t, macros.Check())
	assert.ErrorContains(t, Set{rewrite("work", "", "")}.Check(), "already a directive")
	assert.ErrorContains(t, Set{macros[0], macros[0]}.Check(), "already a directive")
	assert.ErrorContains(t, Set{{Name: "x"}}.Check(), "Expand")
}
