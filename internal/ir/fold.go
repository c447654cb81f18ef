package ir

import (
	"cmp"
	"math"
	"math/bits"
)

func foldBinary(op Op, a, b *Expr) *Expr {
	k := a.Type.Kind
	switch {
	case k.IsFloat():
		return foldFloat(op, k, a.Float(), b.Float())
	case k.IsSigned():
		return foldInt(op, k, int64(a.Bits), int64(b.Bits))
	}
	return foldInt(op, k, a.Bits, b.Bits)
}

func foldCompare[T cmp.Ordered](op Op, x, y T) *Expr {
	return Truth(op == Eq && x == y || op == Ne && x != y || op == Lt && x < y || op == Le && x <= y)
}

// foldFloat computes in float64. Rounding that again gives the float32 result
// for each of these operations, since float64 has over twice the precision.
func foldFloat(op Op, k Kind, x, y float64) *Expr {
	var r float64
	switch op {
	case Add:
		r = x + y
	case Sub:
		r = x - y
	case Mul:
		r = x * y
	case Div:
		r = x / y
	case Min:
		r = min(x, y)
	case Max:
		r = max(x, y)
	case MathMin:
		r = math.Min(x, y)
	case MathMax:
		r = math.Max(x, y)
	default:
		return foldCompare(op, x, y)
	}
	return Float(k, r)
}

func foldInt[T int64 | uint64](op Op, k Kind, x, y T) *Expr {
	var r T
	switch op {
	case Add:
		r = x + y
	case Sub:
		r = x - y
	case Mul:
		r = x * y
	case Div:
		if y != 0 {
			r = x / y
		}
	case Rem:
		if y != 0 {
			r = x % y
		}
	case And:
		r = x & y
	case Or:
		r = x | y
	case Xor:
		r = x ^ y
	case Shl:
		r = x << uint64(y)
	case Shr:
		r = x >> uint64(y)
	case Min:
		r = min(x, y)
	case Max:
		r = max(x, y)
	case MulHigh:
		hi, _ := bits.Mul64(uint64(x), uint64(y))
		r = T(hi)
	default:
		return foldCompare(op, x, y)
	}
	return Int(k, int64(r))
}

func foldUnary(op Op, a *Expr) *Expr {
	k := a.Type.Kind
	switch {
	case k.IsFloat():
		return Float(k, -a.Float())
	case k == Bool:
		return Truth(a.Bits == 0)
	case op == Neg:
		return Int(k, -int64(a.Bits))
	case op == PopCount:
		return Int(k, int64(bits.OnesCount64(a.Bits)))
	case op == LeadingZeros:
		return Int(k, int64(bits.LeadingZeros64(a.Bits)))
	}
	return Int(k, ^int64(a.Bits))
}

func foldCast(op Op, k Kind, a *Expr) *Expr {
	from := a.Type.Kind
	switch {
	case op == Bitcast && k == F32:
		return Float(k, float64(math.Float32frombits(uint32(a.Bits))))
	case op == Bitcast && k == F64:
		return Float(k, a.Float())
	case op == Bitcast && from == F32:
		return Int(k, int64(math.Float32bits(float32(a.Float()))))
	case op == Bitcast, !from.IsFloat() && !k.IsFloat():
		return Int(k, int64(a.Bits))
	case from.IsFloat() && k.IsFloat():
		return Float(k, a.Float())
	case from.IsFloat() && k == U64:
		return Int(k, int64(uint64(a.Float())))
	case from.IsFloat():
		return Int(k, int64(a.Float()))
	case from == U64:
		return floatOf(k, a.Bits)
	}
	return floatOf(k, int64(a.Bits))
}

// floatOf rounds once; going through float64 could round a float32 twice.
func floatOf[T int64 | uint64](k Kind, v T) *Expr {
	if k == F32 {
		return Float(k, float64(float32(v)))
	}
	return Float(k, float64(v))
}
