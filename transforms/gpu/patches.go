package gpu

import (
	"image"
	"slices"

	"github.com/nugo-gpu/nugo/internal/ir"
	"github.com/nugo-gpu/nugo/internal/ir/analysis"
	"github.com/nugo-gpu/nugo/transforms/draft"
)

// A patch is some loads outside inner loops, each of which reads what the first does in a neighbouring iteration.
// Together they cover a rectangle, so every element of the patch is one that an iteration of the group reads.
type patch struct {
	loads  []*ir.Stmt
	shifts []image.Point // along the two fastest axes
	box    image.Rectangle
	offset *ir.Expr // of the first load, in terms of inputs and counters
	// turned says that neighbours along the second axis, not the first, read neighbouring elements.
	turned bool
}

// findPatches returns the stencils, and the loads that would otherwise be made rows apart.
func (g group) findPatches(a *analysis.Analysis, loops []*ir.Stmt, packed func(*ir.Mem) bool) (found []patch) {
	if len(g.byDim) == 3 && extent(g.byDim[2]) > 1 {
		return nil
	}
	var r ring
	written, left := ir.Written(g.Body), map[string][]*ir.Stmt{}
	key := func(x *ir.Stmt, offset *ir.Expr, shift image.Point) string {
		return x.Mem.Name + x.Moved().String() + r.normal(offset.Replace(g.shifted(ir.Long(shift.X), ir.Long(shift.Y)))).Key()
	}
	var firsts []patch
	for _, x := range a.Accesses {
		if len(x.Loops) > len(loops) || !packed(x.Mem) || !slices.Contains(g.Body, x.Stmt) {
			continue
		}
		ignored := func(y draft.Axis) bool { return !a.VariesWith(x.Args[0], loops[y.Depth]) }
		if offset := stageable(a, x, written); offset != nil && !slices.ContainsFunc(g.byDim[:min(len(loops), 2)], ignored) {
			k := key(x.Stmt, offset, image.Point{})
			firsts, left[k] = append(firsts, patch{loads: []*ir.Stmt{x.Stmt}, offset: offset}), append(left[k], x.Stmt)
		}
	}
	for _, p := range firsts {
		first := p.loads[0]
		p.loads = nil
		p.turned = len(loops) > 1 && near(a, first, loops[g.byDim[1].Depth]) && !near(a, first, loops[g.byDim[0].Depth])
		cells := 0
		for queue := []image.Point{{}}; len(queue) > 0; queue = queue[1:] {
			shift := queue[0]
			k := key(first, p.offset, shift)
			same := slices.DeleteFunc(slices.Clone(left[k]), func(x *ir.Stmt) bool { return x.Mem != first.Mem })
			if len(same) == 0 {
				continue
			}
			delete(left, k)
			p.loads, p.shifts = append(p.loads, same...), append(p.shifts, slices.Repeat([]image.Point{shift}, len(same))...)
			p.box, cells = p.box.Union(image.Rectangle{shift, shift.Add(image.Pt(1, 1))}), cells+1
			if queue = append(queue, shift.Add(image.Pt(1, 0)), shift.Add(image.Pt(-1, 0))); len(loops) > 1 {
				queue = append(queue, shift.Add(image.Pt(0, 1)), shift.Add(image.Pt(0, -1)))
			}
		}
		if cells > 0 && cells == p.box.Dx()*p.box.Dy() && (p.turned || cells > 1) {
			found = append(found, p)
		}
	}
	return found
}

// shifted returns the counters of the iteration that lies x and y, along the two fastest axes, from the group's first.
func (g group) shifted(x, y *ir.Expr) map[*ir.Var]*ir.Expr {
	counters := g.origins()
	for dim, axis := range g.byDim {
		counters[axis.Var] = ir.Plus(counters[axis.Var], []*ir.Expr{x, y, ir.Long(0)}[dim])
	}
	return counters
}

// span returns the size of a patch along the two fastest axes.
func (g group) span(p *patch) image.Point {
	size := image.Pt(extent(g.byDim[0]), 1)
	if len(g.byDim) > 1 {
		size.Y = extent(g.byDim[1])
	}
	return size.Add(p.box.Size()).Sub(image.Pt(1, 1))
}

// layout returns a patch's elements, and the number of the one at x and y. Its rows are those of the operand.
func (g group) layout(p *patch, x, y *ir.Expr) (elements int, index *ir.Expr) {
	size := g.span(p)
	if !p.turned {
		return size.X * size.Y, ir.Plus(ir.Times(y, ir.Long(size.X)), x)
	}
	pitch := padded(p.loads[0].Moved(), size.Y)
	return pitch * size.X, ir.Plus(ir.Times(x, ir.Long(pitch)), y)
}

// fillPatches adds the filling of some patches, and returns the load that replaces each of theirs.
//
//	a[y][x-1] + a[y][x+1] + a[y][x]  =>  patch = a[Y..][X-1..]; barrier; patch[y-Y][x-X] + patch[y-Y][x-X+2] + patch[y-Y][x-X+1]
func (g group) fillPatches(b *ir.Builder, patches []patch) map[*ir.Stmt]*ir.Stmt {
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
		t, size := p.loads[0].Moved(), g.span(&p)
		elements, _ := g.layout(&p, ir.Long(0), ir.Long(0))
		mem := localArray(p.loads[0].Mem.Name+"Patch", t, elements)
		move := func(x, y split) {
			counters := g.shifted(ir.Plus(x.sum(), ir.Long(p.box.Min.X)), ir.Plus(y.sum(), ir.Long(p.box.Min.Y)))
			_, index := g.layout(&p, x.sum(), y.sum())
			b.Store(mem, at(t, index), b.Load("value", t, p.loads[0].Mem, p.offset.Replace(counters)))
		}
		if p.turned {
			g.cover(b, size.Y, size.X, func(y, x split) { move(x, y) })
		} else {
			g.cover(b, size.X, size.Y, move)
		}
		for i, load := range p.loads {
			from := p.shifts[i].Sub(p.box.Min)
			_, index := g.layout(&p, ir.Plus(here[0], ir.Long(from.X)), ir.Plus(here[1], ir.Long(from.Y)))
			reads[load] = &ir.Stmt{Do: ir.Load, Var: load.Var, Mem: mem, Args: []*ir.Expr{at(t, index)}}
		}
	}
	meet(b)
	return reads
}
