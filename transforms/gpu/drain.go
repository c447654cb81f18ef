package gpu

import (
	"slices"

	"github.com/nugo-gpu/nugo/internal/ir"
	"github.com/nugo-gpu/nugo/internal/ir/analysis"
)

// A tile may also take the stores that each iteration makes along a row of its own. The group then drains it together.
//
//	for k { b[i*n + k] = v }  =>  for K { barrier; for turn { tile[i-origin][turn] = v }; barrier; drain tile }

// drainable returns the offset of a store that a group can make after its turns, in terms of inputs and counters; or nil.
func (g group) drainable(a *analysis.Analysis, x *analysis.Access) *ir.Expr {
	if x.Do != ir.Store || x.Mem.Operand == nil || len(x.Loops) != 2 || len(g.Axes) > 1 || g.Axes[0].Block > 1 || !a.FromIndices(x.Args[0]) ||
		!near(a, x.Stmt, x.Loops[len(x.Loops)-1]) || !a.VariesWith(x.Args[0], x.Loops[0]) || near(a, x.Stmt, x.Loops[0]) || extent(g.Axes[0]) == 1 ||
		slices.ContainsFunc(a.Accesses, func(y *analysis.Access) bool { return y != x && y.Mem == x.Mem }) {
		return nil
	}
	return a.Expand(x.Args[0])
}

// drainTile adds the stores of some turns. In a last group that has moved back, some iterations only repeat
// others, and Spread switches their work-items' stores off. So there, each work-item drains its own row.
func (g group) drainTile(b *ir.Builder, t *tile, mem *ir.Mem, first *ir.Expr) {
	x, depth, moved := *t.axis, g.Schedule.Depth, t.load.Moved()
	origin := g.Places[x.Depth].Origin.Ref()
	move := func(turn, place *ir.Expr) {
		offset := t.offset.Replace(map[*ir.Var]*ir.Expr{x.Var: ir.Plus(origin, place), t.loop.Var: ir.Plus(first, turn)})
		store := t.load.Copy()
		store.Args = []*ir.Expr{offset, b.Load("value", moved, mem, at(moved, t.index(depth, turn, place)))}
		b.Add(store)
	}
	past := ir.Binary(ir.Rem, ir.To(ir.U32, ir.Minus(origin, x.Args[0])), ir.Int(ir.U32, int64(extent(x))))
	b.IfElse(ir.Binary(ir.Eq, past, ir.Int(ir.U32, 0)), func() {
		g.cover(b, depth, t.places(), func(turn, place split) { move(turn.sum(), place.sum()) })
	}, func() {
		b.For("turn", ir.Long(0), ir.Long(depth), func(turn *ir.Expr) { move(turn, g.place(x)) })
	})
}
