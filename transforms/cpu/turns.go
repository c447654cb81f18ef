package cpu

import (
	"slices"

	"github.com/nugo-gpu/nugo/internal/ir"
	"github.com/nugo-gpu/nugo/internal/ir/analysis"
	"github.com/nugo-gpu/nugo/transforms/draft"
	"github.com/nugo-gpu/nugo/transforms/reshape"
)

// shareTurns cuts each inner loop whose bounds depend on a blocked axis, so that the turns
// which all iterations of the block make are a loop of their own, and can run as one. start is the block's first iteration.
//
//	for k in 0..i { B }  =>  for k in 0..start { B }; for k in start..i { B }
func shareTurns(d draft.Draft, x draft.Axis, start *ir.Expr) []*ir.Stmt {
	a, loops := d.Analyze()
	own, _ := ir.Declared(d.Body)
	return ir.Descend(d.Body, func(b *ir.Builder, loop *ir.Stmt) bool {
		if loop.Do != ir.For || !follows(a, loop, loops[x.Depth], loops) {
			return false
		}
		lo, hi := a.Expand(loop.Args[0]), a.Expand(loop.Args[1])
		if lo == nil || hi == nil || lo.Uses(own) || hi.Uses(own) {
			return false
		}
		overBlock := func(op ir.Op, bound *ir.Expr) *ir.Expr {
			at := func(i *ir.Expr) *ir.Expr { return bound.Replace(map[*ir.Var]*ir.Expr{x.Var: i}) }
			extreme := at(start)
			for _, i := range reshape.Steps(start, x.Block, 1)[1:] {
				if !ir.Same(at(i), bound) {
					extreme = b.Let("shared", ir.Binary(op, extreme, at(i)))
				}
			}
			return extreme
		}
		from := overBlock(ir.Max, lo)
		to := b.Let("shared", ir.Binary(ir.Max, from, overBlock(ir.Min, hi)))
		if !ir.Same(from, lo) {
			reshape.OneByOne(b, loop, lo, ir.Binary(ir.Min, from, hi))
		}
		b.Add(&ir.Stmt{Do: ir.For, Var: loop.Var, Info: loop.Info, Args: []*ir.Expr{from, to}, Body: loop.Body})
		if a.VariesWith(loop.Args[1], loops[x.Depth]) {
			reshape.OneByOne(b, loop, to, hi)
		}
		return true
	})
}

// follows reports whether a loop's bounds come from the counter of one loop of the grid, and of no other.
func follows(a *analysis.Analysis, loop, axis *ir.Stmt, grid []*ir.Stmt) bool {
	varies := func(with *ir.Stmt) bool {
		return slices.ContainsFunc(loop.Args, func(bound *ir.Expr) bool { return a.VariesWith(bound, with) })
	}
	return loop.Do == ir.For && a.FromIndices(loop.Args[0]) && a.FromIndices(loop.Args[1]) &&
		!slices.ContainsFunc(grid, func(s *ir.Stmt) bool { return varies(s) != (s == axis) })
}
