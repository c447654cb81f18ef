package cpu

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/nugo-gpu/nugo/internal/ir"
	"github.com/nugo-gpu/nugo/internal/ir/analysis"
	"github.com/nugo-gpu/nugo/internal/ir/interp"
)

func TestLongLoops(t *testing.T) {
	n, from := ir.NewInput("n", ir.I64), ir.NewInput("from", ir.I64)
	a := &ir.Mem{Name: "a", Space: ir.Global, Stride: 8}
	g := analysis.NewGraph(&ir.Func{Params: []*ir.Param{{Var: n}, {Var: from}}})
	for work, stores := range map[int]int{1: 8 + 1, 60: 1} {
		var b ir.Builder
		sum := b.Decl("sum", ir.Long(0))
		b.For("j", ir.Long(0), n.Ref(), func(j *ir.Expr) {
			at := ir.Times(b.Let("i", ir.Plus(from.Ref(), j)), ir.Long(8))
			x := b.Load("x", ir.Scalar(ir.I64), a, at)
			for range work {
				x = b.Let("x", ir.Binary(ir.Xor, x, b.Let("sum", sum.Ref())))
			}
			b.Assign(sum, x)
			b.Store(a, at, x)
		})
		b.List[1].Info = &ir.LoopInfo{Long: true}
		after, found := long(g, b.List), 0
		ir.Verify("long", after)
		ir.Walk(after, func(s *ir.Stmt) {
			if s.Do == ir.Store {
				found++
			}
		})
		assert.Equal(t, stores, found)
		assert.NotContains(t, ir.Format(after), "for j ")
		for _, turns := range []int64{0, 1, 7, 8, 9, 26} {
			assert.NoError(t, interp.Agree(b.List, after, interp.Case{Inputs: map[*ir.Var]int64{n: turns}}))
		}
	}
}
