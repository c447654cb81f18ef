package cpu

import (
	"github.com/nugo-gpu/nugo/internal/ir"
	"github.com/nugo-gpu/nugo/internal/ir/analysis"
	"github.com/nugo-gpu/nugo/transforms/draft"
	"github.com/nugo-gpu/nugo/transforms/nest"
)

// Prefetch asks early for what follows a row whose start comes from data, as in a sparse matrix.
// The processor mispredicts where each such row ends, and so cannot run ahead to the next.
//
//	for k in start..end { a[k] }  =>  prefetch a[start+128]; for k in start..end { a[k] }
func Prefetch(d draft.Draft) draft.Draft {
	return d.InSteps(func(list []*ir.Stmt) []*ir.Stmt { return prefetchRows(d.Graph, list) })
}

func prefetchRows(g *analysis.Graph, list []*ir.Stmt) []*ir.Stmt {
	const (
		ahead = 128 // elements
		usual = 24  // elements in a row; a longer one gives the processor time of its own
		line  = 64  // bytes
	)
	a, loaded := analysis.Skim(g, list), map[*ir.Var]bool{}
	ir.Walk(list, func(s *ir.Stmt) { loaded[s.Var] = loaded[s.Var] || s.Do == ir.Load })
	return ir.Descend(list, func(b *ir.Builder, loop *ir.Stmt) bool {
		if loop.Do != ir.For || ir.Contains(loop.Body, (*ir.Stmt).IsLoop) || !a.Def(loop.Args[0]).Uses(loaded) {
			return false
		}
		ir.Walk(loop.Body, func(s *ir.Stmt) {
			if s.Do != ir.Load || s.Mem.Operand == nil || s.Moved().Lanes > 0 {
				return
			}
			size, first := s.Moved().Size(), nest.OffsetAhead(a, loop, s)
			if stride, _ := a.Stride(s.Args[0], loop); stride == size && first != nil {
				for at := int64(0); at < usual*size; at += line {
					b.Add(&ir.Stmt{Do: ir.Prefetch, Mem: s.Mem, Args: []*ir.Expr{ir.Plus(first, ir.Long(ahead*size+at))}})
				}
			}
		})
		b.Add(loop)
		return true
	})
}
