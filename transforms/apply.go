// Package transforms turns a marked loop's IR into a variant for each class of device and each thing that may hold at launch.
//
// The packages below it are the stages: normalize and nest find the parallel loops, cpu and gpu choose
// a schedule for a machine, and the table in passes.go applies it.
package transforms

import (
	"errors"
	"slices"

	"github.com/nugo-gpu/nugo/internal/ir"
	"github.com/nugo-gpu/nugo/internal/ir/analysis"
	"github.com/nugo-gpu/nugo/internal/plan"
	"github.com/nugo-gpu/nugo/transforms/cpu"
	"github.com/nugo-gpu/nugo/transforms/draft"
	"github.com/nugo-gpu/nugo/transforms/gpu"
	"github.com/nugo-gpu/nugo/transforms/machine"
	"github.com/nugo-gpu/nugo/transforms/nest"
	"github.com/nugo-gpu/nugo/transforms/pass"
	"github.com/nugo-gpu/nugo/transforms/schedule"
)

// A Variant is a plan.Variant before printing.
type Variant struct {
	Name   string
	Target plan.Target
	// Trial marks a candidate that runs only if tuning chose it.
	Trial bool
	// Schedule is what was applied. An explicit kernel has none.
	Schedule *schedule.Schedule
	// Notes say what was done and what stood in the way.
	Notes []string
	// Parallel names the loops that run in parallel.
	Parallel []string

	pass.Program
	Uses  map[*ir.Mem]analysis.Footprint
	Trips []*analysis.Node
	// Shared has the operands whose elements several iterations may update.
	Shared map[*ir.Mem]bool
}

// Choose is the cost model: it returns the schedule for a nest on a machine that grants a wish, or false if there is none.
func Choose(n nest.Nest, m machine.Machine, w schedule.Wish) (schedule.Schedule, bool) {
	return choose(open(n, m), m, w)
}

// open returns a nest as a cost model sees it.
func open(n nest.Nest, m machine.Machine) draft.Draft {
	return pass.Run("", draft.Start(n, m.Target), opening, nil)
}

func choose(d draft.Draft, m machine.Machine, w schedule.Wish) (schedule.Schedule, bool) {
	w.Basis = max(w.Basis, d.Basis)
	if m.Target == plan.GPU {
		return gpu.Choose(d, m, w)
	}
	return cpu.Choose(d, m, w)
}

// Apply makes the variant that runs a nest as a schedule says, or says why that would not be right. watch may be nil.
func Apply(n nest.Nest, s schedule.Schedule, watch pass.Watch) (*Variant, error) {
	return apply(string(s.Target), n, s, watch)
}

// errNever is the reason not to apply a schedule that is legal, but that no launch could use.
var errNever = errors.New("no launch can meet its requirements")

func apply(name string, n nest.Nest, s schedule.Schedule, watch pass.Watch) (*Variant, error) {
	d := draft.Start(n, s.Target)
	d.Schedule = s
	if d = pass.Run(name, d, passes, watch); d.Err != nil {
		return nil, d.Err
	} else if d.Impossible() {
		return nil, errNever
	}
	v := &Variant{Name: name, Target: s.Target, Schedule: &s, Notes: slices.Concat(n.Notes, s.Why, d.Notes[len(n.Notes):]),
		Program: d.Program(), Uses: d.Uses, Trips: d.Trips, Shared: d.Shared}
	for _, loop := range d.Grid {
		v.Parallel = append(v.Parallel, loop.Info.Site.Text)
	}
	return v, nil
}
