package nest

import (
	"slices"

	"github.com/nugo-gpu/nugo/internal/ir"
	"github.com/nugo-gpu/nugo/internal/ir/analysis"
	"github.com/nugo-gpu/nugo/transforms/prove"
	"github.com/nugo-gpu/nugo/transforms/simplify"
)

// speculateLoads makes the loads of a small branch on data ahead of it, where the host can
// show them to be in range anyway. The branch then becomes a select, and lanes need no masks.
//
//	if s == 2 { t := a[i]; live = t == 1 }  =>  t := a[i]; live = select(s == 2, t == 1, live)
func speculateLoads(n Nest) Nest {
	for again := n.Test; again; {
		a, _ := n.Analyze()
		written := ir.Written(n.Body)
		again = false
		n.Body = ir.Descend(n.Body, func(b *ir.Builder, s *ir.Stmt) bool {
			if s.Do != ir.If || a.FromIndices(s.Args[0]) {
				return false
			}
			isLoad := func(x *ir.Stmt) bool { return x.Do == ir.Load }
			both := slices.Concat(s.Body, s.Else)
			if !slices.ContainsFunc(both, isLoad) || !simplify.Speculable(slices.DeleteFunc(slices.Clone(both), isLoad)) {
				return false
			}
			var loads []*ir.Stmt
			var tests []prove.Requirement
			for _, x := range both {
				if isLoad(x) {
					load, inRange := ahead(a, s, x)
					if load == nil || written[x.Mem] {
						return false
					}
					loads, tests = append(loads, load), append(tests, prove.Requirement{Node: inRange, Why: prove.Describe(x) + prove.CannotFault})
				}
			}
			n.DemandAll(tests)
			for _, load := range loads {
				n.Note("%s is read ahead of its branch, which becomes a select", prove.Describe(load))
			}
			b.Add(loads...)
			b.Add(s.Inside(func(list []*ir.Stmt) []*ir.Stmt { return slices.DeleteFunc(slices.Clone(list), isLoad) }))
			again = true
			return true
		})
		if again {
			n.Body = simplify.List(n.Body)
		}
	}
	return n
}

// ahead returns a load as it would stand before a branch, and the test that it is in range there; or nils.
func ahead(a *analysis.Analysis, branch, load *ir.Stmt) (*ir.Stmt, *analysis.Node) {
	offset, sc := a.Expand(load.Args[0]), a.At(branch)
	// A guard on the index, as in x > 0 && s == 2, may be what keeps it in range.
	if offset == nil || !a.FromIndices(offset) || a.At(load).Range(offset) != sc.Range(offset) {
		return nil, nil
	}
	test := sc.Readable(load.Mem, offset)
	if test == nil {
		return nil, nil
	}
	load = load.Copy()
	load.Args[0] = offset
	return load, test
}
