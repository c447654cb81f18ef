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

// uncopied evaluates an operand that is only looked at, so that string(b) and []byte(s) need no copy.
func (l *lifter) uncopied(e ast.Expr) value {
	isText := func(e ast.Expr) bool {
		t := l.typeOf(e)
		return shapeOf(t) == stringShape || shapeOf(t) == sliceShape && types.Identical(elemOf(t).Underlying(), byteType)
	}
	if call, ok := ast.Unparen(e).(*ast.CallExpr); ok && l.info().Types[call.Fun].IsType() && isText(call) && isText(call.Args[0]) &&
		!l.info().Types[call.Args[0]].IsNil() {
		return l.as(l.expr(call.Args[0]), l.typeOf(call))
	}
	return l.expr(e)
}

// textCall evaluates the functions of packages bytes and strings, and of those below them, that are simple but rest on assembly.
func (l *lifter) textCall(name string, args []value, site *ir.Site) []*ir.Expr {
	switch name {
	case "Compare":
		return one(ir.Binary(ir.Max, ir.Binary(ir.Min, l.order(args[0], args[1], site), ir.Long(1)), ir.Long(-1)))
	case "Index":
		at := l.Decl("at", ir.Long(-1))
		l.Block("found", func(found *ir.Label) {
			l.For("k", ir.Long(0), ir.Plus(ir.Minus(args[0].length(), args[1].length()), ir.Long(1)), func(k *ir.Expr) {
				l.Block("differ", func(differ *ir.Label) {
					l.For("j", ir.Long(0), args[1].length(), func(j *ir.Expr) {
						l.If(ir.Binary(ir.Ne, l.load(args[0].element(ir.Plus(k, j), site)).num(), l.load(args[1].element(j, site)).num()), func() { l.Exit(differ) })
					})
					l.Assign(at, k)
					l.Exit(found)
				})
			})
		})
		return one(l.Let("at", at.Ref()))
	case "Count", "CountString":
		if !isInteger(args[1].t) {
			return nil
		}
		n := l.Decl("n", ir.Long(0))
		l.For("k", ir.Long(0), args[0].length(), func(k *ir.Expr) {
			l.If(ir.Binary(ir.Eq, l.load(args[0].element(k, site)).num(), args[1].num()), func() { l.Assign(n, ir.Plus(n.Ref(), ir.Long(1))) })
		})
		return one(l.Let("n", n.Ref()))
	case "IndexByte", "IndexByteString":
		at := l.Decl("at", ir.Long(-1))
		l.Block("found", func(found *ir.Label) {
			l.For("k", ir.Long(0), args[0].length(), func(k *ir.Expr) {
				l.If(ir.Binary(ir.Eq, l.load(args[0].element(k, site)).num(), args[1].num()), func() {
					l.Assign(at, k)
					l.Exit(found)
				})
			})
		})
		return one(l.Let("at", at.Ref()))
	}
	return nil
}
