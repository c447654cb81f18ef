package interp_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nugo-gpu/nugo/internal/ir"
	"github.com/nugo-gpu/nugo/internal/ir/interp"
	"github.com/nugo-gpu/nugo/internal/plan"
)

var (
	long    = ir.Scalar(ir.I64)
	data    = &ir.Mem{Name: "data", Space: ir.Global}
	other   = &ir.Mem{Name: "other", Space: ir.Global}
	tile    = &ir.Mem{Name: "tile", Space: ir.Local, Size: 32}
	barrier = &ir.Stmt{Do: ir.Barrier}

	global, local = ir.Position(ir.GlobalID, 0), ir.Position(ir.LocalID, 0)
	twoGroups     = interp.Grid{Global: [3]int64{8}, Local: [3]int64{4}}
)

func word(i *ir.Expr) *ir.Expr { return ir.Times(i, ir.Long(8)) }

func build(f func(b *ir.Builder)) []*ir.Stmt {
	var b ir.Builder
	f(&b)
	return b.List
}

// run gives a list eight words of data, and returns them.
func run(list []*ir.Stmt, inputs map[*ir.Var]uint64, g interp.Grid) (words [8]uint64, err error) {
	memory := &interp.Memory{Bytes: make([]byte, 64)}
	m := interp.Machine{Inputs: inputs, Regions: map[*ir.Mem]interp.Region{data: memory.Region(0, 64)}, Limit: 1000}
	err = m.Run(interp.Compile(list), g)
	for i := range words {
		words[i] = memory.Word(ir.U64, int64(8*i))
	}
	return words, err
}

func TestOperationsAgreeWithFolding(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	draw := func(k ir.Kind) *ir.Expr {
		if k.IsFloat() {
			return ir.Float(k, []float64{0, math.Copysign(0, -1), math.NaN(), math.Inf(1), 1e-40, random.NormFloat64(), 100 * random.Float64()}[random.IntN(7)])
		}
		return ir.Int(k, []int64{0, -1, 1 << (k.Bits() - 1), int64(random.Uint64()), random.Int64N(9)}[random.IntN(5)])
	}
	shared := []ir.Op{ir.Add, ir.Sub, ir.Mul, ir.Div, ir.Min, ir.Max, ir.Eq, ir.Ne, ir.Lt, ir.Le, ir.Neg, ir.Convert}
	for range 20000 {
		k, ops := ir.I8+ir.Kind(random.IntN(10)), append(shared, ir.MathMin, ir.MathMax)
		if k.IsInt() {
			ops = append(shared, ir.Rem, ir.And, ir.Or, ir.Xor, ir.Shl, ir.Shr, ir.Not)
		}
		op, x, y, to := ops[random.IntN(len(ops))], draw(k), draw(k), ir.I8+ir.Kind(random.IntN(10))
		if op == ir.Shl || op == ir.Shr {
			y = ir.Int(k, random.Int64N(int64(k.Bits())))
		}
		apply := func(x, y *ir.Expr) *ir.Expr {
			switch op {
			case ir.Convert:
				return ir.To(to, x)
			case ir.Neg, ir.Not:
				return ir.Unary(op, x)
			}
			return ir.Binary(op, x, y)
		}
		a, b, want := ir.NewInput("a", k), ir.NewInput("b", k), apply(x, y)
		got, err := run(build(func(list *ir.Builder) { list.Store(data, ir.Long(0), ir.Word(apply(a.Ref(), b.Ref()))) }),
			map[*ir.Var]uint64{a: ir.Word(x).Bits, b: ir.Word(y).Bits}, interp.Grid{})
		require.NoError(t, err)
		require.True(t, interp.Equal(want.Type.Kind, got[0], ir.Word(want).Bits), "%v of %v %x and %x gives %x", op, k, x.Bits, y.Bits, got[0])
	}
}

