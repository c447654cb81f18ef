package lower

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nugo-gpu/nugo/internal/ir"
	"github.com/nugo-gpu/nugo/internal/ir/interp"
)

var (
	data = &ir.Mem{Name: "m", Space: ir.Global}
	size = ir.NewInput("n", ir.I64)
)

func built(f func(b *ir.Builder)) []*ir.Stmt {
	var b ir.Builder
	f(&b)
	return b.List
}

func TestClaim(t *testing.T) {
	id := ir.Position(ir.GlobalID, 0)
	before := built(func(b *ir.Builder) { b.Store(data, ir.Times(id, ir.Long(8)), id) })
	after := Claim(before, size.Ref())
	assert.Equal(t, "for tile in 0..n claimed {\n\tm[(tile * 8)] = tile\n}\n", ir.Format(after))
	require.NoError(t, interp.Agree(before, after, interp.Case{Inputs: map[*ir.Var]int64{size: 7},
		Before: interp.Grid{Global: [3]int64{7}}, After: interp.Grid{Global: [3]int64{2}}}))
}

func TestFaultsAreRareAndDeferred(t *testing.T) {
	before := built(func(b *ir.Builder) {
		b.If(ir.Binary(ir.Lt, size.Ref(), ir.Long(0)), func() { b.Add(&ir.Stmt{Do: ir.Fault, Args: []*ir.Expr{ir.Long(1), ir.Long(2), ir.Long(3)}}) })
		b.If(ir.Binary(ir.Lt, size.Ref(), ir.Long(9)), func() { b.Store(data, ir.Long(0), size.Ref()) })
	})
	assert.Equal(t, "if (n < 0) rarely {\n\tfault 1, 2, 3 deferred\n}\nif (n < 9) {\n\tm[0] = n\n}\n", ir.Format(DeferFaults(RareFaults(before))))
}

func TestKeepOrder(t *testing.T) {
	sum := func(k ir.Kind) string {
		return ir.Format(KeepOrder(built(func(b *ir.Builder) {
			s := b.Decl("s", ir.Number(ir.Scalar(k), 0))
			b.For("k", ir.Long(0), size.Ref(), func(i *ir.Expr) { b.Assign(s, ir.Plus(s.Ref(), ir.To(k, i))) })
		})))
	}
	assert.Equal(t, "var s = 0\nfor k in 0..n in order {\n\ts = (s + float32(k))\n}\n", sum(ir.F32))
	assert.Equal(t, "var s = 0\nfor k in 0..n {\n\ts = (s + k)\n}\n", sum(ir.I64))
}

func TestOwnMath(t *testing.T) {
	before := built(func(b *ir.Builder) {
		b.Store(data, ir.Long(0), ir.Math("Exp", ir.Math("Sqrt", ir.To(ir.F64, size.Ref()))))
	})
	assert.Equal(t, "m[0] = nu.Exp(Sqrt(float64(n)))\n", ir.Format(OwnMath(before)))
	require.NoError(t, interp.Agree(before, OwnMath(before), interp.Case{}))
}

func TestAtomicsHave32Bits(t *testing.T) {
	for _, c := range []struct {
		op ir.Op
		k  ir.Kind
	}{{ir.Add, ir.I64}, {ir.Add, ir.U64}, {ir.And, ir.I64}, {ir.Or, ir.U64}, {ir.Xor, ir.I64}, {ir.Min, ir.I32}, {ir.Max, ir.U32}} {
		before := built(func(b *ir.Builder) {
			b.For("i", ir.Long(-20), ir.Long(20), func(i *ir.Expr) { // both signs, and many carries
				b.Add(&ir.Stmt{Do: ir.Update, Op: c.op, Mem: data, Args: []*ir.Expr{ir.Times(ir.Binary(ir.And, i, ir.Long(3)), ir.Long(8)),
					ir.To(c.k, ir.Times(i, ir.Long(0x5e3779b9)))}})
			})
		})
		after := Atomics(before, func(*ir.Mem) bool { return false })
		assert.False(t, ir.Contains(after, func(s *ir.Stmt) bool {
			return s.Do == ir.Loop || s.IsAccess() && (s.Do != ir.Atomic || s.Moved().Size() != 4)
		}),
			ir.Format(after))
		require.NoError(t, interp.Agree(before, after, interp.Case{}), "%v %v", c.op, c.k)
	}
}
