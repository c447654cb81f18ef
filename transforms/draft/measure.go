package draft

import (
	"slices"

	"github.com/nugo-gpu/nugo/internal/ir"
	"github.com/nugo-gpu/nugo/internal/ir/analysis"
	"github.com/nugo-gpu/nugo/transforms/machine"
)

// ElementSize returns the size of the widest data that a list computes with, and at least 2.
func ElementSize(list []*ir.Stmt) int64 {
	size := int64(2)
	ir.Walk(list, func(s *ir.Stmt) {
		if s.IsAccess() && s.Mem.Rows == nil {
			size = max(size, s.Moved().Size())
		} else if s.Do == ir.Reduce {
			size = max(size, s.Args[0].Type.Size())
		}
	})
	ir.VisitExprs(list, func(e *ir.Expr) {
		if e.Type.IsFloat() {
			size = max(size, e.Type.Size())
		}
	})
	return size
}

// Accumulators counts the variables that the busiest inner loop carries, and the values it reads from before it.
func Accumulators(list []*ir.Stmt, v *ir.Var) (carried, held int) {
	varying := analysis.FindVarying(list, func(e *ir.Expr) bool { return e.Var == v })
	ir.Walk(list, func(s *ir.Stmt) {
		if !s.IsLoop() {
			return
		}
		own, _ := ir.Declared(s.Body)
		c, h := 0, 0
		for x := range ir.Reads(s.Body) {
			if varying.Vars[x] && !own[x] && x.Mutable {
				c++
			} else if varying.Vars[x] && !own[x] && x.Type.IsFloat() {
				h++
			}
		}
		carried, held = max(carried, c), max(held, h)
	})
	return carried, held
}

// Contiguity scores how well neighbouring iterations of each loop of the grid touch neighbouring memory.
func Contiguity(a *analysis.Analysis, loops []*ir.Stmt) []float64 {
	scores := make([]float64, len(loops))
	for _, x := range a.Accesses {
		w := 1.0
		for _, inner := range x.Loops[len(loops):] {
			w *= machine.Weight(inner)
		}
		if x.Writes() {
			w *= 1.5
		}
		for d, loop := range loops {
			if stride, ok := a.Stride(x.Args[0], loop); ok && stride != 0 && max(stride, -stride) <= 4*max(x.Mem.Stride, 8) && x.Mem.Rows == nil {
				scores[d] += w
			}
		}
	}
	return scores
}

// Permuted returns the depths of the grid's loops as //nu:permute has them, outermost first.
func (d Draft) Permuted() []int {
	order := make([]int, len(d.Grid)-1)
	for i := range order {
		order[i] = i + 1
	}
	return slices.Insert(order, min(max(slices.Index(d.Grid[0].Info.Permute, 0), 0), len(order)), 0)
}
