package offload

import (
	"fmt"
	"slices"

	"github.com/nugo-gpu/nugo/annotate"
	"github.com/nugo-gpu/nugo/internal/diag"
	"github.com/nugo-gpu/nugo/internal/front/lift"
	"github.com/nugo-gpu/nugo/internal/front/source"
	"github.com/nugo-gpu/nugo/internal/ir"
	"github.com/nugo-gpu/nugo/internal/ir/analysis"
	"github.com/nugo-gpu/nugo/internal/plan"
	"github.com/nugo-gpu/nugo/transforms"
	"github.com/nugo-gpu/nugo/transforms/normalize"
	"github.com/nugo-gpu/nugo/transforms/order"
)

// loop translates a marked loop. That a reduction's variable is read shows only once dead code is gone,
// and the loop is then lifted again, with a running value in its place.
func (t *translation) loop(prog source.Program, pkg *source.Package, loop *annotate.Loop) (*Unit, diag.List) {
	t.running = map[string]bool{}
	for {
		lifted, errs := lift.InOrder(prog, pkg, loop, t.running)
		if len(errs) > 0 {
			return nil, errs
		}
		known := len(t.running)
		if unit, errs := t.unit(lifted); len(t.running) == known {
			return unit, errs
		}
	}
}

// noteRunning remembers the reductions of a normalized function that must become running values.
func (t *translation) noteRunning(f *ir.Func) {
	for _, p := range normalize.Reread(f) {
		t.running[p.Name] = true
	}
}

// phases makes head the head of a loop whose order matters, and returns it with the instances of its phases.
func (t *translation) phases(head *Instance, in *lift.Instance, loop *order.Loop, number int) ([]*Instance, diag.List) {
	f, g := in.Func, analysis.NewGraph(in.Func)
	if len(in.Values.Made) > 0 {
		return nil, diag.List{f.Site.Error("this loop makes rows, and its order matters", "make the rows in a loop of their own")}
	}
	f.Reductions = nil
	o := &plan.Order{TileBytes: loop.TileBytes, KeptBytes: loop.KeptBytes}
	head.Plan.Order = o
	a := assemble(head, in, g, &transforms.Schedule{Cost: analysis.Analyze(g, f.Body).Cost(f.Body), Trusted: loop.Trusted}, t.ftz)
	for _, m := range loop.Appended {
		o.Appended = append(o.Appended, slices.Index(a.operands, m))
	}
	for _, b := range loop.Buckets {
		length := plan.Bound{Param: slices.IndexFunc(a.params, func(p *ir.Param) bool { return p.Var == b.Len.Var }), Const: int64(b.Len.Bits)}
		o.Buckets = append(o.Buckets, plan.Buckets{Len: length, Bytes: b.Bytes})
	}
	for _, trust := range loop.Trusted {
		head.Report = append(head.Report, fmt.Sprint("on your word: ", trust))
	}

	all, places := []*Instance{head}, map[*order.Phase]int{}
	for _, p := range loop.Phases {
		if places[p] == 0 {
			out, errs := t.phase(in, p, number+len(all))
			if len(errs) > 0 {
				return nil, errs
			}
			places[p], all = len(all), append(all, out)
		}
		o.Phases = append(o.Phases, plan.Phase{Role: p.Role, Plan: places[p]})
	}
	head.Plan.Exact = !slices.ContainsFunc(all[1:], func(p *Instance) bool { return !p.Plan.Exact })
	head.Plan.ExactOnCPU = !head.Plan.Exact && !slices.ContainsFunc(all[1:], func(p *Instance) bool { return !p.Plan.Exact && !p.Plan.ExactOnCPU })
	return all, nil
}

var purposes = map[plan.Role]string{
	plan.Find:   "finding the first tile that leaves the loop",
	plan.Totals: "finding each tile's totals",
	plan.Starts: "finding where each tile starts",
	plan.Final:  "running the iterations",
}

func (t *translation) phase(whole *lift.Instance, p *order.Phase, number int) (*Instance, diag.List) {
	in := *whole
	in.Func, in.Header, in.Notes, in.Rounds = p.Func, p.Header, nil, whole.Rounds || p.Rounds
	out, watch := t.newInstance(&in, number)
	g := analysis.NewGraph(p.Func)
	s, errs := t.schedule(out, p.Func, g, number, watch)
	if len(errs) > 0 {
		return nil, errs
	}
	p.Answer(g, s.Variants)
	s.Trusted = nil // the head lists them, by iterations rather than tiles
	assemble(out, &in, g, s, t.ftz).report(s, number)
	for i, line := range out.Report {
		out.Report[i] = "  " + line
	}
	out.Report = slices.Insert(out.Report, 0, "for "+purposes[p.Role]+":")
	return out, nil
}
