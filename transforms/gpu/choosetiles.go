package gpu

import (
	"math/bits"
	"slices"

	"github.com/nugo-gpu/nugo/internal/ir"
	"github.com/nugo-gpu/nugo/internal/ir/analysis"
	"github.com/nugo-gpu/nugo/transforms/draft"
	"github.com/nugo-gpu/nugo/transforms/schedule"
)

// chooseTiles packs what //nu:pack names or, without that, whatever local memory serves better.
func (c *chooser) chooseTiles() bool {
	named := c.Packed()
	packed := func(m *ir.Mem) bool { return named == nil || slices.Contains(named, schedule.Word(m.Name)) }
	var tiles []tile
	switch {
	case c.wish.Line && c.wish.Jam == 0 && c.isProduct():
	case c.wish.Line:
		tiles = c.chooseLine(packed)
	case len(c.byDim) > 1 && ir.Does(c.Body, ir.For) && (c.isProduct() || named != nil):
		tiles = c.chooseProduct(packed)
	}
	if len(tiles) == 0 {
		return !c.wish.Line && c.wish.Smaller == 0 && c.choosePatches(packed)
	}
	c.s.Pack = packedNames(tiles, nil)
	for c.localBytes() > c.m.LocalBytes*3/4 {
		if c.s.Depth /= 2; c.s.Depth < 2 {
			return false
		}
	}
	for _, t := range tiles {
		if name := c.Names[t.loop.Var]; !slices.ContainsFunc(c.inner, func(l schedule.Loop) bool { return l.Name == name }) {
			const enough = 160 // operations between tests of a counter
			l := schedule.Loop{Name: name, Block: min(max(floorTwo(enough/max(work(t.loop.Body)*blockSize(c.byDim), 1)), 1), c.s.Depth)}
			if !t.byTurn() { // or a wide load would have no use
				l.Block = min(max(l.Block, 4), c.s.Depth)
			}
			if len(c.inner) == 0 {
				l.Least = c.s.Depth
			}
			c.inner = append(c.inner, l)
		}
	}
	return true
}

// localBytes returns what the tiles and patches of the choices so far take.
func (c *chooser) localBytes() int {
	g := c.group()
	packed := func(m *ir.Mem) bool { return slices.Contains(c.s.Pack, schedule.Word(m.Name)) }
	return g.localBytes(g.findTiles(c.a, c.loops, packed), g.findPatches(c.a, c.loops, packed))
}

// chooseProduct shapes a group for an inner loop whose reads are shared along both of two axes.
func (c *chooser) chooseProduct(packed func(*ir.Mem) bool) []tile {
	c.shape(16, 16)
	c.s.Depth = 16
	tiles := c.group().findTiles(c.a, c.loops, packed)
	if len(tiles) == 0 || c.Packed() == nil && c.crossesRows(tiles[0].loop, tiles) {
		return nil
	}
	// A block of b by b makes 3b/4 passes through local memory for b*b times an iteration's operations, and a unit does
	// four operations in the time of a pass. So the loads take at most half as long as the rest from b = 6/operations on.
	body := tiles[0].loop.Body
	for dim := range 2 {
		axis := c.byDim[dim].Var
		varying := analysis.FindVarying(c.Body, func(e *ir.Expr) bool { return e.Var == axis })
		body = slices.DeleteFunc(slices.Clone(body), func(s *ir.Stmt) bool { return !varying.Stmt(s) })
	}
	operations := work(body)
	if c.Func.FMA || c.Func.FastMath {
		operations = max(operations-1, 1)
	}
	size := [2]int{}
	for dim := range size {
		size[dim] = max(2*floorTwo((6-1)/max(operations, 1)), 2)
	}
	carried, _ := draft.Accumulators(c.Body, c.byDim[0].Var)
	for words := max(carried, 1) * int(max(draft.ElementSize(c.Body)/4, 1)); size[0]*size[1]*words > c.m.SumWords && size[1] > 2; {
		if size[0] == size[1] {
			size[0] /= 2
		} else {
			size[1] /= 2
		}
	}
	directed := c.byDim[0].Info.Dmine > 0 || c.byDim[1].Info.Dmine > 0
	if c.wish.Smaller > 0 {
		size[1] >>= c.wish.Smaller
		if size[0] = size[1]; size[1] < 2 || directed {
			return nil
		}
	}
	if size[1] > 2 && !directed {
		c.s.Fill = 1
	}
	c.block(0, size[0])
	c.block(1, size[1])
	return tiles
}

