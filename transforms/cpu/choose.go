package cpu

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/nugo-gpu/nugo/internal/ir"
	"github.com/nugo-gpu/nugo/internal/ir/analysis"
	"github.com/nugo-gpu/nugo/internal/plan"
	"github.com/nugo-gpu/nugo/transforms/draft"
	"github.com/nugo-gpu/nugo/transforms/machine"
	"github.com/nugo-gpu/nugo/transforms/nest"
	"github.com/nugo-gpu/nugo/transforms/schedule"
	"github.com/nugo-gpu/nugo/transforms/vector"
)

// A chooser is the cost model at work. To see what a part of the schedule leaves for the next, it rewrites a draft of its own.
type chooser struct {
	draft.Draft
	m      machine.Machine
	wish   schedule.Wish
	order  []int // of depths, outermost first
	inner  []schedule.Loop
	shifts bool // the last block could move back
	// lanes is how the last loop of the order runs in lanes, if it does.
	lanes *laneChoice
}

// Choose returns the schedule for a CPU or for goroutines that grants a wish, or false if there is none.
func Choose(d draft.Draft, m machine.Machine, w schedule.Wish) (schedule.Schedule, bool) {
	if w.Wide && m.VectorRegisters < 32 {
		return schedule.Schedule{}, false
	} else if w.Pack {
		d = rectangular(d)
	}
	c := &chooser{Draft: d, m: m, wish: w, order: d.Permuted()}
	c.wish.Scalar = w.Scalar || m.Target == plan.Host
	c.Axes = slices.Clone(d.Axes)
	for i, x := range c.Axes {
		c.Axes[i].Block = max(x.Info.Dmine, 1)
	}
	if w.Private {
		var copies []draft.PrivateCopy
		if c.Draft, copies = updateCopies(c.Draft); copies == nil {
			return schedule.Schedule{}, false
		}
	}
	c.shifts = canShift(c.Draft)
	staged := c.Stageable(c.Packed())
	if w.Pack && (!c.shifts || len(staged) == 0) {
		return schedule.Schedule{}, false
	} else if w.Pack {
		c.choosePacking(staged)
	}
	c.chooseBlocks()
	c.fitBlocks()
	if x := c.axis(-1); w.Wide {
		if c.lanes == nil || len(c.order) == 1 || c.axis(-2).Block == 1 || x.Info.Dmine+c.axis(-2).Info.Dmine > 0 || x.Block <= x.Lanes {
			return schedule.Schedule{}, false
		}
		x.Least = 3 * x.Block // the last block repeats up to all of another
	}
	// The remainder of a block is slow in scalar code, unless an iteration does little anyway.
	c.Schedule.Shift = c.shifts && (w.Pack || m.ListCost(c.Body) > 60 && (c.lanes == nil || !c.lanes.edges))
	if x := c.axis(-1); c.Schedule.Shift { // which leaves no ends
		x.Tail, x.Overlap, x.Align, x.Halves = 0, false, 0, false
	}
	for _, name := range c.Packed() {
		if c.Test && (!c.shifts || !slices.Contains(draft.Operands(staged), name)) {
			c.because("%s is not packed: %s", name, draft.Staging)
		}
	}
	c.chooseTiles()

	s := c.Schedule
	s.Basis, s.Private = w.Basis, w.Private
	for _, depth := range c.order {
		s.Loops = append(s.Loops, c.Axes[depth].Loop)
	}
	s.Loops = append(s.Loops, c.inner...)
	return s, true
}

// rectangular returns a nest in the shape that packing needs, as far as it can have that. A triangle
// becomes the rectangle around it, whose blocks outside the triangle are skipped.
func rectangular(d draft.Draft) draft.Draft {
	if !ir.Contains(d.Body, func(s *ir.Stmt) bool { return ir.Does(s.Body, ir.For) }) {
		return d
	}
	if flat := draft.Flat(d); !flat.Failed() {
		d = flat
	}
	return draft.Unguard(d)
}

func (c *chooser) because(format string, args ...any) {
	c.Schedule.Why = append(c.Schedule.Why, fmt.Sprintf(format, args...))
}

// axis returns a loop of the grid by its place in the order; -1 is the last.
func (c *chooser) axis(place int) *draft.Axis {
	return &c.Axes[c.order[(place+len(c.order))%len(c.order)]]
}

