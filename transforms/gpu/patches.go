package gpu

import (
	"fmt"
	"image"
	"slices"

	"github.com/nugo-gpu/nugo/internal/ir"
	"github.com/nugo-gpu/nugo/internal/ir/analysis"
	"github.com/nugo-gpu/nugo/internal/plan"
	"github.com/nugo-gpu/nugo/transforms/draft"
	"github.com/nugo-gpu/nugo/transforms/lower"
	"github.com/nugo-gpu/nugo/transforms/prove"
)

// A patch is some loads, each of which reads what the first does in a neighbouring iteration along the two fastest axes.
// With only one axis, the second is a row that each iteration reads several times.
type patch struct {
	loads  []*ir.Stmt
	shifts []image.Point
	box    image.Rectangle // around the shifts
	// offset is that of the first load in the first turn of each slide, in terms of inputs and the grid's counters.
	offset *ir.Expr
	// inner has the loops around the loads, and slides those of them that move along each axis.
	inner  []*ir.Stmt
	slides [2]slide
	// turned says that neighbours along the second axis, not the first, read neighbouring elements.
	turned bool
	// ownRow says that the second slide is no axis's, so that offset keeps its counter.
	ownRow bool
	// sparse says that it has elements which no iteration may read: the corners of a star, or what a guard keeps out.
	sparse bool
}

// A slide is a loop, if any, whose next turn reads what this one does a step further along an axis, as a filter's does.
type slide struct {
	loop   *ir.Stmt
	lo, hi *ir.Expr // in terms of inputs
	step   int      // 1 or -1
}

// findPatches returns the stencils, and the loads that would otherwise be made rows apart.
func (g group) findPatches(a *analysis.Analysis, loops []*ir.Stmt, packed func(*ir.Mem) bool) (found []patch) {
	if len(g.byDim) == 3 && extent(g.byDim[2]) > 1 {
		return nil
	}
	var r ring
	var starts []patch
	written, left, guarded := ir.Written(g.Body), map[string][]*ir.Stmt{}, map[*ir.Stmt]bool{}
	key := func(p *patch, first *ir.Stmt, shift image.Point) string {
		offset := r.normal(p.offset.Replace(g.shifted(ir.Long(shift.X), ir.Long(shift.Y))))
		return fmt.Sprintf("%p %v %v %v %s", first.Mem, first.Moved(), p.inner, [2]int{p.slides[0].step, p.slides[1].step}, offset.Key())
	}
	for _, x := range a.Accesses {
		ignored := func(y draft.Axis) bool { return !a.VariesWith(x.Args[0], loops[y.Depth]) }
		if !packed(x.Mem) || slices.ContainsFunc(g.byDim[:min(len(loops), 2)], ignored) {
			continue
		}
		p := patch{loads: []*ir.Stmt{x.Stmt}, offset: stageable(a, x, written), inner: x.Loops[len(loops):]}
		if !x.Certain {
			guarded[x.Stmt] = true
		}
		if p.offset != nil && g.findSlides(a, &r, &p, loops[0]) {
			k := key(&p, x.Stmt, image.Point{})
			starts, left[k] = append(starts, p), append(left[k], x.Stmt)
		}
	}
	for _, p := range starts {
		first, cells := p.loads[0], 0
		p.loads = nil
		p.turned = p.ownRow || len(loops) > 1 && near(a, first, loops[g.byDim[1].Depth]) && !near(a, first, loops[g.byDim[0].Depth])
		for queue := []image.Point{{}}; len(queue) > 0; queue = queue[1:] {
			shift := queue[0]
			k := key(&p, first, shift)
			if left[k] == nil {
				continue
			}
			p.loads, p.shifts = append(p.loads, left[k]...), append(p.shifts, slices.Repeat([]image.Point{shift}, len(left[k]))...)
			p.box, cells, left[k] = p.box.Union(image.Rectangle{shift, shift.Add(image.Pt(1, 1))}), cells+1, nil
			if queue = append(queue, shift.Add(image.Pt(1, 0)), shift.Add(image.Pt(-1, 0))); len(loops) > 1 {
				queue = append(queue, shift.Add(image.Pt(0, 1)), shift.Add(image.Pt(0, -1)))
			}
		}
		p.sparse = cells < p.box.Dx()*p.box.Dy() || slices.ContainsFunc(p.loads, func(s *ir.Stmt) bool { return guarded[s] })
		if cells > 0 && (!p.sparse || hasLength(first.Mem)) && (p.turned || cells > 1 || p.slidesAtAll()) {
			found = append(found, p)
		}
	}
	return found
}

