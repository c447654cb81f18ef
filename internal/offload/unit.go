// Package offload takes one marked loop or kernel through lifting, the
// transformations and the printers, and returns all that launch code needs.
package offload

import (
	"go/types"

	"github.com/nugo-gpu/nugo/internal/front/source"
	"github.com/nugo-gpu/nugo/internal/plan"
	"github.com/nugo-gpu/nugo/transforms/machine"
	"github.com/nugo-gpu/nugo/transforms/pass"
)

// Options adjust a translation.
type Options struct {
	// Trials adds the candidate schedules that nugo tune tries.
	Trials bool
	// Tuned has the stored results of tuning. A loop gets a variant for each of its winners.
	Tuned []plan.Tuning
	// CPU is the machine to choose a CPU's schedules for. The zero Machine stands for a portable one.
	CPU machine.Machine
	// KeepStages fills in each instance's Stages, in the place of calling Watch.
	KeepStages bool
	// Watch, if not nil, sees the code after each pass.
	Watch pass.Watch
}

// A Unit is a translated loop or kernel.
type Unit struct {
	// Roots are the arguments of a launch, in order. A kernel's are its parameters after the nu.Thread.
	Roots []source.Root
	// Globals are package variables, which launch code must name at package
	// level, where no local hides them. Their addresses follow Roots.
	// Each belongs to the unit's package or is exported by one that it may import.
	Globals []*types.Var
	// Instances has one entry, or one for each choice of type arguments.
	Instances []*Instance
}

// An Instance is a unit for one choice of type arguments.
type Instance struct {
	// Plan has each variant's Source filled in.
	Plan *plan.Plan
	// Steps has, for each variant whose target is plan.Host, a Go function
	// literal for each step, of type func(*launch.Frame, int64); otherwise nil.
	Steps [][]string
	// Merge is a literal of type func(state, record []uint64), if the plan has a Record.
	Merge string
	// Imports maps each package name that Steps and Merge use to its path. The names start with "nu_".
	Imports map[string]string
	// Panics has an entry for each of the plan's Checks.
	Panics []source.Panic
	// Report is what nugo explain prints under the loop's position, line by line.
	Report []string
	// Stages has the code after each pass, if Options ask for that.
	Stages []pass.Stage
}
