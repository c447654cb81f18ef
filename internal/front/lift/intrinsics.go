package lift

import (
	"go/ast"
	"slices"
	"strconv"
	"strings"

	"github.com/nugo-gpu/nugo/internal/ir"
)

// nativeMath lists the functions of package math that OpenCL has, with Go's
// special cases. All others are translated from their source.
var nativeMath = strings.Fields(`Abs Ceil Copysign FMA Floor Round RoundToEven Sqrt Trunc
	Acos Acosh Asin Asinh Atan Atan2 Atanh Cbrt Cos Cosh Erf Erfc Exp Exp2 Expm1 Hypot Log Log10 Log1p Log2 Pow Sin Sinh Tan Tanh`)

// intrinsic evaluates a call of a function that is not translated from its source.
func (l *lifter) intrinsic(c *closure, key string, args []value, at ast.Expr) (value, bool) {
	if c.fn.Pkg() == nil {
		return value{}, false
	}
	var results []*ir.Expr
	switch c.fn.Pkg().Path() {
	case "math":
		results = l.mathCall(key, args)
	case "math/bits":
		results = l.bitsCall(key, args)
	case "bytes", "strings", "internal/bytealg", "internal/stringslite":
		results = l.textCall(key, args, l.at(at))
	case "sync/atomic":
		results = l.atomicCall(key, args, l.at(at))
	case nuPath:
		return l.nuCall(c, key, args, at), true
	}
	var v value
	for i, e := range results {
		v.fields = append(v.fields, scalar(c.fn.Signature().Results().At(i).Type(), e))
	}
	if len(results) == 1 {
		v = v.fields[0]
	}
	return v, results != nil
}

func numbers(args []value) []*ir.Expr {
	list := make([]*ir.Expr, len(args))
	for i, a := range args {
		list[i] = a.num()
	}
	return list
}

func one(e *ir.Expr) []*ir.Expr { return []*ir.Expr{e} }

var bitcasts = map[string]ir.Kind{"Float64bits": ir.U64, "Float32bits": ir.U32, "Float64frombits": ir.F64, "Float32frombits": ir.F32}

func (l *lifter) mathCall(name string, args []value) []*ir.Expr {
	if k, ok := bitcasts[name]; ok {
		return one(ir.Cast(ir.Bitcast, k, args[0].num()))
	}
	switch name {
	case "Min":
		return one(ir.Binary(ir.MathMin, args[0].num(), args[1].num()))
	case "Max":
		return one(ir.Binary(ir.MathMax, args[0].num(), args[1].num()))
	case "IsNaN":
		return one(ir.Binary(ir.Ne, args[0].num(), args[0].num()))
	case "Sincos":
		x := l.Let("x", args[0].num())
		return []*ir.Expr{ir.Math("Sin", x), ir.Math("Cos", x)}
	case "Pow":
		if y := args[1].num(); y.Op == ir.Const && y.Float() == 2 {
			x := l.Let("x", args[0].num())
			return one(ir.Times(x, x))
		}
	}
	if slices.Contains(nativeMath, name) {
		return one(ir.Math(name, numbers(args)...))
	}
	return nil
}

func (l *lifter) bitsCall(name string, args []value) []*ir.Expr {
	if name == "Mul64" {
		x, y := l.Let("x", args[0].num()), l.Let("y", args[1].num())
		return []*ir.Expr{ir.Binary(ir.MulHigh, x, y), ir.Times(x, y)}
	}
	base := strings.TrimRight(name, "0123456789")
	if !slices.Contains([]string{"OnesCount", "Len", "LeadingZeros", "TrailingZeros"}, base) {
		return nil
	}
	width, err := strconv.Atoi(name[len(base):])
	if err != nil {
		width = 64
	}
	x := l.Let("x", args[0].num())
	if base == "TrailingZeros" {
		x = ir.Binary(ir.And, ir.Negate(x), ir.Minus(x, ir.Number(x.Type, 1)))
	}
	count := func(op ir.Op) *ir.Expr { return ir.To(ir.I64, ir.Unary(op, ir.To(ir.U64, x))) }
	switch base {
	case "Len":
		return one(ir.Minus(ir.Long(64), count(ir.LeadingZeros)))
	case "LeadingZeros":
		return one(ir.Minus(count(ir.LeadingZeros), ir.Long(64-width)))
	}
	return one(count(ir.PopCount))
}

func (l *lifter) atomicCall(name string, args []value, site *ir.Site) []*ir.Expr {
	if strings.Contains(name, ".") || len(args) == 0 || shapeOf(args[0].t) != pointerShape || !isInteger(elemOf(args[0].t)) {
		return nil
	}
	x := numbers(args[1:])
	switch verb := strings.TrimRight(name, "0123456789"); strings.TrimSuffix(strings.TrimSuffix(strings.TrimSuffix(verb, "ptr"), "Uint"), "Int") {
	case "Add":
		return one(ir.Plus(l.atomic(ir.Add, args[0], site, x...), x[0]))
	case "And":
		return one(l.atomic(ir.And, args[0], site, x...))
	case "Or":
		return one(l.atomic(ir.Or, args[0], site, x...))
	case "Swap":
		return one(l.atomic(ir.Const, args[0], site, x...))
	case "CompareAndSwap":
		return one(ir.Binary(ir.Eq, l.atomic(ir.Eq, args[0], site, x...), x[0]))
	case "Load":
		return one(l.atomic(ir.Or, args[0], site, ir.Int(kindOf(elemOf(args[0].t)), 0)))
	case "Store":
		l.atomic(ir.Const, args[0], site, x...)
		return []*ir.Expr{}
	}
	return nil
}

// atomic returns the value that was there before.
func (l *lifter) atomic(op ir.Op, pointer value, site *ir.Site, operands ...*ir.Expr) *ir.Expr {
	s := l.access(ir.Atomic, l.addressable(l.deref(pointer, site)), 0)
	s.Op, s.Var, s.Args = op, ir.NewVar("old", operands[0].Type), append(s.Args, operands...)
	return s.Var.Ref()
}
