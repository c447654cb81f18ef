package transforms

import (
	"github.com/nugo-gpu/nugo/internal/diag"
	"github.com/nugo-gpu/nugo/internal/ir"
	"github.com/nugo-gpu/nugo/internal/ir/analysis"
	"github.com/nugo-gpu/nugo/internal/plan"
	"github.com/nugo-gpu/nugo/transforms/lower"
	"github.com/nugo-gpu/nugo/transforms/nest"
	"github.com/nugo-gpu/nugo/transforms/pass"
	"github.com/nugo-gpu/nugo/transforms/reshape"
)

// ScheduleKernel makes the one variant of a normalized explicit kernel.
func ScheduleKernel(f *ir.Func, g *analysis.Graph) (*Schedule, diag.List) {
	described, errs := nest.DescribeKernel(f, g, nil)
	if errs = append(errs, lower.BarrierErrors(described.Body)...); len(errs) > 0 {
		return nil, errs
	}
	n := &work{described}
	n.Body = n.scheduleInner(nil)

	var b ir.Builder
	zeroLocals(&b, n.Body)
	thread := lower.Linear(ir.GlobalID, ir.GlobalSize)
	b.Add(lower.ThreadChecks(lower.Numbered(n.Body, thread), thread)...)
	body := lower.Finish(reshape.UnrollMarked(lower.Updates(b.List, func(*ir.Mem) bool { return false })))
	for m, use := range n.Uses {
		use.Dense = nil // how many threads run is not known
		n.Uses[m] = use
	}
	v := &Variant{Name: "kernel", Target: plan.GPU, Notes: n.Notes, Uses: n.Uses,
		Program: pass.Program{Steps: []pass.Step{{Kernel: ir.Kernel{Name: "kernel", Body: body}}}}}
	return &Schedule{Variants: []*Variant{v}}, nil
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
		lower.Together(b, ir.Long(m.Size/k.Size()), func(i *ir.Expr) { b.Store(m, ir.Times(i, ir.Long(k.Size())), ir.Number(ir.Scalar(k), 0)) })
	}
	if len(mems) > 0 {
		b.Add(&ir.Stmt{Do: ir.Barrier})
	}
}
