package transforms

import (
	"fmt"
	"slices"

	"github.com/nugo-gpu/nugo/internal/ir"
	"github.com/nugo-gpu/nugo/transforms/lower"
	"github.com/nugo-gpu/nugo/transforms/prove"
	"github.com/nugo-gpu/nugo/transforms/reshape"
)

// tile returns the loops of one work-item.
func (c *cpuSchedule) tile(item *ir.Expr) []*ir.Stmt {
	var b ir.Builder
	loops := make([]*ir.Stmt, len(c.order))
	for i, x := range slices.Backward(c.order) {
		items, size := c.Graph.Word("items", x.items), ir.Long(x.block)
		mine := item
		if i > 0 {
			mine, item = b.Let("part", ir.Binary(ir.Rem, item, items)), b.Let("item", ir.Binary(ir.Div, item, items))
		}
		lo, hi := b.Let("lo", x.Args[0]), b.Let("hi", x.Args[1])
		blocks := b.Let("blocks", reshape.WholeBlocks(lo, hi, x.block))
		each, extra := b.Let("each", ir.Binary(ir.Div, blocks, items)), b.Let("extra", ir.Binary(ir.Rem, blocks, items))
		edge := func(part *ir.Expr) *ir.Expr { return ir.Plus(ir.Times(part, each), ir.Binary(ir.Min, part, extra)) }
		next := b.Let("next", ir.Plus(mine, ir.Long(1)))
		from, to, last := edge(mine), edge(next), ir.Binary(ir.Eq, next, items)
		loops[i] = &ir.Stmt{Do: ir.For, Var: x.Var, Info: x.Info}
		if c.shift && x.block > 1 {
			c.Require(c.Graph.LE(c.Graph.Const(int64(x.block)), x.trips), fmt.Sprintf("the loop at %s has at least %d iterations", prove.Where(x.Stmt), x.block))
			to = ir.Choose(last, reshape.WholeBlocks(lo, ir.Plus(hi, ir.Long(x.block-1)), x.block), to)
		} else {
			from, to = ir.Plus(lo, ir.Times(from, size)), ir.Choose(last, hi, ir.Plus(lo, ir.Times(to, size)))
		}
		loops[i].Args = []*ir.Expr{b.Let("from", from), b.Let("to", to)}
	}
	if c.shift {
		b.Add(c.shifted(loops)...)
		return b.List
	}
	guard := func(list []*ir.Stmt) []*ir.Stmt { return lower.Checks(list, c.Iteration()) }
	body := guard(c.Body)
	for i, loop := range slices.Backward(loops) {
		body = b.Nested(func() {
			if c.lanes != nil && i == len(loops)-1 {
				c.lanes.Apply(&b, loop, guard)
			} else {
				reshape.JamLoop(&b, loop.WithBody(body), c.order[i].block)
			}
		})
	}
	b.Add(body...)
	return b.List
}

// shifted returns loops over whole blocks, whose bounds count blocks. The work-item
// that has the last block has the one before too, so what that repeats is its own.
func (c *cpuSchedule) shifted(loops []*ir.Stmt) []*ir.Stmt {
	whole, fresh := ir.Truth(true), ir.Truth(true)
	heads, known := make([][]*ir.Stmt, len(loops)), map[*ir.Var]*ir.Expr{}
	for i, x := range c.order {
		known[x.size] = ir.Long(x.block)
		if x.block == 1 {
			known[x.panel], known[x.start] = ir.Minus(x.Var.Ref(), x.Args[0]), x.Var.Ref()
			continue
		}
		var b ir.Builder
		loops[i].Var, loops[i].Info = ir.NewVar("panel", x.Var.Type), nil
		first := b.Let("first", ir.Plus(x.Args[0], ir.Times(loops[i].Var.Ref(), ir.Long(x.block))))
		start := b.Let(x.Var.Name, x.blockStart(first))
		known[x.panel], known[x.start], heads[i] = loops[i].Var.Ref(), start, b.List
		whole, fresh = ir.Both(whole, ir.Binary(ir.Eq, start, first)), ir.Both(fresh, ir.Binary(ir.Le, first, x.Var.Ref()))
	}
	body := guardEffects(c.Body, func(b *ir.Builder, s *ir.Stmt) {
		b.IfElse(whole, func() { b.Add(s) }, func() { b.If(fresh, func() { b.Add(s.Copy()) }) })
	})
	body = ir.Rewrite(body, func(b *ir.Builder, s *ir.Stmt) { b.Add(s.Map(func(e *ir.Expr) *ir.Expr { return e.Replace(known) })) })
	for i, x := range slices.Backward(c.order) {
		if c.lanes != nil && i == len(loops)-1 {
			body = c.lanes.Block(body, x.Var, known[x.start], nil)
		} else if x.block > 1 {
			body = reshape.Jam(body, x.Var, reshape.Steps(known[x.start], x.block, 1))
		}
	}
	for i, loop := range slices.Backward(loops) {
		body = []*ir.Stmt{loop.WithBody(append(heads[i], body...))}
	}
	return body
}

// blockStart moves a block that would start at first back, if it would pass the end.
func (x *axis) blockStart(first *ir.Expr) *ir.Expr {
	return ir.Binary(ir.Min, first, ir.Minus(x.Args[1], ir.Long(x.block)))
}
