// Package cpu chooses and applies schedules for CPUs and goroutines.
//
// On a CPU a kernel's body is a whole tile of iterations, with loops and vector types of its own, in a group
// of one. That leaves nothing to how a driver vectorises across work-items, which differs too much between them.
// Each tile counts as a work-item, or item, until Claim has a few real ones share them out.
package cpu

import (
	"slices"

	"github.com/nugo-gpu/nugo/internal/ir"
	"github.com/nugo-gpu/nugo/internal/ir/analysis"
	"github.com/nugo-gpu/nugo/transforms/draft"
	"github.com/nugo-gpu/nugo/transforms/lower"
	"github.com/nugo-gpu/nugo/transforms/machine"
	"github.com/nugo-gpu/nugo/transforms/nest"
	"github.com/nugo-gpu/nugo/transforms/pass"
	"github.com/nugo-gpu/nugo/transforms/reshape"
	"github.com/nugo-gpu/nugo/transforms/vector"
)

// Spread cuts the grid into tiles, and gives each work-item the loops of one: blocks of
// iterations that run as one, the last loop's perhaps in lanes. Checks become faults.
//
//	for i { for j { B(i, j) } }  =>  for i in its part { for j in its part by 8 { B(i, j:j+8) }; remainder }
func Spread(d draft.Draft) draft.Draft {
	d = withItem(d)
	order, last := d.Order(), len(d.Axes)-1
	if copies(d.Axes) > nest.MostCopies(d.Body) {
		return d.Refuse("an iteration's own arrays leave room for only %d in a block", nest.MostCopies(d.Body))
	}
	var lanes *vector.Choice
	if slices.ContainsFunc(order[:last], func(x draft.Axis) bool { return usesLanes(x.Loop) }) {
		return d.Refuse("of the parallel loops, only the last can run in lanes")
	} else if x := order[last]; usesLanes(x.Loop) {
		if len(d.Inner()) > 0 || d.Schedule.CheckEnds {
			return d.Refuse("the loop %s runs in lanes, so no loop within it can, or have checkends", x.Name)
		}
		a, loop := innermost(d, x.Depth)
		if lanes, d.Err = asScheduled(d, a, &d.Terms, loop, x.Loop); d.Err != nil {
			return d
		}
	}

	var b ir.Builder
	parts, total := cut(d)
	loops := bounds(&b, d, parts)
	if d.Schedule.Shift {
		for _, x := range order {
			d = withWholeBlock(d, x)
		}
		b.Add(shifted(d, loops, lanes)...)
	} else {
		guard := func(list []*ir.Stmt) []*ir.Stmt { return lower.Checks(list, d.Iteration()) }
		body := guard(d.Body)
		for i, loop := range slices.Backward(loops) {
			body = b.Nested(func() {
				if lanes != nil && i == last {
					lanes.Apply(&b, loop, guard)
				} else {
					reshape.JamLoop(&b, loop.WithBody(body), order[i].Block)
				}
			})
		}
		b.Add(body...)
	}
	d.Main, d.IsSpread = tiled(d.Main.Name, b.List, total), true
	return d
}

// copies returns the iterations in a block.
func copies(axes []draft.Axis) int {
	n := 1
	for _, x := range axes {
		n *= x.Block
	}
	return n
}

// withItem has the prologue define the work-item's number.
func withItem(d draft.Draft) draft.Draft {
	if d.Item == nil {
		b := ir.Builder{List: slices.Clip(d.Prologue)}
		d.Item = b.Let("item", ir.Position(ir.GlobalID, 0))
		d.Prologue = b.List
	}
	return d
}

// tiled returns a step that runs body for each of some tiles.
func tiled(name string, body []*ir.Stmt, tiles *analysis.Node) pass.Step {
	return pass.Step{Kernel: ir.Kernel{Name: name, Body: body}, Global: []*analysis.Node{tiles}, Local: []int{1}, Fixed: true}
}

