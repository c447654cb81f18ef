package lift

import (
	"go/ast"
	"go/types"

	"github.com/nugo-gpu/nugo/internal/ir"
)

// order returns a number with the sign of the comparison of two strings.
func (l *lifter) order(x, y value, site *ir.Site) *ir.Expr {
	r := l.Decl("order", ir.Minus(x.length(), y.length()))
	l.Block("differ", func(differ *ir.Label) {
		l.For("k", ir.Long(0), ir.Binary(ir.Min, x.length(), y.length()), func(k *ir.Expr) {
			a, b := l.load(x.element(k, site)).num(), l.load(y.element(k, site)).num()
			l.If(ir.Binary(ir.Ne, a, b), func() {
				l.Assign(r, ir.Minus(ir.To(ir.I64, a), ir.To(ir.I64, b)))
				l.Exit(differ)
			})
		})
	})
	return l.Let("order", r.Ref())
}

// decodeRune returns the first rune of a string and its width.
func (l *lifter) decodeRune(s value, at ast.Expr) (r, width value) {
	fn := l.sourceAt(at.Pos(), "unicode/utf8").Types.Scope().Lookup("DecodeRuneInString").(*types.Func)
	v := l.apply(&closure{fn: fn}, []value{s}, at)
	return v.fields[0], v.fields[1]
}
