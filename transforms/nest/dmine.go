package nest

import (
	"github.com/nugo-gpu/nugo/internal/ir"
	"github.com/nugo-gpu/nugo/internal/ir/analysis"
	"github.com/nugo-gpu/nugo/transforms/prove"
	"github.com/nugo-gpu/nugo/transforms/reshape"
	"github.com/nugo-gpu/nugo/transforms/simplify"
)

// Failed reports whether a pass has found a mistake in the user's directives.
func (n Nest) Failed() bool { return len(n.errs) > 0 }

// HasDmine reports whether a loop within an iteration has //nu:dmine.
func (n Nest) HasDmine() bool {
	return ir.Contains(n.Body, func(s *ir.Stmt) bool { return s.Info != nil && s.Info.Dmine > 1 })
}

// MostCopies returns how many iterations of a body may run as one. Each has its own arrays, and a CPU driver keeps them on a thread's stack.
func MostCopies(body []*ir.Stmt) int {
	const room = 256 << 10
	return int(max(room/max(simplify.PrivateBytes(body), 1), 1))
}

// Dmine carries out //nu:dmine on the loops within an iteration. Each statement is first offered to instead,
// if that is not nil, which reports whether it has added something in the statement's place.
//
//	for j { for k { B(j, k) } }  =>  for j by 2 { for k { B(j, k); B(j+1, k) } }; remainder
func Dmine(n Nest, instead func(*ir.Builder, *analysis.Analysis, *prove.Terms, *ir.Stmt) bool) Nest {
	if instead == nil && !n.HasDmine() {
		return n
	}
	a, _ := n.Analyze()
	var walk func([]*ir.Stmt) []*ir.Stmt
	walk = func(list []*ir.Stmt) []*ir.Stmt {
		return ir.Descend(list, func(b *ir.Builder, s *ir.Stmt) bool {
			if instead != nil && instead(b, a, &n.Terms, s) {
				return true
			}
			if s.Info == nil || s.Info.Dmine < 2 {
				return false
			}
			if s.Info.Dmine > MostCopies(s.Body) {
				n.Note("//nu:dmine at %s is not applied: the iterations' own arrays are too large", s.Info.DmineAt.Where)
				return false
			}
			p := prove.Independent(a, s, a.At(s).Loops)
			if p.Obstacle == "" && (ir.Does(s.Body, ir.Check) || prove.Selects(s.Body)) {
				p.Obstacle = "another iteration might be the first to fault or to win"
			}
			if n.Accept(p) {
				n.Note("%d iterations of the loop at %s run as one", s.Info.Dmine, prove.Where(s))
				reshape.JamLoop(b, s.Inside(walk), s.Info.Dmine)
			} else {
				if p.Obstacle != "" {
					n.Note("the loop at %s is unrolled by %d, but its inner loops are not merged: %s", prove.Where(s), s.Info.Dmine, p.Obstacle)
				}
				reshape.UnrollBy(b, s.Inside(walk), s.Info.Dmine)
			}
			return true
		})
	}
	n.Body = walk(n.Body)
	return n
}
