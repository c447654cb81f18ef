package transforms

import (
	"fmt"
	"slices"
	"strings"

	"github.com/nugo-gpu/nugo/internal/ir"
	"github.com/nugo-gpu/nugo/internal/ir/analysis"
	"github.com/nugo-gpu/nugo/transforms/lower"
	"github.com/nugo-gpu/nugo/transforms/nest"
	"github.com/nugo-gpu/nugo/transforms/pass"
	"github.com/nugo-gpu/nugo/transforms/reshape"
	"github.com/nugo-gpu/nugo/transforms/schedule"
	"github.com/nugo-gpu/nugo/transforms/simplify"
)

// On a GPU a work-item is one iteration, or a few that lie a group's width
// apart, so that neighbouring work-items always touch neighbouring memory.

// A dimension is one loop of the grid, as a GPU schedule spreads it.
type dimension struct {
	*ir.Stmt
	trips        *analysis.Node
	dim          int // of the launch; 0 varies fastest
	group, block int
	// origin is the group's first iteration, and place a work-item's distance from it.
	origin *ir.Expr
	place  *ir.Var
}

type gpuSchedule struct {
	*work
	recipe
	dims   []*dimension // in the grid's order
	byDim  []*dimension
	fixed  bool
	jammed bool
	staged []staged
	turn   *ir.Var // of a staged loop, within its tile
	depth  int     // turns in a tile
}

func (n *work) forGPU(v *Variant, r recipe) *Variant {
	s := &gpuSchedule{work: n, recipe: r}
	a, loops := n.Analyze()
	canJam := n.Test && repeatable(a, n.Body)
	if canJam && len(n.Grid) > 1 && len(n.Func.Reductions) == 0 && !r.private && r.pack {
		s.staged = n.stageable()
	}
	if r.pack && len(s.staged) == 0 {
		return nil
	}
	s.fixed = len(s.staged) > 0 || len(n.Func.Reductions) > 0
	s.chooseShape(contiguity(a, loops))
	const largest = 3000 // operations; a larger block spills its registers
	s.jammed = len(s.staged) > 0 || canJam && s.blockSize() > 1 && s.blockSize()*ir.Size(n.Body) <= largest
	if len(s.staged) > 0 && !s.readTiles() {
		return nil
	}

	var b ir.Builder
	merge := func() {}
	if r.private {
		merge = n.privatizeInGroups(&b)
	}
	if n.Body = n.scheduleInner(nil); n.Test {
		n.Body = nest.BodyOf(n.narrowOffsets(reshape.Nested(n.Grid, n.Body)), n.Grid)
	}
	shares := lower.Accumulate(&b, n.Func, s.workItem())
	merge()
	step := s.launch(r.private || v.Records.Mem != nil)
	if v.Records.Mem != nil {
		s.writeRecords(&b, v, shares, step)
	}
	step.Kernel = ir.Kernel{Name: "main", Body: lower.Finish(reshape.UnrollMarked(lower.Updates(b.List, func(*ir.Mem) bool { return false })))}
	v.Steps = []pass.Step{step}

	var groups, blocks []int
	for _, d := range s.dims {
		groups, blocks = append(groups, d.group), append(blocks, d.block)
	}
	v.Schedule = append([]string{"//nu:work " + strings.Trim(fmt.Sprint(groups), "[]")}, directives(blocks, s.staged)...)
	return v
}

