package nest

import (
	"fmt"
	"slices"

	"github.com/nugo-gpu/nugo/internal/diag"
	"github.com/nugo-gpu/nugo/internal/ir"
	"github.com/nugo-gpu/nugo/internal/ir/analysis"
	"github.com/nugo-gpu/nugo/transforms/prove"
	"github.com/nugo-gpu/nugo/transforms/reshape"
)

func headerErrors(header []*ir.Stmt, loop *ir.Stmt) (errs diag.List) {
	ir.Walk(header, func(read *ir.Stmt) {
		ir.Walk(loop.Body, func(s *ir.Stmt) {
			if read.Do == ir.Load && s.Writes() && s.Mem == read.Mem && s.Moved() == read.Moved() {
				errs = append(errs, s.Site.Error("this may change "+read.Site.Text+", which the loop's bound or step reads",
					"store that in a variable before the loop"))
			}
		})
	})
	return errs
}

// loopErrors reports what is wrong with a loop's dependences and directives, and what rests on the user's word.
func loopErrors(f *ir.Func, g *analysis.Graph, loop *ir.Stmt) (diag.List, []analysis.Trust) {
	list, _ := prove.MarkUpdates(g, []*ir.Stmt{loop}, func(*ir.Stmt) bool { return true })
	errs, trusted := dependenceErrors(analysis.Analyze(g, list), list)
	// Updates that iterations share are reordered anyway.
	n := findShared(Nest{Func: f, Graph: g, Grid: []*ir.Stmt{loop.WithBody(nil)}, Body: loop.Body})
	errs = append(errs, orderErrors(g, reshape.Nested(n.Grid, n.Body))...)
	written := ir.Written(loop.Body)
	for _, m := range loop.Info.Pack {
		if written[m] {
			errs = append(errs, loop.Info.PackAt.Error("//nu:pack stages only what the loop does not write, and it writes "+m.Name,
				"take "+m.Name+" off the list"))
		}
	}
	ir.Walk(loop.Body, func(s *ir.Stmt) {
		if isGuess(f, s) && prove.Rewrites(loop.Body) {
			errs = append(errs, s.Site.Error("this may panic, and whether Go evaluates it depends on earlier iterations",
				"evaluate it in a statement of its own, or keep the index and look it up after the loop"))
		}
	})
	return errs, trusted
}

func orderErrors(g *analysis.Graph, list []*ir.Stmt) diag.List {
	if !ir.Contains(list, func(s *ir.Stmt) bool { return requests(s.Info) != nil || s.Info != nil && s.Info.Dmine > 1 }) {
		return nil
	}
	// Floats that are rounded in another order would change.
	list, _ = prove.MarkUpdates(g, list, func(u *ir.Stmt) bool { return !u.Moved().IsFloat() })
	return reorderErrors(analysis.Analyze(g, list), list)
}

func isGuess(f *ir.Func, s *ir.Stmt) bool { return s.Do == ir.Check && f.Guesses[s.ID] != nil }

// unprotected reports whether iterations may meet in z *= w for a complex z, which cannot be made atomic.
func unprotected(c analysis.Conflict) bool {
	site := c.From.Site
	return site != nil && site.Product && site == c.To.Site && !c.Testable && c.From.Mem.Table == nil
}

// dependenceErrors reports the dependences that certainly occur between iterations that the user has declared independent,
// and returns those that only may.
func dependenceErrors(a *analysis.Analysis, list []*ir.Stmt) (errs diag.List, trusted []analysis.Trust) {
	ir.Walk(list, func(loop *ir.Stmt) {
		if loop.Info == nil || !loop.Info.Declared || loop.Do != ir.For {
			return
		}
		if carried := ir.Carried(loop.Body); len(carried) > 0 {
			errs = append(errs, loop.Info.Site.Error("//nu:work declares this loop's iterations independent, but each uses "+carried[0].Name+" from the one before",
				"give the directive fewer sizes"))
		}
		conflicts := a.Conflicts(analysis.Query{Same: a.At(loop).Loops, Carrier: loop}, false)
		trusted = append(trusted, analysis.Trusts(loop, conflicts)...)
		for _, c := range conflicts {
			if site := c.From.Site; unprotected(c) && !a.FromIndices(c.From.Args[0]) {
				errs = append(errs, site.Error("several iterations may multiply the complex number "+site.Text+", which cannot be done atomically",
					"if each has its own element, write it as z = z * w"))
			}
			if !c.Certain() || c.From.Do == ir.Atomic || c.To.Do == ir.Atomic {
				continue
			}
			write, other := c.From, c.To
			cause := fmt.Sprintf("%s needs %s, which an earlier iteration writes", prove.Describe(write.Stmt), prove.Describe(other.Stmt))
			if !write.Writes() {
				write, other = other, write
				cause = fmt.Sprintf("%s overwrites %s, which an earlier iteration reads", prove.Describe(write.Stmt), prove.Describe(other.Stmt))
			} else if other.Writes() {
				cause = fmt.Sprintf("several iterations write the same element through %s", prove.Describe(write.Stmt))
				if i := slices.IndexFunc(conflicts, func(r analysis.Conflict) bool { return r.From == write && r.To.Do == ir.Load }); write == other && i >= 0 {
					other = conflicts[i].To
					cause += ", which " + prove.Describe(other.Stmt) + " reads"
				}
			}
			remedy := "remove //nu:work or write to another slice"
			if len(a.At(loop).Loops) > 0 {
				remedy = "give //nu:work fewer sizes, so that the loop over " + loop.Info.Site.Text + " stays in order"
			}
			errs = append(errs, write.Site.Error(cause, remedy))
			if other.Site.Where != write.Site.Where {
				errs = append(errs, other.Site.Error(cause, remedy))
			}
			break
		}
	})
	return errs, trusted
}

// Dependences reports the dependences that certainly occur in a marked loop, and returns the writes that rest on the user's word.
func Dependences(g *analysis.Graph, loop *ir.Stmt) (diag.List, []analysis.Trust) {
	list, _ := prove.MarkUpdates(g, prove.HoistChecks(g, []*ir.Stmt{loop}, &prove.Terms{Test: true}), func(*ir.Stmt) bool { return true })
	return dependenceErrors(analysis.Analyze(g, list), list)
}
