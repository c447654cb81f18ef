package lift

import (
	"go/token"
	"math"

	"github.com/nugo-gpu/nugo/internal/ir"
)

func (l *lifter) complexOp(op token.Token, x, y value) value {
	a, b, c, d := x.parts[0], x.parts[1], y.parts[0], y.parts[1]
	var re, im *ir.Expr
	switch op {
	case token.MUL:
		re, im = ir.ComplexProduct(a, b, c, d)
	case token.QUO:
		re, im = l.quotient(ir.To(ir.F64, a), ir.To(ir.F64, b), ir.To(ir.F64, c), ir.To(ir.F64, d))
		re, im = ir.To(a.Type.Kind, re), ir.To(a.Type.Kind, im)
	default:
		re, im = ir.Binary(arithmetic[op], a, c), ir.Binary(arithmetic[op], b, d)
	}
	return value{t: x.t, parts: []*ir.Expr{re, im}}
}

// quotient returns (a+bi)/(c+di) with Go's operations: Smith's algorithm, then
// the infinities and zeros of C99's Annex G where that gives two NaNs.
func (l *lifter) quotient(a, b, c, d *ir.Expr) (re, im *ir.Expr) {
	zero, one, inf := ir.Float(ir.F64, 0), ir.Float(ir.F64, 1), ir.Float(ir.F64, math.Inf(1))
	abs := func(x *ir.Expr) *ir.Expr { return ir.Math("Abs", x) }
	either := func(x, y *ir.Expr) *ir.Expr { return ir.Binary(ir.Or, x, y) }
	isNaN := func(x *ir.Expr) *ir.Expr { return ir.Binary(ir.Ne, x, x) }
	isInf := func(x *ir.Expr) *ir.Expr { return ir.Binary(ir.Eq, abs(x), inf) }
	finite := func(x *ir.Expr) *ir.Expr { return ir.Binary(ir.Lt, abs(x), inf) }
	unit := func(x *ir.Expr) *ir.Expr { return l.Let("u", ir.Math("Copysign", ir.Choose(isInf(x), one, zero), x)) }

	wide := l.Let("wide", ir.Binary(ir.Le, abs(d), abs(c)))
	big, small := l.Let("big", ir.Choose(wide, c, d)), l.Let("small", ir.Choose(wide, d, c))
	r := l.Let("r", ir.Binary(ir.Div, small, big))
	denominator := l.Let("den", ir.Plus(big, ir.Times(r, small)))
	e := l.Decl("re", ir.Binary(ir.Div, ir.Choose(wide, ir.Plus(a, ir.Times(b, r)), ir.Plus(ir.Times(a, r), b)), denominator))
	f := l.Decl("im", ir.Binary(ir.Div, ir.Choose(wide, ir.Minus(b, ir.Times(a, r)), ir.Minus(ir.Times(b, r), a)), denominator))
	scaled := func(scale, a, b, c, d *ir.Expr) {
		l.Assign(e, ir.Times(scale, ir.Plus(ir.Times(a, c), ir.Times(b, d))))
		l.Assign(f, ir.Times(scale, ir.Minus(ir.Times(b, c), ir.Times(a, d))))
	}
	l.If(ir.Both(isNaN(e.Ref()), isNaN(f.Ref())), func() {
		l.IfElse(ir.Both(ir.Binary(ir.Eq, c, zero), ir.Binary(ir.Eq, d, zero), ir.Negate(ir.Both(isNaN(a), isNaN(b)))), func() {
			l.Assign(e, ir.Times(ir.Math("Copysign", inf, c), a))
			l.Assign(f, ir.Times(ir.Math("Copysign", inf, c), b))
		}, func() {
			l.If(ir.Both(either(isInf(a), isInf(b)), finite(c), finite(d)), func() { scaled(inf, unit(a), unit(b), c, d) })
			l.If(ir.Both(either(isInf(c), isInf(d)), finite(a), finite(b)), func() { scaled(zero, a, b, unit(c), unit(d)) })
		})
	})
	return l.Let("re", e.Ref()), l.Let("im", f.Ref())
}
