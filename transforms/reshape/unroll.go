package reshape

import "github.com/nugo-gpu/nugo/internal/ir"

// UnrollBy runs n iterations of a loop in each of its own, in order. They share one copy of their private memory.
func UnrollBy(b *ir.Builder, s *ir.Stmt, n int) {
	copies := func(values []*ir.Expr) []*ir.Stmt {
		body, rest := ir.HoistAllocs(ir.Clone(s.Body, nil, nil))
		for _, i := range values {
			body = append(body, ir.Clone(rest, s.Var, i)...)
		}
		return body
	}
	if s.Do == ir.Loop {
		b.Add(&ir.Stmt{Do: ir.Loop, Body: copies(make([]*ir.Expr, n))})
		return
	}
	split(b, s, n, func(start *ir.Expr) []*ir.Stmt { return copies(Steps(start, n, 1)) })
}

// UnrollMarked carries out //nu:unroll.
func UnrollMarked(list []*ir.Stmt) []*ir.Stmt {
	return ir.Rewrite(list, func(b *ir.Builder, s *ir.Stmt) {
		if s.IsLoop() && s.Info != nil && s.Info.Unroll > 1 {
			UnrollBy(b, s, s.Info.Unroll)
		} else {
			b.Add(s)
		}
	})
}
