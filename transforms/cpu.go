package transforms

import (
	"fmt"
	"slices"
	"strings"

	"github.com/nugo-gpu/nugo/internal/ir"
	"github.com/nugo-gpu/nugo/internal/ir/analysis"
	"github.com/nugo-gpu/nugo/internal/plan"
	"github.com/nugo-gpu/nugo/transforms/lower"
	"github.com/nugo-gpu/nugo/transforms/machine"
	"github.com/nugo-gpu/nugo/transforms/pass"
	"github.com/nugo-gpu/nugo/transforms/reshape"
	"github.com/nugo-gpu/nugo/transforms/schedule"
	"github.com/nugo-gpu/nugo/transforms/simplify"
	"github.com/nugo-gpu/nugo/transforms/vector"
)

// On a CPU a kernel's body is a whole tile of iterations, with loops and vector
// types of its own, in a group of one. That leaves nothing to how a driver
// vectorises across work-items, which differs too much between them.
// Here each tile counts as a work-item, or item; codegen/opencl has a few real ones share them out.

// An axis is one loop of the grid, as a CPU schedule cuts it.
type axis struct {
	*ir.Stmt
	trips *analysis.Node
	block int            // iterations that run as one
	tile  *analysis.Node // blocks for each work-item, or nil
	items *analysis.Node
	// panel and start are the number and first iteration of the current block; size stands for block until that is chosen.
	panel, start, size *ir.Var
}

type cpuSchedule struct {
	*work
	recipe
	v     *Variant
	axes  []*axis // in the grid's order
	order []*axis // outermost first
	lanes *vector.Choice
	// shift says that a last, partial block moves back to be whole, with the effects of its repeated iterations switched off.
	shift  bool
	staged []staged
}

func (n *work) forCPU(v *Variant, r recipe) *Variant {
	c := &cpuSchedule{work: n, recipe: r, v: v}
	for d, loop := range n.Grid {
		c.axes = append(c.axes, &axis{Stmt: loop, trips: n.Trips[d], block: max(loop.Info.Dmine, 1),
			panel: ir.NewInput("panel", ir.I64), start: ir.NewInput("start", ir.I64), size: ir.NewInput("size", ir.I64)})
	}
	for _, d := range n.order() {
		c.order = append(c.order, c.axes[d])
	}
	var b ir.Builder
	item := b.Let("item", ir.Position(ir.GlobalID, 0))
	var copies []privateCopy
	if r.private {
		copies = n.privatize(&b, v, item)
	}
	a, _ := n.Analyze()
	canShift := n.Test && repeatable(a, n.Body) && r.target == plan.CPU
	if canShift && r.pack {
		c.staged = n.stageable()
		c.readPanels()
	} else if r.pack {
		return nil
	}
	c.chooseBlocks()
	// The remainder of a block is slow in scalar code, unless an iteration does little anyway.
	c.shift = canShift && (len(c.staged) > 0 || machine.ListCost(n.Body) > 60 && (c.lanes == nil || len(c.lanes.Setup) == 0))
	if r.pack || len(n.stageable()) == 0 || !canShift {
		n.notePacking(c.staged)
	}
	items := c.chooseItems(copies != nil)

	shares := lower.Accumulate(&b, n.Func, c.tile(item))
	if v.Records.Mem != nil {
		v.Records.Size = items
		lower.WriteRecord(&b, n.Func, v.Records.Mem, item, shares, n.InnerCount())
	}
	for _, s := range c.staged {
		c.addPacking(s)
	}
	body := reshape.UnrollMarked(lower.Updates(b.List, func(m *ir.Mem) bool { return m.Operand == nil }))
	if r.target == plan.CPU {
		body = vector.NarrowLanes(n.Graph, simplify.List(body))
	}
	v.Steps = append(v.Steps, c.tiled("main", body, items))
	for _, p := range copies {
		c.addMerging(p, items)
	}
	c.describe()
	return v
}

