package gpu

import (
	"cmp"
	"slices"

	"github.com/nugo-gpu/nugo/internal/ir"
	"github.com/nugo-gpu/nugo/internal/ir/analysis"
	"github.com/nugo-gpu/nugo/internal/plan"
	"github.com/nugo-gpu/nugo/transforms/draft"
	"github.com/nugo-gpu/nugo/transforms/machine"
	"github.com/nugo-gpu/nugo/transforms/nest"
	"github.com/nugo-gpu/nugo/transforms/schedule"
)

// groupItems is the usual size of a group. Nearly every GPU allows it, and has room for several.
const groupItems = 256

// A chooser is the cost model at work on one wish.
type chooser struct {
	draft.Draft
	m     machine.Machine
	wish  schedule.Wish
	s     schedule.Schedule
	a     *analysis.Analysis
	loops []*ir.Stmt
	byDim []draft.Axis // the fastest first
	inner []schedule.Loop
}

// Choose returns the schedule that grants a wish, or false if there is none.
func Choose(d draft.Draft, m machine.Machine, w schedule.Wish) (schedule.Schedule, bool) {
	c := &chooser{Draft: d, m: m, wish: w, s: schedule.Schedule{Target: plan.GPU, Basis: w.Basis, Private: w.Private}}
	together := w.Pack || w.Team > 0 || w.Stream
	hasLoops, jams := ir.Does(d.Body, ir.For), together || w.Blocked || w.Jam > 0
	if jams && !d.Test || (w.Team > 0 || w.Stream || w.Smaller > 0 || w.Line) && !hasLoops || w.Private && len(d.Privatizable()) == 0 {
		return c.s, false
	}
	if c.s.Narrow = d.Test; hasLoops && d.Test {
		// A flat reduction's groups would each visit every place of the rectangle. Teams keep to their rows.
		if flat := draft.Flat(d); !flat.Failed() && (w.Team == 0 || len(d.Func.Reductions) == 0 || ir.Does(flat.Body, ir.For)) {
			c.Draft, c.s.Flat = flat, true
		}
	}
	switch { // what the passes will find
	case w.Pack:
		c.Draft = Narrow(Early(draft.Unguard(c.Draft)))
	case w.Team > 0:
		c.Draft = Narrow(Tally(Early(c.Draft)))
	}
	c.a, c.loops = c.Analyze()
	c.chooseOrder()
	if c.s.Jam = jams; w.Pack && !draft.Repeatable(c.a, c.Body) || w.Team > 0 && !retraceable(c.Body) {
		return c.s, false
	}
	c.s.Private = c.s.Private || jams && len(c.Privatizable()) > 0
	ok := true
	switch {
	case w.Pack:
		ok = c.chooseTiles()
	case w.Team > 0:
		ok = c.chooseTeam()
	case w.Stream:
		ok = c.chooseStream()
	case jams:
		ok = c.chooseBlocks()
	default:
		c.chooseGroup()
	}
	if w.Jam > 0 { // the tuner finds out for itself which sizes it suits
		c.s.Fill, c.s.Few = 0, 0
		for i := range c.inner {
			c.inner[i].Least, c.inner[i].Long = 0, 0
		}
	}
	s := c.schedule()
	if ok && jams {
		asked := c.With(s)
		ok = !asked.Failed() && !Check(asked).Failed()
	}
	return s, ok
}

func (c *chooser) schedule() schedule.Schedule {
	s := c.s
	for _, x := range slices.Backward(c.byDim) {
		s.Loops = append(s.Loops, x.Loop)
	}
	s.Loops = append(s.Loops, c.inner...)
	return s
}

// group returns the group that the choices so far make.
func (c *chooser) group() group { return groupOf(withPlaceholders(c.With(c.schedule()))) }

// chooseOrder has the loop along which most accesses are neighbours vary fastest.
func (c *chooser) chooseOrder() {
	order, scores := c.Permuted(), draft.Contiguity(c.a, c.loops)
	for _, x := range c.a.Accesses {
		for depth, loop := range c.loops { // a patch can turn loads round, but not stores
			if c.wish.Pack && x.Writes() && !ir.Does(c.Body, ir.For) && near(c.a, x.Stmt, loop) {
				scores[depth] += float64(len(c.a.Accesses))
			}
		}
	}
	if c.Grid[0].Info.Permute == nil {
		slices.SortStableFunc(order, func(p, q int) int { return int(min(max(scores[p]-scores[q], -1), 1) * 2) })
	}
	for _, depth := range slices.Backward(order) {
		x := c.Axes[depth]
		x.Group = 1
		c.byDim = append(c.byDim, x)
	}
}

