package cpu

import (
	"slices"

	"github.com/nugo-gpu/nugo/internal/ir"
	"github.com/nugo-gpu/nugo/internal/ir/analysis"
	"github.com/nugo-gpu/nugo/transforms/draft"
	"github.com/nugo-gpu/nugo/transforms/machine"
	"github.com/nugo-gpu/nugo/transforms/reshape"
)

// Long does for the loops that are known to be long what Go's compiler does not. It unrolls a light one, since counting
// would be much of its work. Any other counts its index directly, which leaves one more register.
//
//	for j { s += a[j] }                =>  for j by 8 { s += a[j]; ...; s += a[j+7] }; remainder
//	for j in 0..n { i := t + j; B(i) }  =>  for i in t..t+n { B(i) }
func Long(d draft.Draft) draft.Draft {
	return d.InMain(func(list []*ir.Stmt) []*ir.Stmt { return long(d.Graph, list) })
}

func long(g *analysis.Graph, list []*ir.Stmt) []*ir.Stmt {
	const enough, most = 48, 8 // operations, and turns, between tests of the counter
	return ir.Rewrite(list, func(b *ir.Builder, s *ir.Stmt) {
		if s.Do != ir.For || s.Info == nil || !s.Info.Long {
			b.Add(s)
			return
		}
		turns := most
		for turns > 1 && float64(turns)*machine.Host.ListCost(s.Body) > enough {
			turns /= 2
		}
		if s = byIndex(b, s); turns == 1 || ir.Does(s.Body, ir.Fault) {
			b.Add(s)
			return
		}
		unrolled := shareOffsets(g, b.Nested(func() { reshape.UnrollBy(b, s, turns) }), true)
		if i := slices.IndexFunc(unrolled, (*ir.Stmt).IsLoop); i >= 0 {
			unrolled[i] = unrolled[i].Copy()
			unrolled[i].Info = s.Info
		}
		b.Add(unrolled...)
	})
}

// byIndex returns a loop that counts what its first statement makes of its counter. The runtime keeps that from wrapping.
func byIndex(b *ir.Builder, loop *ir.Stmt) *ir.Stmt {
	if len(loop.Body) == 0 || loop.Body[0].Do != ir.Let || ir.Reads(loop.Body)[loop.Var] != 1 {
		return loop
	}
	index, sum := loop.Body[0].Var, loop.Body[0].Args[0]
	if sum.Op != ir.Add || sum.Args[1].Var != loop.Var || sum.Has(func(e *ir.Expr) bool { return e.Op == ir.Ref && e.Var.Mutable }) {
		return loop
	}
	first := b.Let("first", sum.Args[0])
	return &ir.Stmt{Do: ir.For, Var: index, Info: loop.Info, Args: []*ir.Expr{ir.Plus(first, loop.Args[0]), ir.Plus(first, loop.Args[1])}, Body: loop.Body[1:]}
}