func TestGroupsShareLocalMemoryAcrossBarriers(t *testing.T) {
	reverse := build(func(b *ir.Builder) {
		b.Store(tile, word(local), global)
		b.Add(barrier)
		b.Store(data, word(global), b.Load("x", long, tile, word(ir.Minus(ir.Long(3), local))))
	})
	for _, backward := range []bool{false, true} {
		g := twoGroups
		g.Backward = backward
		got, err := run(reverse, nil, g)
		require.NoError(t, err)
		assert.Equal(t, [8]uint64{3, 2, 1, 0, 7, 6, 5, 4}, got)
	}
}

func TestLanes(t *testing.T) {
	lanes := ir.Stairs(ir.Long(1), ir.Long(1), 4)
	got, err := run(build(func(b *ir.Builder) {
		b.Add(&ir.Stmt{Do: ir.Store, Mem: data, Args: []*ir.Expr{ir.Long(0), lanes, ir.Times(lanes, ir.Long(10))}})
		// The last lane would be out of range.
		b.Add(&ir.Stmt{Do: ir.Update, Op: ir.Add, Mem: data, Args: []*ir.Expr{word(ir.Times(lanes, ir.Long(2))), lanes},
			Mask: ir.Binary(ir.Lt, lanes, ir.Long(4))})
	}), nil, interp.Grid{})
	require.NoError(t, err)
	assert.Equal(t, [8]uint64{1, 10, 3, 20, 5, 30, 7, 40}, got)
}

func TestViolations(t *testing.T) {
	add := &ir.Stmt{Do: ir.Atomic, Op: ir.Add, Mem: data, Args: []*ir.Expr{ir.Long(0), ir.Long(1)}}
	first := func(b *ir.Builder, id *ir.Expr, then func()) { b.If(ir.Binary(ir.Eq, id, ir.Long(0)), then) }
	for name, c := range map[string]struct {
		code func(b *ir.Builder)
		want string
	}{
		"past the end":     {func(b *ir.Builder) { b.Load("x", long, data, word(ir.Plus(global, ir.Long(1)))) }, "offset 64 of data is outside"},
		"before the start": {func(b *ir.Builder) { b.Store(data, ir.Long(-8), global) }, "offset -8 of data is outside"},
		"in a last lane":   {func(b *ir.Builder) { b.Load("x", ir.Type{Kind: ir.I64, Lanes: 4}, data, ir.Long(40)) }, "offset 64"},
		"misaligned":       {func(b *ir.Builder) { b.Load("x", long, data, ir.Long(4)) }, "not aligned"},
		"unbound":          {func(b *ir.Builder) { b.Load("x", long, other, ir.Long(0)) }, "outside"},
		"what another group left in local memory": {func(b *ir.Builder) {
			first(b, global, func() { b.Store(tile, ir.Long(0), global) })
			b.Add(barrier)
			b.Load("x", long, tile, ir.Long(0))
		}, "undefined"},
		"what an earlier turn left in private memory": {func(b *ir.Builder) {
			own := &ir.Mem{Name: "own", Size: 8}
			b.For("i", ir.Long(0), ir.Long(2), func(i *ir.Expr) {
				b.Add(&ir.Stmt{Do: ir.Alloc, Mem: own})
				first(b, i, func() { b.Store(own, ir.Long(0), i) })
				b.Load("x", long, own, ir.Long(0))
			})
		}, "undefined"},
		"two writes": {func(b *ir.Builder) { b.Store(data, ir.Long(0), global) }, "a write at offset 0 of data races with a write"},
		"a missing barrier": {func(b *ir.Builder) {
			b.Store(tile, word(local), global)
			b.Load("x", long, tile, ir.Long(0))
		}, "a read at offset 0 of tile races with a write"},
		"a write after others' reads": {func(b *ir.Builder) {
			b.Load("x", long, data, ir.Long(0))
			first(b, ir.Minus(global, ir.Long(7)), func() { b.Store(data, ir.Long(0), global) })
		}, "races with a read"},
		"a barrier does not order groups": {func(b *ir.Builder) {
			first(b, global, func() { b.Store(data, ir.Long(0), global) })
			b.Add(barrier)
			b.Load("x", long, data, ir.Long(0))
		}, "group [1 0 0]"},
		"a local fence does not order global memory": {func(b *ir.Builder) {
			b.Store(data, word(global), global)
			b.Add(&ir.Stmt{Do: ir.Barrier, Manner: ir.LocalFence})
			b.Load("own", long, data, word(global))
			b.Load("other", long, data, word(ir.Binary(ir.Xor, global, ir.Long(1))))
		}, "in other :="},
		"claimed iterations may run anywhere": {func(b *ir.Builder) {
			b.For("tile", ir.Long(0), ir.Long(9), func(tile *ir.Expr) { b.Store(data, word(ir.Binary(ir.And, tile, ir.Long(7))), tile) })
			b.List[0].Manner = ir.Claimed
		}, "races with a write by another work-item, by work-item [0 0 0] of group [0 0 0]"},
		"a plain read among atomics": {func(b *ir.Builder) { b.Add(add); b.Load("x", long, data, ir.Long(0)) }, "races with"},
		"atomics alone":              {func(b *ir.Builder) { b.Add(add) }, ""},
		"a barrier in a branch":      {func(b *ir.Builder) { first(b, local, func() { b.Add(barrier) }) }, "only part of a group"},
		"a barrier in an uneven loop": {func(b *ir.Builder) {
			b.For("i", ir.Long(0), local, func(*ir.Expr) { b.Add(barrier) })
		}, "only part of a group"},
		"no end": {func(b *ir.Builder) { b.While(ir.Truth(true), func(*ir.Label) {}) }, "does not end"},
	} {
		if _, err := run(build(c.code), nil, twoGroups); c.want == "" {
			assert.NoError(t, err, name)
		} else {
			assert.ErrorContains(t, err, c.want, name)
		}
	}
}

