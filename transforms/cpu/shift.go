package cpu

import (
	"fmt"
	"slices"

	"github.com/nugo-gpu/nugo/internal/ir"
	"github.com/nugo-gpu/nugo/internal/plan"
	"github.com/nugo-gpu/nugo/transforms/draft"
	"github.com/nugo-gpu/nugo/transforms/prove"
	"github.com/nugo-gpu/nugo/transforms/reshape"
	"github.com/nugo-gpu/nugo/transforms/vector"
)

// Check refuses what a schedule asks of the nest as a whole, before any pass has changed it.
func Check(d draft.Draft) draft.Draft {
	if s := d.Schedule; s.Shift && !canShift(d) {
		return d.Refuse("shift needs tests at launch, and an iteration without checks, prints, atomics or loops that depend on data")
	} else if s.Cache > 0 && (len(s.Pack) == 0 || s.Private) {
		return d.Refuse("cache needs pack, and no private copies")
	}
	return d
}

func canShift(d draft.Draft) bool {
	a, _ := d.Analyze()
	return d.Test && d.Schedule.Target == plan.CPU && draft.Repeatable(a, d.Body)
}

// withWholeBlock requires that a loop has a block to move back to.
func withWholeBlock(d draft.Draft, x draft.Axis) draft.Draft {
	if x.Block > 1 {
		d.Demand(d.Graph.LE(d.Graph.Const(int64(x.Block)), x.Count), fmt.Sprintf("the loop at %s has at least %d iterations", prove.Where(x.Stmt), x.Block))
	}
	return d
}

// blockStart moves a block that would start at first back, if it would pass the end.
func blockStart(x draft.Axis, first *ir.Expr) *ir.Expr {
	return ir.Binary(ir.Min, first, ir.Minus(x.Args[1], ir.Long(x.Block)))
}

// shifted returns loops over whole blocks, whose bounds count blocks. The work-item
// that has the last block has the one before too, so what that repeats is its own.
//
//	0..10 in blocks of 4  =>  blocks at 0, 4 and 6, the last with effects only from 8 on
func shifted(d draft.Draft, loops []*ir.Stmt, lanes *vector.Choice) []*ir.Stmt {
	order, whole, fresh := d.Order(), ir.Truth(true), ir.Truth(true)
	heads, starts, known := make([][]*ir.Stmt, len(loops)), make([]*ir.Expr, len(loops)), map[*ir.Var]*ir.Expr{}
	for i, x := range order {
		number := ir.Minus(x.Var.Ref(), x.Args[0])
		if starts[i] = x.Var.Ref(); x.Block > 1 {
			var b ir.Builder
			loops[i].Var, loops[i].Info = ir.NewVar("panel", x.Var.Type), nil
			number = loops[i].Var.Ref()
			first := b.Let("first", ir.Plus(x.Args[0], ir.Times(number, ir.Long(x.Block))))
			starts[i] = b.Let(x.Var.Name, blockStart(x, first))
			heads[i] = b.List
			whole, fresh = ir.Both(whole, ir.Binary(ir.Eq, starts[i], first)), ir.Both(fresh, ir.Binary(ir.Le, first, x.Var.Ref()))
		}
		if d.Panels != nil {
			p := d.Panels[x.Depth]
			known[p.Number], known[p.Start], known[p.Size] = number, starts[i], ir.Long(x.Block)
		}
	}
	for i, x := range order {
		if x.Block > 1 && (lanes == nil || i < len(order)-1) && ir.Does(d.Body, ir.For) {
			d.Body = shareTurns(d, x, starts[i])
		}
	}
	body := draft.Replace(draft.GuardEffects(d.Body, func(b *ir.Builder, s *ir.Stmt) {
		b.IfElse(whole, func() { b.Add(s) }, func() { b.If(fresh, func() { b.Add(s.Copy()) }) })
	}), known)
	for i, x := range slices.Backward(order) {
		if lanes != nil && i == len(loops)-1 {
			body = lanes.Block(body, x.Var, starts[i], nil)
		} else if x.Block > 1 {
			body = reshape.Jam(body, x.Var, reshape.Steps(starts[i], x.Block, 1))
		}
	}
	var b ir.Builder
	b.If(d.Reached(func(x draft.Axis) (*ir.Expr, int) {
		return starts[slices.IndexFunc(order, func(y draft.Axis) bool { return y.Depth == x.Depth })], x.Block
	}), func() { b.Add(body...) })
	body = b.List
	for i, loop := range slices.Backward(loops) {
		body = []*ir.Stmt{loop.WithBody(append(heads[i], body...))}
	}
	return body
}
