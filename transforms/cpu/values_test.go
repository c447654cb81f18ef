package cpu

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nugo-gpu/nugo/internal/ir"
	"github.com/nugo-gpu/nugo/internal/ir/interp"
)

func TestShareValues(t *testing.T) {
	m, n, zero := &ir.Mem{Name: "m", Space: ir.Global}, ir.NewInput("n", ir.I64), ir.NewInput("zero", ir.I64)
	var b ir.Builder
	sum := b.Decl("sum", ir.Long(0))
	b.For("y", ir.Long(0), n.Ref(), func(y *ir.Expr) {
		b.For("x", ir.Long(0), n.Ref(), func(x *ir.Expr) {
			row, column := b.Let("row", ir.Times(ir.Binary(ir.Min, y, ir.Long(2)), n.Ref())), ir.Binary(ir.Min, x, ir.Long(2))
			b.Assign(sum, ir.Binary(ir.Max, sum.Ref(), ir.Plus(row, column)))
			b.If(ir.Binary(ir.Ne, zero.Ref(), x), func() { b.Assign(sum, ir.Binary(ir.Div, n.Ref(), y)) })
			b.Store(m, ir.Times(ir.Plus(row, column), ir.Long(8)), ir.Binary(ir.Max, sum.Ref(), column))
		})
	})
	after := shareValues(b.List)
	assert.Equal(t, `var sum = 0
for y in 0..n {
	t := min(y, 2)
	t_2 := (t * n)
	for x in 0..n {
		t_3 := min(x, 2)
		sum = max(sum, (t_2 + t_3))
		if (zero != x) {
			sum = (n / y)
		}
		m[((t_2 + t_3) * 8)] = max(sum, t_3)
	}
}
`, ir.Format(after))
	require.NoError(t, interp.Agree(b.List, after, interp.Case{Inputs: map[*ir.Var]int64{n: 5, zero: 0}}))
}
