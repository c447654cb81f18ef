package transforms

import (
	"slices"

	"github.com/nugo-gpu/nugo/internal/ir"
	"github.com/nugo-gpu/nugo/internal/ir/analysis"
)

// ends says how a loop in lanes starts and finishes. In a short row, single iterations there can take longer than all the blocks.
//
//	1..127 in blocks of 32  =>  8..104 in blocks of 32, aligned; then blocks of 8 at 1, 104, 112 and 119
type ends struct {
	// tail, if not 0, is the lanes of the narrower blocks that take what the whole ones leave.
	tail int
	// overlap says that those may repeat iterations, and so leave nothing.
	overlap bool
	// phase, if not nil, is the element that the loop's store would reach with its counter at 0; and a register holds period elements.
	phase  *ir.Expr
	period int64
}

func (n *nest) chooseEnds(a *analysis.Analysis, loop *ir.Stmt, c *laneChoice) ends {
	e := ends{phase: n.findPhase(a, loop), period: registerBytes / elementSize(loop.Body)}
	const largest = 300 // operations that are worth compiling once more
	switch {
	case ir.Size(c.body) > largest, len(n.grid) == 1 && loop.Var == n.grid[0].Var: // a lone marked loop has one remainder in all
	case slices.ContainsFunc(c.sums, func(s *sum) bool { return !s.ordered }):
		e.tail = c.lanes // which the partial sums have
	default:
		e.tail = min(int(e.period), c.lanes)
		// Overlap needs distinct operands, which rules out a call in place. A stencil cannot be called so anyway.
		e.overlap = n.test && (n.distinct || readsNeighbours(c.body)) && !rewrites(c.body) && !ir.Does(c.body, ir.Check, ir.Reduce, ir.Update) &&
			!ir.Contains(c.body, func(s *ir.Stmt) bool { return s.Writes() && s.Mem.Space != ir.Global })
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
func (n *nest) findPhase(a *analysis.Analysis, loop *ir.Stmt) *ir.Expr {
	i := slices.IndexFunc(loop.Body, func(s *ir.Stmt) bool { return s.Do == ir.Store && s.Mem.Operand != nil })
	if i < 0 || listCost(loop.Body) > 40 || !a.FromIndices(loop.Body[i].Args[0]) {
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
	if lo := loop.Args[0]; phase.Is(0) && (lo.Is(0) || lo.Var == n.f.First) {
		return nil
	}
	return phase
}

// aligned returns the iteration from which stores no longer straddle cache lines, if the loop is long enough to repay reaching it.
// Large slices start on a page, so the element's number tells.
func (e *ends) aligned(b *ir.Builder, lo, hi *ir.Expr) *ir.Expr {
	if e.phase == nil {
		return lo
	}
	long := int64(256)
	if e.overlap {
		long = 8 * e.period
	}
	head := ir.Binary(ir.And, ir.Unary(ir.Neg, ir.Plus(e.phase, lo)), ir.Long(e.period-1))
	if e.overlap {
		head = ir.Binary(ir.Min, head, ir.Long(e.tail))
	}
	return b.Let("aligned", ir.Plus(lo, ir.Choose(ir.Binary(ir.Le, ir.Int(ir.U64, long), span(lo, hi)), head, ir.Long(0))))
}

// cover adds narrow blocks over what lies between lo and hi but not between from and to, unless that is shorter than one.
// It returns the first iteration that has not run.
func (e *ends) cover(b *ir.Builder, lo, from, to, hi *ir.Expr, block func(start *ir.Expr)) *ir.Expr {
	width := ir.Long(e.tail)
	fits := b.Let("fits", ir.Binary(ir.Le, ir.To(ir.U64, width), span(lo, hi)))
	first := b.Let("first", ir.Choose(ir.Binary(ir.Lt, lo, from), ir.Long(-1), ir.Long(0))) // the block at lo is number -1
	count := b.Let("count", ir.Choose(fits, wholeBlocks(ir.Long(0), ir.Plus(ir.Minus(hi, to), ir.Long(e.tail-1)), e.tail), ir.Long(0)))
	b.For("block", first, count, func(k *ir.Expr) {
		start := ir.Plus(to, ir.Binary(ir.Min, ir.Times(k, width), ir.Minus(ir.Minus(hi, to), width)))
		block(b.Let("start", ir.Choose(ir.Binary(ir.Lt, k, ir.Long(0)), lo, start)))
	})
	return ir.Choose(fits, hi, lo)
}
