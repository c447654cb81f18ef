// Package lower replaces what no device has, such as checks, updates and reductions, by what printers can print.
package lower

import (
	"math"

	"github.com/nugo-gpu/nugo/internal/ir"
	"github.com/nugo-gpu/nugo/transforms/simplify"
)

// Finish is the last step for every kernel.
func Finish(list []*ir.Stmt) []*ir.Stmt {
	list = simplify.Dead(legalize(simplify.List(list)))
	ir.Verify("finish", list)
	return list
}

// legalize spells out the operations on which Go, C and the IR disagree, so that
// printers have nothing to decide. Afterwards there is no floating-point minimum
// or maximum, and an integer division neither traps nor overflows.
func legalize(list []*ir.Stmt) []*ir.Stmt {
	return ir.Rewrite(list, func(b *ir.Builder, s *ir.Stmt) {
		b.Add(s.Map(func(e *ir.Expr) *ir.Expr {
			return e.Rewrite(func(e *ir.Expr) *ir.Expr {
				switch {
				case e.Type.IsFloat() && ir.Min <= e.Op && e.Op <= ir.MathMax:
					return extreme(b, e)
				case e.Type.IsInt() && (e.Op == ir.Div || e.Op == ir.Rem):
					return division(b, e)
				case e.Op == ir.Lane:
					return ir.Extract(b.Let("v", e.Args[0]), int(e.Bits))
				}
				return e
			})
		}))
	})
}

func division(b *ir.Builder, e *ir.Expr) *ir.Expr {
	if _, constant := e.Args[1].Int(); constant {
		return e
	}
	x, y := b.Let("x", e.Args[0]), b.Let("y", e.Args[1])
	number := func(v int64) *ir.Expr { return ir.Number(y.Type, v) }
	special, result := ir.Binary(ir.Eq, y, number(0)), number(0)
	if y.Type.IsSigned() {
		special = ir.Binary(ir.Or, special, ir.Binary(ir.Eq, y, number(-1)))
		if e.Op == ir.Div {
			result = ir.Times(x, y)
		}
	}
	special = b.Let("special", special)
	return ir.Choose(special, result, ir.Binary(e.Op, x, ir.Choose(special, number(1), y)))
}

func extreme(b *ir.Builder, e *ir.Expr) *ir.Expr {
	x, y := b.Let("x", e.Args[0]), b.Let("y", e.Args[1])
	k, greatest := e.Type.Kind, e.Op == ir.Max || e.Op == ir.MathMax
	beats := func(x, y *ir.Expr) *ir.Expr {
		if greatest {
			return ir.Binary(ir.Lt, y, x)
		}
		return ir.Binary(ir.Lt, x, y)
	}
	for range 2 {
		x, y = y, x
		// Against most constants one comparison does, since it is false for a NaN.
		if c := ir.Extract(y, 0); c.Op == ir.Const && c.Float() != 0 && math.Abs(c.Float()) <= math.MaxFloat64 {
			return ir.Choose(beats(y, x), y, x)
		}
	}
	// Each choice gives its second operand for a tie or a NaN. Of two zeros, the
	// minimum has either sign bit and the maximum both; a NaN's bits survive an or.
	first, second := b.Let("a", ir.Choose(beats(x, y), x, y)), b.Let("b", ir.Choose(beats(y, x), y, x))
	bits := func(e *ir.Expr) *ir.Expr { return ir.Cast(ir.Bitcast, k.Unsigned(), e) }
	r := ir.Binary(ir.Or, bits(first), bits(second))
	if greatest {
		r = ir.Binary(ir.Xor, r, ir.Binary(ir.And, ir.Binary(ir.Xor, bits(first), bits(second)), ir.Int(k.Unsigned(), -1<<(k.Bits()-1))))
	}
	r = ir.Cast(ir.Bitcast, k, r)
	if e.Op == ir.MathMin || e.Op == ir.MathMax {
		inf := ir.Identity(ir.Max, k)
		if greatest {
			inf = ir.Identity(ir.Min, k)
		}
		r = ir.Choose(ir.Binary(ir.Or, ir.Binary(ir.Eq, x, inf), ir.Binary(ir.Eq, y, inf)), inf, r)
	}
	return r
}
