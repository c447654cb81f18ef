package gpu

import (
	"slices"

	"github.com/nugo-gpu/nugo/internal/ir"
	"github.com/nugo-gpu/nugo/transforms/draft"
	"github.com/nugo-gpu/nugo/transforms/lower"
	"github.com/nugo-gpu/nugo/transforms/pass"
)

// Reductions keeps a work-item's share of each reduction in variables, combines those of a group in a tree, and writes the group's record.
func Reductions(d draft.Draft) draft.Draft {
	s, g := newSpreader(d), d.Graph
	var b ir.Builder
	shares := lower.Accumulate(&b, d.Func, d.Main.Body)
	b.Add(d.Epilogue...)
	group := ir.Long(0)
	d.Records = pass.Buffer{Mem: &ir.Mem{Name: "records", Space: ir.Global}, Size: g.Const(1)}
	for dim, x := range slices.Backward(s.byDim) {
		groups := g.Div(d.Main.Global[dim], g.Const(int64(x.Group)))
		group = ir.Plus(ir.Times(group, g.Word("groups", groups)), ir.Position(ir.GroupID, dim))
		d.Records.Size = g.Mul(d.Records.Size, groups)
	}
	id := b.Let("id", s.localID())
	shares = lower.ReduceGroup(&b, d.Func, shares, id, groupSize(d.Axes))
	b.If(ir.Binary(ir.Eq, id, ir.Long(0)), func() { lower.WriteRecord(&b, d.Func, d.Records.Mem, group, shares, d.InnerCount()) })
	d.Main.Body, d.Epilogue = b.List, nil
	return d
}

// Updates makes them atomic.
func Updates(d draft.Draft) draft.Draft {
	return d.InMain(func(list []*ir.Stmt) []*ir.Stmt { return lower.Updates(list, func(*ir.Mem) bool { return false }) })
}
