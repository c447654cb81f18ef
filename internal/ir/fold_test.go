package ir_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/nugo-gpu/nugo/internal/ir"
)

type integer interface {
	int8 | int16 | int32 | int64 | uint8 | uint16 | uint32 | uint64
}

// edgy returns bits that are often at the end of some type's range.
func edgy(r *rand.Rand) int64 {
	if r.IntN(4) == 0 {
		return int64(r.Uint64())
	}
	return []int64{0, 1 << 7, 1 << 8, 1 << 15, 1 << 16, 1 << 31, 1 << 32, math.MinInt64, 0, 0}[r.IntN(10)] + r.Int64N(5) - 2
}

// A term is an expression over one variable, and Go's value for it.
type term[T any] struct {
	e *ir.Expr
	v T
}

func integerTerm[T integer](r *rand.Rand, x term[T], depth int) term[T] {
	k := x.e.Type.Kind
	if depth == 0 && r.IntN(2) == 0 {
		return x
	} else if depth == 0 {
		c := edgy(r)
		return term[T]{ir.Int(k, c), T(c)}
	}
	a, b := integerTerm(r, x, r.IntN(depth)), integerTerm(r, x, r.IntN(depth))
	var quotient, remainder T
	if b.v != 0 {
		quotient, remainder = a.v/b.v, a.v%b.v
	}
	pick := func(cond bool, yes, no T) T { return map[bool]T{true: yes, false: no}[cond] }
	op := func(op ir.Op) *ir.Expr { return ir.Binary(op, a.e, b.e) }
	n := r.Int64N(int64(k.Bits()))
	all := []term[T]{
		{op(ir.Add), a.v + b.v}, {op(ir.Sub), a.v - b.v}, {op(ir.Mul), a.v * b.v}, {op(ir.Div), quotient}, {op(ir.Rem), remainder},
		{op(ir.And), a.v & b.v}, {op(ir.Or), a.v | b.v}, {op(ir.Xor), a.v ^ b.v}, {op(ir.Min), min(a.v, b.v)}, {op(ir.Max), max(a.v, b.v)},
		{ir.Binary(ir.Shl, a.e, ir.Int(k, n)), a.v << n}, {ir.Binary(ir.Shr, a.e, ir.Int(k, n)), a.v >> n},
		{ir.Unary(ir.Neg, a.e), -a.v}, {ir.Unary(ir.Not, a.e), ^a.v},
		{ir.Choose(op(ir.Lt), a.e, b.e), pick(a.v < b.v, a.v, b.v)},
		{ir.Choose(ir.Negate(op(ir.Le)), a.e, x.e), pick(a.v > b.v, a.v, x.v)},
		{ir.Choose(ir.Negate(op(ir.Eq)), b.e, x.e), pick(a.v != b.v, b.v, x.v)},
		{ir.To(k, ir.To(ir.I8, a.e)), T(int8(a.v))}, {ir.To(k, ir.To(ir.U16, ir.To(ir.I8, a.e))), T(uint16(int8(a.v)))},
		{ir.To(k, ir.To(ir.I32, ir.To(ir.U8, a.e))), T(int32(uint8(a.v)))}, {ir.To(k, ir.To(ir.U32, a.e)), T(uint32(a.v))},
	}
	return all[r.IntN(len(all))]
}

// Identities apply while the variable is unknown, and folding does the rest once it is replaced.
func integersFoldAsInGo[T integer](t *testing.T, k ir.Kind) {
	r := rand.New(rand.NewPCG(1, uint64(k)))
	for range 2000 {
		x, bits := ir.NewInput("x", k), edgy(r)
		whole := integerTerm(r, term[T]{x.Ref(), T(bits)}, 4)
		got := whole.e.Replace(map[*ir.Var]*ir.Expr{x: ir.Int(k, bits)})
		if !got.Is(int64(whole.v)) {
			t.Fatalf("%v x = %v: want %v from\n%s", k, T(bits), whole.v, ir.Format([]*ir.Stmt{{Do: ir.Print, Args: []*ir.Expr{whole.e, got}}}))
		}
		require.Equal(t, float64(float32(T(bits))), ir.To(ir.F32, ir.Int(k, bits)).Float())
		require.Equal(t, float64(T(bits)), ir.To(ir.F64, ir.Int(k, bits)).Float())
	}
}

