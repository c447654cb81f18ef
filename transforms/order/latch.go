package order

import (
	"github.com/nugo-gpu/nugo/internal/ir"
	"github.com/nugo-gpu/nugo/internal/ir/analysis"
)

// isLatch reports whether a list either keeps a running value or sets it to one invariant, under whatever conditions.
// A tile then starts with the piece's value or with that invariant, and in the second case changes nothing. So its
// total is what it makes of the piece's value.
//
//	if v > limit { v = limit }
func (s *splitter) isLatch(list []*ir.Stmt, r *running) bool {
	chain := analysis.FindDependent(list, func(e *ir.Expr) bool { return e.Var == r.start() })
	// A tile is tried with a value that it may never have, so that must decide no access, check or jump.
	if r.handOver(list) == nil || ir.Contains(list, func(x *ir.Stmt) bool {
		return (chain.Stmt(x) || chain.Divergent[x]) && x.Do > ir.Assign && x.Do != ir.If && !r.hands(x)
	}) {
		return false
	}
	assigned, seen := map[*ir.Var][]*ir.Expr{}, map[*ir.Var]bool{r.start(): true}
	ir.Walk(list, func(x *ir.Stmt) {
		if x.Do <= ir.Assign {
			assigned[x.Var] = append(assigned[x.Var], x.Args[0])
		}
	})
	var setTo *ir.Expr
	var holds func(e *ir.Expr) bool
	holds = func(e *ir.Expr) bool {
		switch {
		case e.Op == ir.Select:
			return holds(e.Args[1]) && holds(e.Args[2])
		case e.Op == ir.Ref && seen[e.Var]:
			return true
		case e.Op == ir.Ref && assigned[e.Var] != nil:
			seen[e.Var] = true
			for _, value := range assigned[e.Var] {
				if !holds(value) {
					return false
				}
			}
			return true
		case e.Has(func(x *ir.Expr) bool { return x.Op == ir.Ref && (!x.Var.Input || s.isStart(x.Var)) }):
			return false
		case setTo == nil:
			setTo = e
		}
		return ir.Same(setTo, e)
	}
	return holds(r.handOver(list).Args[0])
}
