package transforms

import (
	"github.com/nugo-gpu/nugo/internal/diag"
	"github.com/nugo-gpu/nugo/internal/ir"
	"github.com/nugo-gpu/nugo/internal/ir/analysis"
	"github.com/nugo-gpu/nugo/internal/plan"
	"github.com/nugo-gpu/nugo/transforms/draft"
	"github.com/nugo-gpu/nugo/transforms/gpu"
	"github.com/nugo-gpu/nugo/transforms/lower"
	"github.com/nugo-gpu/nugo/transforms/nest"
	"github.com/nugo-gpu/nugo/transforms/pass"
)

// kernelPasses is the part of passes that an explicit kernel needs, whose author has spread it.
var kernelPasses = []pass.Pass[draft.Draft]{
	row("threads", always, threads),
	row("updates", updates, gpu.Updates),
	row("unroll", unrolls, draft.Unroll),
	row("finish", always, draft.Finish),
	row("order", exact, inSteps(lower.KeepOrder)),
	row("rare", faults, inSteps(lower.RareFaults)),
}

// ScheduleKernel makes the one variant of a normalized explicit kernel. watch may be nil.
func ScheduleKernel(f *ir.Func, g *analysis.Graph, watch pass.Watch) (*Schedule, diag.List) {
	n, errs := nest.DescribeKernel(f, g, watch)
	if errs = append(errs, lower.BarrierErrors(n.Body)...); len(errs) > 0 {
		return nil, errs
	}
	d := draft.Start(nest.Dmine(n, nil), plan.GPU)
	d.Main.Name = "kernel"
	d = pass.Run("kernel", d, kernelPasses, watch)
	for m, use := range d.Uses {
		use.Dense = nil // how many threads run is not known
		d.Uses[m] = use
	}
	v := &Variant{Name: "kernel", Target: plan.GPU, Notes: d.Notes, Uses: d.Uses, Program: pass.Program{Steps: d.Program().Steps}}
	return &Schedule{Variants: []*Variant{v}}, nil
}

// threads clears local memory, and has a thread's number stand for its iteration in prints and faults.
func threads(d draft.Draft) draft.Draft {
	var b ir.Builder
	zeroLocals(&b, d.Body)
	thread := lower.Linear(ir.GlobalID, ir.GlobalSize)
	b.Add(lower.ThreadChecks(lower.Numbered(d.Body, thread), thread)...)
	d.Main.Body, d.IsSpread = b.List, true
	return d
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
