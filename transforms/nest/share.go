package nest

import (
	"slices"

	"github.com/nugo-gpu/nugo/internal/ir"
	"github.com/nugo-gpu/nugo/internal/ir/analysis"
	"github.com/nugo-gpu/nugo/transforms/prove"
	"github.com/nugo-gpu/nugo/transforms/reshape"
	"github.com/nugo-gpu/nugo/transforms/schedule"
	"github.com/nugo-gpu/nugo/transforms/simplify"
)

// findShared marks the updates of memory in which two iterations of the marked loop may meet.
func findShared(n Nest) Nest {
	n.Shared = map[*ir.Mem]bool{}
	all, _ := prove.MarkUpdates(n.Graph, reshape.Nested(n.Grid, n.Body), func(u *ir.Stmt) bool { return u.Mem.Space == ir.Global })
	if !ir.Does(all, ir.Update) {
		return n
	}
	a := analysis.Analyze(n.Graph, all)
	conflicts := slices.DeleteFunc(a.Conflicts(analysis.Query{Carrier: all[0]}, true), func(c analysis.Conflict) bool {
		return c.From.Do != ir.Update || c.To.Do != ir.Update
	})
	usually := map[*ir.Mem]bool{}
	for _, c := range conflicts {
		usually[c.From.Mem] = usually[c.From.Mem] || !c.Testable
		n.Shared[c.From.Mem] = usually[c.From.Mem] || n.Basis == schedule.Checked
	}
	for _, c := range conflicts {
		if !n.Shared[c.From.Mem] {
			n.Demand(n.Graph.Not(c.Cond), "no two iterations update the same "+prove.Describe(c.From.Stmt))
		}
	}
	list, distinct := prove.MarkUpdates(n.Graph, reshape.Nested(n.Grid, n.Body), func(u *ir.Stmt) bool { return n.Shared[u.Mem] })
	if n.Distinct = n.Distinct || distinct; len(list) > 0 {
		n.Body = keepOwnOrder(n.Graph, list, usually)
	}
	return n
}

// keepOwnOrder marks the rounded updates of an element that may well be one iteration's alone, and must then have Go's bits:
// one that is shared only at some sizes, or into which an inner loop sums. It returns the body of the marked loop.
func keepOwnOrder(g *analysis.Graph, list []*ir.Stmt, usually map[*ir.Mem]bool) []*ir.Stmt {
	rounded := func(s *ir.Stmt) bool {
		return s.Do == ir.Update && s.Moved().IsFloat() && (s.Op == ir.Add || s.Op == ir.Mul)
	}
	if !ir.Contains(list, rounded) {
		return list[0].Body
	}
	a := analysis.Analyze(g, list)
	return ir.Descend(list[0].Body, func(b *ir.Builder, s *ir.Stmt) bool {
		if !rounded(s) {
			return false
		}
		loops, c := a.At(s).Loops, s.Copy()
		sums := a.VariesWith(s.Args[0], loops[0]) && !a.VariesWith(s.Args[0], loops[len(loops)-1])
		c.Ordered = !usually[s.Mem] || sums && !slices.ContainsFunc(loops[1:], simplify.Directed)
		b.Add(c)
		return true
	})
}
