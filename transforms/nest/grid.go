package nest

import (
	"slices"

	"github.com/nugo-gpu/nugo/internal/ir"
	"github.com/nugo-gpu/nugo/internal/plan"
	"github.com/nugo-gpu/nugo/transforms/prove"
)

// growGrid adds the directly nested loops that are independent.
func growGrid(n Nest) Nest {
	for len(n.Grid) < 3 {
		a, loops := n.Analyze()
		_, sunk, _ := peel(a, n.Body, loops, n.Test)
		why := ""
		if sunk != nil {
			// The runtime tests overlaps along every loop of the grid, but not along one that stays in order.
			if why = admit(&n, sunk, true); why == "" {
				continue
			}
		}
		if gather(&n, a) {
			continue
		} else if sunk != nil {
			n.Note("the loop at %s runs in order: %s", prove.Where(sunk), why)
		} else if inner := innerLoop(n.Body); inner != nil && inner.Info.Declared {
			n.Note("the loop at %s runs within each work-item: its bounds vary, or other statements stand beside it", prove.Where(inner))
		}
		break
	}
	return n
}

// admit makes a loop, which is the whole body, parallel; or says why not. Unless mayTest is set, its independence may not rest on sizes.
func admit(n *Nest, loop *ir.Stmt, mayTest bool) (obstacle string) {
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
	} else if !mayTest && len(p.Tests) > 0 || !n.Accept(p) {
		return "it needs a test at launch"
	}
	n.Demand(n.Graph.Min(n.Graph.Within(total, 0, plan.MaxIterations),
		n.Graph.Min(n.Graph.Within(a.Range(loop.Args[0]), -far, far), n.Graph.Within(a.Range(loop.Args[1]), -far, far))), "the iterations can be numbered")
	n.Grid, n.Body = append(slices.Clip(n.Grid), loop.WithBody(nil)), loop.Body
	return ""
}
