package order

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/nugo-gpu/nugo/internal/ir"
	"github.com/nugo-gpu/nugo/internal/ir/analysis"
	"github.com/nugo-gpu/nugo/internal/plan"
	"github.com/nugo-gpu/nugo/transforms/nest"
	"github.com/nugo-gpu/nugo/transforms/prove"
)

// refuse reports a dependence, at both of its statements.
func (s *splitter) refuse(x, y *ir.Site, cause, remedy string) {
	if s.errs = append(s.errs, x.Error(cause, remedy)); y.Where != x.Where {
		s.errs = append(s.errs, y.Error(cause, remedy))
	}
}

// settleLists makes sure that the loop does nothing with a slice that it appends to, but for asking its length.
func (s *splitter) settleLists() {
	reads := ir.Reads(s.body)
	for _, r := range s.running {
		if r.list == nil {
			continue
		}
		const remedy = "do that after the loop, or keep it in a variable before"
		ir.Walk(s.body, func(x *ir.Stmt) {
			if x.Mem == r.list && !x.Site.Appends {
				s.refuse(x.Site, r.site, x.Describe()+" uses an element of "+r.list.Name+", to which other iterations append", remedy)
			}
		})
		for _, p := range s.f.Params {
			if p != r.param() && reads[p.Var] > 0 && reflect.DeepEqual(p.Path, r.param().Path) {
				s.refuse(r.site, r.site, "the loop needs "+p.Name+", which this may change", remedy)
			}
		}
		if r.list.Parted, s.Appended = true, append(s.Appended, r.list); len(s.Appended) > plan.MaxLists {
			s.refuse(r.site, r.site, fmt.Sprintf("the loop appends to over %d slices", plan.MaxLists), "split it into several loops")
		}
	}
}

// settleDependences refuses what the phases would get wrong, and finds what rests on the user's word.
// early has the sites of the loads that are made before the Final phase, when nothing has been stored.
func (s *splitter) settleDependences(early map[*ir.Site]bool) {
	// To the analysis, a running value is like one that is loaded.
	var b ir.Builder
	body := s.inRows(s.body, s.loop.Var.Ref(), false)
	seeds := map[*ir.Var]bool{} // true for a running value, and false for an element of buckets
	for _, r := range s.running {
		value := b.Load(r.start().Name, r.start().Type, &ir.Mem{Space: ir.Global}, s.loop.Var.Ref())
		body, seeds[value.Var] = substitute(body, r.start(), value), true
	}
	ir.Walk(body, func(x *ir.Stmt) {
		if x.Do == ir.Load && slices.ContainsFunc(s.buckets, func(b *buckets) bool { return b.rows == x.Mem }) {
			seeds[x.Var] = false
		}
	})
	loop := s.loop.WithBody(append(b.List, body...))
	errs, trusted := nest.Dependences(s.g, loop)
	s.errs = append(s.errs, errs...)
	a := analysis.Analyze(s.g, []*ir.Stmt{loop})
	if len(errs) == 0 {
		s.staleReads(a, early)
	}
	placed := s.placedStores(a, loop.Body, seeds)
	s.Trusted = slices.DeleteFunc(trusted, func(t analysis.Trust) bool { return t.Write.Site == t.Other.Site && placed[t.Write.Site] })
}

// staleReads refuses an early load of what the loop may have written by then.
func (s *splitter) staleReads(a *analysis.Analysis, early map[*ir.Site]bool) {
	refused := map[*ir.Site]bool{}
	refuse := func(load, write *analysis.Access, who string) {
		if !refused[load.Site] {
			refused[load.Site] = true
			s.refuse(load.Site, write.Site, fmt.Sprintf("what later iterations do depends on %s, which %s may have written through %s", load.Describe(), who, write.Describe()),
				"write to another slice, or in a loop of its own")
		}
	}
	isEarly := func(x *analysis.Access) bool { return x.Var != nil && early[x.Site] && x.Mem.Space == ir.Global }
	var writes []*analysis.Access
	seen := map[*ir.Stmt]bool{}
	for _, x := range a.Accesses {
		if x.Writes() {
			writes = append(writes, x)
		}
		if !isEarly(x) {
			continue
		}
		for _, w := range writes {
			if a.Overlap(x.Stmt, w.Stmt) == analysis.MayOverlap {
				refuse(x, w, "this iteration")
			}
		}
		for depth, loop := range x.Loops {
			if seen[loop] {
				continue
			}
			seen[loop] = true
			for _, c := range a.Conflicts(analysis.Query{Same: x.Loops[:depth], Carrier: loop}, false) {
				// The Final phase tests what can be tested. Across tiles, a write must not overtake a read either.
				if isEarly(c.To) && !c.Testable {
					refuse(c.To, c.From, "an earlier iteration")
				} else if isEarly(c.From) && !c.Testable && depth == 0 {
					refuse(c.From, c.To, "another iteration")
				}
			}
		}
	}
}