// isProduct reports whether there are tiles along two axes, beside which other variants would only add code.
func (c *chooser) isProduct() bool {
	trial := *c
	trial.byDim, trial.wish.Smaller = slices.Clone(c.byDim), 0
	return len(c.byDim) > 1 && slices.ContainsFunc(trial.chooseProduct(func(*ir.Mem) bool { return true }), func(t tile) bool { return t.axis != nil })
}

// crossesRows reports whether neighbouring work-items would read rows apart in a loop, whatever some tiles hold.
func (c *chooser) crossesRows(loop *ir.Stmt, tiles []tile) bool {
	fastest := c.loops[c.byDim[0].Depth]
	return slices.ContainsFunc(c.a.Accesses, func(x *analysis.Access) bool {
		return x.Mem.Space == ir.Global && slices.Contains(x.Loops, loop) && near(c.a, x.Stmt, loop) &&
			c.a.VariesWith(x.Args[0], fastest) && !near(c.a, x.Stmt, fastest) &&
			!slices.ContainsFunc(tiles, func(t tile) bool { return t.load == x.Stmt })
	})
}

// chooseLine shapes a group along one axis, for an inner loop that reads the same in every iteration, or a row of its own.
func (c *chooser) chooseLine(packed func(*ir.Mem) bool) []tile {
	c.shape(groupItems / 2)
	c.block(0, 1)
	c.s.Depth = groupItems / 2
	tiles := slices.DeleteFunc(c.group().findTiles(c.a, c.loops, packed), func(t tile) bool { // a division for each element costs more than a tile saves
		return c.Packed() == nil && t.offset.Has(func(e *ir.Expr) bool {
			return (e.Op == ir.Div || e.Op == ir.Rem) && e.Args[1].Op != ir.Const && !c.a.Invariant(e)
		})
	})
	if slices.ContainsFunc(tiles, func(t tile) bool { return t.axis != nil }) {
		c.shape(groupItems / 4)
		c.s.Depth = c.m.Warp / 2
	}
	return tiles
}

// choosePatches shapes a group for loads that cross rows, or for a stencil too large for registers to do its sharing.
func (c *chooser) choosePatches(packed func(*ir.Mem) bool) bool {
	const large = 16 // loads
	dim := min(1, len(c.byDim)-1)
	c.shape(groupItems)
	if c.s.Depth, c.s.Halo = 0, groupItems; dim > 0 {
		c.shape(c.m.Warp, groupItems/c.m.Warp)
		c.s.Halo = c.m.Warp / 2
	}
	c.block(dim, 4)
	if dim == 0 && slices.ContainsFunc(c.group().findPatches(c.a, c.loops, packed), func(p patch) bool { return p.ownRow }) {
		c.shape(groupItems / 4)
		c.block(0, 1)
		c.s.Halo = c.m.Warp - 1
	}
	patches := slices.DeleteFunc(c.group().findPatches(c.a, c.loops, packed), func(p patch) bool {
		star := len(p.loads) < p.box.Dx()*p.box.Dy() // filling its corners costs more than its arms save
		return !p.turned && (len(p.loads) < large || star) && !p.slidesAtAll() && c.Packed() == nil
	})
	if len(patches) == 0 {
		return false
	}
	c.s.Pack = packedNames(nil, patches)
	g := c.group()
	if len(g.findTiles(c.a, c.loops, func(m *ir.Mem) bool { return slices.Contains(c.s.Pack, schedule.Word(m.Name)) })) > 0 {
		c.s.Depth = c.m.Warp / 2
	}
	if !slices.ContainsFunc(patches, func(p patch) bool { s := g.sides(&p); return s[0].least < s[0].most || s[1].least < s[1].most }) {
		c.s.Halo = 0
	}
	const largest = 6000 // operations in a block
	if slices.ContainsFunc(patches, func(p patch) bool { return p.box.Dy() > 4 }) && 8*ir.Size(c.Body) <= largest {
		c.block(dim, 8)
	}
	for c.localBytes() > c.m.LocalBytes*3/4 || c.byDim[dim].Block*ir.Size(c.Body) > largest {
		if c.byDim[dim].Block /= 2; c.byDim[dim].Block == 0 {
			return false
		}
	}
	return true
}

// work counts the arithmetic of a list, but for that on indices.
func work(list []*ir.Stmt) (n int) {
	ir.VisitExprs(list, func(e *ir.Expr) {
		if e.IsApproximate() {
			n += 8
		} else if len(e.Args) > 1 && (e.Args[1].Type.Kind != ir.I64 || e.Op > ir.Mul) {
			n++
		}
	})
	return n
}

// floorTwo returns the greatest power of two up to n, or 0.
func floorTwo(n int) int { return 1 << bits.Len(uint(n)) >> 1 }