func TestIntegersFoldAsInGo(t *testing.T) {
	integersFoldAsInGo[int8](t, ir.I8)
	integersFoldAsInGo[int16](t, ir.I16)
	integersFoldAsInGo[int32](t, ir.I32)
	integersFoldAsInGo[int64](t, ir.I64)
	integersFoldAsInGo[uint8](t, ir.U8)
	integersFoldAsInGo[uint16](t, ir.U16)
	integersFoldAsInGo[uint32](t, ir.U32)
	integersFoldAsInGo[uint64](t, ir.U64)
}

func floatsFoldAsInGo[T float32 | float64](t *testing.T, k ir.Kind) {
	r := rand.New(rand.NewPCG(2, uint64(k)))
	special := []float64{0, math.Copysign(0, -1), 1, math.Inf(1), math.Inf(-1), math.NaN(), math.MaxFloat32, math.SmallestNonzeroFloat32}
	draw := func() T {
		if r.IntN(2) == 0 {
			return T(special[r.IntN(len(special))])
		}
		return T(r.NormFloat64())
	}
	for range 2000 {
		x, a, b := ir.NewInput("x", k), draw(), draw()
		fold := func(e *ir.Expr) *ir.Expr { return e.Replace(map[*ir.Var]*ir.Expr{x: ir.Float(k, float64(a))}) }
		op := func(op ir.Op) *ir.Expr { return ir.Binary(op, x.Ref(), ir.Float(k, float64(b))) }
		for o, want := range map[ir.Op]T{ir.Add: a + b, ir.Sub: a - b, ir.Mul: a * b, ir.Div: a / b, ir.Min: min(a, b), ir.Max: max(a, b)} {
			got := fold(op(o)).Float()
			if math.Float64bits(got) != math.Float64bits(float64(want)) && (!math.IsNaN(got) || !math.IsNaN(float64(want))) {
				t.Fatalf("%v: %v %v %v is %v, not %v", k, a, o, b, want, got)
			}
		}
		for o, want := range map[ir.Op]bool{ir.Eq: a == b, ir.Ne: a != b, ir.Lt: a < b, ir.Le: a <= b} {
			require.Equal(t, want, fold(op(o)).Is(1), "%v %v %v", a, o, b)
			require.Equal(t, !want, fold(ir.Negate(op(o))).Is(1), "not %v %v %v", a, o, b)
		}
	}
}

func TestFloatsFoldAsInGo(t *testing.T) {
	floatsFoldAsInGo[float32](t, ir.F32)
	floatsFoldAsInGo[float64](t, ir.F64)
}

func TestFloat64IsDroppedOnlyWhereThatIsAllowed(t *testing.T) {
	wide := ir.To(ir.F64, ir.NewInput("x", ir.F32).Ref())
	needsFloat64 := func(e *ir.Expr) bool { return e.Has(func(e *ir.Expr) bool { return e.Type.Kind == ir.F64 }) }
	require.False(t, needsFloat64(ir.To(ir.F32, ir.Math("Sqrt", ir.Math("Abs", wide)))))
	require.False(t, needsFloat64(ir.Binary(ir.Lt, wide, ir.Float(ir.F64, 0.5))))
	require.True(t, needsFloat64(ir.Binary(ir.Lt, wide, ir.Float(ir.F64, 0.1))), "0.1 is not a float32")
	require.True(t, needsFloat64(ir.To(ir.F32, ir.Math("Floor", ir.Math("Sqrt", wide)))), "the root would be rounded first")
	require.True(t, needsFloat64(ir.To(ir.F32, ir.Math("FMA", wide, wide, wide))), "Go rounds twice")
}
