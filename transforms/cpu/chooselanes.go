package cpu

import (
	"math/bits"

	"github.com/nugo-gpu/nugo/internal/ir"
	"github.com/nugo-gpu/nugo/internal/ir/analysis"
	"github.com/nugo-gpu/nugo/transforms/draft"
	"github.com/nugo-gpu/nugo/transforms/machine"
	"github.com/nugo-gpu/nugo/transforms/prove"
	"github.com/nugo-gpu/nugo/transforms/schedule"
	"github.com/nugo-gpu/nugo/transforms/vector"
)

// worthwhile is the most that an iteration may cost in lanes, as a share of what it costs without.
const worthwhile = 0.85

// A laneChoice is the parts of a loop's schedule that concern lanes, and what the cost model has learnt about them.
type laneChoice struct {
	schedule.Loop
	cost  float64 // of one iteration
	edges bool    // run apart from an interior
}

// into returns l with c's parts.
func (c *laneChoice) into(l schedule.Loop) schedule.Loop {
	l.Block, l.Lanes, l.Tail, l.Overlap, l.Align, l.Halves = c.Block, c.Lanes, c.Tail, c.Overlap, c.Align, c.Halves
	return l
}

// laneWidth returns how many iterations of a loop to run at once. Enough
// registers for each value hide the latency of arithmetic, and too many spill.
func (c *chooser) laneWidth(loop *ir.Stmt) int {
	perRegister := c.m.VectorBytes / int(draft.ElementSize(loop.Body))
	carried, held := draft.Accumulators(loop.Body, loop.Var)
	size := ir.Size(loop.Body)
	count := c.wish.Registers
	switch {
	case count > 0:
	case c.wish.Wide && carried == 1:
		const widest = 48 // elements
		count = max(min(c.m.VectorRegisters/8, widest/perRegister), 1)
	case c.wish.Pack && carried <= 3: // a panel's row is one cache line
		count = c.m.LineBytes / c.m.VectorBytes
	case carried == 0 && size > 2000, carried+held > c.m.VectorRegisters*5/8, prove.Selects(loop.Body):
		count = 1
	case len(ir.Carried(loop.Body)) > 1, carried+held > 2 || ir.Contains(loop.Body, func(s *ir.Stmt) bool { return s.Do == ir.Check || s.Do == ir.If || s.Do == ir.Alloc }):
		count = 2
	case draft.ElementSize(loop.Body) == 2: // parts of the work are wider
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
func (c *chooser) chooseLanes(a *analysis.Analysis, loop *ir.Stmt) *laneChoice {
	width, asked := c.laneWidth(loop), loop.Info != nil && loop.Info.Dmine > 0
	if asked {
		width = loop.Info.Dmine
	}
	l := &laneChoice{Loop: schedule.Loop{Block: width, Lanes: min(width&-width, maxLanes)}}
	if l.Lanes < 2 {
		return nil
	}
	v, err := inLanes(c.Draft, a, loop)
	if err != nil {
		return nil
	}
	if l.edges = len(v.Setup) > 0; ir.Does(v.Body, ir.Check) { // a second copy could fail after the first has stored
		l.Block = l.Lanes
	}
	vectorize := func() []*ir.Stmt {
		return vector.Lanes(v.Body, loop.Var, ir.NewInput("start", ir.I64).Ref(), l.Lanes, &ir.Label{})
	}
	code := vectorize()
	if !asked && c.wish.Registers == 0 && l.Block > c.m.CacheWays && hasStreams(code) {
		l.Lanes = min(l.Lanes, c.m.CacheWays)
		l.Block, code = l.Lanes, vectorize()
	}
	code, _ = vector.Interleave(c.Graph, vector.NarrowLanes(c.Graph, code), c.Test)
	l.cost = c.m.ListCost(code) / float64(l.Lanes)
	for _, s := range v.Sums {
		if s.Ordered {
			l.cost += 3 // the wait for each addition
		}
	}
	if len(v.Sums) > 0 && !a.Trips(loop).Tame() { // rows of unknown length are often too short to repay folding the lanes
		l.cost *= 2
	}
	c.chooseEnds(a, loop, v, l)
	return l
}

// hasStreams reports whether each lane gathers in an inner loop, or from a row of its own, and so is a stream through memory.
func hasStreams(code []*ir.Stmt) bool {
	return ir.Contains(code, func(s *ir.Stmt) bool {
		return s.IsAccess() && s.Args[0].Op == ir.Ramp && s.Args[0].Args[1].Op != ir.Const ||
			s.IsLoop() && ir.Contains(s.Body, func(x *ir.Stmt) bool { return x.IsAccess() && x.Args[0].Type.Lanes > 0 })
	})
}

// chooseEnds says how a loop in lanes starts and finishes.
func (c *chooser) chooseEnds(a *analysis.Analysis, loop *ir.Stmt, v *vector.Choice, l *laneChoice) {
	perRegister := c.m.VectorBytes / int(draft.ElementSize(loop.Body))
	if c.m.ListCost(loop.Body) <= 40 { // it does little but move memory
		if p, lo := phase(a, loop), loop.Args[0]; p != nil && (!p.Is(0) || !lo.Is(0) && lo.Var != c.Func.First) {
			l.Align = perRegister
		}
	}
	const largest = 300 // operations that are worth compiling once more
	switch {
	case ir.Size(v.Body) > largest, len(c.Grid) == 1 && loop.Var == c.Grid[0].Var: // a lone marked loop has one remainder in all
	case hasPartialSums(v):
		l.Tail = l.Lanes
	default:
		l.Tail = min(perRegister, l.Lanes)
		// Overlap needs distinct operands, which rules out a call in place. A stencil cannot be called so anyway.
		if l.Overlap = (c.Distinct || readsNeighbours(v.Body)) && mayRepeat(c.Draft, v); !l.Overlap {
			// What the tail leaves runs alone, so it gains nothing by wider registers.
			l.Tail = min(l.Tail, perRegister*machine.CPU.VectorBytes/c.m.VectorBytes)
		}
	}
}

func readsNeighbours(list []*ir.Stmt) bool {
	loads := map[*ir.Mem]int{}
	return ir.Contains(list, func(s *ir.Stmt) bool {
		if s.Do == ir.Load && s.Mem.Stride == s.Moved().Size() {
			loads[s.Mem]++
		}
		return loads[s.Mem] > 1
	})
}

// innerLanes returns the loops within an iteration that are better in lanes, and the iteration's cost with them.
func (c *chooser) innerLanes(a *analysis.Analysis, list []*ir.Stmt) (chosen []schedule.Loop, cost float64) {
	for _, s := range list {
		if !ir.Contains([]*ir.Stmt{s}, (*ir.Stmt).IsLoop) {
			cost += c.m.ListCost([]*ir.Stmt{s})
			continue
		}
		within, inner := c.innerLanes(a, s.Body)
		others, otherwise := c.innerLanes(a, s.Else)
		within, inner = append(within, others...), inner+otherwise
		if s.Do == ir.For && !prove.Selects(s.Body) && c.Affords(prove.IndependentButForSums(a, s, a.At(s).Loops)) {
			if l := c.chooseLanes(a, s); l != nil && l.cost < worthwhile*inner {
				within, inner = []schedule.Loop{l.into(schedule.Loop{Name: c.Names[s.Var]})}, l.cost
			}
		}
		if s.IsLoop() {
			inner *= machine.Weight(s)
		}
		chosen, cost = append(chosen, within...), cost+inner+c.m.StmtCost(s)
	}
	return chosen, cost
}
