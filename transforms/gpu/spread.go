// Package gpu chooses and applies schedules for GPUs.
//
// On a GPU a work-item is one iteration, or a few that lie a group's width
// apart, so that neighbouring work-items always touch neighbouring memory.
package gpu

import (
	"slices"

	"github.com/nugo-gpu/nugo/internal/ir"
	"github.com/nugo-gpu/nugo/transforms/draft"
	"github.com/nugo-gpu/nugo/transforms/lower"
	"github.com/nugo-gpu/nugo/transforms/pass"
	"github.com/nugo-gpu/nugo/transforms/reshape"
)

// Spread gives each work-item an iteration, or a block of them that lie a group's width apart. Checks become faults.
//
//	for i { B(i) }  =>  for i = id; i < n; i += size { B(i) }
func Spread(d draft.Draft) draft.Draft {
	s := newSpreader(d)
	body := s.workItem()
	s.Main = s.launch()
	s.Main.Body, s.IsSpread = body, true
	return s.Draft
}

// A dimension is one loop of the grid, as it is spread.
type dimension struct {
	draft.Axis
	dim int // of the launch; 0 varies fastest
	// origin is the group's first iteration, and place a work-item's distance from it.
	origin *ir.Expr
	place  *ir.Var
}

type spreader struct {
	draft.Draft
	dims  []*dimension // in the grid's order
	byDim []*dimension
	fixed bool // the kernel needs exactly its group
}

func newSpreader(d draft.Draft) *spreader {
	s := &spreader{Draft: d, dims: make([]*dimension, len(d.Axes)), fixed: len(d.Schedule.Pack) > 0 || len(d.Func.Reductions) > 0}
	for _, x := range slices.Backward(d.Order()) {
		dim := &dimension{Axis: x, dim: len(s.byDim), place: ir.NewVar("place", x.Var.Type)}
		s.dims[x.Depth], s.byDim = dim, append(s.byDim, dim)
	}
	return s
}

// localID numbers the work-items of a group whose shape is fixed.
func (s *spreader) localID() *ir.Expr {
	id := ir.Long(0)
	for dim, d := range slices.Backward(s.byDim) {
		id = ir.Plus(ir.Times(id, ir.Long(d.Group)), ir.Position(ir.LocalID, dim))
	}
	return id
}

func (s *spreader) width(d *dimension) *ir.Expr {
	if s.fixed {
		return ir.Long(d.Group)
	}
	return ir.Position(ir.LocalSize, d.dim)
}

// launch returns the launch's sizes. If each group has something to merge, there are only enough to fill the device.
func (s *spreader) launch() pass.Step {
	g, step := s.Graph, pass.Step{Kernel: ir.Kernel{Name: s.Main.Name}, Fixed: s.fixed}
	left := g.Mul(g.Units, g.Const(8))
	for _, d := range s.byDim {
		groups, most := g.Max(g.Ceil(g.High(d.Count), g.Const(int64(d.Group*d.Block))), g.Const(1)), g.Const(65535)
		if d.dim == 0 {
			most = g.Const(1 << 22)
		}
		switch {
		case len(s.Staged) > 0:
			s.Require(g.LE(groups, most), "the grid fits one launch")
		case s.Schedule.Private || len(s.Func.Reductions) > 0:
			groups = g.Min(groups, left)
			left = g.Max(g.Div(left, groups), g.Const(1))
		default:
			groups = g.Min(groups, most)
		}
		step.Global, step.Local = append(step.Global, g.Mul(groups, g.Const(int64(d.Group)))), append(step.Local, d.Group)
	}
	return step
}

// workItem returns the code of a work-item. It strides over the grid, which may be smaller than the loop.
func (s *spreader) workItem() []*ir.Stmt {
	var b ir.Builder
	var level func(dim int)
	level = func(dim int) {
		if dim < 0 {
			b.Add(s.block()...)
			return
		}
		d := s.byDim[dim]
		first := ir.Plus(d.Args[0], ir.Times(ir.Position(ir.GroupID, dim), ir.Times(s.width(d), ir.Long(d.Block))))
		if len(s.Staged) > 0 { // every work-item helps to fill the tiles, so all must stay
			d.origin = b.Let("origin", first)
			level(dim - 1)
			return
		}
		next := b.Decl("next", first)
		b.While(ir.Binary(ir.Lt, ir.Plus(next.Ref(), ir.Position(ir.LocalID, dim)), d.Args[1]), func(*ir.Label) {
			d.origin = b.Let("origin", next.Ref())
			level(dim - 1)
			b.Assign(next, ir.Plus(d.origin, ir.Times(ir.Position(ir.GlobalSize, dim), ir.Long(d.Block))))
		})
	}
	level(len(s.byDim) - 1)
	return b.List
}

// block returns the iterations that a work-item runs at one place of the grid.
func (s *spreader) block() []*ir.Stmt {
	places := func(d *dimension) (list []*ir.Expr) {
		for u := range d.Block {
			list = append(list, ir.Plus(ir.Position(ir.LocalID, d.dim), ir.Times(s.width(d), ir.Long(u))))
		}
		return list
	}
	var b ir.Builder
	inside := ir.Truth(true)
	for _, d := range s.dims {
		i := ir.Plus(d.origin, d.place.Ref())
		if d.Block > 1 || len(s.Staged) > 0 {
			inside = ir.Both(inside, ir.Binary(ir.Lt, i, d.Args[1]))
			i = ir.Binary(ir.Min, i, ir.Minus(d.Args[1], ir.Long(1)))
		}
		b.Add(&ir.Stmt{Do: ir.Let, Var: d.Var, Args: []*ir.Expr{i}})
	}
	if s.Schedule.Jam {
		// Beyond the end, an iteration repeats the last one with its effects switched off.
		s.Distinct = true
		b.Add(guardWritten(s.Body, b.Let("inside", inside))...)
	} else {
		b.If(inside, func() { b.Add(lower.Checks(s.Body, s.Iteration())...) })
	}
	body := b.List
	if s.Places != nil { // the placeholders become variables, which jamming replaces
		values := map[*ir.Var]*ir.Expr{}
		for _, d := range s.dims {
			values[s.Places[d.Depth]] = d.place.Ref()
		}
		body = draft.Replace(body, values)
	}
	for _, d := range s.byDim {
		switch {
		case d.Block == 1:
			body = ir.Clone(body, d.place, places(d)[0])
		case s.Schedule.Jam:
			body = reshape.Jam(body, d.place, places(d))
		default:
			body = b.Nested(func() {
				b.For("u", ir.Long(0), ir.Long(d.Block), func(u *ir.Expr) {
					b.Add(ir.Clone(body, d.place, ir.Plus(ir.Position(ir.LocalID, d.dim), ir.Times(s.width(d), u)))...)
				})
			})
		}
	}
	if len(s.Staged) > 0 {
		body = s.fillTiles(body)
	}
	return body
}

// guardWritten puts effects under a condition, and the reads of what they write, which another work-item may be changing.
func guardWritten(list []*ir.Stmt, cond *ir.Expr) []*ir.Stmt {
	written := ir.Written(list)
	list = draft.GuardEffects(list, func(b *ir.Builder, s *ir.Stmt) { b.If(cond, func() { b.Add(s) }) })
	return ir.Rewrite(list, func(b *ir.Builder, s *ir.Stmt) {
		if s.Do == ir.Load && s.Mem.Space == ir.Global && written[s.Mem] {
			lower.GuardedAccess(b, s, cond)
		} else {
			b.Add(s)
		}
	})
}
