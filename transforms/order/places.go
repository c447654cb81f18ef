package order

import (
	"slices"

	"github.com/nugo-gpu/nugo/internal/ir"
	"github.com/nugo-gpu/nugo/internal/ir/analysis"
	"github.com/nugo-gpu/nugo/internal/plan"
	"github.com/nugo-gpu/nugo/transforms/prove"
)

// A cursor is something that iterations hand on, as a place to store at.
type cursor struct {
	*carried
	seeds []*ir.Var
	chain *analysis.Varying
	// moves has the statements that compute its next value.
	moves []*ir.Stmt
}

// A step is what a statement adds to a cursor.
type step struct {
	of *cursor
	by *ir.Expr
	at *ir.Stmt
}

func (s *splitter) cursors(a *analysis.Analysis, body []*ir.Stmt, seeds map[*ir.Var]*carried) (all []*cursor) {
	for _, of := range s.allCarried() {
		c := &cursor{carried: of, chain: analysis.FindDependent(body, func(e *ir.Expr) bool { return seeds[e.Var] == of })}
		for v := range seeds {
			if seeds[v] == of {
				c.seeds = append(c.seeds, v)
			}
		}
		ir.Walk(s.slice(body, of.changes), func(x *ir.Stmt) {
			if (x.Do == ir.Assign || of.changes(x)) && c.chain.Stmt(x) && a.Def(x.Args[len(x.Args)-1]).Op != ir.Ref {
				c.moves = append(c.moves, x)
			}
		})
		all = append(all, c)
	}
	return all
}

// placedStores looks at the stores whose place comes from running values alone, as in out[n] = v; n++. It refuses one that
// a later iteration may make again, since tiles would race for the element. It returns those that certainly move on.
// seeds has the variables that stand for the values with which an iteration starts.
func (s *splitter) placedStores(body []*ir.Stmt, seeds map[*ir.Var]*carried) map[*ir.Site]bool {
	a := s.analyze(body)
	cursors, placed, updates := s.cursors(a, body, seeds), map[*ir.Site]bool{}, prove.FindUpdates(a, body)
	var walk func(list []*ir.Stmt, around []step)
	walk = func(list []*ir.Stmt, around []step) {
		steps := slices.Clip(around)
		for _, x := range list {
			for _, c := range cursors {
				if slices.Contains(c.moves, x) && advance(a, x) != nil {
					steps = append(steps, step{c, advance(a, x), x})
				}
			}
		}
		for i, x := range list {
			if updates[x].First != nil {
				continue
			}
			walk(x.Body, steps)
			walk(x.Else, steps)
			if x.Do == ir.Store && x.Mem.Space == ir.Global && !x.Mem.Parted && s.bucketsOf(x.Mem) == nil && x.Args[1].Op != ir.Const {
				before, seen := placed[x.Site]
				placed[x.Site] = s.movesOn(a, x, reach(a, x, list[:i]), cursors, steps) && (before || !seen)
			}
		}
	}
	walk(body, nil)
	return placed
}

// movesOn is placedStores for one store, with so many bytes of others beside it, and the steps that are taken whenever it is made.
func (s *splitter) movesOn(a *analysis.Analysis, store *ir.Stmt, beside int64, cursors []*cursor, steps []step) bool {
	offset := a.Expand(store.Args[0])
	if offset == nil {
		return false
	}
	cursors = slices.DeleteFunc(slices.Clone(cursors), func(c *cursor) bool { return !c.chain.Expr(offset) })
	runs := func(e *ir.Expr) bool {
		return slices.ContainsFunc(cursors, func(c *cursor) bool { return c.chain.Expr(e) })
	}
	if len(cursors) == 0 || offset.Has(func(e *ir.Expr) bool { return e.Op == ir.Ref && !e.Var.Input && !runs(e) }) {
		return false
	}
	counts := slices.DeleteFunc(slices.Clone(cursors), func(c *cursor) bool { return c.op == 0 })
	steps = slices.DeleteFunc(slices.Clone(steps), func(t step) bool { return !slices.Contains(counts, t.of) })
	fixed, byData := distanceOf(steps)
	// A value that is never replaced stays where it is, if nothing is added to it.
	stays := len(counts) > 0 && !byData && fixed*store.Mem.Stride <= beside && !slices.ContainsFunc(counts, func(c *cursor) bool { return c.replaces })
	if stays || offset.Has(func(e *ir.Expr) bool { return slices.Contains(folding, e.Op) && runs(e) }) {
		s.refuse(store.Site, slices.Concat(counts, cursors)[0].site, "several iterations may write the same element through "+store.Describe()+", since its index does not always move on",
			"store only under the condition that also advances the index")
	}
	if len(steps) != 1 || byData {
		return false
	}
	c := steps[0].of
	return !c.replaces && len(c.moves) == 1 && steps[0].at.Do != ir.Store && c.seeds[0].Type.IsInt() &&
		a.AsInvariant(ir.Minus(offset, ir.Times(ir.To(ir.I64, c.seeds[0].Ref()), ir.Long(store.Mem.Stride)))) != nil
}

// folding has the operations that give one index for many values.
var folding = []ir.Op{ir.Div, ir.Rem, ir.And, ir.Shr, ir.Min, ir.Max}

// distanceOf returns how far the constant ones of some steps lead, and whether there are others.
func distanceOf(steps []step) (fixed int64, byData bool) {
	for _, step := range steps {
		if c, ok := step.by.Int(); ok {
			fixed += max(c, -c)
		} else {
			byData = true
		}
	}
	return fixed, byData
}

// reach returns how many bytes lie between a store and the farthest of those beside it.
func reach(a *analysis.Analysis, store *ir.Stmt, others []*ir.Stmt) (bytes int64) {
	for _, x := range others {
		if d, ok := prove.Distance(a, store, x); ok && x.Do == ir.Store {
			bytes = max(bytes, d, -d)
		}
	}
	return bytes
}

// advance returns what a move adds to its cursor, if that is a constant, or data that is not just a flag; or nil.
func advance(a *analysis.Analysis, move *ir.Stmt) (by *ir.Expr) {
	for value := a.Def(move.Args[len(move.Args)-1]); (value.Op == ir.Add || value.Op == ir.Sub) && value.Type.IsInt(); value = a.Def(value.Args[0]) {
		term := value.Args[1]
		if r := a.Range(term).Static; !r.IsPoint() && r.Within(plan.Interval{Lo: -64, Hi: 64}) && plan.Point(0).Within(r) {
			continue
		}
		if by == nil {
			by = term
		} else {
			by = ir.Plus(by, term)
		}
	}
	return by
}
