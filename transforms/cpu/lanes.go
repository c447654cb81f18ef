package cpu

import (
	"errors"
	"fmt"
	"slices"

	"github.com/nugo-gpu/nugo/internal/ir"
	"github.com/nugo-gpu/nugo/internal/ir/analysis"
	"github.com/nugo-gpu/nugo/transforms/draft"
	"github.com/nugo-gpu/nugo/transforms/prove"
	"github.com/nugo-gpu/nugo/transforms/reshape"
	"github.com/nugo-gpu/nugo/transforms/schedule"
	"github.com/nugo-gpu/nugo/transforms/vector"
)

// inLanes returns what running a loop in lanes takes, whatever their number; or says why it cannot.
// The loop's iterations must be independent, but for sums.
func inLanes(d draft.Draft, a *analysis.Analysis, loop *ir.Stmt) (*vector.Choice, error) {
	if ir.Size(loop.Body) > 20_000 {
		return nil, errors.New("it is too large")
	}
	c := &vector.Choice{}
	c.Before, c.Rest = vector.InvariantPart(loop)
	sums, body, ok := vector.FindSums(a, c.Rest, d.Func.FastMath)
	if !ok {
		return nil, errors.New("an iteration uses a variable from the one before")
	}
	c.Sums, c.Segment = sums, vector.FindSegment(a, loop, body, d.Basis != schedule.Checked && d.Func.First != nil)
	if !vector.Possible(c.Body) {
		return nil, errors.New(impossible)
	}
	return c, nil
}

const impossible = "a check follows a write, or the body prints or uses atomics"

// usesLanes reports whether a loop has any part that concerns vectors.
func usesLanes(l schedule.Loop) bool { return l.Lanes+l.Tail+l.Align > 0 || l.Overlap || l.Halves }

// asScheduled returns how a loop runs in the lanes that a schedule gives it, and adds what that relies on to t.
func asScheduled(d draft.Draft, a *analysis.Analysis, t *prove.Terms, loop *ir.Stmt, l schedule.Loop) (*vector.Choice, error) {
	c, err := inLanes(d, a, loop)
	if err != nil {
		return nil, fmt.Errorf("the loop %s cannot run in lanes: %w", l.Name, err)
	}
	c.Lanes, c.Copies, c.Halves = l.Lanes, max(l.Block, l.Lanes)/max(l.Lanes, 1), l.Halves
	c.Ends = vector.Ends{Tail: l.Tail, Overlap: l.Overlap, Period: int64(l.Align)}
	if l.Align > 0 {
		c.Phase = phase(a, loop)
	}
	within := func(n, most int) bool { return 2 <= n && n <= most && n&(n-1) == 0 }
	checks, why := ir.Does(c.Body, ir.Check), ""
	switch {
	case !within(l.Lanes, maxLanes) || l.Block < l.Lanes || l.Block%l.Lanes != 0:
		why = "lanes must be 2, 4, 8 or 16, and block a multiple of that"
	case checks && c.Copies > 1:
		why = "a check remains in it, so block must equal lanes"
	case l.Tail > 0 && !within(l.Tail, l.Lanes):
		why = "tail must be a power of two, from 2 up to lanes"
	case l.Tail > 0 && l.Tail != l.Lanes && hasPartialSums(c):
		why = "it keeps a sum in lanes, so tail must equal lanes"
	case l.Overlap && (l.Tail == 0 || !mayRepeat(d, c)):
		why = "overlap needs a tail, and iterations that only store what they do not read"
	case l.Align > 0 && (!within(l.Align, 64) || c.Phase == nil):
		why = "align needs a power of two up to 64, and a store to neighbouring elements"
	case l.Halves && (c.Copies != 2 || len(c.Setup)+len(c.Sums) > 0):
		why = "halves needs a block of two vectors, and no edges or sums"
	}
	if why != "" {
		return nil, fmt.Errorf("in the loop %s, %s", l.Name, why)
	}
	if d.Schedule.Shift && slices.ContainsFunc(d.Grid, func(s *ir.Stmt) bool { return s.Var == loop.Var }) {
		if l.Tail+l.Align > 0 || l.Halves {
			return nil, fmt.Errorf("the loop %s is shifted, so it has no tail, align or halves", l.Name)
		}
		c.Segment = vector.Segment{} // nor are its edges run apart
	}
	t.DemandAll(c.Tests)
	t.Distinct = t.Distinct || c.Overlap
	if loop.Info != nil {
		t.Note("the loop at %s runs in %d vector lanes", prove.Where(loop), c.Size())
		if len(c.Setup) > 0 {
			t.Note("its edges, where a clamp or guard changes, run apart from its interior")
		}
	}
	return c, nil
}

// maxLanes is the widest vector of OpenCL C.
const maxLanes = 16

func hasPartialSums(c *vector.Choice) bool {
	return slices.ContainsFunc(c.Sums, func(s *vector.Sum) bool { return !s.Ordered })
}

// mayRepeat reports whether running an iteration twice changes nothing, given distinct operands.
func mayRepeat(d draft.Draft, c *vector.Choice) bool {
	return d.Test && !prove.Rewrites(c.Body) && !ir.Does(c.Body, ir.Check, ir.Reduce, ir.Update) &&
		!ir.Contains(c.Body, func(s *ir.Stmt) bool { return s.Writes() && s.Mem.Space != ir.Global })
}

// phase returns the element that a loop's first store would reach with every counter at 0, or nil.
// It is that of the first row, so that rows can still run as one.
func phase(a *analysis.Analysis, loop *ir.Stmt) *ir.Expr {
	i := slices.IndexFunc(loop.Body, func(s *ir.Stmt) bool { return s.Do == ir.Store && s.Mem.Operand != nil })
	if i < 0 || !a.FromIndices(loop.Body[i].Args[0]) {
		return nil
	}
	store, size := loop.Body[i], draft.ElementSize(loop.Body)
	offset, zeros := a.Expand(store.Args[0]), map[*ir.Var]*ir.Expr{}
	if stride, _ := a.Stride(store.Args[0], loop); offset == nil || stride != size || store.Moved().Size() != size {
		return nil
	}
	for _, s := range a.At(store).Loops {
		if s.Do == ir.For {
			zeros[s.Var] = ir.Long(0)
		}
	}
	own, _ := ir.Declared(loop.Body)
	if offset.Uses(own) {
		return nil
	}
	return ir.Binary(ir.Div, offset.Replace(zeros), ir.Long(size))
}

// innermost returns an analysis of the nest with one loop of the grid inside the others, and that loop.
func innermost(d draft.Draft, depth int) (*analysis.Analysis, *ir.Stmt) {
	loop := d.Grid[depth].WithBody(d.Body)
	return analysis.Analyze(d.Graph, reshape.Nested(slices.Delete(slices.Clone(d.Grid), depth, depth+1), []*ir.Stmt{loop})), loop
}
