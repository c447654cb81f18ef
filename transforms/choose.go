package transforms

import (
	"math/bits"
	"slices"

	"github.com/nugo-gpu/nugo/internal/ir"
	"github.com/nugo-gpu/nugo/internal/ir/analysis"
	"github.com/nugo-gpu/nugo/transforms/machine"
	"github.com/nugo-gpu/nugo/transforms/prove"
	"github.com/nugo-gpu/nugo/transforms/reshape"
	"github.com/nugo-gpu/nugo/transforms/schedule"
	"github.com/nugo-gpu/nugo/transforms/vector"
)

// worthwhile is the most that an iteration may cost in lanes, as a share of what it costs without.
const worthwhile = 0.85

// elementSize returns the size of the widest data that a list computes with, and at least 2.
func elementSize(list []*ir.Stmt) int64 {
	size := int64(2)
	ir.Walk(list, func(s *ir.Stmt) {
		if s.IsAccess() && s.Mem.Rows == nil {
			size = max(size, s.Moved().Size())
		} else if s.Do == ir.Reduce {
			size = max(size, s.Args[0].Type.Size())
		}
	})
	ir.VisitExprs(list, func(e *ir.Expr) {
		if e.Type.IsFloat() {
			size = max(size, e.Type.Size())
		}
	})
	return size
}

// accumulators counts the variables that the busiest inner loop carries, and the values it reads from before it.
func accumulators(list []*ir.Stmt, v *ir.Var) (carried, held int) {
	varying := analysis.FindVarying(list, func(e *ir.Expr) bool { return e.Var == v })
	ir.Walk(list, func(s *ir.Stmt) {
		if !s.IsLoop() {
			return
		}
		own, _ := ir.Declared(s.Body)
		c, h := 0, 0
		for x := range ir.Reads(s.Body) {
			if varying.Vars[x] && !own[x] && x.Mutable {
				c++
			} else if varying.Vars[x] && !own[x] && x.Type.IsFloat() {
				h++
			}
		}
		carried, held = max(carried, c), max(held, h)
	})
	return carried, held
}

// laneWidth returns how many iterations of a loop to run at once. Enough
// registers for each value hide the latency of arithmetic, and too many spill.
func laneWidth(loop *ir.Stmt, r recipe) int {
	perRegister := int(machine.RegisterBytes / elementSize(loop.Body))
	carried, held := accumulators(loop.Body, loop.Var)
	size := ir.Size(loop.Body)
	count := r.registers
	switch {
	case count > 0:
	case r.pack && carried <= 3:
		count = 2
	case carried == 0 && size > 2000, carried+held > 10, prove.Selects(loop.Body):
		count = 1
	case len(ir.Carried(loop.Body)) > 1, carried+held > 2 || ir.Contains(loop.Body, func(s *ir.Stmt) bool { return s.Do == ir.Check || s.Do == ir.If || s.Do == ir.Alloc }):
		count = 2
	case perRegister == 16:
		count = 1
	default:
		count = 4
	}
	width := perRegister * count
	if trips, ok := loop.Trips(); ok {
		width = min(width, 1<<(bits.Len64(uint64(trips)|1)-1))
	}
	return width
}

// chooseLanes returns how a loop, which must be independent, would run in lanes; or nil if it cannot.
func (n *work) chooseLanes(a *analysis.Analysis, loop *ir.Stmt, r recipe) *vector.Choice {
	width, asked := laneWidth(loop, r), loop.Info != nil && loop.Info.Dmine > 0
	if asked {
		width = loop.Info.Dmine
	}
	c := &vector.Choice{Lanes: min(width&-width, 16)}
	if c.Copies = width / c.Lanes; c.Lanes < 2 || ir.Size(loop.Body) > 20_000 {
		return nil
	}
	c.Before, c.Rest = vector.InvariantPart(loop)
	sums, body, ok := vector.FindSums(a, c.Rest, n.Func.FastMath)
	if !ok {
		return nil
	}
	c.Sums, c.Segment = sums, vector.FindSegment(a, loop, body, n.Basis != schedule.Checked && n.Func.First != nil)
	if !vector.Possible(c.Body) {
		return nil
	}
	if ir.Does(c.Body, ir.Check) { // a second copy could fail after the first has stored
		c.Copies = 1
	}
	for {
		code := vector.Lanes(c.Body, loop.Var, ir.NewInput("start", ir.I64).Ref(), c.Lanes, &ir.Label{})
		gathers := ir.Contains(code, func(s *ir.Stmt) bool {
			far := func(x *ir.Stmt) bool {
				return x.IsAccess() && x.Args[0].Op == ir.Ramp && x.Args[0].Args[1].Op != ir.Const
			}
			return far(s) || s.IsLoop() && ir.Contains(s.Body, func(x *ir.Stmt) bool { return x.IsAccess() && x.Args[0].Type.Lanes > 0 })
		})
		// Each lane that gathers in an inner loop, or from a row of its own, is a stream through memory, and a cache set holds only eight.
		if gathers && !asked && r.registers == 0 && c.Size() > 8 {
			c.Lanes, c.Copies = min(c.Lanes, 8), 1
			continue
		}
		code, _ = vector.Interleave(n.Graph, vector.NarrowLanes(n.Graph, code), n.Test)
		c.Cost = machine.ListCost(code) / float64(c.Lanes)
		c.Ends = n.chooseEnds(a, loop, c)
		for _, s := range sums {
			if s.Ordered {
				c.Cost += 3 // the wait for each addition
			}
		}
		if len(sums) > 0 && !a.Trips(loop).Tame() { // rows of unknown length are often too short to repay folding the lanes
			c.Cost *= 2
		}
		return c
	}
}

