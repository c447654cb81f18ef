package cpu

import (
	"slices"

	"github.com/nugo-gpu/nugo/internal/ir"
	"github.com/nugo-gpu/nugo/transforms/draft"
	"github.com/nugo-gpu/nugo/transforms/pass"
	"github.com/nugo-gpu/nugo/transforms/reshape"
	"github.com/nugo-gpu/nugo/transforms/vector"
)

// Panels has staged loads read contiguous panels, one for each block of their axis, and adds the steps that fill them.
//
//	a[k*n + i]  =>  panels[(panel*K + k)*size + i-start]
func Panels(d draft.Draft) draft.Draft {
	staged, err := d.ToStage()
	if err != nil {
		return d.Refuse("%w", err)
	} else if !d.Schedule.Shift {
		return d.Refuse("pack needs shift, since panels hold only whole blocks")
	}
	d = readPanels(d, staged)
	g, standins := d.Graph, map[*ir.Var]*ir.Expr{}
	for i, x := range d.Axes {
		d = withWholeBlock(d, x)
		size, p := ir.Long(x.Block), d.Panels[i]
		number := ir.Binary(ir.Div, ir.Minus(x.Var.Ref(), x.Args[0]), size)
		standins[p.Number], standins[p.Size], standins[p.Start] = number, size, blockStart(x, ir.Plus(x.Args[0], ir.Times(number, size)))
	}
	for _, s := range d.Staged {
		x := d.Axes[s.Axis]
		d.Require(g.LE(g.Mul(s.Turns, x.Count), g.Const(1<<32)), "the packed copy is of a sensible size")
		size := g.Mul(g.Mul(g.Ceil(g.High(x.Count), g.Const(int64(x.Block))), g.High(s.Turns)), g.Const(int64(x.Block)*s.Load.Moved().Size()))
		d.Scratch = append(slices.Clip(d.Scratch), pass.Buffer{Mem: s.Copy, Size: size})
		d.Before = append(slices.Clip(d.Before), packing(d, s))
	}
	d.Standins = standins
	return d
}

// readPanels is the part of Panels that does not depend on the blocks.
func readPanels(d draft.Draft, staged []draft.Staged) draft.Draft {
	d.Panels = nil
	for _, x := range d.Axes {
		d.Require(d.Graph.LE(d.Graph.Const(1), x.Count), "no loop is empty") // or else the reads have not been proved safe
		d.Panels = append(d.Panels, draft.Panel{Number: ir.NewInput("panel", ir.I64), Start: ir.NewInput("start", ir.I64), Size: ir.NewInput("size", ir.I64)})
	}
	for i, s := range staged {
		staged[i].Copy = &ir.Mem{Name: s.Load.Mem.Name + "Packed", Space: ir.Global, Immutable: true, Stride: s.Load.Moved().Size()}
	}
	return d.Redirect(staged, func(s *draft.Staged) *ir.Expr {
		p := d.Panels[s.Axis]
		return ir.Plus(panelRow(s, p.Number.Ref(), s.Loop.Var.Ref(), p.Size.Ref()), ir.Minus(d.Axes[s.Axis].Var.Ref(), p.Start.Ref()))
	})
}

func panelRow(s *draft.Staged, panel, k, size *ir.Expr) *ir.Expr {
	return ir.Times(ir.Plus(ir.Times(panel, ir.Minus(s.Hi, s.Lo)), ir.Minus(k, s.Lo)), size)
}

// packing returns the step that fills a copy. Each work-item takes a patch that
// is a few cache lines wide both ways, since one side of the copy is always strided.
func packing(d draft.Draft, s draft.Staged) pass.Step {
	g, x, t := d.Graph, d.Axes[s.Axis], s.Load.Moved()
	rows, width := int64(16), int64(max(512/x.Block, 1))
	if s.AlongLoop {
		rows, width = 1024, int64(max(32/x.Block, 1))
	}
	panels := g.Ceil(g.High(x.Count), g.Const(int64(x.Block)))
	across := g.Max(g.Ceil(panels, g.Const(width)), g.Const(1))

	var b ir.Builder
	item, columns := ir.Position(ir.GlobalID, 0), g.Word("across", across)
	part := func(name string, number, lo, hi *ir.Expr, size int64, body func(*ir.Expr)) {
		from := b.Let("from", ir.Plus(lo, ir.Times(number, ir.Long(size))))
		b.For(name, from, ir.Binary(ir.Min, ir.Plus(from, ir.Long(size)), hi), body)
	}
	count := reshape.WholeBlocks(x.Args[0], ir.Plus(x.Args[1], ir.Long(x.Block-1)), x.Block)
	part("panel", ir.Binary(ir.Rem, item, columns), ir.Long(0), count, width, func(panel *ir.Expr) {
		start := b.Let("start", blockStart(x, ir.Plus(x.Args[0], ir.Times(panel, ir.Long(x.Block)))))
		part(s.Loop.Var.Name, ir.Binary(ir.Div, item, columns), s.Lo, s.Hi, rows, func(k *ir.Expr) {
			row, r := b.Let("row", panelRow(&s, panel, k, ir.Long(x.Block))), ir.NewVar("r", ir.Scalar(ir.I64))
			one := b.Nested(func() {
				value := b.Load("value", t, s.Load.Mem, s.At(d, ir.Plus(start, r.Ref()), k))
				b.Store(s.Copy, ir.Times(ir.Plus(row, r.Ref()), ir.Long(t.Size())), value)
			})
			if lanes := min(x.Block&-x.Block, 16); lanes > 1 {
				b.Add((&vector.Choice{Lanes: lanes, Copies: x.Block / lanes}).Block(one, r, ir.Long(0), nil)...)
			} else {
				b.Add(reshape.Jam(one, r, reshape.Steps(ir.Long(0), x.Block, 1))...)
			}
		})
	})
	return tiled("pack", b.List, g.Mul(across, g.Ceil(g.High(s.Turns), g.Const(rows))))
}
