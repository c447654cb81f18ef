// Package gpu chooses and applies schedules for GPUs. docs/gpu.md describes them.
//
// A loose kernel runs with groups of any size, whose work-items never wait for each other during an iteration.
// A jammed kernel needs exactly its group, and every work-item has a whole block of iterations, so they can work together.
package gpu

import (
	"slices"

	"github.com/nugo-gpu/nugo/internal/ir"
	"github.com/nugo-gpu/nugo/internal/ir/analysis"
	"github.com/nugo-gpu/nugo/transforms/draft"
)

// A group is a draft, with the shape that its schedule gives a work-group.
type group struct {
	draft.Draft
	byDim []draft.Axis // the fastest first
	team  int          // work-items that share an iteration
	size  int
	// inTurn says that the iterations of a block cannot run as one, since they may fault or loop apart.
	inTurn bool
}

func groupOf(d draft.Draft) group {
	g := group{Draft: d, byDim: d.Order(), team: 1}
	slices.Reverse(g.byDim)
	for _, l := range d.Inner() {
		g.team = max(g.team, l.Group)
	}
	g.size = g.team * groupSize(d.Axes)
	return g
}

func groupSize(axes []draft.Axis) int {
	size := 1
	for _, x := range axes {
		size *= x.Group
	}
	return size
}

func blockSize(axes []draft.Axis) int {
	size := 1
	for _, x := range axes {
		size *= x.Block
	}
	return size
}

// iterations counts those of a launch.
func (g group) iterations() *analysis.Node {
	total := g.Graph.Const(1)
	for _, x := range g.Axes {
		total = g.Graph.Mul(total, g.Graph.High(x.Count))
	}
	return total
}

// extent returns the iterations along an axis that a group takes at a time.
func extent(x draft.Axis) int { return x.Group * x.Block }

// strided reports whether the iterations of a block lie a group's width apart, so that neighbouring
// work-items touch neighbouring memory. Along other axes they are neighbours, which may share what they load.
func (g group) strided(x draft.Axis) bool {
	return x.Depth == g.byDim[0].Depth && (g.team == 1 || g.Schedule.Across)
}

// place returns the distance along an axis of the current iteration from its group's first.
func (g group) place(x draft.Axis) *ir.Expr {
	p := g.Places[x.Depth]
	if g.strided(x) {
		return ir.Plus(p.Lane.Ref(), ir.Times(p.Copy.Ref(), ir.Long(x.Group)))
	}
	return ir.Plus(ir.Times(p.Lane.Ref(), ir.Long(x.Block)), p.Copy.Ref())
}

// memberStride returns the distance between the numbers of neighbouring members of a team.
func (g group) memberStride() int {
	if g.Schedule.Across {
		return groupSize(g.Axes)
	}
	return 1
}

// withPlaceholders returns d ready for a pass that makes the work-items of a group work together.
func withPlaceholders(d draft.Draft) draft.Draft {
	if d.ID != nil {
		return d
	}
	number := func(name string) *ir.Var { return ir.NewInput(name, ir.I64) }
	d.ID, d.Member, d.Fresh, d.Pending = number("id"), number("member"), ir.NewInput("fresh", ir.Bool), true
	for range d.Axes {
		d.Places = append(slices.Clip(d.Places), draft.Place{Origin: number("origin"), Lane: number("lane"), Copy: number("copy")})
	}
	return d
}

// index returns a number that passes count with in the type that the schedule counts in.
func (g group) index(e *ir.Expr) *ir.Expr {
	if g.Schedule.Narrow {
		return ir.To(ir.I32, e)
	}
	return e
}

// fitted returns such a number as an int64, in a form that tells Lean what it fits.
func (g group) fitted(e *ir.Expr) *ir.Expr { return ir.To(ir.I64, g.index(e)) }

func (g group) less(x, y *ir.Expr) *ir.Expr { return ir.Binary(ir.Lt, g.index(x), g.index(y)) }

// stride adds a loop over from, from+step and so on, below end.
func (g group) stride(b *ir.Builder, name string, from, end, step *ir.Expr, body func(*ir.Expr)) {
	next := b.Decl(name, g.index(from))
	b.While(ir.Binary(ir.Lt, next.Ref(), g.index(end)), func(*ir.Label) {
		now := b.Let(name, next.Ref())
		body(b.Let(name, ir.To(ir.I64, now)))
		b.Assign(next, ir.Plus(now, g.index(step)))
	})
}

// digit returns n / below % base, for a number from 0 to under limit.
func digit(n *ir.Expr, below, base, limit int) *ir.Expr {
	if base == 1 || below >= limit {
		return ir.Long(0)
	}
	e := ir.Binary(ir.Div, ir.To(ir.U32, n), ir.Int(ir.U32, int64(below)))
	if below*base < limit {
		e = ir.Binary(ir.Rem, e, ir.Int(ir.U32, int64(base)))
	}
	return ir.To(ir.I64, e)
}

// wholeRuns returns where the whole runs of a size end, from lo to hi. Both fit 32 bits.
func wholeRuns(b *ir.Builder, lo, hi *ir.Expr, size int) *ir.Expr {
	count := ir.Binary(ir.Max, ir.To(ir.I32, ir.Minus(hi, lo)), ir.Int(ir.I32, 0))
	left := ir.Binary(ir.Rem, ir.To(ir.U32, count), ir.Int(ir.U32, int64(size)))
	return b.Let("rest", ir.Minus(hi, b.Let("left", ir.To(ir.I64, left))))
}

// meet adds a barrier that orders local memory.
func meet(b *ir.Builder) { b.Add(&ir.Stmt{Do: ir.Barrier, Manner: ir.LocalFence}) }

func isPowerOfTwo(n int) bool { return n&(n-1) == 0 }

// at returns the offset of an element.
func at(t ir.Type, index *ir.Expr) *ir.Expr { return ir.Times(index, ir.Long(t.Size())) }

// localArray returns local memory for some elements.
func localArray(name string, t ir.Type, elements int) *ir.Mem {
	return &ir.Mem{Name: name, Space: ir.Local, Size: int64(elements) * t.Size()}
}

// padded returns the pitch for rows of some elements. It lets a load of the widest kind start each row, and
// puts neighbouring rows in different banks.
func padded(t ir.Type, elements int) int { return elements + widest/int(max(t.Size(), 4)) }
