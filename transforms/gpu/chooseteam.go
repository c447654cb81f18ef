package gpu

import (
	"slices"

	"github.com/nugo-gpu/nugo/internal/ir"
	"github.com/nugo-gpu/nugo/internal/ir/analysis"
	"github.com/nugo-gpu/nugo/transforms/schedule"
)

// chooseTeam gives each iteration to a team: always if its inner loops walk along rows of its own,
// since neighbouring work-items then read neighbouring elements; otherwise only if there are few iterations.
func (c *chooser) chooseTeam() bool {
	size := c.wish.Team
	c.shape(groupItems / size)
	shared, ok := c.chooseShared()
	if !ok {
		return false
	}
	var rows, ordered, common bool
	var carried int
	for _, x := range shared {
		rows, ordered = rows || c.crossesRows(x.loop, nil) || !x.counted && c.walks(x.loop), ordered || x.ordered != nil
		for _, v := range ir.Carried(x.loop.Body) {
			carried += int(max(v.Type.Size(), 4))
		}
	}
	for _, x := range c.a.Accesses {
		common = common || len(x.Loops) > len(c.loops) && !c.a.VariesWith(x.Args[0], c.loops[c.byDim[0].Depth])
	}
	if ordered && !rows || c.wish.Jam == 0 && (c.Packed() != nil || (!rows || size == groupItems) && c.isProduct()) {
		return false
	}
	least, long, block := size, 0, 1
	switch {
	case size == groupItems && rows && !ordered:
		least, long = 2*size, size/2
	case size == groupItems: // too few for the smaller teams' groups
		c.s.Few = c.m.Warp / 4
	case ordered: // a whole warp adds
		const light = 30 // operations in a turn, of which few would not repay the barriers
		if block = max(c.m.Warp*size/groupItems, 1); ir.Size(shared[0].loop.Body) <= light {
			least = 2 * size
		}
	case !rows:
		c.s.Across, c.s.Few, block = true, c.m.Resident, 4
		if !common && c.wish.Jam == 0 {
			size, block = groupItems/c.m.Warp, 1
			c.shape(c.m.Warp)
		}
		least = 2 * c.m.Warp
	}
	if _, known := c.group().turns(c.a, shared[0].loop); !known { // as with the rows of a [][]T, which are taken to be short if they are many
		if least, long = 0, 0; size == groupItems {
			c.s.Few = c.m.Warp / 4
		} else {
			c.s.Few = c.m.Resident
		}
	}
	if (ir.Does(c.Body, ir.Check) || !shared[0].counted) && !ordered { // the iterations of a block would share no loads
		block = 1
	}
	c.block(0, block)
	turnBytes := carried * extent(c.byDim[0]) * size
	if turnBytes > c.m.LocalBytes*3/4 {
		return false
	}
	for i, x := range shared {
		const enough = 64 // operations between tests of a counter
		l := schedule.Loop{Name: c.Names[x.loop.Var], Block: min(max(floorTwo(enough/max(ir.Size(x.loop.Body), 1)), 1), 8)}
		if l.Group = size; x.ordered != nil {
			l.Block = min(4, max(floorTwo(c.m.LocalBytes/2/turnBytes), 1), max(4*c.m.Warp/size, 1))
		} else if c.byDim[0].Block > 1 {
			l.Block = 2
		}
		if i == 0 {
			l.Least, l.Long = least, long
		}
		c.inner = append(c.inner, l)
	}
	return true
}

// walks reports whether neighbouring turns of a loop touch neighbouring elements of some operand.
func (c *chooser) walks(loop *ir.Stmt) bool {
	return slices.ContainsFunc(c.a.Accesses, func(x *analysis.Access) bool {
		return x.Mem.Space == ir.Global && slices.Contains(x.Loops, loop) && near(c.a, x.Stmt, loop)
	})
}

// chooseShared returns the loops that a team shares. It reports false if the team would run a long loop all together.
func (c *chooser) chooseShared() (list []*sharing, ok bool) {
	g, shared := c.group(), map[*ir.Stmt]*sharing{}
	short := func(s *ir.Stmt) bool {
		trips, constant := s.Trips()
		return constant && trips < int64(c.m.Warp)
	}
	// A loop that holds others is left to them if only they walk along memory.
	g.teamLoops(c.a, c.loops, c.Body, func(loop *ir.Stmt) bool {
		x, err := g.share(c.a, c.loops, loop)
		better := func(s *ir.Stmt) bool { return s.Do == ir.For && !short(s) && c.walks(s) }
		if err != nil || short(loop) || !c.walks(loop) && g.uniform(c.a, c.loops, loop) && slices.ContainsFunc(loop.Body, better) {
			return false
		}
		list, shared[loop] = append(list, x), x
		return true
	})
	var idle func(body []*ir.Stmt) bool
	idle = func(body []*ir.Stmt) bool {
		return slices.ContainsFunc(body, func(s *ir.Stmt) bool {
			holds := ir.Contains([]*ir.Stmt{s}, func(x *ir.Stmt) bool { return shared[x] != nil })
			return shared[s] == nil && (s.IsLoop() && !short(s) && !holds || idle(s.Body) || idle(s.Else))
		})
	}
	return list, len(list) > 0 && !idle(c.Body) && checkBetween(c.Body, shared, true) == nil
}