// tiled returns a step that runs body for each of some tiles. On a device, a few work-items share them out.
func (c *cpuSchedule) tiled(name string, body []*ir.Stmt, tiles *analysis.Node) pass.Step {
	step := pass.Step{Kernel: ir.Kernel{Name: name, Body: lower.Finish(body)}, Global: []*analysis.Node{tiles}, Local: []int{1}, Fixed: true}
	if c.target == plan.CPU {
		var distinct bool
		step.Body, distinct = vector.Interleave(c.Graph, shareOffsets(c.Graph, step.Body), c.Test)
		step.Body, c.Distinct = prefetchRows(c.Graph, step.Body), c.Distinct || distinct
		step.Tiles, step.Global[0] = c.Graph.Word("tiles", tiles), c.Graph.Min(tiles, c.Graph.Min(c.Graph.Units, c.Graph.Const(plan.MaxClaimers)))
	}
	return step
}

// chooseBlocks picks the loop that runs in lanes, which becomes the innermost, and how many iterations of the others run as one.
func (c *cpuSchedule) chooseBlocks() {
	var along *axis
	if !c.scalar {
		along = c.chooseLaneAxis()
	}
	if along == nil && !c.scalar {
		c.Body = c.scheduleInner(&c.recipe)
	} else if c.target == plan.CPU {
		c.Body = c.scheduleInner(nil)
	}
	if along != nil {
		c.order = append(slices.DeleteFunc(c.order, func(x *axis) bool { return x == along }), along)
		a, loop := c.innermost(along)
		if c.lanes = c.chooseLanes(a, loop, c.recipe); c.lanes != nil {
			c.addStreams(along)
			c.adopt(loop, c.lanes)
			along.block = c.lanes.Size()
		}
	}
	if c.target == plan.Host || c.basis == schedule.Checked {
		for _, x := range c.axes {
			x.block = 1
		}
	} else if i := len(c.order) - 1; c.lanes == nil {
		c.chooseJam(c.order[i])
	} else if i > 0 {
		c.chooseJam(c.order[i-1])
	}
}

// addStreams has a loop that mostly moves memory work in two places at once, in two rows or two
// halves of its range. A core then has more cache misses under way, which is worth about a tenth.
func (c *cpuSchedule) addStreams(along *axis) {
	l, accesses := c.lanes, 0
	ir.Walk(c.Body, func(s *ir.Stmt) {
		if s.IsAccess() {
			accesses++
		}
	})
	if along.Info.Dmine > 0 || c.registers+c.jam > 0 || c.basis != schedule.Tested || len(l.Setup) > 0 || l.Lanes < 16 || machine.ListCost(c.Body) > 20 ||
		ir.Does(c.Body, ir.Check, ir.For, ir.Loop, ir.If, ir.Update) {
		return
	}
	if len(c.order) == 1 && accesses <= 4 {
		l.Copies, l.Halves = 2, true
	} else if rows := c.order[max(len(c.order)-2, 0)]; rows != along && rows.Info.Dmine == 0 && accesses <= 8 {
		rows.block, l.Lanes, l.Copies = 2, l.Size()/2, 1
		l.Tail = min(l.Tail, l.Lanes)
	}
}

// innermost returns an analysis of the nest with one loop of the grid inside the others, and that loop.
func (c *cpuSchedule) innermost(x *axis) (*analysis.Analysis, *ir.Stmt) {
	loop := x.WithBody(c.Body)
	outer := slices.DeleteFunc(slices.Clone(c.Grid), func(s *ir.Stmt) bool { return s == x.Stmt })
	return analysis.Analyze(c.Graph, reshape.Nested(outer, []*ir.Stmt{loop})), loop
}

