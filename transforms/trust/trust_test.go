package trust

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nugo-gpu/nugo/internal/ir"
	"github.com/nugo-gpu/nugo/internal/ir/analysis"
)

func TestOnlyMemoryInDoubtIsReported(t *testing.T) {
	at, out := &ir.Mem{Name: "at", Space: ir.Global}, &ir.Mem{Name: "out", Space: ir.Global}
	f := &ir.Func{First: ir.NewInput("first", ir.I64), Count: ir.NewInput("count", ir.I64)}
	var b ir.Builder
	b.For("i", f.First.Ref(), ir.Plus(f.First.Ref(), f.Count.Ref()), func(i *ir.Expr) {
		b.Store(out, b.Load("x", ir.Scalar(ir.I64), at, i), i)
		b.Add(&ir.Stmt{Do: ir.Print, ID: 7, Args: []*ir.Expr{i}})
	})
	loop := b.List[0]
	loop.Info, f.Body = &ir.LoopInfo{Site: &ir.Site{Text: "i"}, Marked: true, Declared: true}, b.List

	doubts := []analysis.Trust{{Loop: loop, Write: loop.Body[1], Other: loop.Body[1]}}
	body, accesses := Report(f, analysis.NewGraph(f), doubts, func(n *ir.Expr) *ir.Expr { return ir.Plus(n, ir.Long(5)) })
	require.Len(t, accesses, 1)
	assert.Equal(t, out, accesses[0].Mem)
	assert.Equal(t, `i := globalid0()
x := at[i]
print 0, uint64(x), uint64(i), uint64((i + 5))
out[x] = i
`, ir.Format(body))
}