func (c *chooser) choosePacking(staged []draft.Staged) {
	const repays = 24 // iterations that share a panel
	for i := range c.Axes {
		if c.Packed() == nil && slices.ContainsFunc(staged, func(s draft.Staged) bool { return s.Axis != i }) {
			c.Axes[i].Least = repays
		}
	}
	c.Draft = readPanels(c.Draft, staged)
	c.Schedule.Pack = draft.Operands(staged)
}

// chooseBlocks picks the loop that runs in lanes, which becomes the innermost, and how many iterations of the others run as one.
func (c *chooser) chooseBlocks() {
	along := -1
	if !c.wish.Scalar {
		if along = c.chooseLaneAxis(); along < 0 {
			a, _ := c.Analyze()
			c.inner, _ = c.innerLanes(a, c.Body)
			c.Schedule.CheckEnds = ir.Contains(c.Body, func(s *ir.Stmt) bool { return s.Do == ir.For && ir.Does(s.Body, ir.Check) })
		}
	}
	next := c.Draft
	if next.Schedule.Loops = append(make([]schedule.Loop, len(c.Axes)), c.inner...); HasInner(next) {
		c.Nest = Inner(next).Nest
	}
	if along >= 0 {
		c.order = append(slices.DeleteFunc(c.order, func(depth int) bool { return depth == along }), along)
		if c.lanes = c.chooseLanes(innermost(c.Draft, along)); c.lanes != nil {
			c.addStreams()
			c.Axes[along].Loop = c.lanes.into(c.Axes[along].Loop)
		}
	}
	switch {
	case c.m.Target == plan.Host || c.wish.Basis == schedule.Checked:
		for i := range c.Axes {
			c.Axes[i].Block = 1
		}
	case c.lanes == nil:
		c.chooseJam(c.axis(-1))
	case len(c.order) > 1:
		c.chooseJam(c.axis(-2))
	}
}

// fitBlocks cuts blocks down until their iterations' own arrays fit.
func (c *chooser) fitBlocks() {
	most := nest.MostCopies(c.Body)
	if copies(c.Axes) > most {
		c.because("a block has at most %d iterations, since each has arrays of its own", most)
	}
	for _, depth := range c.order {
		x := &c.Axes[depth]
		if unit, others := max(x.Lanes, 1), copies(c.Axes)/x.Block; x.Block*others > most {
			x.Block, x.Halves = max(most/others/unit, 1)*unit, false
		}
	}
}

// addStreams has a loop that mostly moves memory work in two places at once, in two rows or two
// halves of its range. A core then has more cache misses under way, which is worth about a tenth.
func (c *chooser) addStreams() {
	l, accesses := c.lanes, 0
	ir.Walk(c.Body, func(s *ir.Stmt) {
		if s.IsAccess() {
			accesses++
		}
	})
	if c.axis(-1).Info.Dmine > 0 || c.wish.Registers+c.wish.Jam > 0 || c.wish.Basis != schedule.Tested || l.edges || l.Lanes < maxLanes ||
		c.m.ListCost(c.Body) > 20 || ir.Does(c.Body, ir.Check, ir.For, ir.Loop, ir.If, ir.Update) {
		return
	}
	if len(c.order) == 1 && accesses <= 4 {
		l.Block, l.Halves = 2*l.Lanes, true
	} else if len(c.order) > 1 && c.axis(-2).Info.Dmine == 0 && accesses <= 8 {
		c.axis(-2).Block, l.Block = 2, l.Block/2
		l.Lanes = min(l.Block, maxLanes)
		l.Tail = min(l.Tail, l.Lanes)
	}
}

// chooseLaneAxis returns the depth of the parallel loop that is best in lanes, or -1.
func (c *chooser) chooseLaneAxis() (best int) {
	if nest.MostCopies(c.Body) < maxLanes {
		c.because("no vector lanes across the parallel loops: each iteration has large arrays of its own")
		return -1
	}
	a, _ := c.Analyze()
	// Lanes in an inner loop start and end again for each iteration, so they must be clearly better.
	_, within := c.innerLanes(a, c.Body)
	best, cost := -1, min(worthwhile*c.m.ListCost(c.Body), 1.3*within)
	candidates := c.order
	if c.Grid[0].Info.Permute != nil {
		candidates = candidates[len(candidates)-1:]
	}
	possible := false
	for _, depth := range slices.Backward(candidates) {
		choice := c.chooseLanes(innermost(c.Draft, depth))
		if possible = possible || choice != nil; choice != nil && choice.cost < cost {
			best, cost = depth, choice.cost*0.95 // an outer loop must be clearly better
		}
	}
	switch {
	case best >= 0:
	case possible:
		c.because("no vector lanes across the parallel loops: gathers and masks would cost more than they save")
	case !vector.Possible(c.Body):
		c.because("no vector lanes across the parallel loops: %s", impossible)
	}
	return best
}

