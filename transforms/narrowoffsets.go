package transforms

import (
	"github.com/nugo-gpu/nugo/internal/ir"
	"github.com/nugo-gpu/nugo/internal/ir/analysis"
)

// narrowOffsets computes offsets in 32 bits, which a GPU does in one instruction, where the host can show that they fit.
func (n *work) narrowOffsets(list []*ir.Stmt) []*ir.Stmt {
	a := analysis.Analyze(n.Graph, list)
	var low func(e *ir.Expr) *ir.Expr
	low = func(e *ir.Expr) *ir.Expr {
		if e.Op == ir.Add || e.Op == ir.Sub || e.Op == ir.Mul {
			return ir.Binary(e.Op, low(e.Args[0]), low(e.Args[1]))
		}
		return ir.To(ir.U32, e)
	}
	fits := map[*ir.Mem]bool{}
	for _, m := range n.Func.Operands {
		fits[m] = m.Len != nil && !m.Operand.Cap && ir.Contains(list, func(s *ir.Stmt) bool { return s.Mem == m }) &&
			n.Require(n.Graph.LE(a.Range(ir.Times(m.Len, ir.Long(m.Stride))), n.Graph.Const(1<<32-1)), m.Name+" is under 4 GiB")
	}
	return ir.Rewrite(list, func(b *ir.Builder, s *ir.Stmt) {
		if s.IsAccess() && fits[s.Mem] && a.Expand(s.Args[0]) != nil {
			s = s.Copy()
			s.Args[0] = ir.To(ir.I64, b.Let("at", low(a.Expand(s.Args[0]))))
		}
		b.Add(s)
	})
}
