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
	r := reporter{doubted: map[*ir.Mem]bool{}}
	for _, t := range doubts {
		r.doubted[t.Write.Mem] = true
	}
	loop := f.Body[0].WithBody(ir.Descend(f.Body[0].Body, func(_ *ir.Builder, s *ir.Stmt) bool {
		return s.Do == ir.Print || s.Do == ir.If && f.HeaderOnly != nil && s.Args[0].Var == f.HeaderOnly
	}))
	marked, _ := prove.MarkUpdates(g, []*ir.Stmt{loop}, func(u *ir.Stmt) bool { return r.doubted[u.Mem] })
	loop = marked[0]

	var b ir.Builder
	b.Add(&ir.Stmt{Do: ir.Let, Var: loop.Var, Args: []*ir.Expr{ir.Position(ir.GlobalID, 0)}})
	b.Add(r.list(loop.Body, []*ir.Expr{index(loop.Var.Ref())})...)
	return lower.Finish(lower.Checks(b.List, loop.Var.Ref())), r.accesses
}

type reporter struct {
	doubted  map[*ir.Mem]bool
	accesses []*ir.Stmt
}

func (r *reporter) list(list []*ir.Stmt, indices []*ir.Expr) []*ir.Stmt {
	return ir.Descend(list, func(b *ir.Builder, s *ir.Stmt) bool {
		switch {
		case s.Do == ir.Reduce: // nothing in the loop reads its result
		case s.Do == ir.For && s.Info != nil && s.Info.Declared && len(indices) < plan.MaxIndices:
			b.Add(s.WithBody(r.list(s.Body, append(slices.Clip(indices), s.Var.Ref()))))
		case s.IsAccess():
			if r.doubted[s.Mem] {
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