// hasLength reports whether all that a loop can read of an operand lies below its Len.
func hasLength(m *ir.Mem) bool {
	return (m.Operand.Kind == plan.Slice || m.Operand.Kind == plan.Array) && !m.Operand.Cap && !m.Operand.Table
}

func (p *patch) slidesAtAll() bool { return p.slides[0].loop != nil || p.slides[1].loop != nil }

// findSlides takes the counters of inner loops out of a patch's offset. It reports false if one of them is no slide.
func (g group) findSlides(a *analysis.Analysis, r *ring, p *patch, outermost *ir.Stmt) bool {
	for _, loop := range p.inner {
		if !a.Rectangular(loop) || !draft.Countable(a, loop) {
			return false
		} else if !a.VariesWith(p.offset, loop) {
			continue
		}
		moved := func(v *ir.Var, by int) *ir.Expr {
			return r.normal(p.offset.Replace(map[*ir.Var]*ir.Expr{v: ir.Plus(v.Ref(), ir.Long(by))}))
		}
		s, dim := slide{loop: loop, lo: a.Expand(loop.Args[0]), hi: a.Expand(loop.Args[1])}, 0
		for i, x := range g.byDim[:min(len(g.byDim), 2)] {
			for _, step := range []int{1, -1} {
				if p.slides[i].loop == nil && ir.Same(moved(loop.Var, 1), moved(x.Var, step)) {
					s.step, dim = step, i
				}
			}
		}
		first := s.lo
		if s.step == 0 && len(g.byDim) == 1 && !p.ownRow && near(a, p.loads[0], loop) && !near(a, p.loads[0], outermost) &&
			slices.ContainsFunc(p.inner, func(other *ir.Stmt) bool { return !a.VariesWith(p.loads[0].Args[0], other) }) {
			s.step, dim, p.ownRow, first = 1, 1, true, loop.Var.Ref()
		}
		if _, constant := loop.Trips(); s.step == 0 || s.lo == nil || s.hi == nil || !constant && g.Schedule.Halo == 0 {
			return false
		}
		p.slides[dim], p.offset = s, p.offset.Replace(map[*ir.Var]*ir.Expr{loop.Var: first})
	}
	return true
}

// shifted returns the counters of the iteration that lies x and y, along the two fastest axes, from the group's first.
func (g group) shifted(x, y *ir.Expr) map[*ir.Var]*ir.Expr {
	counters := g.origins()
	for dim, axis := range g.byDim {
		counters[axis.Var] = ir.Plus(counters[axis.Var], []*ir.Expr{x, y, ir.Long(0)}[dim])
	}
	return counters
}

// A side is a patch's size along an axis.
type side struct {
	least, most int
	size        *ir.Expr
	// start is where the patch starts, from the group's first iteration, and slid how far the current turn has moved.
	start, slid *ir.Expr
}

func (g group) sides(p *patch) (sides [2]side) {
	for dim, s := range p.slides {
		fixed, start := [2]int{p.box.Dx(), p.box.Dy()}[dim], ir.Long([2]int{p.box.Min.X, p.box.Min.Y}[dim])
		if dim < len(g.byDim) {
			fixed += extent(g.byDim[dim]) - 1
		}
		sides[dim] = side{fixed, fixed, ir.Long(fixed), start, ir.Long(0)}
		if s.loop == nil {
			continue
		}
		x, reach := &sides[dim], ir.Minus(ir.Minus(s.hi, s.lo), ir.Long(1))
		x.most, x.size, x.slid = fixed+g.Schedule.Halo, ir.Plus(x.size, reach), ir.Times(ir.Minus(s.loop.Var.Ref(), s.lo), ir.Long(s.step))
		if trips, constant := s.loop.Trips(); constant {
			x.least, x.most = fixed+int(min(trips, margin))-1, fixed+int(min(trips, margin))-1
		}
		if s.step < 0 {
			x.start = ir.Minus(x.start, reach)
		}
	}
	return sides
}

