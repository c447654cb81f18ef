package gpu

import (
	"github.com/nugo-gpu/nugo/internal/ir"
	"github.com/nugo-gpu/nugo/internal/ir/analysis"
	"github.com/nugo-gpu/nugo/transforms/draft"
	"github.com/nugo-gpu/nugo/transforms/nest"
	"github.com/nugo-gpu/nugo/transforms/reshape"
)

// NarrowOffsets computes offsets in 32 bits, which a GPU does in one instruction, where the host can show that they fit.
func NarrowOffsets(d draft.Draft) draft.Draft {
	list := reshape.Nested(d.Grid, d.Body)
	a := analysis.Analyze(d.Graph, list)
	var low func(e *ir.Expr) *ir.Expr
	low = func(e *ir.Expr) *ir.Expr {
		if e.Op == ir.Add || e.Op == ir.Sub || e.Op == ir.Mul {
			return ir.Binary(e.Op, low(e.Args[0]), low(e.Args[1]))
		}
		return ir.To(ir.U32, e)
	}
	fits := map[*ir.Mem]bool{}
	for _, m := range d.Func.Operands {
		fits[m] = m.Len != nil && !m.Operand.Cap && ir.Contains(list, func(s *ir.Stmt) bool { return s.Mem == m }) &&
			d.Require(d.Graph.LE(a.Range(ir.Times(m.Len, ir.Long(m.Stride))), d.Graph.Const(1<<32-1)), m.Name+" is under 4 GiB")
	}
	d.Body = nest.BodyOf(ir.Rewrite(list, func(b *ir.Builder, s *ir.Stmt) {
		if s.IsAccess() && fits[s.Mem] && a.Expand(s.Args[0]) != nil {
			s = s.Copy()
			s.Args[0] = ir.To(ir.I64, b.Let("at", low(a.Expand(s.Args[0]))))
		}
		b.Add(s)
	}), d.Grid)
	return d
}
