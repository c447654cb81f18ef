package vector

import (
	"github.com/nugo-gpu/nugo/internal/ir"
	"github.com/nugo-gpu/nugo/transforms/reshape"
)

// Ends says how a loop in lanes starts and finishes. In a short row, single iterations there can take longer than all the blocks.
//
//	1..127 in blocks of 32  =>  8..104 in blocks of 32, aligned; then blocks of 8 at 1, 104, 112 and 119
type Ends struct {
	// tail, if not 0, is the lanes of the narrower blocks that take what the whole ones leave.
	Tail int
	// Overlap says that those may repeat iterations, and so leave nothing.
	Overlap bool
	// phase, if not nil, is the element that the loop's store would reach with its counter at 0; and a register holds period elements.
	Phase  *ir.Expr
	Period int64
}

// aligned returns the iteration from which stores no longer straddle cache lines, if the loop is long enough to repay reaching it.
// Large slices start on a page, so the element's number tells.
func (e *Ends) aligned(b *ir.Builder, lo, hi *ir.Expr) *ir.Expr {
	if e.Phase == nil {
		return lo
	}
	long := int64(256)
	if e.Overlap {
		long = 8 * e.Period
	}
	head := ir.Binary(ir.And, ir.Unary(ir.Neg, ir.Plus(e.Phase, lo)), ir.Long(e.Period-1))
	if e.Overlap {
		head = ir.Binary(ir.Min, head, ir.Long(e.Tail))
	}
	return b.Let("aligned", ir.Plus(lo, ir.Choose(ir.Binary(ir.Le, ir.Int(ir.U64, long), reshape.Span(lo, hi)), head, ir.Long(0))))
}

// cover adds narrow blocks over what lies between lo and hi but not between from and to, unless that is shorter than one.
// It returns the first iteration that has not run.
func (e *Ends) cover(b *ir.Builder, lo, from, to, hi *ir.Expr, block func(start *ir.Expr)) *ir.Expr {
	width := ir.Long(e.Tail)
	fits := b.Let("fits", ir.Binary(ir.Le, ir.To(ir.U64, width), reshape.Span(lo, hi)))
	first := b.Let("first", ir.Choose(ir.Binary(ir.Lt, lo, from), ir.Long(-1), ir.Long(0))) // the block at lo is number -1
	count := b.Let("count", ir.Choose(fits, reshape.WholeBlocks(ir.Long(0), ir.Plus(ir.Minus(hi, to), ir.Long(e.Tail-1)), e.Tail), ir.Long(0)))
	b.For("block", first, count, func(k *ir.Expr) {
		start := ir.Plus(to, ir.Binary(ir.Min, ir.Times(k, width), ir.Minus(ir.Minus(hi, to), width)))
		block(b.Let("start", ir.Choose(ir.Binary(ir.Lt, k, ir.Long(0)), lo, start)))
	})
	return ir.Choose(fits, hi, lo)
}
