package polynomial

import (
	"math"

	"github.com/nugo-gpu/nugo/internal/ir"
)

// Goroutines compute Exp, Log and Tanh with the very operations of codegen/opencl/math.go. A loop that
// uses them can then move between goroutines and a CPU device at any time, and keep its bits.
// The other functions leave some arguments to the driver, or would be slower than package math's.

// IsShared reports whether Expand knows a function of package math.
func IsShared(name string) bool { return name == "Exp" || name == "Log" || name == "Tanh" }

// Expand adds to b what computes a shared function of x, and returns the result.
func Expand(b *ir.Builder, name string, x *ir.Expr) *ir.Expr {
	e := &expander{b, Precisions[x.Type.Kind], x.Type.Kind}
	return map[string]func(*ir.Expr) *ir.Expr{"Exp": e.exp, "Log": e.log, "Tanh": e.tanh}[name](b.Let("x", x))
}

type expander struct {
	*ir.Builder
	Precision
	kind ir.Kind
}

func (e *expander) number(v float64) *ir.Expr { return ir.Float(e.kind, v) }
func (e *expander) whole(v int64) *ir.Expr    { return ir.Int(e.kind.Unsigned(), v) }
func (e *expander) bits(x *ir.Expr) *ir.Expr  { return ir.Cast(ir.Bitcast, e.kind.Unsigned(), x) }
func (e *expander) float(x *ir.Expr) *ir.Expr { return ir.Cast(ir.Bitcast, e.kind, x) }
func (e *expander) unit() float64             { return math.Ldexp(1, e.Fraction) }

// biased has the whole number nearest to x, plus the exponent's bias, in its low bits.
func (e *expander) biased(x *ir.Expr) *ir.Expr {
	return e.bits(ir.Plus(x, e.number(1.5*e.unit()+float64(e.Bias))))
}

// power returns the power of two whose exponent is in the low bits of biased.
func (e *expander) power(biased *ir.Expr) *ir.Expr {
	return e.Let("scale", e.float(ir.Binary(ir.Shl, biased, e.whole(int64(e.Fraction)))))
}

// unless returns x, or other where a rare condition holds.
func (e *expander) unless(cond, other, x *ir.Expr) *ir.Expr {
	v := e.Decl("x", x)
	e.If(cond, func() { e.Assign(v, other) })
	return e.Let("x", v.Ref())
}

func less(a, b *ir.Expr) *ir.Expr { return ir.Binary(ir.Lt, a, b) }

// series evaluates a polynomial as two chains, of the even and the odd powers.
func (e *expander) series(coefs []float64, t *ir.Expr) *ir.Expr {
	var chains [2]*ir.Expr
	square := e.Let("square", ir.Times(t, t))
	for i := len(coefs) - 1; i >= 0; i-- {
		if c := e.number(coefs[i]); chains[i%2] == nil {
			chains[i%2] = c
		} else {
			chains[i%2] = ir.Plus(ir.Times(chains[i%2], square), c)
		}
	}
	return e.Let("p", ir.Plus(ir.Times(chains[1], t), chains[0]))
}

// reduce returns exp(x - k*ln 2) - 1, and k.
func (e *expander) reduce(x *ir.Expr) (p, k *ir.Expr) {
	even := e.number(1.5 * e.unit())
	k = e.Let("k", ir.Minus(e.Let("k", ir.Plus(ir.Times(x, e.number(math.Log2E)), even)), even))
	for _, part := range e.Ln2 {
		x = e.Let("r", ir.Minus(x, ir.Times(k, e.number(part))))
	}
	return e.Let("p", ir.Plus(x, ir.Times(ir.Times(x, x), e.series(e.Exp, x)))), k
}

func (e *expander) exp(x *ir.Expr) *ir.Expr {
	high, low := e.number(e.ExpLimit), e.number(-e.ExpLimit)
	x = e.unless(less(high, x), high, x)
	p, k := e.reduce(e.unless(less(x, low), low, x))
	part := e.Let("part", e.biased(ir.Times(k, e.number(0.5))))
	first, rest := e.power(part), e.power(ir.Plus(ir.Minus(e.biased(k), part), e.whole(int64(e.Bias))))
	return ir.Times(ir.Plus(first, ir.Times(first, p)), rest)
}

func (e *expander) tanh(x *ir.Expr) *ir.Expr {
	sign, twenty := e.whole(-1<<(e.kind.Bits()-1)), e.number(20)
	magnitude := func(x *ir.Expr) *ir.Expr { return ir.Binary(ir.And, e.bits(x), ir.Negate(sign)) }
	a := e.Let("a", e.float(magnitude(x)))
	p, k := e.reduce(e.Let("a", ir.Times(e.number(-2), e.unless(less(twenty, a), twenty, a))))
	scale := e.power(e.biased(k))
	m := e.Let("expm1", ir.Plus(ir.Minus(scale, e.number(1)), ir.Times(scale, p)))
	return e.float(ir.Binary(ir.Or, magnitude(ir.Binary(ir.Div, m, ir.Plus(e.number(2), m))), ir.Binary(ir.And, e.bits(x), sign)))
}

func (e *expander) log(x *ir.Expr) *ir.Expr {
	zero, one, infinity, root := e.number(0), e.number(1), e.number(math.Inf(1)), e.bits(e.number(math.Sqrt2/2))
	tiny := less(x, e.number(math.Ldexp(1, 1-e.Bias)))
	lifted := e.unless(tiny, ir.Times(x, e.number(e.unit())), x)
	bias := e.unless(tiny, e.number(e.unit()+float64(e.Bias+e.Fraction)), e.number(e.unit()+float64(e.Bias)))
	bits := e.Let("bits", ir.Plus(e.bits(lifted), ir.Minus(e.bits(one), root)))
	exponent := e.Let("e", ir.Minus(e.float(ir.Binary(ir.Or, ir.Binary(ir.Shr, bits, e.whole(int64(e.Fraction))), e.bits(e.number(e.unit())))), bias))
	f := e.Let("f", ir.Minus(e.float(ir.Plus(ir.Binary(ir.And, bits, e.whole(1<<e.Fraction-1)), root)), one))
	s := e.Let("s", ir.Binary(ir.Div, f, ir.Plus(e.number(2), f)))
	t := e.Let("t", ir.Times(s, s))
	low := ir.Minus(ir.Times(s, ir.Minus(f, ir.Times(t, e.series(e.Log, t)))), ir.Times(exponent, e.number(e.Ln2[1])))
	r := e.unless(ir.Negate(less(x, infinity)), x, ir.Plus(ir.Times(exponent, e.number(e.Ln2[0])), ir.Minus(f, low)))
	return e.unless(ir.Binary(ir.Le, x, zero), ir.Choose(ir.Binary(ir.Eq, x, zero), e.number(math.Inf(-1)), e.number(math.NaN())), r)
}
