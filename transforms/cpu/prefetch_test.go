package cpu

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/nugo-gpu/nugo/internal/ir"
	"github.com/nugo-gpu/nugo/internal/ir/analysis"
	"github.com/nugo-gpu/nugo/internal/plan"
)

// A prefetch changes no result, so only the code shows whether it is there.
func TestOnlyRowsFromDataArePrefetched(t *testing.T) {
	operand := func(name string) *ir.Mem { return &ir.Mem{Name: name, Space: ir.Global, Operand: &plan.Operand{}} }
	starts, columns, x := operand("starts"), operand("columns"), operand("x")
	for fromData, want := range map[bool]int{true: 3, false: 0} {
		var b ir.Builder
		lo := ir.NewInput("lo", ir.I64).Ref()
		if fromData {
			lo = b.Load("lo", lo.Type, starts, ir.Long(0))
		}
		b.For("k", lo, ir.Long(100), func(k *ir.Expr) {
			column := b.Load("column", k.Type, columns, ir.Times(k, ir.Long(8)))
			b.Load("x", k.Type, x, ir.Times(column, ir.Long(8)))
		})
		code := ir.Format(prefetchRows(analysis.NewGraph(&ir.Func{}), b.List))
		assert.Equal(t, want, strings.Count(code, "prefetch columns["), code)
		assert.NotContains(t, code, "prefetch x")
	}
}
