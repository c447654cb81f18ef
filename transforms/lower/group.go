package lower

import "github.com/nugo-gpu/nugo/internal/ir"

// Linear numbers the work-items of a grid or a group.
func Linear(id, size ir.Op) *ir.Expr {
	n := ir.Position(id, 2)
	for d := 1; d >= 0; d-- {
		n = ir.Plus(ir.Times(n, ir.Position(size, d)), ir.Position(id, d))
	}
	return n
}

// Together has the work-items of a group share out the numbers below n.
func Together(b *ir.Builder, n *ir.Expr, body func(i *ir.Expr)) {
	size := ir.Times(ir.Times(ir.Position(ir.LocalSize, 0), ir.Position(ir.LocalSize, 1)), ir.Position(ir.LocalSize, 2))
	next := b.Decl("e", Linear(ir.LocalID, ir.LocalSize))
	b.While(ir.Binary(ir.Lt, next.Ref(), n), func(*ir.Label) {
		body(b.Let("e", next.Ref()))
		b.Assign(next, ir.Plus(next.Ref(), size))
	})
}

// GuardedAccess adds an access that defines a variable, under a condition. If that fails, the variable is zero.
func GuardedAccess(b *ir.Builder, s *ir.Stmt, cond *ir.Expr) {
	value, access := b.Decl(s.Var.Name, ir.Number(s.Var.Type, 0)), s.Copy()
	access.Var = s.Var.Like(s.Var.Type)
	b.If(cond, func() {
		b.Add(access)
		b.Assign(value, access.Var.Ref())
	})
	b.Add(&ir.Stmt{Do: ir.Let, Var: s.Var, Args: []*ir.Expr{value.Ref()}})
}
