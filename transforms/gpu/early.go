package gpu

import (
	"maps"
	"slices"

	"github.com/nugo-gpu/nugo/internal/ir"
	"github.com/nugo-gpu/nugo/internal/ir/analysis"
	"github.com/nugo-gpu/nugo/internal/plan"
	"github.com/nugo-gpu/nugo/transforms/draft"
	"github.com/nugo-gpu/nugo/transforms/prove"
	"github.com/nugo-gpu/nugo/transforms/simplify"
)

// Early takes out of their branches the loads in an inner loop that other turns or iterations make too, where the host
// can show them to be in range anyway. They can then be made once, or from a tile.
//
//	for j { if j != i { f(x[j], x[i]) } }  =>  u := x[i]; for j { v := x[j]; if j != i { f(v, u) } }
func Early(d draft.Draft) draft.Draft {
	a, loops := d.Analyze()
	written, moved := ir.Written(d.Body), map[*ir.Stmt]bool{}
	before, first := map[*ir.Stmt][]*ir.Stmt{}, map[*ir.Stmt][]*ir.Stmt{}
	d.Uses = maps.Clone(d.Uses)
	for _, x := range a.Accesses {
		if x.Do != ir.Load || x.Certain || written[x.Mem] || len(x.Loops) != len(loops)+1 || !a.FromIndices(x.Args[0]) {
			continue
		}
		loop, offset := x.Loops[len(loops)], a.Expand(x.Args[0])
		if offset == nil || !slices.Contains(d.Body, loop) || !slices.ContainsFunc(x.Loops, func(l *ir.Stmt) bool { return !a.VariesWith(offset, l) }) {
			continue
		}
		to, scope := before, a.At(loop)
		if a.VariesWith(offset, loop) {
			to, scope = first, a.At(loop.Body[0])
		}
		if scope.Range(offset) != x.Range(offset) { // the branch may be what keeps it in range
			continue
		}
		if test := scope.Readable(x.Mem, offset); test != nil && d.Require(test, prove.Describe(x.Stmt)+prove.CannotFault) {
			load := x.Copy()
			load.Args[0], moved[x.Stmt], to[loop] = offset, true, append(to[loop], load)
			d.Uses[x.Mem] = alsoReads(a, d.Uses[x.Mem], scope.Guarded(a.Add(scope.Range(offset), a.Span(0, x.Moved().Size()-1))))
		}
	}
	if len(moved) == 0 {
		return d
	}
	var b ir.Builder
	for _, s := range d.Body {
		if b.Add(before[s]...); s.IsLoop() {
			s = s.WithBody(slices.Concat(first[s], ir.Descend(s.Body, func(_ *ir.Builder, x *ir.Stmt) bool { return moved[x] })))
		}
		b.Add(s)
	}
	d.Body, d.Distinct = simplify.List(b.List), true
	return d
}

// alsoReads returns a footprint with some more bytes, of which it does not say how they move with the iterations.
func alsoReads(a *analysis.Analysis, use analysis.Footprint, bytes *analysis.Node) analysis.Footprint {
	use.Read, use.Strides, use.Rest = a.Op(plan.OpHull, use.Read, bytes), nil, nil
	return use
}