// innerLanes finds the loops within an iteration that are better in lanes, and returns the iteration's cost with them.
func (n *work) innerLanes(a *analysis.Analysis, list []*ir.Stmt, r recipe, chosen map[*ir.Stmt]*vector.Choice) (cost float64) {
	for _, s := range list {
		if !ir.Contains([]*ir.Stmt{s}, (*ir.Stmt).IsLoop) {
			cost += machine.ListCost([]*ir.Stmt{s})
			continue
		}
		inner := n.innerLanes(a, s.Body, r, chosen) + n.innerLanes(a, s.Else, r, chosen)
		if s.Do == ir.For && !prove.Selects(s.Body) && n.Affords(prove.IndependentButForSums(a, s, a.At(s).Loops)) {
			if c := n.chooseLanes(a, s, r); c != nil && c.Cost < worthwhile*inner {
				chosen[s], inner = c, c.Cost
			}
		}
		if s.IsLoop() {
			inner *= machine.Weight(s)
		}
		cost += inner + machine.StmtCost(s)
	}
	return cost
}

// scheduleInner carries out //nu:dmine on the loops within an iteration and, if r is not nil, puts those in lanes that gain by it.
func (n *work) scheduleInner(r *recipe) []*ir.Stmt {
	if r == nil && !ir.Contains(n.Body, func(s *ir.Stmt) bool { return s.Info != nil && s.Info.Dmine > 1 }) {
		return n.Body
	}
	a, _ := n.Analyze()
	chosen := map[*ir.Stmt]*vector.Choice{}
	if r != nil {
		n.innerLanes(a, n.Body, *r, chosen)
	}
	var walk func([]*ir.Stmt) []*ir.Stmt
	walk = func(list []*ir.Stmt) []*ir.Stmt {
		return ir.Descend(list, func(b *ir.Builder, s *ir.Stmt) bool {
			if c := chosen[s]; c != nil {
				n.Accept(prove.IndependentButForSums(a, s, a.At(s).Loops))
				n.adopt(s, c)
				c.Apply(b, s, func(list []*ir.Stmt) []*ir.Stmt { return list })
				return true
			}
			if s.Info == nil || s.Info.Dmine < 2 {
				return r != nil && vector.CheckOnce(b, a, s)
			}
			p := prove.Independent(a, s, a.At(s).Loops)
			if p.Obstacle == "" && (ir.Does(s.Body, ir.Check) || prove.Selects(s.Body)) {
				p.Obstacle = "another iteration might be the first to fault or to win"
			}
			if n.Accept(p) {
				n.Note("%d iterations of the loop at %s run as one", s.Info.Dmine, prove.Where(s))
				reshape.JamLoop(b, s.Inside(walk), s.Info.Dmine)
			} else {
				if p.Obstacle != "" {
					n.Note("the loop at %s is unrolled by %d, but its inner loops are not merged: %s", prove.Where(s), s.Info.Dmine, p.Obstacle)
				}
				reshape.UnrollBy(b, s.Inside(walk), s.Info.Dmine)
			}
			return true
		})
	}
	return walk(n.Body)
}

// adopt records what running a loop in lanes relies on.
func (n *work) adopt(loop *ir.Stmt, c *vector.Choice) {
	n.DemandAll(c.Tests)
	n.Distinct = n.Distinct || c.Overlap
	if loop.Info == nil {
		return
	}
	n.Note("the loop at %s runs in %d vector lanes", prove.Where(loop), c.Size())
	if len(c.Setup) > 0 {
		n.Note("its edges, where a clamp or guard changes, run apart from its interior")
	}
}

// order returns the depths of the grid's loops as //nu:permute has them, outermost first.
func (n *work) order() []int {
	order := make([]int, len(n.Grid)-1)
	for i := range order {
		order[i] = i + 1
	}
	return slices.Insert(order, min(max(slices.Index(n.Grid[0].Info.Permute, 0), 0), len(order)), 0)
}

// contiguity scores how well neighbouring iterations of each loop of the grid touch neighbouring memory.
func contiguity(a *analysis.Analysis, loops []*ir.Stmt) []float64 {
	scores := make([]float64, len(loops))
	for _, x := range a.Accesses {
		w := 1.0
		for _, inner := range x.Loops[len(loops):] {
			w *= machine.Weight(inner)
		}
		if x.Writes() {
			w *= 1.5
		}
		for d, loop := range loops {
			if stride, ok := a.Stride(x.Args[0], loop); ok && stride != 0 && max(stride, -stride) <= 4*max(x.Mem.Stride, 8) && x.Mem.Rows == nil {
				scores[d] += w
			}
		}
	}
	return scores
}

// repeatable reports whether an iteration may be run a second time with its effects switched off, whatever it then reads.
func repeatable(a *analysis.Analysis, list []*ir.Stmt) bool {
	return !ir.Does(list, ir.Check, ir.Loop, ir.Atomic, ir.Print) &&
		!ir.Contains(list, func(s *ir.Stmt) bool {
			return s.Do == ir.For && (!a.FromIndices(s.Args[0]) || !a.FromIndices(s.Args[1]))
		})
}

// guardEffects passes each statement that changes something outside an iteration through guard.
func guardEffects(list []*ir.Stmt, guard func(b *ir.Builder, s *ir.Stmt)) []*ir.Stmt {
	return ir.Rewrite(list, func(b *ir.Builder, s *ir.Stmt) {
		if s.Writes() && s.Mem.Space != ir.Private || s.Do == ir.Reduce {
			guard(b, s)
		} else {
			b.Add(s)
		}
	})
}