// shape gives the axes, the fastest first, their groups.
func (c *chooser) shape(groups ...int) {
	for dim := range min(len(groups), len(c.byDim)) {
		c.byDim[dim].Group = groups[dim]
	}
}

// block gives an axis its block, unless a directive or the wish does.
func (c *chooser) block(dim, size int) {
	c.byDim[dim].Block = cmp.Or(c.byDim[dim].Info.Dmine, c.wish.Jam, size)
}

// chooseGroup shapes a group in which no work-item depends on another.
func (c *chooser) chooseGroup() {
	shapes := [][]int{{groupItems}, {c.m.Warp, groupItems / c.m.Warp}, {c.m.Warp, groupItems / c.m.Warp / 2, 2}}
	if c.Basis == schedule.Checked { // small enough for any device
		shapes = [][]int{{64}, {16, 4}, {16, 2, 2}}
	}
	c.shape(shapes[len(c.byDim)-1]...)
	for dim, x := range c.byDim {
		if asked := max(x.Info.Group, x.Info.TileSize); asked > 0 && len(c.Func.Reductions) == 0 {
			c.byDim[dim].Group = min(asked, 1024)
		}
	}
	for groupSize(c.byDim) > largestGroup(c.Draft, c.byDim) {
		widest := slices.MaxFunc(c.byDim, func(p, q draft.Axis) int { return p.Group - q.Group })
		x := &c.byDim[slices.IndexFunc(c.byDim, func(x draft.Axis) bool { return x.Depth == widest.Depth })]
		x.Group = (x.Group + 1) / 2
	}
}

// chooseBlocks gives a work-item several iterations if they are light beside its own start, or if they share loads.
func (c *chooser) chooseBlocks() bool {
	const light, largest = 60, 3000 // operations: in an iteration, and in a block that does not spill its registers
	dim, size, asked := min(1, len(c.byDim)-1), ir.Size(c.Body), c.wish.Jam > 0
	for i, x := range c.byDim {
		c.byDim[i].Block, asked = max(x.Info.Dmine, 1), asked || x.Info.Dmine > 1
	}
	hasLoops := ir.Does(c.Body, ir.For)
	shares := slices.ContainsFunc(c.a.Accesses, func(x *analysis.Access) bool {
		return x.Do == ir.Load && x.Mem.Space == ir.Global && len(x.Loops) > len(c.loops) && !c.a.VariesWith(x.Args[0], c.loops[c.byDim[dim].Depth])
	})
	switch {
	case asked && c.wish.Jam == 0:
	case !asked && (ir.Does(c.Body, ir.Loop) || !hasLoops && dim == 0 && work(c.Body) > light/2):
	case !hasLoops && size <= light/3 && (c.s.Private || len(c.Func.Reductions) > 0):
		c.block(dim, 8)
	case asked || !hasLoops && (size <= light || dim > 0) || shares && draft.Repeatable(c.a, c.Body) && !c.isProduct():
		c.block(dim, 4)
	}
	if c.s.Fill = 1; asked {
		c.s.Fill = 0
	} else if hasLoops {
		c.s.Fill = c.m.Resident / groupItems
	}
	c.chooseGroup()
	blocks := blockSize(c.byDim)
	return blocks > 1 && blocks*size <= largest && blocks <= nest.MostCopies(c.Body)
}

// chooseStream fills half of local memory with what a group reads for its rows.
func (c *chooser) chooseStream() bool {
	s, err := findStream(c.Draft, c.a)
	if err != nil {
		return false
	}
	var bytes int
	for _, v := range s.values {
		bytes += int(max(v.Type.Size(), 4))
	}
	c.shape(groupItems / 2)
	c.s.Stream, c.s.Depth = true, floorTwo(c.m.LocalBytes/2/bytes)
	return true
}
