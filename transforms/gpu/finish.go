package gpu

import (
	"slices"

	"github.com/nugo-gpu/nugo/internal/ir"
	"github.com/nugo-gpu/nugo/transforms/draft"
	"github.com/nugo-gpu/nugo/transforms/lower"
	"github.com/nugo-gpu/nugo/transforms/pass"
)

// Reductions keeps a work-item's share of each reduction in variables, combines those of a group in a tree, and writes the group's record.
//
//	reduce s e  =>  var s = 0; s += e; tree(s); if id == 0 { records[group] = s }
func Reductions(d draft.Draft) draft.Draft {
	g, n := groupOf(d), d.Graph
	var b ir.Builder
	shares := lower.Accumulate(&b, d.Func, d.Main.Body)
	b.Add(d.Epilogue...)
	number := ir.Long(0)
	d.Records = pass.Buffer{Mem: &ir.Mem{Name: "records", Space: ir.Global}, Size: n.Const(1)}
	for dim, local := range slices.Backward(d.Main.Local) {
		number = ir.Plus(ir.Times(number, groupCount(dim, d.Schedule.Jam, g.size)), ir.Position(ir.GroupID, dim))
		d.Records.Size = n.Mul(d.Records.Size, n.Div(d.Main.Global[dim], n.Const(int64(local))))
	}
	id, present := g.inGroup(&b)
	t := tree{slot: id, slots: g.size, stride: 1, member: id, members: g.size}
	if !d.Schedule.Jam {
		t.present = present
	}
	var tallies []tally
	for i, r := range d.Func.Reductions {
		x := tally{combine: func(b *ir.Builder, have, add []*ir.Expr) []*ir.Expr {
			return lower.Combined(b, r, have, add, ir.Truth(true))
		}}
		for _, part := range shares[i] {
			x.parts = append(x.parts, part.Var)
		}
		tallies = append(tallies, x)
	}
	t.reduce(&b, tallies, false)
	b.If(g.less(id, ir.Long(1)), func() { lower.WriteRecord(&b, d.Func, d.Records.Mem, number, shares, d.InnerCount()) })
	d.Main.Body, d.Epilogue = b.List, nil
	return d
}

// inGroup returns a work-item's number in its group, and the group's size.
func (g group) inGroup(b *ir.Builder) (id, size *ir.Expr) {
	if g.Schedule.Jam {
		return b.Let("id", ir.Position(ir.LocalID, 0)), ir.Long(g.size)
	}
	id, size = ir.Long(0), ir.Long(1)
	for dim := range slices.Backward(g.byDim) {
		width := ir.Position(ir.LocalSize, dim)
		id, size = ir.Plus(ir.Times(id, width), ir.Position(ir.LocalID, dim)), ir.Times(size, width)
	}
	return b.Let("id", id), b.Let("size", size)
}

// Updates makes them atomic.
func Updates(d draft.Draft) draft.Draft {
	return d.InMain(func(list []*ir.Stmt) []*ir.Stmt { return lower.Atomics(list, func(*ir.Mem) bool { return false }) })
}
