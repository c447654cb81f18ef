// Package trust makes the code with which the runtime tests the user's word that iterations are independent.
package trust

import (
	"slices"

	"github.com/nugo-gpu/nugo/internal/ir"
	"github.com/nugo-gpu/nugo/internal/ir/analysis"
	"github.com/nugo-gpu/nugo/internal/plan"
	"github.com/nugo-gpu/nugo/transforms/lower"
	"github.com/nugo-gpu/nugo/transforms/prove"
)

// Report returns one iteration of a normalized marked loop, which prints what plan.Watch describes
// before each access to the memory in doubt, and those accesses. index gives the loop's index from the iteration's number.
//
//	for i { x := a[i]; out[x] = v; s += x }  =>  i := global id; x := a[i]; print 0(x, v, index(i)); out[x] = v
func Report(f *ir.Func, g *analysis.Graph, doubts []analysis.Trust, index func(*ir.Expr) *ir.Expr) (body, accesses []*ir.Stmt) {
	r := reporter{depth: plan.MaxIndices, doubted: func(s *ir.Stmt) bool {
		return slices.ContainsFunc(doubts, func(t analysis.Trust) bool { return t.Write.Mem == s.Mem })
	}}
	loop := r.loop(f, g, index)
	body = append([]*ir.Stmt{{Do: ir.Let, Var: loop.Var, Args: []*ir.Expr{ir.Position(ir.GlobalID, 0)}}}, loop.Body...)
	return lower.Finish(lower.Checks(body, loop.Var.Ref())), r.accesses
}

// ReportAll is Report for a loop whose order matters. It returns all the iterations, up to the first that leaves or panics.
// Other accesses to the same memory may meet on purpose, as in a recurrence, so only those in doubt are printed.
//
//	for i { out[v] = x; hand on v+1 }  =>  var n = v; for i { print 0(n, x, index(i)); out[n] = x; n = n+1 }
func ReportAll(f *ir.Func, g *analysis.Graph, doubts []analysis.Trust, index func(*ir.Expr) *ir.Expr) (body, accesses []*ir.Stmt) {
	r := reporter{depth: 1, running: map[*ir.Reduction]*ir.Var{}, doubted: func(s *ir.Stmt) bool {
		return slices.ContainsFunc(doubts, func(t analysis.Trust) bool {
			return t.Write.Mem == s.Mem && (t.Write.Site == s.Site || t.Other.Site == s.Site)
		})
	}}
	var before, within ir.Builder
	c := ir.NewCloner(nil, nil)
	ir.Walk(f.Body, func(s *ir.Stmt) {
		if s.Do == ir.Reduce && s.Reduction.Carries() {
			start := s.Reduction.Targets[0].Var
			r.running[s.Reduction] = before.Decl(start.Name, start.Ref())
			c.Vars[start] = within.Let(start.Name, r.running[s.Reduction].Ref())
		}
	})
	loop := r.loop(f, g, index)
	before.Add(loop.WithBody(append(within.List, c.List(loop.Body)...)))
	return lower.Finish(lower.Checks(before.List, ir.Long(0))), r.accesses
}

type reporter struct {
	doubted func(*ir.Stmt) bool
	depth   int // of the loops whose indices name an iteration
	// running has a variable for each running value.
	running  map[*ir.Reduction]*ir.Var
	accesses []*ir.Stmt
}

// loop returns the marked loop with the prints.
func (r *reporter) loop(f *ir.Func, g *analysis.Graph, index func(*ir.Expr) *ir.Expr) *ir.Stmt {
	loop := f.Body[0].WithBody(ir.Descend(f.Body[0].Body, func(_ *ir.Builder, s *ir.Stmt) bool {
		return s.Do == ir.Print || s.Do == ir.If && f.HeaderOnly != nil && s.Args[0].Var == f.HeaderOnly
	}))
	marked, _ := prove.MarkUpdates(g, []*ir.Stmt{loop}, r.doubted)
	return marked[0].WithBody(r.list(marked[0].Body, []*ir.Expr{index(loop.Var.Ref())}))
}

func (r *reporter) list(list []*ir.Stmt, indices []*ir.Expr) []*ir.Stmt {
	return ir.Descend(list, func(b *ir.Builder, s *ir.Stmt) bool {
		switch {
		case r.running[s.Reduction] != nil:
			b.Assign(r.running[s.Reduction], s.Args[0])
		case s.Do == ir.Reduce: // nothing in the loop reads its result
		case s.Do == ir.Store && s.Site != nil && s.Site.Appends && s.Mem.Operand != nil: // nor that of an append, which has no room
		case s.Do == ir.For && s.Info != nil && s.Info.Declared && len(indices) < r.depth:
			b.Add(s.WithBody(r.list(s.Body, append(slices.Clip(indices), s.Var.Ref()))))
		case s.IsAccess():
			if r.doubted(s) {
				stored := ir.Long(0)
				if s.Do == ir.Store {
					stored = s.Args[1]
				}
				words := []*ir.Expr{ir.Word(s.Args[0]), ir.Word(stored)}
				for _, i := range indices {
					words = append(words, ir.Word(i))
				}
				b.Add(&ir.Stmt{Do: ir.Print, ID: len(r.accesses), Args: slices.Insert(words, 0, ir.Long(0))})
				r.accesses = append(r.accesses, s)
			}
			if s.Do == ir.Update || s.Do == ir.Atomic {
				prove.PlainUpdate(b, s)
			} else {
				b.Add(s)
			}
		default:
			return false
		}
		return true
	})
}