// placedStores looks at the stores whose place comes from running values alone, as in out[n] = v; n++. It refuses one that
// a later iteration may make again, since tiles would race for the element. It returns those that certainly move on.
func (s *splitter) placedStores(a *analysis.Analysis, body []*ir.Stmt, seeds map[*ir.Var]bool) map[*ir.Site]bool {
	dependent := analysis.FindDependent(body, func(e *ir.Expr) bool { _, ok := seeds[e.Var]; return ok })
	placed, updates := map[*ir.Site]bool{}, prove.FindUpdates(a, body)
	var walk func(list []*ir.Stmt, around []*ir.Expr)
	walk = func(list []*ir.Stmt, around []*ir.Expr) {
		steps := slices.Clip(around)
		for _, x := range list {
			if step := advance(a, x); step != nil && dependent.Stmt(x) {
				steps = append(steps, step)
			}
		}
		for i, x := range list {
			if updates[x].First != nil {
				continue
			}
			walk(x.Body, steps)
			walk(x.Else, steps)
			if x.Do != ir.Store || x.Mem.Space != ir.Global || x.Mem.Parted || x.Args[1].Op == ir.Const {
				continue
			}
			offset := a.Expand(x.Args[0])
			if offset == nil || !dependent.Expr(offset) || offset.Has(func(e *ir.Expr) bool { return e.Op == ir.Ref && !e.Var.Input && !dependent.Expr(e) }) {
				continue
			}
			folds := offset.Has(func(e *ir.Expr) bool { return slices.Contains(folding, e.Op) && dependent.Expr(e) })
			fixed, byData := distanceOf(steps)
			if folds || !byData && fixed*x.Mem.Stride <= reach(a, x, list[:i]) && s.onlyCounts() {
				s.refuse(x.Site, x.Site, "several iterations may write the same element through "+x.Describe()+", since its index does not always move on",
					"store only under the condition that also advances the index")
			}
			for v, isRunning := range seeds {
				if isRunning && len(steps) == 1 && !byData && v.Type.IsInt() &&
					a.AsInvariant(ir.Minus(offset, ir.Times(ir.To(ir.I64, v.Ref()), ir.Long(x.Mem.Stride)))) != nil {
					placed[x.Site] = len(s.running) == 1 && advances(a, body, dependent) == 1
				}
			}
		}
	}
	walk(body, nil)
	return placed
}

// folding has the operations that give one index for many values.
var folding = []ir.Op{ir.Div, ir.Rem, ir.And, ir.Shr, ir.Min, ir.Max}

// distanceOf returns how far the constant ones of some steps lead, and whether there are others.
func distanceOf(steps []*ir.Expr) (fixed int64, byData bool) {
	for _, step := range steps {
		if c, ok := step.Int(); ok {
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

// advances counts the statements that add to a running value, or assign it anything else that is computed.
func advances(a *analysis.Analysis, body []*ir.Stmt, dependent *analysis.Varying) (n int) {
	ir.Walk(body, func(x *ir.Stmt) {
		if (x.Do == ir.Assign || x.Do == ir.Reduce && x.Reduction.Carries()) && dependent.Stmt(x) && a.Def(x.Args[0]).Op != ir.Ref {
			n++
		}
	})
	return n
}

// onlyCounts reports whether no running value is ever replaced, so that one which nothing is added to stays.
func (s *splitter) onlyCounts() bool {
	return !slices.ContainsFunc(s.running, func(r *running) bool { return r.replaces }) &&
		!slices.ContainsFunc(s.buckets, func(b *buckets) bool { return b.replaces })
}

// advance returns what a statement adds to a running value, if that is a constant, or data that is not just a flag; or nil.
func advance(a *analysis.Analysis, s *ir.Stmt) *ir.Expr {
	if s.Do != ir.Assign && (s.Do != ir.Reduce || !s.Reduction.Carries()) && (s.Do != ir.Store || !s.Mem.Parted) {
		return nil
	}
	value := s.Args[0]
	if s.Do == ir.Store {
		value = s.Args[1]
	}
	var step *ir.Expr
	for value = a.Def(value); (value.Op == ir.Add || value.Op == ir.Sub) && value.Type.IsInt(); value = a.Def(value.Args[0]) {
		term := value.Args[1]
		if r := a.Range(term).Static; !r.IsPoint() && r.Within(plan.Interval{Lo: -64, Hi: 64}) && plan.Point(0).Within(r) {
			continue
		}
		if step == nil {
			step = term
		} else {
			step = ir.Plus(step, term)
		}
	}
	return step
}
