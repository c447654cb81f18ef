package transforms

import (
	"math/bits"
	"slices"

	"github.com/nugo-gpu/nugo/internal/ir"
	"github.com/nugo-gpu/nugo/internal/ir/analysis"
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
	perRegister := int(registerBytes / elementSize(loop.Body))
	carried, held := accumulators(loop.Body, loop.Var)
	size := ir.Size(loop.Body)
	count := r.registers
	switch {
	case count > 0:
	case r.pack && carried <= 3:
		count = 2
	case carried == 0 && size > 2000, carried+held > 10, selects(loop.Body):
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
func (n *nest) chooseLanes(a *analysis.Analysis, loop *ir.Stmt, r recipe) *laneChoice {
	width, asked := laneWidth(loop, r), loop.Info != nil && loop.Info.Dmine > 0
	if asked {
		width = loop.Info.Dmine
	}
	c := &laneChoice{lanes: min(width&-width, 16)}
	if c.copies = width / c.lanes; c.lanes < 2 || ir.Size(loop.Body) > 20_000 {
		return nil
	}
	c.before, c.rest = invariantPart(loop)
	sums, body, ok := findSums(a, c.rest, n.f.FastMath)
	if !ok {
		return nil
	}
	c.sums, c.segment = sums, findSegment(a, loop, body, n.level != checked && n.f.First != nil)
	if !canVectorize(c.body) {
		return nil
	}
	if ir.Does(c.body, ir.Check) { // a second copy could fail after the first has stored
		c.copies = 1
	}
	for {
		code := vectorize(c.body, loop.Var, ir.NewInput("start", ir.I64).Ref(), c.lanes, &ir.Label{})
		gathers := ir.Contains(code, func(s *ir.Stmt) bool {
			far := func(x *ir.Stmt) bool {
				return x.IsAccess() && x.Args[0].Op == ir.Ramp && x.Args[0].Args[1].Op != ir.Const
			}
			return far(s) || s.IsLoop() && ir.Contains(s.Body, func(x *ir.Stmt) bool { return x.IsAccess() && x.Args[0].Type.Lanes > 0 })
		})
		// Each lane that gathers in an inner loop, or from a row of its own, is a stream through memory, and a cache set holds only eight.
		if gathers && !asked && r.registers == 0 && c.size() > 8 {
			c.lanes, c.copies = min(c.lanes, 8), 1
			continue
		}
		code, _ = interleave(n.g, narrowLanes(n.g, code), n.test)
		c.cost = listCost(code) / float64(c.lanes)
		c.ends = n.chooseEnds(a, loop, c)
		for _, s := range sums {
			if s.ordered {
				c.cost += 3 // the wait for each addition
			}
		}
		if len(sums) > 0 && !a.Trips(loop).Tame() { // rows of unknown length are often too short to repay folding the lanes
			c.cost *= 2
		}
		return c
	}
}

// innerLanes finds the loops within an iteration that are better in lanes, and returns the iteration's cost with them.
func (n *nest) innerLanes(a *analysis.Analysis, list []*ir.Stmt, r recipe, chosen map[*ir.Stmt]*laneChoice) (cost float64) {
	for _, s := range list {
		if !ir.Contains([]*ir.Stmt{s}, (*ir.Stmt).IsLoop) {
			cost += listCost([]*ir.Stmt{s})
			continue
		}
		inner := n.innerLanes(a, s.Body, r, chosen) + n.innerLanes(a, s.Else, r, chosen)
		if s.Do == ir.For && !selects(s.Body) && n.affords(independentButForSums(a, s, a.At(s).Loops)) {
			if c := n.chooseLanes(a, s, r); c != nil && c.cost < worthwhile*inner {
				chosen[s], inner = c, c.cost
			}
		}
		if s.IsLoop() {
			inner *= weight(s)
		}
		cost += inner + stmtCost(s)
	}
	return cost
}

// scheduleInner carries out //nu:dmine on the loops within an iteration and, if r is not nil, puts those in lanes that gain by it.
func (n *nest) scheduleInner(r *recipe) []*ir.Stmt {
	if r == nil && !ir.Contains(n.body, func(s *ir.Stmt) bool { return s.Info != nil && s.Info.Dmine > 1 }) {
		return n.body
	}
	a, _ := n.analyze()
	chosen := map[*ir.Stmt]*laneChoice{}
	if r != nil {
		n.innerLanes(a, n.body, *r, chosen)
	}
	var walk func([]*ir.Stmt) []*ir.Stmt
	walk = func(list []*ir.Stmt) []*ir.Stmt {
		return ir.Descend(list, func(b *ir.Builder, s *ir.Stmt) bool {
			if c := chosen[s]; c != nil {
				n.accept(independentButForSums(a, s, a.At(s).Loops))
				n.adopt(s, c)
				c.apply(b, s, func(list []*ir.Stmt) []*ir.Stmt { return list })
				return true
			}
			if s.Info == nil || s.Info.Dmine < 2 {
				return r != nil && checkOnce(b, a, s)
			}
			p := independent(a, s, a.At(s).Loops)
			if p.obstacle == "" && (ir.Does(s.Body, ir.Check) || selects(s.Body)) {
				p.obstacle = "another iteration might be the first to fault or to win"
			}
			if n.accept(p) {
				n.note("%d iterations of the loop at %s run as one", s.Info.Dmine, where(s))
				jamLoop(b, s.Inside(walk), s.Info.Dmine)
			} else {
				if p.obstacle != "" {
					n.note("the loop at %s is unrolled by %d, but its inner loops are not merged: %s", where(s), s.Info.Dmine, p.obstacle)
				}
				unrollBy(b, s.Inside(walk), s.Info.Dmine)
			}
			return true
		})
	}
	return walk(n.body)
}

// adopt records what running a loop in lanes relies on.
func (n *nest) adopt(loop *ir.Stmt, c *laneChoice) {
	n.demandAll(c.tests)
	n.distinct = n.distinct || c.overlap
	if loop.Info == nil {
		return
	}
	n.note("the loop at %s runs in %d vector lanes", where(loop), c.size())
	if len(c.setup) > 0 {
		n.note("its edges, where a clamp or guard changes, run apart from its interior")
	}
}

// order returns the depths of the grid's loops as //nu:permute has them, outermost first.
func (n *nest) order() []int {
	order := make([]int, len(n.grid)-1)
	for i := range order {
		order[i] = i + 1
	}
	return slices.Insert(order, min(max(slices.Index(n.grid[0].Info.Permute, 0), 0), len(order)), 0)
}

// contiguity scores how well neighbouring iterations of each loop of the grid touch neighbouring memory.
func contiguity(a *analysis.Analysis, loops []*ir.Stmt) []float64 {
	scores := make([]float64, len(loops))
	for _, x := range a.Accesses {
		w := 1.0
		for _, inner := range x.Loops[len(loops):] {
			w *= weight(inner)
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
