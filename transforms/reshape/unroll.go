package reshape

import "github.com/nugo-gpu/nugo/internal/ir"

// UnrollBy runs n iterations of a loop in each of its own, in order.
func UnrollBy(b *ir.Builder, s *ir.Stmt, n int) {
	if s.Do == ir.Loop {
		var body []*ir.Stmt
		for range n {
			body = append(body, ir.Clone(s.Body, nil, nil)...)
		}
		b.Add(&ir.Stmt{Do: ir.Loop, Body: body})
		return
	}
	split(b, s, n, func(start *ir.Expr) (body []*ir.Stmt) {
		for _, i := range Steps(start, n, 1) {
			body = append(body, ir.Clone(s.Body, s.Var, i)...)
		}
		return body
	})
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
