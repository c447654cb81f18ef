package cpu

import (
	"slices"

	"github.com/nugo-gpu/nugo/internal/ir"
	"github.com/nugo-gpu/nugo/internal/ir/analysis"
	"github.com/nugo-gpu/nugo/transforms/draft"
	"github.com/nugo-gpu/nugo/transforms/lower"
	"github.com/nugo-gpu/nugo/transforms/pass"
)

// Private gives each tile its own copies of the operands that iterations share, and adds a step that merges them.
//
//	for i { h[b(i)] += 1 }  =>  mine = 0; for i { mine[b(i)] += 1 }; then for item { h += its copy }
func Private(d draft.Draft) draft.Draft {
	d, copies := updateCopies(d)
	if copies == nil {
		return d.Refuse(draft.NothingPrivate)
	}
	_, items := cut(d)
	d.Main = tiled(d.Main.Name, nil, items)
	for _, p := range copies {
		g, bytes := d.Graph, analysis.Analyze(d.Graph, nil).Range(p.Bytes)
		d.Scratch = append(slices.Clip(d.Scratch), pass.Buffer{Mem: p.Copy, Size: g.Mul(items, g.Add(bytes, g.Const(255)))})
		d.After = append(slices.Clip(d.After), merging(g, p, items))
	}
	return d
}

// pitch is the distance between tiles' copies, which keeps them off each other's cache lines.
func pitch(p draft.PrivateCopy) *ir.Expr {
	return ir.Binary(ir.And, ir.Plus(p.Bytes, ir.Long(255)), ir.Long(-128))
}

// updateCopies has the iterations update copies, which the prologue initialises.
func updateCopies(d draft.Draft) (draft.Draft, []draft.PrivateCopy) {
	d = withItem(d)
	a, loops := d.Analyze()
	copies, g, b := d.Privatizable(), d.Graph, ir.Builder{List: slices.Clip(d.Prologue)}
	for i := range copies {
		p := &copies[i]
		p.Copy = &ir.Mem{Name: p.Of.Name + "Private", Space: ir.Global, Stride: p.Of.Stride}
		bytes := a.Range(p.Bytes)
		d.Demand(g.Min(g.LE(bytes, g.Max(g.Const(64<<10), g.Div(a.Cost(loops[:1]), g.Units))), g.LE(g.Mul(bytes, g.Units), g.Const(1<<28))),
			p.Of.Name+" is small beside the work")
		base := b.Let("mine", ir.Times(d.Item, pitch(*p)))
		b.For("e", ir.Long(0), p.Of.Len, func(e *ir.Expr) {
			p.EachField(&b, e, func(offset *ir.Expr, u *ir.Stmt) { b.Store(p.Copy, ir.Plus(base, offset), draft.IdentityOf(u)) })
		})
		d = d.UpdateCopy(*p, base)
	}
	d.Prologue = b.List
	return d, copies
}

// merging returns the step that merges the copies of all items, in order.
func merging(g *analysis.Graph, p draft.PrivateCopy, items *analysis.Node) pass.Step {
	const chunk = 4096
	var b ir.Builder
	from := b.Let("from", ir.Times(ir.Position(ir.GlobalID, 0), ir.Long(chunk)))
	b.For("item", ir.Long(0), g.Word("items", items), func(item *ir.Expr) {
		b.For("e", from, ir.Binary(ir.Min, ir.Plus(from, ir.Long(chunk)), p.Of.Len), func(e *ir.Expr) {
			p.EachField(&b, e, func(offset *ir.Expr, u *ir.Stmt) {
				p.Merge(&b, offset, b.Load("share", u.Moved(), p.Copy, ir.Plus(ir.Times(item, pitch(p)), offset)), u)
			})
		})
	})
	return tiled("merge", lower.Updates(b.List, func(*ir.Mem) bool { return true }), g.Ceil(analysis.Analyze(g, nil).Range(p.Of.Len), g.Const(chunk)))
}