func TestSelectionAndFaultFollowIterationsInAnyOrder(t *testing.T) {
	targets := []*ir.Param{{Var: ir.NewInput("best", ir.I64)}, {Var: ir.NewInput("at", ir.I64)}}
	earliest, latest := &ir.Reduction{Op: ir.Lt, Greatest: true, Targets: targets}, &ir.Reduction{Op: ir.Le, Greatest: true, Targets: targets}
	program := interp.Compile(build(func(b *ir.Builder) {
		for _, r := range []*ir.Reduction{earliest, latest} {
			b.Add(&ir.Stmt{Do: ir.Reduce, Reduction: r, Args: []*ir.Expr{local, global, global}})
		}
		b.If(ir.Binary(ir.Lt, ir.Long(1), local), func() { b.Add(&ir.Stmt{Do: ir.Fault, ID: 5, Args: []*ir.Expr{global, local, local}}) })
	}))
	for _, backward := range []bool{false, true} {
		m, g := interp.Machine{}, twoGroups
		g.Backward = backward
		require.NoError(t, m.Run(program, g))
		assert.Equal(t, []uint64{3, 3}, m.Results[earliest].Words)
		assert.Equal(t, []uint64{3, 7}, m.Results[latest].Words)
		assert.Equal(t, &plan.Fault{Iteration: 2, Check: 5, X: 2, Y: 2}, m.Fault)
	}
}

func TestAgreeSeesALoadMovedAcrossAnAlias(t *testing.T) {
	at := word(ir.NewInput("i", ir.I64).Ref())
	before := build(func(b *ir.Builder) {
		x := b.Load("x", long, data, at)
		b.Store(other, at, ir.Long(-1))
		b.Store(data, at, ir.Plus(x, ir.Long(1)))
	})
	after := []*ir.Stmt{before[1], before[0], before[2]}
	assert.NoError(t, interp.Agree(before, after, interp.Case{}))
	assert.NoError(t, interp.Agree(before, after, interp.Case{Overlaps: map[*ir.Mem]interp.Overlap{other: {With: data, Bytes: 8}}}))
	assert.ErrorContains(t, interp.Agree(before, after, interp.Case{Overlaps: map[*ir.Mem]interp.Overlap{other: {With: data}}}), "data has 0 at offset")
	assert.ErrorContains(t, interp.Agree(before, after, interp.Case{Sizes: map[*ir.Mem]int64{other: 0}}), "before: a write")
}