// chooseJam picks how many iterations of a loop that is not in lanes run as one.
func (c *chooser) chooseJam(x *draft.Axis) {
	tiny := c.lanes == nil && x.Info.Unroll == 0 && c.m.ListCost(c.Body) < 10 // counting would be much of the work
	switch checks := ir.Does(c.Body, ir.Check); {
	case x.Info.Dmine > 0 || checks && !tiny:
	case checks:
		x.Block = 4
	case c.wish.Jam > 0:
		x.Block = c.wish.Jam
	case tiny:
		x.Block = 8
	default:
		c.jamSums(x)
	}
}

// jamSums has iterations of a loop run as one where they share loads in an inner loop, or where one alone waits on its own sums.
func (c *chooser) jamSums(x *draft.Axis) {
	a, loops := c.Analyze()
	jammed, last := loops[x.Depth], loops[c.axis(-1).Depth]
	// Scalar code gains from sums side by side even if they share nothing.
	shares, steady := c.lanes == nil && !hasLanes(c.Body), true
	for _, access := range a.Accesses {
		offset, inner := access.Args[0], access.Loops[len(loops):]
		if len(inner) > 0 && access.Do == ir.Load && a.VariesWith(offset, inner[len(inner)-1]) {
			shares = shares || !a.VariesWith(offset, jammed) && (c.lanes == nil || a.VariesWith(offset, last))
			steady = steady && !slices.ContainsFunc(inner, func(s *ir.Stmt) bool { return !a.Rectangular(s) && (!c.shifts || !follows(a, s, jammed, loops)) })
		}
	}
	carried, _ := draft.Accumulators(c.Body, x.Var)
	if !shares || !steady || carried == 0 || ir.Size(c.Body) > 200 {
		return
	}
	if c.lanes == nil {
		x.Block = max(4/carried, 1)
	} else {
		// The other registers hold operands. A dozen sums hide any latency, and more share loads from panels.
		const enough = 12
		usable := c.m.VectorRegisters * 3 / 4
		if !c.wish.Wide {
			usable = min(usable, 16)
		}
		x.Block = min(max(usable/(carried*max(c.lanes.Block*int(draft.ElementSize(c.Body))/c.m.VectorBytes, 1)), 1), enough)
	}
}

func hasLanes(list []*ir.Stmt) (found bool) {
	ir.VisitExprs(list, func(e *ir.Expr) { found = found || e.Type.Lanes > 0 })
	return found
}

// chooseTiles says how much of the grid a core takes at a time.
func (c *chooser) chooseTiles() {
	c.Schedule.Items = cmp.Or(c.wish.Items, 64) // balancing uneven work takes many
	if c.wish.Private {
		c.Schedule.Items = cmp.Or(c.wish.Items, 2)
		return
	}
	asked := false
	for i, x := range c.Axes {
		c.Axes[i].Tile, asked = min(x.Info.TileSize, 1<<30), asked || x.Info.TileSize > 0
	}
	if info := c.Grid[0].Info; len(info.Tile) > len(c.Grid) {
		c.because("//nu:tile at %s blocks only the loops that run in parallel", info.TileAt.Where)
	}
	if asked || len(c.Axes) == 1 {
		return
	}
	if c.wish.Pack {
		// The innermost axis's panels stay in the cache while the others' pass through.
		c.Schedule.Cache = c.m.CacheBytes
		return
	}
	// If rows are read and columns written, or the reverse, both must stay in the cache.
	a, loops := c.Analyze()
	crossed := 0
	for _, score := range draft.Contiguity(a, loops) {
		if score > 0 {
			crossed++
		}
	}
	if crossed > 1 && !ir.Contains(c.Body, (*ir.Stmt).IsLoop) && slices.ContainsFunc(a.Accesses, func(x *analysis.Access) bool {
		_, steady := a.Stride(x.Args[0], loops[c.axis(-1).Depth])
		return !steady && a.FromIndices(x.Args[0])
	}) {
		c.axis(-1).Tile, c.axis(-2).Tile = 64, 64
	}
}
