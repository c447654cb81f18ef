package transforms

import (
	"slices"

	"github.com/nugo-gpu/nugo/internal/ir"
	"github.com/nugo-gpu/nugo/internal/ir/analysis"
	"github.com/nugo-gpu/nugo/transforms/machine"
	"github.com/nugo-gpu/nugo/transforms/prove"
	"github.com/nugo-gpu/nugo/transforms/vector"
)

func (n *work) chooseEnds(a *analysis.Analysis, loop *ir.Stmt, c *vector.Choice) vector.Ends {
	e := vector.Ends{Phase: n.findPhase(a, loop), Period: machine.RegisterBytes / elementSize(loop.Body)}
	const largest = 300 // operations that are worth compiling once more
	switch {
	case ir.Size(c.Body) > largest, len(n.Grid) == 1 && loop.Var == n.Grid[0].Var: // a lone marked loop has one remainder in all
	case slices.ContainsFunc(c.Sums, func(s *vector.Sum) bool { return !s.Ordered }):
		e.Tail = c.Lanes // which the partial sums have
	default:
		e.Tail = min(int(e.Period), c.Lanes)
		// Overlap needs distinct operands, which rules out a call in place. A stencil cannot be called so anyway.
		e.Overlap = n.Test && (n.Distinct || readsNeighbours(c.Body)) && !prove.Rewrites(c.Body) && !ir.Does(c.Body, ir.Check, ir.Reduce, ir.Update) &&
			!ir.Contains(c.Body, func(s *ir.Stmt) bool { return s.Writes() && s.Mem.Space != ir.Global })
	}
	return e
}

func readsNeighbours(list []*ir.Stmt) bool {
	loads := map[*ir.Mem]int{}
	return ir.Contains(list, func(s *ir.Stmt) bool {
		if s.Do == ir.Load && s.Mem.Stride == s.Moved().Size() {
			loads[s.Mem]++
		}
		return loads[s.Mem] > 1
	})
}

// findPhase returns the phase of a loop that does little but move memory, or nil.
// It is that of the first row, so that rows can still run as one.
func (n *work) findPhase(a *analysis.Analysis, loop *ir.Stmt) *ir.Expr {
	i := slices.IndexFunc(loop.Body, func(s *ir.Stmt) bool { return s.Do == ir.Store && s.Mem.Operand != nil })
	if i < 0 || machine.ListCost(loop.Body) > 40 || !a.FromIndices(loop.Body[i].Args[0]) {
		return nil
	}
	store, size := loop.Body[i], elementSize(loop.Body)
	offset, zeros := a.Expand(store.Args[0]), map[*ir.Var]*ir.Expr{}
	if stride, _ := a.Stride(store.Args[0], loop); offset == nil || stride != size || store.Moved().Size() != size {
		return nil
	}
	for _, s := range a.At(store).Loops {
		if s.Do == ir.For {
			zeros[s.Var] = ir.Long(0)
		}
	}
	phase := ir.Binary(ir.Div, offset.Replace(zeros), ir.Long(size))
	if lo := loop.Args[0]; phase.Is(0) && (lo.Is(0) || lo.Var == n.Func.First) {
		return nil
	}
	return phase
}
