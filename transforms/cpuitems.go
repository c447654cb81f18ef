package transforms

import (
	"slices"

	"github.com/nugo-gpu/nugo/internal/ir"
	"github.com/nugo-gpu/nugo/internal/ir/analysis"
)

// chooseItems cuts each axis into work-items and returns how many there are in all.
func (c *cpuSchedule) chooseItems(private bool) *analysis.Node {
	g := c.Graph
	// Balancing uneven work takes many.
	each := 64
	if c.items > 0 {
		each = c.items
	} else if private {
		each = 2
	}
	if !private {
		c.chooseTiles()
	}
	want, total := g.Mul(g.Units, g.Const(int64(each))), g.Const(1)
	for pass := range 2 {
		for i, x := range c.order {
			if (x.tile != nil) != (pass == 0) {
				continue
			}
			blocks := g.Max(g.Div(g.High(x.trips), g.Const(int64(x.block))), g.Const(1))
			switch {
			case x.tile != nil:
				x.items = g.Ceil(blocks, x.tile)
			case i > 0 && !private || len(c.staged) > 0: // cutting rows short costs more than balance gains
				x.items = g.Min(blocks, g.Ceil(g.Mul(g.Units, g.Const(8)), total))
			default:
				x.items = g.Min(blocks, g.Ceil(want, total))
			}
			total = g.Mul(total, x.items)
		}
	}
	return total
}

func (c *cpuSchedule) chooseTiles() {
	g, last := c.Graph, c.order[len(c.order)-1]
	asked := false
	for _, x := range c.axes {
		if size := x.Info.TileSize; size > 0 {
			x.tile, asked = g.Const(int64(max(size/x.block, 1))), true
		}
	}
	if len(c.Grid[0].Info.Tile) > len(c.Grid) {
		c.Note("//nu:tile at %s blocks only the loops that run in parallel", c.Grid[0].Info.TileAt.Where)
	}
	if asked || len(c.axes) == 1 {
		return
	}
	if len(c.staged) > 0 {
		// The innermost axis's panels stay in a core's share of the last cache while the others' pass through.
		// Tiles that fit the level-2 cache are slower: the others' panels then come from memory too often.
		const cache = 2 << 20
		bytes := g.Const(1)
		for _, s := range c.staged {
			if c.axes[s.axis] == last {
				bytes = g.Add(bytes, g.Mul(g.High(s.depth), g.Const(int64(last.block)*s.load.Moved().Size())))
			}
		}
		last.tile = g.Min(g.Ceil(g.Const(cache), bytes), g.Const(64))
		return
	}
	// If rows are read and columns written, or the reverse, both must stay in the cache.
	a, loops := c.Analyze()
	crossed := 0
	for _, score := range contiguity(a, loops) {
		if score > 0 {
			crossed++
		}
	}
	if crossed > 1 && !ir.Contains(c.Body, (*ir.Stmt).IsLoop) && slices.ContainsFunc(a.Accesses, func(x *analysis.Access) bool {
		_, steady := a.Stride(x.Args[0], loops[slices.Index(c.axes, last)])
		return !steady && a.FromIndices(x.Args[0])
	}) {
		for _, x := range c.order[len(c.order)-2:] {
			x.tile = g.Const(int64(max(64/x.block, 1)))
		}
	}
}
