package interp

import (
	"math"
	"math/bits"
	"strings"

	"github.com/nugo-gpu/nugo/internal/ir"
)

// The arithmetic here shares nothing with the IR's folding of constants, so that each checks the other.

// spare has the bits of a word that each kind does not use.
var spare = func() (table [16]uint8) {
	for k := ir.Bool; k <= ir.Tag; k++ {
		table[k] = uint8(64 - k.Bits())
	}
	return table
}()

// wrap extends the low bits of x to a word of kind k.
func wrap(k ir.Kind, x uint64) uint64 {
	n := spare[k&15] & 63
	if k.IsSigned() {
		return uint64(int64(x<<n) >> n)
	}
	return x << n >> n
}

func truth(b bool) uint64 {
	if b {
		return 1
	}
	return 0
}

func toFloat(k ir.Kind, x uint64) float64 {
	if k == ir.F32 {
		return float64(math.Float32frombits(uint32(x)))
	}
	return math.Float64frombits(x)
}

func fromFloat(k ir.Kind, x float64) uint64 {
	if k == ir.F32 {
		return uint64(math.Float32bits(float32(x)))
	}
	return math.Float64bits(x)
}

// Equal reports whether two words of kind k are the same value. All NaNs count as one.
func Equal(k ir.Kind, x, y uint64) bool {
	return wrap(k, x) == wrap(k, y) || k.IsFloat() && math.IsNaN(toFloat(k, x)) && math.IsNaN(toFloat(k, y))
}

// Value returns a word of kind k as a Go number, for printing.
func Value(k ir.Kind, x uint64) any {
	switch {
	case k.IsFloat():
		return toFloat(k, x)
	case k.IsSigned():
		return int64(wrap(k, x))
	}
	return wrap(k, x)
}

func less(k ir.Kind, x, y uint64) bool {
	if k.IsSigned() {
		return int64(x) < int64(y)
	}
	return x < y
}

// binary returns x op y, for operands of kind k.
func binary(op ir.Op, k ir.Kind, x, y uint64) uint64 {
	if k.IsFloat() {
		return floatBinary(op, k, toFloat(k, x), toFloat(k, y))
	}
	switch op {
	case ir.Add:
		return wrap(k, x+y)
	case ir.Sub:
		return wrap(k, x-y)
	case ir.Mul:
		return wrap(k, x*y)
	case ir.Div, ir.Rem:
		return divide(op, k, x, y)
	case ir.And:
		return x & y
	case ir.Or:
		return x | y
	case ir.Xor:
		return x ^ y
	case ir.Shl: // a count that is too large is masked, as in C, which shows a missing guard
		return wrap(k, x<<(y&uint64(k.Bits()-1)))
	case ir.Shr:
		if y &= uint64(k.Bits() - 1); k.IsSigned() {
			return uint64(int64(x) >> y)
		}
		return x >> y
	case ir.Min, ir.Max:
		if less(k, x, y) == (op == ir.Min) {
			return x
		}
		return y
	case ir.MulHigh:
		high, low := bits.Mul64(x, y)
		return high | low>>k.Bits()
	case ir.Eq:
		return truth(x == y)
	case ir.Ne:
		return truth(x != y)
	case ir.Lt:
		return truth(less(k, x, y))
	case ir.Le:
		return truth(!less(k, y, x))
	}
	panic("interp: no operation " + op.String() + " on " + k.String())
}

func divide(op ir.Op, k ir.Kind, x, y uint64) uint64 {
	switch {
	case y == 0:
		return 0
	case k.IsSigned() && op == ir.Div:
		return wrap(k, uint64(int64(x)/int64(y)))
	case k.IsSigned():
		return uint64(int64(x) % int64(y))
	case op == ir.Div:
		return x / y
	}
	return x % y
}

// floatBinary computes in float64, which has so many more bits than float32 that rounding twice does no harm.
func floatBinary(op ir.Op, k ir.Kind, x, y float64) uint64 {
	switch op {
	case ir.Add:
		return fromFloat(k, x+y)
	case ir.Sub:
		return fromFloat(k, x-y)
	case ir.Mul:
		return fromFloat(k, x*y)
	case ir.Div:
		return fromFloat(k, x/y)
	case ir.Min:
		return fromFloat(k, min(x, y))
	case ir.Max:
		return fromFloat(k, max(x, y))
	case ir.MathMin:
		return fromFloat(k, math.Min(x, y))
	case ir.MathMax:
		return fromFloat(k, math.Max(x, y))
	case ir.Eq:
		return truth(x == y)
	case ir.Ne:
		return truth(x != y)
	case ir.Lt:
		return truth(x < y)
	case ir.Le:
		return truth(x <= y)
	}
	panic("interp: no operation " + op.String() + " on " + k.String())
}