// layout returns a patch's elements, and the number of the one at x and y. Its rows are those of the operand.
func (g group) layout(p *patch, x, y *ir.Expr) (elements int, index *ir.Expr) {
	sides := g.sides(p)
	if !p.turned {
		return sides[0].most * sides[1].most, ir.Plus(ir.Times(y, ir.Long(sides[0].most)), x)
	}
	pitch := padded(p.loads[0].Moved(), sides[1].most)
	if p.ownRow { // it is read an element at a time
		pitch = sides[1].most | 1
	}
	return pitch * sides[0].most, ir.Plus(ir.Times(x, ir.Long(pitch)), y)
}

// fillPatches adds the filling of some patches, and returns the load that replaces each of theirs.
//
//	a[y][x-1] + a[y][x+1] + a[y][x]  =>  patch = a[Y..][X-1..]; barrier; patch[y-Y][x-X] + patch[y-Y][x-X+2] + patch[y-Y][x-X+1]
func (g *group) fillPatches(b *ir.Builder, a *analysis.Analysis, patches []patch) map[*ir.Stmt]*ir.Stmt {
	if len(patches) == 0 {
		return nil
	}
	if g.merges() { // the group comes here again
		meet(b)
	}
	reads, here := map[*ir.Stmt]*ir.Stmt{}, [2]*ir.Expr{g.place(g.byDim[0]), ir.Long(0)}
	if len(g.byDim) > 1 {
		here[1] = g.place(g.byDim[1])
	}
	for _, p := range patches {
		for _, loop := range p.inner {
			g.Demand(a.Min(a.LE(a.Const(1), a.Trips(loop)), counts32(a, loop)), "the loop at "+prove.Where(loop)+" is not empty")
			if _, constant := loop.Trips(); !constant && (loop == p.slides[0].loop || loop == p.slides[1].loop) {
				g.Demand(a.LE(a.Trips(loop), a.Const(int64(g.Schedule.Halo+1))), fmt.Sprintf("the loop at %s has at most %d iterations", prove.Where(loop), g.Schedule.Halo+1))
			}
		}
		t, sides := p.loads[0].Moved(), g.sides(&p)
		elements, _ := g.layout(&p, ir.Long(0), ir.Long(0))
		mem := localArray(p.loads[0].Mem.Name+"Patch", t, elements)
		var present func(offset *ir.Expr) *ir.Expr
		if p.sparse {
			present = g.footprint(a, p.loads[0])
		}
		move := func(x, y split) {
			needed := ir.Truth(true)
			for dim, s := range []split{x, y} {
				if sides[dim].least < sides[dim].most {
					needed = ir.Both(needed, g.less(s.sum(), sides[dim].size))
				}
			}
			b.If(needed, func() {
				_, index := g.layout(&p, x.sum(), y.sum())
				counters := g.shifted(ir.Plus(x.sum(), sides[0].start), ir.Plus(y.sum(), sides[1].start))
				if p.ownRow {
					counters[p.slides[1].loop.Var] = ir.Plus(p.slides[1].lo, y.sum())
				}
				offset := p.offset.Replace(counters)
				value := &ir.Stmt{Do: ir.Load, Var: ir.NewVar("value", t), Mem: p.loads[0].Mem, Args: []*ir.Expr{offset}}
				if p.sparse {
					lower.GuardedAccess(b, value, present(offset))
				} else {
					b.Add(value)
				}
				b.Store(mem, at(t, index), value.Var.Ref())
			})
		}
		if p.turned {
			g.cover(b, sides[1].most, sides[0].most, func(y, x split) { move(x, y) })
		} else {
			g.cover(b, sides[0].most, sides[1].most, move)
		}
		for i, load := range p.loads {
			from := func(dim, shift int) *ir.Expr {
				return ir.Minus(ir.Plus(here[dim], sides[dim].slid, ir.Long(shift)), sides[dim].start)
			}
			_, index := g.layout(&p, from(0, p.shifts[i].X), from(1, p.shifts[i].Y))
			reads[load] = &ir.Stmt{Do: ir.Load, Var: load.Var, Mem: mem, Args: []*ir.Expr{at(t, index)}}
		}
	}
	meet(b)
	return reads
}
