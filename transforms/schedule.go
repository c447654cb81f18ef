// Package transforms rewrites IR: first into a normal form, then into a variant
// for each kind of device and each thing that may turn out to hold at launch.
package transforms

import (
	"slices"

	"github.com/nugo-gpu/nugo/internal/diag"
	"github.com/nugo-gpu/nugo/internal/ir"
	"github.com/nugo-gpu/nugo/internal/ir/analysis"
	"github.com/nugo-gpu/nugo/internal/plan"
	"github.com/nugo-gpu/nugo/transforms/lower"
	"github.com/nugo-gpu/nugo/transforms/nest"
	"github.com/nugo-gpu/nugo/transforms/pass"
	"github.com/nugo-gpu/nugo/transforms/schedule"
	"github.com/nugo-gpu/nugo/transforms/simplify"
)

// A Variant is a plan.Variant before printing.
type Variant struct {
	Name   string
	Target plan.Target
	Trial  bool
	// Schedule is the directives that would ask for it; Notes say what was done and what stood in the way.
	Schedule, Notes []string
	// Parallel names the loops that run in parallel.
	Parallel []string

	pass.Program
	Uses  map[*ir.Mem]analysis.Footprint
	Trips []*analysis.Node
	// Shared has the operands whose elements several iterations may update.
	Shared map[*ir.Mem]bool
}

// A recipe says how to make one variant.
type recipe struct {
	name   string
	target plan.Target
	basis  schedule.Basis
	trial  bool
	// private keeps shared updates in a copy for each work-item or group; pack stages operands unasked.
	// A recipe with either gives nothing if there is nothing to do so with.
	private, pack bool

	scalar    bool // no vector lanes
	registers int  // vector registers for each value; 0 leaves it to the cost model
	jam       int  // iterations of another loop that run as one; likewise
	items     int  // work-items for each compute unit; likewise
}

// recipes lists the variants in order of preference. One that applies only where an earlier one does is dropped later.
var recipes = []recipe{
	{name: "cpu-packed", target: plan.CPU, basis: schedule.Tested, pack: true},
	{name: "cpu-private", target: plan.CPU, basis: schedule.Tested, private: true},
	{name: "cpu", target: plan.CPU, basis: schedule.Tested},
	{name: "cpu-plain-private", target: plan.CPU, basis: schedule.Hoisted, private: true},
	{name: "cpu-plain", target: plan.CPU, basis: schedule.Hoisted},
	{name: "cpu-checked", target: plan.CPU, basis: schedule.Checked, scalar: true},

	{name: "gpu-tiled", target: plan.GPU, basis: schedule.Tested, pack: true},
	{name: "gpu-private", target: plan.GPU, basis: schedule.Tested, private: true},
	{name: "gpu", target: plan.GPU, basis: schedule.Tested},
	{name: "gpu-plain-private", target: plan.GPU, basis: schedule.Hoisted, private: true},
	{name: "gpu-checked", target: plan.GPU, basis: schedule.Checked},

	{name: "host-private", target: plan.Host, basis: schedule.Hoisted, private: true, scalar: true},
	{name: "host", target: plan.Host, basis: schedule.Hoisted, scalar: true},
	{name: "host-checked", target: plan.Host, basis: schedule.Checked, scalar: true},
}

// trials lists the further candidates that tuning tries.
var trials = []recipe{
	{name: "cpu-scalar", target: plan.CPU, scalar: true},
	{name: "cpu-r1", target: plan.CPU, registers: 1},
	{name: "cpu-r2", target: plan.CPU, registers: 2},
	{name: "cpu-r4", target: plan.CPU, registers: 4},
	{name: "cpu-r8", target: plan.CPU, registers: 8},
	{name: "cpu-r2-j2", target: plan.CPU, registers: 2, jam: 2},
	{name: "cpu-scalar-j4", target: plan.CPU, scalar: true, jam: 4},
	{name: "cpu-few", target: plan.CPU, items: 1},
	{name: "cpu-private-scalar", target: plan.CPU, private: true, scalar: true, items: 1},
	{name: "cpu-packed-r2-j4", target: plan.CPU, pack: true, registers: 2, jam: 4},
	{name: "cpu-packed-r3-j4", target: plan.CPU, pack: true, registers: 3, jam: 4},
	{name: "cpu-packed-r4-j6", target: plan.CPU, pack: true, registers: 4, jam: 6},
	{name: "cpu-packed-r4-j12", target: plan.CPU, pack: true, registers: 4, jam: 12},
	{name: "gpu-j2", target: plan.GPU, jam: 2},
	{name: "gpu-j4", target: plan.GPU, jam: 4},
	{name: "gpu-tiled-j2", target: plan.GPU, pack: true, jam: 2},
	{name: "gpu-tiled-j4", target: plan.GPU, pack: true, jam: 4},
	{name: "gpu-tiled-j8", target: plan.GPU, pack: true, jam: 8},
}

// A Schedule is all the ways to run a marked loop.
type Schedule struct {
	Variants []*Variant
	Cost     *analysis.Node
}

// ScheduleLoop makes the variants of a normalized marked loop.
func ScheduleLoop(f *ir.Func, g *analysis.Graph, withTrials bool) (*Schedule, diag.List) {
	loop, errs := nest.Describe(f, g, nil)
	if len(errs) > 0 {
		return nil, errs
	}
	all := recipes
	if withTrials {
		all = slices.Concat(recipes, trials)
	}
	s := &Schedule{Cost: loop.Cost}
	for i, r := range all {
		r.trial = i >= len(recipes)
		n := &work{loop.At(r.basis)}
		v := n.schedule(r)
		if v == nil || n.Impossible() {
			continue
		}
		v.Uses, v.Distinct, v.Require, v.Trips, v.Notes, v.Shared = n.Uses, n.Distinct, n.Requires, n.Trips, n.Notes, n.Shared
		s.Variants = append(s.Variants, v)
	}
	return s, nil
}

// schedule returns nil if the recipe does not apply.
func (n *work) schedule(r recipe) *Variant {
	v := &Variant{Name: r.name, Target: r.target, Trial: r.trial}
	if len(n.Func.Reductions) > 0 {
		v.Records.Mem = &ir.Mem{Name: "records", Space: ir.Global}
	}
	if r.private && len(n.privatizable()) == 0 || r.pack && len(n.stageable()) == 0 {
		return nil
	}
	for _, loop := range n.Grid {
		v.Parallel = append(v.Parallel, loop.Info.Site.Text)
	}
	if n.Func.FastMath && r.target != plan.Host {
		n.Body = simplify.Approximate(n.Graph, n.Body)
	}
	n.Body = lower.Numbered(n.Body, n.Iteration())
	if r.target == plan.GPU {
		return n.forGPU(v, r)
	}
	return n.forCPU(v, r)
}

type work struct{ nest.Nest }
