package nest

import (
	"slices"

	"github.com/nugo-gpu/nugo/internal/ir"
	"github.com/nugo-gpu/nugo/internal/ir/analysis"
	"github.com/nugo-gpu/nugo/transforms/prove"
	"github.com/nugo-gpu/nugo/transforms/reshape"
	"github.com/nugo-gpu/nugo/transforms/schedule"
)

// findShared marks the updates of memory in which two iterations of the marked loop may meet.
func findShared(n Nest) Nest {
	n.Shared = map[*ir.Mem]bool{}
	all := prove.MarkUpdates(n.Graph, reshape.Nested(n.Grid, n.Body), func(u *ir.Stmt) bool { return u.Mem.Space == ir.Global })
	if !ir.Does(all, ir.Update) {
		return n
	}
	a := analysis.Analyze(n.Graph, all)
	conflicts := slices.DeleteFunc(a.Conflicts(analysis.Query{Carrier: all[0]}, true), func(c analysis.Conflict) bool {
		return c.From.Do != ir.Update || c.To.Do != ir.Update
	})
	for _, c := range conflicts {
		n.Shared[c.From.Mem] = n.Shared[c.From.Mem] || !c.Testable || n.Basis == schedule.Checked
	}
	for _, c := range conflicts {
		if !n.Shared[c.From.Mem] {
			n.Demand(n.Graph.Not(c.Cond), "no two iterations update the same "+prove.Describe(c.From.Stmt))
		}
	}
	if list := prove.MarkUpdates(n.Graph, reshape.Nested(n.Grid, n.Body), func(u *ir.Stmt) bool { return n.Shared[u.Mem] }); len(list) > 0 {
		n.Body = list[0].Body
	}
	return n
}
