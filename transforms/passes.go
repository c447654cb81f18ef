package transforms

import (
	"slices"

	"github.com/nugo-gpu/nugo/internal/ir"
	"github.com/nugo-gpu/nugo/internal/plan"
	"github.com/nugo-gpu/nugo/transforms/cpu"
	"github.com/nugo-gpu/nugo/transforms/draft"
	"github.com/nugo-gpu/nugo/transforms/gpu"
	"github.com/nugo-gpu/nugo/transforms/lower"
	"github.com/nugo-gpu/nugo/transforms/pass"
)

// passes applies a schedule, from top to bottom. A row has the pass's name, when it runs, and why it stands there.
var passes = slices.Concat([]pass.Pass[draft.Draft]{
	row("flatten", flat, draft.Flat), // first, since the schedule names the loop that it adds
	row("check", onCores, scheduled(cpu.Check)),
	row("check", onGPU, scheduled(gpu.Check)),
}, opening, []pass.Pass[draft.Draft]{
	// These rewrite one iteration.
	row("unguard", packs, draft.Unguard),    // before ranges are relied on, which it widens
	row("early", gpu.Cooperates, gpu.Early), // likewise
	row("tally", all(onGPU, gpu.HasTeam), gpu.Tally),
	row("narrow", narrows, gpu.Narrow), // while ranges are known
	row("private", all(onCores, private), cpu.Private),
	row("private", all(onGPU, private), gpu.Private),
	row("panels", all(onCPU, packs), cpu.Panels), // before inner loops are cut
	row("tiles", all(onGPU, packs), gpu.Tiles),   // likewise
	row("stream", streams, gpu.Stream),
	row("team", all(onGPU, gpu.HasTeam), gpu.Team),
	row("inner", all(onCores, cpu.HasInner), cpu.Inner),
	row("inner", all(onGPU, draft.Draft.HasDmine), draft.Dmine),

	row("spread", onCores, cpu.Spread),
	row("spread", onGPU, gpu.Spread),

	// These rewrite a work-item.
	row("reductions", all(onCores, reduces), cpu.Reductions), // after lanes, since each width has its own accumulator
	row("reductions", all(onGPU, reduces), gpu.Reductions),
	row("updates", all(onCores, updates), cpu.Updates),
	row("updates", all(onGPU, updates), gpu.Updates),
	row("unroll", unrolls, draft.Unroll), // late, so that no other pass pays for the copies
	row("long", onHost, cpu.Long),
	row("narrow", onCPU, cpu.Narrow),
	row("lean", narrows, gpu.Lean),
	row("finish", always, draft.Finish), // the last to simplify

	// These make what the simplifier does not know, or would undo.
	row("offsets", onCPU, cpu.ShareOffsets),
	row("interleave", onCPU, cpu.Interleave),
	row("prefetch", onCPU, cpu.Prefetch),
	row("join", jams, gpu.Join),

	// These tell the driver how to carry out the code.
	row("math", onCPU, inSteps(lower.OwnMath)),
	row("order", all(onDevice, exact), inSteps(lower.KeepOrder)),
	row("rare", all(onDevice, faults), inSteps(lower.RareFaults)),
	row("defer", all(onCPU, faults), inSteps(lower.DeferFaults)),
	row("claim", onCPU, cpu.Claim),
	row("values", onHost, cpu.ShareValues),
})

// opening has the passes that no schedule affects, so that a cost model can see what they leave.
var opening = []pass.Pass[draft.Draft]{
	row("approximate", all(onDevice, fastMath), draft.Approximate),
	row("number", always, draft.Number), // while the counters are still those of Go's loops
}

type condition = func(draft.Draft) bool

func row(name string, when condition, run func(draft.Draft) draft.Draft) pass.Pass[draft.Draft] {
	return pass.Pass[draft.Draft]{Name: name, If: when, Run: run}
}

// scheduled returns the pass that matches the schedule's loops with the nest's, and then checks the rest.
func scheduled(check func(draft.Draft) draft.Draft) func(draft.Draft) draft.Draft {
	return func(d draft.Draft) draft.Draft {
		if d = d.With(d.Schedule); d.Failed() {
			return d
		}
		return check(d)
	}
}

// inSteps returns the pass that rewrites every step with f.
func inSteps(f func([]*ir.Stmt) []*ir.Stmt) func(draft.Draft) draft.Draft {
	return func(d draft.Draft) draft.Draft { return d.InSteps(f) }
}

func all(p, q condition) condition { return func(d draft.Draft) bool { return p(d) && q(d) } }

func always(draft.Draft) bool     { return true }
func onCPU(d draft.Draft) bool    { return d.Schedule.Target == plan.CPU }
func onGPU(d draft.Draft) bool    { return d.Schedule.Target == plan.GPU }
func onHost(d draft.Draft) bool   { return d.Schedule.Target == plan.Host }
func onCores(d draft.Draft) bool  { return !onGPU(d) } // a CPU, or goroutines
func onDevice(d draft.Draft) bool { return d.Schedule.Target != plan.Host }
func fastMath(d draft.Draft) bool { return d.Func.FastMath }
func exact(d draft.Draft) bool    { return !d.Func.FastMath }
func faults(d draft.Draft) bool   { return ir.Does(d.Main.Body, ir.Fault) }
func flat(d draft.Draft) bool     { return d.Schedule.Flat }
func narrows(d draft.Draft) bool  { return d.Schedule.Narrow }
func streams(d draft.Draft) bool  { return d.Schedule.Stream }
func jams(d draft.Draft) bool     { return d.Schedule.Jam }
func private(d draft.Draft) bool  { return d.Schedule.Private }
func packs(d draft.Draft) bool    { return len(d.Schedule.Pack) > 0 }
func reduces(d draft.Draft) bool  { return len(d.Func.Reductions) > 0 }
func updates(d draft.Draft) bool  { return ir.Does(d.Main.Body, ir.Update, ir.Atomic) || private(d) }

func unrolls(d draft.Draft) bool {
	return ir.Contains(d.Main.Body, func(s *ir.Stmt) bool { return s.Info != nil && s.Info.Unroll > 1 })
}
