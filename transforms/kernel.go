package transforms

import (
	"github.com/nugo-gpu/nugo/internal/diag"
	"github.com/nugo-gpu/nugo/internal/ir"
	"github.com/nugo-gpu/nugo/internal/ir/analysis"
	"github.com/nugo-gpu/nugo/internal/plan"
)

// ScheduleKernel makes the one variant of a normalized explicit kernel.
func ScheduleKernel(f *ir.Func, g *analysis.Graph) (*Schedule, diag.List) {
	n := &nest{f: f, g: g, body: hoistChecks(g, f.Body, &requirements{})}
	factorErrors(n.body, &n.errs)
	if errs := append(append(n.errs, barrierErrors(n.body)...), orderErrors(g, n.body)...); len(errs) > 0 {
		return nil, errs
	}
	n.body = n.reorder(n.body)
	n.findFootprints()
	if n.unrollBody(); len(n.errs) > 0 {
		return nil, n.errs
	}
	n.body = n.scheduleInner(nil)

	var b ir.Builder
	zeroLocals(&b, n.body)
	thread := linear(ir.GlobalID, ir.GlobalSize)
	b.Add(lowerThreadChecks(numbered(n.body, thread), thread)...)
	body := finish(unrollMarked(lowerUpdates(b.List, func(*ir.Mem) bool { return false })))
	for m, use := range n.uses {
		use.Dense = nil // how many threads run is not known
		n.uses[m] = use
	}
	v := &Variant{Name: "kernel", Target: plan.GPU, Notes: n.notes, Uses: n.uses,
		Steps: []Step{{Kernel: ir.Kernel{Name: "kernel", Body: body}}}}
	return &Schedule{Variants: []*Variant{v}}, nil
}

// linear numbers the work-items of a grid or a group.
func linear(id, size ir.Op) *ir.Expr {
	n := ir.Position(id, 2)
	for d := 1; d >= 0; d-- {
		n = ir.Plus(ir.Times(n, ir.Position(size, d)), ir.Position(id, d))
	}
	return n
}

// together has the work-items of a group share out the numbers below n.
func together(b *ir.Builder, n *ir.Expr, body func(i *ir.Expr)) {
	size := ir.Times(ir.Times(ir.Position(ir.LocalSize, 0), ir.Position(ir.LocalSize, 1)), ir.Position(ir.LocalSize, 2))
	next := b.Decl("e", linear(ir.LocalID, ir.LocalSize))
	b.While(ir.Binary(ir.Lt, next.Ref(), n), func(*ir.Label) {
		body(b.Let("e", next.Ref()))
		b.Assign(next, ir.Plus(next.Ref(), size))
	})
}

// zeroLocals clears the local memory that a list uses.
func zeroLocals(b *ir.Builder, list []*ir.Stmt) {
	var mems []*ir.Mem
	kinds := map[*ir.Mem]ir.Kind{}
	ir.Walk(list, func(s *ir.Stmt) {
		if !s.IsAccess() || s.Mem.Space != ir.Local {
			return
		}
		if k, seen := kinds[s.Mem]; !seen {
			mems, kinds[s.Mem] = append(mems, s.Mem), s.Moved().Kind
		} else if k != s.Moved().Kind {
			kinds[s.Mem] = ir.U8 // the one type that C lets overlap any other
		}
	})
	for _, m := range mems {
		k := kinds[m]
		together(b, ir.Long(m.Size/k.Size()), func(i *ir.Expr) { b.Store(m, ir.Times(i, ir.Long(k.Size())), ir.Number(ir.Scalar(k), 0)) })
	}
	if len(mems) > 0 {
		b.Add(&ir.Stmt{Do: ir.Barrier})
	}
}
