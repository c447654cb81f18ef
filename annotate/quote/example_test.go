package quote_test

import (
	"fmt"
	"go/ast"
	"go/format"
	"go/token"
	"strings"

	"github.com/nugo-gpu/nugo/annotate/quote"
)

func show(n ast.Node) string {
	var b strings.Builder
	if err := format.Node(&b, token.NewFileSet(), n); err != nil {
		panic(err)
	}
	return b.String()
}

func ExampleMatch() {
	stmt := quote.Stmt("total = total + a[i]*b[i]", nil)
	if v, ok := quote.Match("$x = $x + $e", stmt); ok {
		fmt.Println(show(quote.Stmt("$x += $e", v)))
	}
	// Output: total += a[i] * b[i]
}

func ExampleExpr() {
	fmt.Println(show(quote.Expr("$x * $n", quote.Vars{"x": quote.Expr("a + b", nil), "n": quote.Expr("2", nil)})))
	// Output: (a + b) * 2
}
