package nest

import (
	"slices"

	"github.com/nugo-gpu/nugo/internal/ir"
	"github.com/nugo-gpu/nugo/internal/ir/analysis"
	"github.com/nugo-gpu/nugo/internal/plan"
	"github.com/nugo-gpu/nugo/transforms/prove"
	"github.com/nugo-gpu/nugo/transforms/reshape"
	"github.com/nugo-gpu/nugo/transforms/simplify"
)

// growGrid adds the directly nested loops that are independent.
func growGrid(n Nest) Nest {
	for len(n.Grid) < 3 {
		a, loops := n.Analyze()
		original, sunk, aliased := peel(a, n.Body, loops, n.Test)
		if sunk == nil {
			if inner := innerLoop(n.Body); inner != nil && inner.Info.Declared {
				n.Note("the loop at %s runs within each work-item: its bounds vary, or other statements stand beside it", prove.Where(inner))
			}
			return n
		}
		// The runtime tests overlaps along every loop of the grid, but not along one that stays in order.
		if why := admit(&n, sunk); why != "" {
			if !interchange(&n, a, loops, original, sunk) {
				n.Note("the loop at %s runs in order: %s", prove.Where(sunk), why)
				return n
			}
			n.Distinct = n.Distinct || aliased
		}
	}
	return n
}

// admit makes a loop, which is the whole body, parallel; or says why not.
func admit(n *Nest, loop *ir.Stmt) (obstacle string) {
	c := *n
	c.Body = []*ir.Stmt{loop}
	a, loops := c.Analyze()
	declared := loop.Info != nil && loop.Info.Declared
	if trips, ok := loop.Trips(); loop.Info == nil || loop.Info.Inline != nil || ok && trips < 8 && !declared && loop.Info.Dmine == 0 {
		return "it is short"
	}
	if !a.Rectangular(loop) || !a.Trips(loop).Tame() {
		return "the host cannot count its iterations"
	}
	p := prove.Independent(a, loop, loops)
	p.Distinct = false // the runtime tests overlaps along every loop of the grid
	// The user's word is enough, but for updates, which are exact and faster if they stay in order.
	if declared && prove.InOrder(loop) == "" && len(ir.Carried(loop.Body)) == 0 && len(prove.FindUpdates(a, loop.Body)) == 0 &&
		!ir.Contains(loop.Body, func(s *ir.Stmt) bool { return s.Ordered }) {
		p = prove.Proof{}
	}
	total := a.Trips(loop)
	for _, outer := range loops {
		total = n.Graph.Mul(total, a.Trips(outer))
	}
	const far = 1 << 61
	if p.Obstacle != "" {
		return p.Obstacle
	} else if !n.Accept(p) {
		return "it needs a test at launch"
	}
	n.Demand(n.Graph.Min(n.Graph.Within(total, 0, plan.MaxIterations),
		n.Graph.Min(n.Graph.Within(a.Range(loop.Args[0]), -far, far), n.Graph.Within(a.Range(loop.Args[1]), -far, far))), "the iterations can be numbered")
	n.Grid, n.Body = append(slices.Clip(n.Grid), loop.WithBody(nil)), loop.Body
	return ""
}

// interchange moves a loop that sums into memory inside the independent loop that it holds.
//
//	for k { for j { c[j] += f(k, j) } }  =>  for j { for k { c[j] += f(k, j) } }
func interchange(n *Nest, a *analysis.Analysis, loops []*ir.Stmt, original, outer *ir.Stmt) bool {
	if simplify.Directed(outer) || prove.InOrder(outer) != "" || len(ir.Carried(outer.Body)) > 0 || ir.Does(outer.Body, ir.Check) || prove.Selects(outer.Body) || !n.Test {
		return false
	}
	_, inner, _ := peel(a, outer.Body, append(slices.Clip(loops), original), true)
	if inner == nil || inner.Info != nil && inner.Info.PermuteAt != nil || !slices.ContainsFunc(inner.Body, func(s *ir.Stmt) bool {
		return s.Do == ir.Store && s.Mem.Space == ir.Global && !a.VariesWith(s.Args[0], original)
	}) {
		return false
	}
	swapped := reshape.Nested([]*ir.Stmt{inner, outer}, inner.Body)[0]
	swapped.Info = new(*inner.Info)
	swapped.Info.Declared = false // the user vouched for it only within one iteration of outer
	if admit(n, swapped) != "" {
		return false
	}
	n.Note("the loop at %s moves outside the one at %s", prove.Where(inner), prove.Where(outer))
	return true
}