func (c *cpuSchedule) chooseLaneAxis() (best *axis) {
	a, _ := c.Analyze()
	// Lanes in an inner loop start and end again for each iteration, so they must be clearly better.
	cost := min(worthwhile*machine.ListCost(c.Body), 1.3*c.innerLanes(a, c.Body, c.recipe, map[*ir.Stmt]*vector.Choice{}))
	candidates := c.order
	if c.Grid[0].Info.Permute != nil {
		candidates = candidates[len(candidates)-1:]
	}
	possible := false
	for _, x := range slices.Backward(candidates) {
		a, loop := c.innermost(x)
		choice := c.chooseLanes(a, loop, c.recipe)
		if possible = possible || choice != nil; choice != nil && choice.Cost < cost {
			best, cost = x, choice.Cost*0.95 // an outer loop must be clearly better
		}
	}
	switch {
	case best != nil:
	case possible:
		c.Note("no vector lanes across the parallel loops: gathers and masks would cost more than they save")
	case !vector.Possible(c.Body):
		c.Note("no vector lanes across the parallel loops: a check follows a write, or the body prints or uses atomics")
	}
	return best
}

// chooseJam picks how many iterations of a loop that is not in lanes run as one.
func (c *cpuSchedule) chooseJam(x *axis) {
	tiny := c.lanes == nil && x.Info.Unroll == 0 && machine.ListCost(c.Body) < 10 // counting would be much of the work
	switch checks := ir.Does(c.Body, ir.Check); {
	case x.Info.Dmine > 0 || checks && !tiny:
	case checks:
		x.block = 4
	case c.jam > 0:
		x.block = c.jam
	case tiny:
		x.block = 8
	default:
		c.jamSums(x)
	}
}

// jamSums has iterations of a loop run as one where they share loads in an inner loop, or where one alone waits on its own sums.
func (c *cpuSchedule) jamSums(x *axis) {
	a, loops := c.Analyze()
	jammed, last := loops[slices.Index(c.axes, x)], loops[slices.Index(c.axes, c.order[len(c.order)-1])]
	// Scalar code gains from sums side by side even if they share nothing.
	shares, steady := c.lanes == nil && !hasLanes(c.Body), true
	for _, access := range a.Accesses {
		offset, inner := access.Args[0], access.Loops[len(loops):]
		if len(inner) > 0 && access.Do == ir.Load && a.VariesWith(offset, inner[len(inner)-1]) {
			shares = shares || !a.VariesWith(offset, jammed) && (c.lanes == nil || a.VariesWith(offset, last))
			steady = steady && !slices.ContainsFunc(inner, func(s *ir.Stmt) bool { return !a.Rectangular(s) })
		}
	}
	carried, _ := accumulators(c.Body, x.Var)
	if !shares || !steady || carried == 0 || ir.Size(c.Body) > 200 {
		return
	}
	if c.lanes == nil {
		x.block = max(4/carried, 1)
	} else {
		const usable = 12 // of 16 vector registers; the rest hold operands
		x.block = max(usable/(carried*max(c.lanes.Size()*int(elementSize(c.Body))/machine.RegisterBytes, 1)), 1)
	}
}

func hasLanes(list []*ir.Stmt) (found bool) {
	ir.VisitExprs(list, func(e *ir.Expr) { found = found || e.Type.Lanes > 0 })
	return found
}

func (c *cpuSchedule) describe() {
	var blocks []int
	var names []string
	for _, x := range c.axes {
		blocks = append(blocks, x.block)
	}
	for _, x := range c.order {
		names = append(names, x.Var.Name)
	}
	if !slices.Equal(c.order, c.axes) {
		c.v.Schedule = append(c.v.Schedule, "//nu:permute "+strings.Join(names, " "))
	}
	c.v.Schedule = append(c.v.Schedule, directives(blocks, c.staged)...)
}

// directives spells a choice of blocks and staged operands.
func directives(blocks []int, staged []staged) (lines []string) {
	if slices.Max(blocks) > 1 {
		lines = append(lines, "//nu:dmine "+strings.Trim(fmt.Sprint(blocks), "[]"))
	}
	var names []string
	for _, s := range staged {
		if !slices.Contains(names, s.load.Mem.Name) {
			names = append(names, s.load.Mem.Name)
		}
	}
	if names != nil {
		lines = append(lines, "//nu:pack "+strings.Join(names, " "))
	}
	return lines
}
