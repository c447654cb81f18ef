package gpu

import (
	"slices"

	"github.com/nugo-gpu/nugo/internal/ir"
	"github.com/nugo-gpu/nugo/internal/ir/analysis"
	"github.com/nugo-gpu/nugo/internal/plan"
	"github.com/nugo-gpu/nugo/transforms/draft"
)

// Private gives each work-group its own copies, in local memory, of the operands that iterations share.
//
//	for i { h[b(i)] += 1 }  =>  ours = 0; barrier; for i { ours[b(i)] += 1 }; barrier; h += ours
func Private(d draft.Draft) draft.Draft {
	const room = 16 << 10
	a, copies := analysis.Analyze(d.Graph, nil), d.Privatizable()
	if len(copies) == 0 {
		return d.Refuse(draft.NothingPrivate)
	}
	g, b := groupOf(d), &ir.Builder{List: slices.Clip(d.Prologue)}
	each := func(f func(p *draft.PrivateCopy, offset *ir.Expr, u *ir.Stmt)) {
		for i := range copies {
			p := &copies[i]
			id, size := g.inGroup(b)
			g.stride(b, "e", id, p.Of.Len, size, func(e *ir.Expr) { p.EachField(b, e, func(offset *ir.Expr, u *ir.Stmt) { f(p, offset, u) }) })
		}
	}
	for i := range copies {
		p, size := &copies[i], int64(room/len(copies))&^7
		bytes := a.Range(p.Bytes)
		if bytes.Static.Within(plan.Interval{Hi: size}) {
			size = bytes.Static.Hi
		}
		p.Copy = &ir.Mem{Name: p.Of.Name + "Private", Space: ir.Local, Size: size}
		d.Demand(d.Graph.LE(bytes, d.Graph.Const(size)), p.Of.Name+" fits in local memory")
		d = d.UpdateCopy(*p, ir.Long(0))
	}
	each(func(p *draft.PrivateCopy, offset *ir.Expr, u *ir.Stmt) { b.Store(p.Copy, offset, draft.IdentityOf(u)) })
	meet(b)
	d.Epilogue = append(slices.Clip(d.Epilogue), b.Nested(func() {
		meet(b)
		each(func(p *draft.PrivateCopy, offset *ir.Expr, u *ir.Stmt) {
			p.Merge(b, offset, b.Load("share", u.Moved(), p.Copy, offset), u)
		})
	})...)
	g = groupOf(d)
	g.Prologue, g.Main = b.List, g.launch()
	return g.Draft
}