// cut returns into how many parts each loop is cut, in the schedule's order, and how many tiles that makes.
func cut(d draft.Draft) (parts []*analysis.Node, total *analysis.Node) {
	g, s, order := d.Graph, d.Schedule, d.Order()
	blocks := func(x draft.Axis) *analysis.Node {
		return g.Max(g.Div(g.High(x.Count), g.Const(int64(x.Block))), g.Const(1))
	}
	parts, total = make([]*analysis.Node, len(order)), g.Const(1)
	for i, x := range order {
		switch {
		case x.Tile > 0:
			parts[i] = g.Ceil(blocks(x), g.Const(int64(max(x.Tile/x.Block, 1))))
		case s.Cache > 0 && i == len(order)-1:
			bytes := g.Const(1)
			for _, staged := range d.Staged {
				if staged.Axis == x.Depth {
					bytes = g.Add(bytes, g.Mul(g.High(staged.Turns), g.Const(int64(x.Block)*staged.Load.Moved().Size())))
				}
			}
			parts[i] = g.Ceil(blocks(x), g.Min(g.Ceil(g.Const(int64(s.Cache)), bytes), g.Const(64)))
		default:
			continue
		}
		total = g.Mul(total, parts[i])
	}
	for i, x := range order {
		if parts[i] == nil {
			each := max(s.Items, 1)
			if i > 0 && !s.Private || len(s.Pack) > 0 { // cutting rows short costs more than balance gains
				each = 8
			}
			parts[i] = g.Min(blocks(x), g.Ceil(g.Mul(g.Units, worth(d, each)), total))
			total = g.Mul(total, parts[i])
		}
	}
	return parts, total
}

// worth returns the tiles for each compute unit: the most, or fewer if starting them would be much of their work.
func worth(d draft.Draft, most int) *analysis.Node {
	const (
		leastCost = 1 << 15
		ample     = 1 << 20 // iterations of one loop; the product of three does not overflow
	)
	g := d.Graph
	if ir.Contains(d.Body, func(s *ir.Stmt) bool { return s.IsLoop() }) {
		return g.Const(int64(most))
	}
	iterations := g.Const(1)
	for _, x := range d.Axes {
		iterations = g.Mul(iterations, g.Min(g.High(x.Count), g.Const(ample)))
	}
	least := g.Mul(g.Units, g.Const(int64(leastCost/max(machine.ListCost(d.Body), 1))+1))
	return g.Min(g.Max(g.Div(iterations, least), g.Const(1)), g.Const(int64(most)))
}

// bounds returns the headers of a work-item's loops, in the schedule's order. Those that are shifted count blocks.
func bounds(b *ir.Builder, d draft.Draft, parts []*analysis.Node) []*ir.Stmt {
	loops, item := make([]*ir.Stmt, len(parts)), d.Item
	for i, x := range slices.Backward(d.Order()) {
		items, size := d.Graph.Word("items", parts[i]), ir.Long(x.Block)
		mine := item
		if i > 0 {
			mine, item = b.Let("part", ir.Binary(ir.Rem, item, items)), b.Let("item", ir.Binary(ir.Div, item, items))
		}
		lo, hi := b.Let("lo", x.Args[0]), b.Let("hi", x.Args[1])
		blocks := b.Let("blocks", reshape.WholeBlocks(lo, hi, x.Block))
		each, extra := b.Let("each", ir.Binary(ir.Div, blocks, items)), b.Let("extra", ir.Binary(ir.Rem, blocks, items))
		edge := func(part *ir.Expr) *ir.Expr { return ir.Plus(ir.Times(part, each), ir.Binary(ir.Min, part, extra)) }
		next := b.Let("next", ir.Plus(mine, ir.Long(1)))
		from, to, last := edge(mine), edge(next), ir.Binary(ir.Eq, next, items)
		if d.Schedule.Shift && x.Block > 1 {
			to = ir.Choose(last, reshape.WholeBlocks(lo, ir.Plus(hi, ir.Long(x.Block-1)), x.Block), to)
		} else {
			from, to = ir.Plus(lo, ir.Times(from, size)), ir.Choose(last, hi, ir.Plus(lo, ir.Times(to, size)))
		}
		loops[i] = &ir.Stmt{Do: ir.For, Var: x.Var, Info: x.Info, Args: []*ir.Expr{b.Let("from", from), b.Let("to", to)}}
	}
	return loops
}
