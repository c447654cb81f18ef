package cpu

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/nugo-gpu/nugo/internal/ir"
	"github.com/nugo-gpu/nugo/internal/ir/analysis"
	"github.com/nugo-gpu/nugo/internal/plan"
	"github.com/nugo-gpu/nugo/transforms/draft"
	"github.com/nugo-gpu/nugo/transforms/nest"
	"github.com/nugo-gpu/nugo/transforms/prove"
	"github.com/nugo-gpu/nugo/transforms/schedule"
	"github.com/nugo-gpu/nugo/transforms/vector"
)

// Inner rewrites the loops within an iteration: it puts those in lanes that the schedule names, checks
// counters at the ends of a row if it says so, and carries out //nu:dmine on the others.
//
//	for k { s += a[k] }  =>  for k by 8 { lanes += a[k:k+8] }; s += sum(lanes); remainder
func Inner(d draft.Draft) draft.Draft {
	left := slices.Clone(d.Inner())
	var err error
	inner := nest.Dmine(d.Nest, func(b *ir.Builder, a *analysis.Analysis, t *prove.Terms, s *ir.Stmt) bool {
		i := slices.IndexFunc(left, func(l schedule.Loop) bool { return s.Do == ir.For && l.Name == d.Names[s.Var] })
		if i < 0 {
			return d.Schedule.CheckEnds && (s.Info == nil || s.Info.Dmine < 2) && vector.CheckOnce(b, a, s)
		}
		l := left[i]
		left = slices.Delete(left, i, i+1)
		c, refused := asScheduled(d, a, t, s, l)
		switch p := prove.IndependentButForSums(a, s, a.At(s).Loops); {
		case l.Tile+l.Least > 0:
			refused = fmt.Errorf("the loop %s is not parallel, so it has no tile or least", l.Name)
		case prove.Selects(s.Body) || !t.Accept(p):
			refused = fmt.Errorf("the loop %s must run in order: %s", l.Name, cmp.Or(p.Obstacle, "another iteration might be the first to win, or a test at launch is needed"))
		}
		if err = cmp.Or(err, refused); refused == nil {
			c.Apply(b, s, func(list []*ir.Stmt) []*ir.Stmt { return list })
		}
		return refused == nil
	})
	if err != nil {
		return d.Refuse("%w", err)
	} else if len(left) > 0 {
		return d.Refuse("the loop %s lies within another that runs in lanes", left[0].Name)
	}
	d.Nest = inner
	return d
}

// HasInner reports whether Inner has anything to do.
func HasInner(d draft.Draft) bool {
	return len(d.Inner()) > 0 || d.Schedule.Target == plan.CPU && (d.Schedule.CheckEnds || d.HasDmine())
}