func (s *gpuSchedule) chooseShape(scores []float64) {
	order := s.order()
	if s.Grid[0].Info.Permute == nil {
		slices.SortStableFunc(order, func(p, q int) int { return int(min(max(scores[p]-scores[q], -1), 1) * 2) })
	}
	shape := [][]int{{256}, {32, 8}, {32, 4, 2}}[len(order)-1]
	if len(s.staged) > 0 {
		shape = []int{16, 16, 1}
	}
	if s.basis == schedule.Checked { // small enough for any device
		shape = [][]int{{64}, {16, 4}, {16, 2, 2}}[len(order)-1]
	}
	s.dims = make([]*dimension, len(order))
	for _, depth := range slices.Backward(order) {
		loop := s.Grid[depth]
		d := &dimension{Stmt: loop, trips: s.Trips[depth], dim: len(s.byDim), group: shape[len(s.byDim)], block: max(loop.Info.Dmine, 1),
			place: ir.NewVar("place", loop.Var.Type)}
		if asked := max(loop.Info.Group, loop.Info.TileSize); asked > 0 && !s.fixed {
			d.group = min(asked, 1024)
		}
		switch {
		case s.basis == schedule.Checked:
			d.block = 1
		case len(s.staged) > 0 && d.dim < 2 && loop.Info.Dmine == 0:
			carried, _ := accumulators(s.Body, loop.Var)
			if d.block = s.jam; d.block == 0 {
				d.block = max(int(32/max(elementSize(s.Body), 4))/max(carried, 1), 2)
			}
		case loop.Info.Dmine == 0 && d.dim == min(1, len(order)-1):
			d.block = max(s.jam, 1)
		}
		s.dims[depth], s.byDim = d, append(s.byDim, d)
	}
	// A CPU driver keeps a group's private memory on one stack.
	limit := min(max((512<<10)/max(simplify.PrivateBytes(s.Body)*int64(s.blockSize()), 1), 1), 1024)
	for int64(s.groupSize()) > limit {
		d := slices.MaxFunc(s.byDim, func(p, q *dimension) int { return p.group - q.group })
		d.group = (d.group + 1) / 2
	}
}

func (s *gpuSchedule) groupSize() int {
	size := 1
	for _, d := range s.dims {
		size *= d.group
	}
	return size
}

// localID numbers the work-items of a group whose shape is fixed.
func (s *gpuSchedule) localID() *ir.Expr {
	id := ir.Long(0)
	for dim, d := range slices.Backward(s.byDim) {
		id = ir.Plus(ir.Times(id, ir.Long(d.group)), ir.Position(ir.LocalID, dim))
	}
	return id
}

func (s *gpuSchedule) blockSize() int {
	size := 1
	for _, d := range s.dims {
		size *= d.block
	}
	return size
}

func (s *gpuSchedule) width(d *dimension) *ir.Expr {
	if s.fixed {
		return ir.Long(d.group)
	}
	return ir.Position(ir.LocalSize, d.dim)
}

// launch returns the launch's sizes. With few set, there are only enough groups to fill the device.
func (s *gpuSchedule) launch(few bool) pass.Step {
	g, step := s.Graph, pass.Step{Fixed: s.fixed}
	left := g.Mul(g.Units, g.Const(8))
	for _, d := range s.byDim {
		groups, most := g.Max(g.Ceil(g.High(d.trips), g.Const(int64(d.group*d.block))), g.Const(1)), g.Const(65535)
		if d.dim == 0 {
			most = g.Const(1 << 22)
		}
		switch {
		case len(s.staged) > 0:
			s.Require(g.LE(groups, most), "the grid fits one launch")
		case few:
			groups = g.Min(groups, left)
			left = g.Max(g.Div(left, groups), g.Const(1))
		default:
			groups = g.Min(groups, most)
		}
		step.Global, step.Local = append(step.Global, g.Mul(groups, g.Const(int64(d.group)))), append(step.Local, d.group)
	}
	return step
}

// workItem returns the code of a work-item. It strides over the grid, which may be smaller than the loop.
func (s *gpuSchedule) workItem() []*ir.Stmt {
	var b ir.Builder
	var level func(dim int)
	level = func(dim int) {
		if dim < 0 {
			b.Add(s.block()...)
			return
		}
		d := s.byDim[dim]
		first := ir.Plus(d.Args[0], ir.Times(ir.Position(ir.GroupID, dim), ir.Times(s.width(d), ir.Long(d.block))))
		if len(s.staged) > 0 { // every work-item helps to fill the tiles, so all must stay
			d.origin = b.Let("origin", first)
			level(dim - 1)
			return
		}
		next := b.Decl("next", first)
		b.While(ir.Binary(ir.Lt, ir.Plus(next.Ref(), ir.Position(ir.LocalID, dim)), d.Args[1]), func(*ir.Label) {
			d.origin = b.Let("origin", next.Ref())
			level(dim - 1)
			b.Assign(next, ir.Plus(d.origin, ir.Times(ir.Position(ir.GlobalSize, dim), ir.Long(d.block))))
		})
	}
	level(len(s.byDim) - 1)
	return b.List
}

