package quote_test

import (
	"go/ast"
	"go/parser"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nugo-gpu/nugo/annotate/quote"
)

// parsed returns a statement as a user wrote it, with no name made fresh.
func parsed(t *testing.T, src string) ast.Stmt {
	e, err := parser.ParseExpr("func() {" + src + "\n}")
	require.NoError(t, err)
	return e.(*ast.FuncLit).Body.List[0]
}

func TestMatch(t *testing.T) {
	for _, c := range []struct {
		pattern, subject string
		want             map[string]string // nil for no match
	}{
		{"for $i := range $n { $body... }", "for k := range len(a) { f(); g() }", map[string]string{"i": "k", "n": "len(a)", "body": "f();g()"}},
		{"for $i := range $n { $body... }", "for k := range n {}", map[string]string{"i": "k", "n": "n", "body": ""}},
		{"for $i := range $n { $body... }", "for k, v := range a {}", nil},
		{"for $i := range $n { $body... }", "for k = range n {}", nil},
		{"{ $before...; x++; $last }", "{ x++; f(); x++; g() }", map[string]string{"before": "x++;f()", "last": "g()"}},
		{"$x = $x + $_", "a[i] = (a[i]) + 1", map[string]string{"x": "a[i]"}},
		{"$x = $x + $_", "a[i] = a[j] + 1", nil},
		{"$x = $x + $_", "a = a - 1", nil},
		{"f($first, $rest...)", "f(1, 2, 3)", map[string]string{"first": "1", "rest": "2;3"}},
		{"f($x)", "f(xs...)", nil},
		{`f("$x")`, `f("y")`, nil},
		{"break $_", "break", nil},
	} {
		vars, ok := quote.Match(c.pattern, parsed(t, c.subject))
		require.Equal(t, c.want != nil, ok, "%s against %s", c.pattern, c.subject)
		require.Len(t, vars, len(c.want))
		for name, n := range vars {
			list, isList := n.(quote.List)
			if !isList {
				list = quote.List{n}
			}
			var parts []string
			for _, n := range list {
				parts = append(parts, show(n))
			}
			assert.Equal(t, c.want[name], strings.Join(parts, ";"))
		}
	}
}

func TestTemplatesCaptureNothing(t *testing.T) {
	swap := quote.Stmt("tmp := $a; $a = p.tmp; $b = tmp", quote.Vars{"a": ast.NewIdent("tmp"), "b": ast.NewIdent("b")})
	v, ok := quote.Match("{ $t := tmp; tmp = p.tmp; b = $t }", swap)
	require.True(t, ok, show(swap))
	assert.NotEqual(t, "tmp", show(v["t"]))
	assert.NotEqual(t, quote.Fresh("x").Name, quote.Fresh("x").Name)
}

func TestMistakesInTemplatesSayWhatIsWrong(t *testing.T) {
	assert.PanicsWithValue(t, "quote: nothing is bound to $y", func() { quote.Expr("$y", nil) })
	assert.PanicsWithValue(t, "quote: $s is a *ast.IncDecStmt where the template needs an ast.Expr", func() {
		quote.Expr("1 + $s", quote.Vars{"s": parsed(t, "x++")})
	})
	assert.Panics(t, func() { quote.Stmt("for {", nil) })
}

func TestInvariant(t *testing.T) {
	loop := parsed(t, "for i := range n { a[i]++; m.w = 1; k++; f(&p); var q int; s = s[1:]; *r = T{} }")
	for src, want := range map[string]bool{
		"n": true, "(n-1)*2 + len(a)": true, "m.h": true,
		"m": false, "m.w.x": false, "r.x": false,
		"i": false, "m.w": false, "k": false, "p": false, "q": false, "len(s)": false, "f()": false, "a[0]": false, "n / d": false,
	} {
		assert.Equal(t, want, quote.Invariant(quote.Expr(src, nil), loop), src)
	}
	assert.True(t, quote.Contains(loop, "return", "f($_)"))
	assert.False(t, quote.Contains(loop, "return", "g($_)"))
}
