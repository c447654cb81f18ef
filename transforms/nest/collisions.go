package nest

import (
	"github.com/nugo-gpu/nugo/internal/ir"
	"github.com/nugo-gpu/nugo/internal/ir/analysis"
	"github.com/nugo-gpu/nugo/internal/plan"
	"github.com/nugo-gpu/nugo/transforms/prove"
)

// ruleOutMeetings sends a launch to the original loop if its sizes make two iterations meet for certain.
func ruleOutMeetings(n Nest) Nest {
	a, loops := n.Analyze()
	required := map[*analysis.Node]bool{}
	for _, r := range n.Requires {
		required[r.Node] = true
	}
	for d, loop := range loops {
		for _, c := range a.Conflicts(analysis.Query{Same: loops[:d], Carrier: loop}, false) {
			if c.Tested() {
				if apart := n.Graph.Not(c.Cond); !required[apart] {
					n.Demand(n.Graph.High(apart), prove.Apartness(c))
				}
			}
			if crowded(a, c) && c.From.Mem.Len != nil && !c.From.Mem.Operand.Cap { // as in out[next[k]] = v; next[k]++
				m := c.From.Mem
				room := n.Graph.Mul(a.Range(m.Len), n.Graph.Const(m.Stride/c.From.Moved().Size()))
				n.Demand(c.From.Guarded(n.Graph.LE(a.Trips(loop), room)), prove.Describe(c.From.Stmt)+" has an element for each iteration")
			}
			if unprotected(c) { // as in z[i%3] *= w
				g, bytes := n.Graph, c.From.Bytes()
				others := g.Div(g.Sub(g.High(bytes), g.Op(plan.OpLow, bytes, bytes)), g.Const(2*c.From.Moved().Size()))
				n.Demand(g.LE(g.Sub(a.Trips(loop), g.Const(1)), others), prove.Describe(c.From.Stmt)+" has an element for each iteration")
			}
		}
	}
	return n
}

// crowded reports whether every iteration reads an element that data chooses, and then changes it.
// With fewer elements than iterations, two must meet.
func crowded(a *analysis.Analysis, c analysis.Conflict) bool {
	d, known := prove.Distance(a, c.From.Stmt, c.To.Stmt)
	return c.From.Do == ir.Store && c.From.Certain && c.To.Do == ir.Load && known && d == 0 && !a.FromIndices(c.From.Args[0])
}