// unary returns op x, of kind k, for an x of kind from.
func unary(op ir.Op, k, from ir.Kind, x uint64) uint64 {
	switch op {
	case ir.Convert, ir.Exact:
		return convert(k, from, x)
	case ir.Bitcast:
		return wrap(k, x)
	case ir.Neg:
		if k.IsFloat() {
			return x ^ 1<<(k.Bits()-1)
		}
		return wrap(k, -x)
	case ir.Not:
		if k == ir.Bool {
			return x ^ 1
		}
		return wrap(k, ^x)
	case ir.PopCount:
		return uint64(bits.OnesCount64(wrap(k.Unsigned(), x)))
	case ir.LeadingZeros:
		return uint64(bits.LeadingZeros64(wrap(k.Unsigned(), x)) - 64 + k.Bits())
	}
	panic("interp: no operation " + op.String() + " on " + k.String())
}

func convert(k, from ir.Kind, x uint64) uint64 {
	switch {
	case from.IsFloat() && k.IsFloat():
		return fromFloat(k, toFloat(from, x))
	case from.IsFloat() && k == ir.U64:
		return uint64(toFloat(from, x))
	case from.IsFloat():
		return wrap(k, uint64(int64(toFloat(from, x))))
	case k.IsFloat() && from == ir.U64:
		return floatOf(k, x)
	case k.IsFloat():
		return floatOf(k, int64(x))
	}
	return wrap(k, x)
}

func floatOf[T int64 | uint64](k ir.Kind, x T) uint64 {
	if k == ir.F32 {
		return uint64(math.Float32bits(float32(x)))
	}
	return math.Float64bits(float64(x))
}

// A function is one that an ir.Call may name.
type function struct {
	one func(x float64) float64
	two func(x, y float64) float64
}

var functions = map[string]*function{
	"Abs": {one: math.Abs}, "Ceil": {one: math.Ceil}, "Floor": {one: math.Floor}, "Round": {one: math.Round},
	"RoundToEven": {one: math.RoundToEven}, "Sqrt": {one: math.Sqrt}, "Trunc": {one: math.Trunc},
	"Acos": {one: math.Acos}, "Acosh": {one: math.Acosh}, "Asin": {one: math.Asin}, "Asinh": {one: math.Asinh},
	"Atan": {one: math.Atan}, "Atanh": {one: math.Atanh}, "Cbrt": {one: math.Cbrt}, "Cos": {one: math.Cos},
	"Cosh": {one: math.Cosh}, "Erf": {one: math.Erf}, "Erfc": {one: math.Erfc}, "Exp": {one: math.Exp},
	"Exp2": {one: math.Exp2}, "Expm1": {one: math.Expm1}, "Log": {one: math.Log}, "Log10": {one: math.Log10},
	"Log1p": {one: math.Log1p}, "Log2": {one: math.Log2}, "Sin": {one: math.Sin}, "Sinh": {one: math.Sinh},
	"Tan": {one: math.Tan}, "Tanh": {one: math.Tanh},
	"Atan2": {two: math.Atan2}, "Copysign": {two: math.Copysign}, "Hypot": {two: math.Hypot}, "Pow": {two: math.Pow},
	"InverseSqrt": {one: func(x float64) float64 { return 1 / math.Sqrt(x) }},
	"FMA":         {},
}

func lookup(name string) *function {
	if name = strings.TrimPrefix(name, ir.OwnMath); functions[name] == nil {
		panic("interp: no function " + name)
	}
	return functions[name]
}

// call returns f's value for the given lane of an instruction's operands.
func (in *instruction) call(frame []uint64, lane int32) uint64 {
	arg := func(r register) float64 { return toFloat(in.kind, frame[r+lane]) }
	switch f := in.function; {
	case f.one != nil:
		return fromFloat(in.kind, f.one(arg(in.a)))
	case f.two != nil:
		return fromFloat(in.kind, f.two(arg(in.a), arg(in.b)))
	}
	return fromFloat(in.kind, math.FMA(arg(in.a), arg(in.b), arg(in.c)))
}
