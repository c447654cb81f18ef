package gpu

import (
	"maps"
	"slices"

	"github.com/nugo-gpu/nugo/internal/ir"
	"github.com/nugo-gpu/nugo/internal/ir/analysis"
	"github.com/nugo-gpu/nugo/internal/plan"
	"github.com/nugo-gpu/nugo/transforms/prove"
)

// footprint returns the test that a load, at another offset, stays within the bytes of its operand that are on the device.
func (g group) footprint(a *analysis.Analysis, load *ir.Stmt) func(offset *ir.Expr) *ir.Expr {
	m, zero := load.Mem, a.Const(0)
	read, bytes := g.Uses[m].Read, a.Range(ir.Times(m.Len, ir.Long(m.Stride)))
	from := a.Max(a.Op(plan.OpLow, read, read), zero)
	to := a.Sub(a.Min(a.High(read), a.Sub(bytes, a.Const(1))), a.Const(load.Moved().Size()-2))
	room := a.High(a.Op(plan.OpHull, a.Sub(to, from), zero))
	start, size := a.Word("start", a.High(a.Op(plan.OpHull, from, zero))), ir.To(ir.U64, a.Word("room", room))
	return func(offset *ir.Expr) *ir.Expr { return ir.Binary(ir.Lt, ir.To(ir.U64, ir.Minus(offset, start)), size) }
}

// readPatches replaces some loads by those of patches, and makes them ahead of their branches. So it does with the weights
// beside them, which every iteration reads, if the host can show those to be in range. The branches then become selects.
//
//	if x > 0 { s += w[0] * a[x-1] }  =>  u, v := w[0], patch[x-X]; if x > 0 { s += u * v }
func (g *group) readPatches(a *analysis.Analysis, list []*ir.Stmt, reads map[*ir.Stmt]*ir.Stmt) []*ir.Stmt {
	written := ir.Written(g.Body)
	weight := func(branch, s *ir.Stmt) *ir.Stmt {
		if s.Do != ir.Load || written[s.Mem] || !a.FromIndices(s.Args[0]) {
			return nil
		}
		offset, sc := a.Expand(s.Args[0]), a.At(branch)
		if offset == nil || sc.Range(offset) != a.At(s).Range(offset) || slices.ContainsFunc(sc.Loops[:len(g.Grid)], func(l *ir.Stmt) bool { return a.VariesWith(offset, l) }) {
			return nil
		}
		if test := a.At(g.Body[0]).Readable(s.Mem, offset); test == nil || !g.Require(test, prove.Describe(s)+prove.CannotFault) {
			return nil
		}
		g.Uses = maps.Clone(g.Uses)
		g.Uses[s.Mem] = alsoReads(a, g.Uses[s.Mem], a.Add(a.At(g.Body[0]).Range(offset), a.Span(0, s.Moved().Size()-1)))
		return s.Map(a.Expand)
	}
	var visit func(b *ir.Builder, s *ir.Stmt) bool
	visit = func(b *ir.Builder, s *ir.Stmt) bool {
		if reads[s] != nil {
			b.Add(reads[s])
			return true
		} else if s.Do != ir.If || !ir.Contains([]*ir.Stmt{s}, func(x *ir.Stmt) bool { return reads[x] != nil }) {
			return false
		}
		b.Add(ir.Descend([]*ir.Stmt{s}, func(within *ir.Builder, x *ir.Stmt) bool {
			if x.IsLoop() {
				within.Add(ir.Descend([]*ir.Stmt{x}, visit)...)
				return true
			}
			load := reads[x]
			if load == nil {
				load = weight(s, x)
			}
			if load != nil {
				b.Add(load)
			}
			return load != nil
		})...)
		return true
	}
	return ir.Descend(list, visit)
}
