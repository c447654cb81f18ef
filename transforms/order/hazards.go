package order

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/nugo-gpu/nugo/internal/ir"
	"github.com/nugo-gpu/nugo/internal/ir/analysis"
	"github.com/nugo-gpu/nugo/internal/plan"
	"github.com/nugo-gpu/nugo/transforms/nest"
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
	body := s.body
	seeds := map[*ir.Var]*carried{}
	for _, r := range s.running {
		value := b.Load(r.start().Name, r.start().Type, &ir.Mem{Space: ir.Global}, s.loop.Var.Ref())
		body, seeds[value.Var] = substitute(body, r.start(), value), &r.carried
	}
	for _, k := range s.buckets {
		ir.Walk(body, func(x *ir.Stmt) {
			if x.Do == ir.Load && x.Mem == k.Mem {
				seeds[x.Var] = &k.carried
			}
		})
	}
	placed := s.placedStores(append(slices.Clip(b.List), body...), seeds)
	body = s.inRows(body, s.loop.Var.Ref(), nil)
	loop := s.loop.WithBody(append(b.List, body...))
	errs, trusted := nest.Dependences(s.g, loop)
	s.errs = append(s.errs, errs...)
	if len(errs) == 0 {
		s.staleReads(analysis.Analyze(s.g, []*ir.Stmt{loop}), early)
	}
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
	isEarly := func(x *analysis.Access) bool {
		return x.Var != nil && early[x.Site] && x.Mem.Space == ir.Global && !x.Mem.Parted
	}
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
