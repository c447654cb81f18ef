package gpu

import (
	"fmt"
	"slices"

	"github.com/nugo-gpu/nugo/internal/ir"
	"github.com/nugo-gpu/nugo/internal/ir/analysis"
	"github.com/nugo-gpu/nugo/transforms/draft"
	"github.com/nugo-gpu/nugo/transforms/nest"
	"github.com/nugo-gpu/nugo/transforms/prove"
	"github.com/nugo-gpu/nugo/transforms/schedule"
	"github.com/nugo-gpu/nugo/transforms/simplify"
)

// mostTurns bounds a tile's depth, and the turns of an inner loop that run between tests of its counter.
const mostTurns = 4096

// Check refuses what a schedule asks of the nest as a whole, before any pass has changed it.
func Check(d draft.Draft) draft.Draft {
	s, g := d.Schedule, groupOf(d)
	a, _ := d.Analyze()
	packs, blocks, turns := len(s.Pack) > 0, blockSize(d.Axes), 1
	for _, l := range d.Inner() {
		turns = max(turns, l.Block)
	}
	together := packs || g.team > 1 || s.Stream
	switch {
	case slices.ContainsFunc(d.Axes, func(x draft.Axis) bool { return x.Group < 1 || x.Group > 1024 }) || g.team > 1024 || g.size > largestGroup(d, d.Axes):
		return d.Refuse("each loop needs a group, and together they may have at most %d work-items", largestGroup(d, d.Axes))
	case s.Narrow && !d.Test:
		return d.Refuse("narrow needs tests at launch")
	case (blocks > 1 || together) && !s.Jam || s.Jam && !s.Narrow:
		return d.Refuse("blocks, teams, pack and stream need jam, and jam needs narrow")
	case packs && !draft.Repeatable(a, d.Body):
		return d.Refuse("pack needs an iteration without checks, prints, atomics or loops that depend on data")
	case g.team > 1 && !retraceable(d.Body):
		return d.Refuse("a team needs an iteration without prints or atomics, whose loops are counted, and whose checks and bounds do not depend on what it changes")
	case s.Stream && (packs || g.team > 1 || blocks > 1 || s.Depth == 0 || d.HasDmine()):
		return d.Refuse("stream needs a depth, and goes with no block, team or pack")
	case s.Halo > mostTurns || s.Halo > 0 && !packs:
		return d.Refuse("halo needs pack, and is at most %d", mostTurns)
	case s.Jam && blocks > nest.MostCopies(d.Body):
		return d.Refuse("an iteration's own arrays leave room for only %d in a block", nest.MostCopies(d.Body))
	case (together || s.Jam && len(d.Func.Reductions) > 0) && !isPowerOfTwo(g.size):
		return d.Refuse("work-items that work together need a group whose size is a power of two")
	case packs && g.team > 1 || g.team > 1 && d.HasDmine():
		return d.Refuse("a team goes with neither pack nor //nu:dmine on an inner loop")
	case slices.ContainsFunc(d.Inner(), func(l schedule.Loop) bool {
		return l.Group != 0 && l.Group != g.team || l.Group == 1 || l.Group == 0 && !packs
	}):
		return d.Refuse("an inner loop needs pack, or the same group as the others, of two or more")
	case s.Across && g.team == 1 || s.Depth > 0 && !packs && !s.Stream:
		return d.Refuse("across needs a team, and depth needs pack or stream")
	case g.team > 1 && blocks > g.team:
		return d.Refuse("a block may have no more iterations than a team has work-items")
	case !isPowerOfTwo(s.Depth) || s.Depth > mostTurns || slices.ContainsFunc(d.Inner(), func(l schedule.Loop) bool { return !isPowerOfTwo(l.Block) }) ||
		turns > mostTurns || int64(turns*blocks)*int64(ir.Size(d.Body)) > simplify.MaxSize:
		return d.Refuse("depth and the blocks of inner loops are powers of two up to %d, and leave at most %d operations", mostTurns, simplify.MaxSize)
	}
	ir.Walk(d.Body, func(loop *ir.Stmt) {
		l := g.inner(loop)
		if l.Long+l.Least == 0 {
			return
		}
		turns, _ := g.turns(a, loop)
		if l.Long > 0 {
			d.Demand(a.LE(a.Mul(g.iterations(), a.Const(int64(l.Long))), a.Mul(turns, a.Units)),
				fmt.Sprintf("the loop at %s is long beside the number of iterations", prove.Where(loop)))
		}
		if l.Least > 0 {
			d.Demand(a.LE(a.Const(int64(l.Least)), turns), fmt.Sprintf("the loop at %s has at least %d iterations", prove.Where(loop), l.Least))
		}
	})
	return d
}

// turns returns how many an inner loop makes at most. If data decides that, it guesses that the iterations share out
// the longest operand that the loop walks along. It reports false if it has nothing to go by.
func (g group) turns(a *analysis.Analysis, loop *ir.Stmt) (_ *analysis.Node, known bool) {
	most, longest := a.High(a.Trips(loop)), a.Const(0)
	if draft.Countable(a, loop) {
		return most, true
	}
	for _, x := range a.Accesses {
		if x.Mem.Space != ir.Global || !slices.Contains(x.Loops, loop) || !near(a, x.Stmt, loop) {
			continue
		} else if x.Mem.Len == nil {
			return most, false
		}
		longest, known = a.Max(longest, a.Range(x.Mem.Len)), true
	}
	if known {
		most = a.Min(most, a.Div(longest, a.Max(g.iterations(), a.Const(1))))
	}
	return most, known
}

// largestGroup returns the most work-items that a group may have. A CPU driver keeps a group's private memory on one stack.
func largestGroup(d draft.Draft, axes []draft.Axis) int {
	return int(min(max((512<<10)/max(simplify.PrivateBytes(d.Body)*int64(blockSize(axes)), 1), 1), 1024))
}

// HasTeam reports whether the schedule gives each iteration to several work-items.
func HasTeam(d draft.Draft) bool { return groupOf(d).team > 1 }

// Cooperates reports whether the schedule has tiles or teams.
func Cooperates(d draft.Draft) bool { return d.Schedule.Jam && len(d.Schedule.Pack) > 0 || HasTeam(d) }