// block returns the iterations that a work-item runs at one place of the grid.
func (s *gpuSchedule) block() []*ir.Stmt {
	places := func(d *dimension) (list []*ir.Expr) {
		for u := range d.block {
			list = append(list, ir.Plus(ir.Position(ir.LocalID, d.dim), ir.Times(s.width(d), ir.Long(u))))
		}
		return list
	}
	var b ir.Builder
	inside := ir.Truth(true)
	for _, d := range s.dims {
		i := ir.Plus(d.origin, d.place.Ref())
		if d.block > 1 || len(s.staged) > 0 {
			inside = ir.Both(inside, ir.Binary(ir.Lt, i, d.Args[1]))
			i = ir.Binary(ir.Min, i, ir.Minus(d.Args[1], ir.Long(1)))
		}
		b.Add(&ir.Stmt{Do: ir.Let, Var: d.Var, Args: []*ir.Expr{i}})
	}
	if s.jammed {
		// Beyond the end, an iteration repeats the last one with its effects switched off.
		s.Distinct = true
		b.Add(guardWritten(s.Body, b.Let("inside", inside))...)
	} else {
		b.If(inside, func() { b.Add(lower.Checks(s.Body, s.Iteration())...) })
	}
	body := b.List
	for _, d := range s.byDim {
		switch {
		case d.block == 1:
			body = ir.Clone(body, d.place, places(d)[0])
		case s.jammed:
			body = reshape.Jam(body, d.place, places(d))
		default:
			body = b.Nested(func() {
				b.For("u", ir.Long(0), ir.Long(d.block), func(u *ir.Expr) {
					b.Add(ir.Clone(body, d.place, ir.Plus(ir.Position(ir.LocalID, d.dim), ir.Times(s.width(d), u)))...)
				})
			})
		}
	}
	if len(s.staged) > 0 {
		body = s.fillTiles(body)
	}
	return body
}

// guardWritten puts effects under a condition, and the reads of what they write, which another work-item may be changing.
func guardWritten(list []*ir.Stmt, cond *ir.Expr) []*ir.Stmt {
	written := ir.Written(list)
	list = guardEffects(list, func(b *ir.Builder, s *ir.Stmt) { b.If(cond, func() { b.Add(s) }) })
	return ir.Rewrite(list, func(b *ir.Builder, s *ir.Stmt) {
		if s.Do == ir.Load && s.Mem.Space == ir.Global && written[s.Mem] {
			lower.GuardedAccess(b, s, cond)
		} else {
			b.Add(s)
		}
	})
}

func (s *gpuSchedule) writeRecords(b *ir.Builder, v *Variant, shares [][]*ir.Expr, step pass.Step) {
	group := ir.Long(0)
	v.Records.Size = s.Graph.Const(1)
	for dim, d := range slices.Backward(s.byDim) {
		groups := s.Graph.Div(step.Global[dim], s.Graph.Const(int64(d.group)))
		group = ir.Plus(ir.Times(group, s.Graph.Word("groups", groups)), ir.Position(ir.GroupID, dim))
		v.Records.Size = s.Graph.Mul(v.Records.Size, groups)
	}
	id := b.Let("id", s.localID())
	shares = lower.ReduceGroup(b, s.Func, shares, id, s.groupSize())
	b.If(ir.Binary(ir.Eq, id, ir.Long(0)), func() { lower.WriteRecord(b, s.Func, v.Records.Mem, group, shares, s.InnerCount()) })
}
