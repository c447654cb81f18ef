// Package draft holds what the passes that apply a schedule take and return, and the passes that every target shares.
package draft

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/nugo-gpu/nugo/internal/ir"
	"github.com/nugo-gpu/nugo/internal/ir/analysis"
	"github.com/nugo-gpu/nugo/internal/plan"
	"github.com/nugo-gpu/nugo/transforms/lower"
	"github.com/nugo-gpu/nugo/transforms/nest"
	"github.com/nugo-gpu/nugo/transforms/pass"
	"github.com/nugo-gpu/nugo/transforms/prove"
	"github.com/nugo-gpu/nugo/transforms/reshape"
	"github.com/nugo-gpu/nugo/transforms/schedule"
)

// A Draft is a nest on its way to the kernels of one variant. It is a value: a pass returns
// another, and changes nothing that the first refers to.
//
// The first passes rewrite Body, which is one iteration. A pass then spreads the
// iterations over work-items, and those after it rewrite the bodies of the steps.
type Draft struct {
	nest.Nest
	Schedule schedule.Schedule
	// Axes has the parallel loops in the grid's order.
	Axes []Axis
	// Names has the name, in a schedule, of each loop's counter.
	Names map[*ir.Var]string

	// Main is the step that runs the iterations. It has a body once IsSpread.
	Main     pass.Step
	IsSpread bool
	// Each work-item of Main runs Prologue before its iterations, and Epilogue after them.
	Prologue, Epilogue []*ir.Stmt
	// Before and After are the steps around Main.
	Before, After []pass.Step
	Scratch       []pass.Buffer
	Records       pass.Buffer

	// Staged has the loads that now read copies.
	Staged []Staged
	// Standins has a value for each placeholder in Body, in terms of the grid's counters. Spreading finds cheaper ones.
	Standins map[*ir.Var]*ir.Expr
	// Guard, if not nil, is the condition on the counters without which an iteration has no effects.
	Guard *ir.Expr
	// Pending says that Body cannot run until it is spread.
	Pending bool
	OnCPU
	OnGPU

	// Err says why the schedule is illegal for this nest.
	Err error
}

// OnCPU is what a CPU's passes hand each other.
type OnCPU struct {
	// Item is the work-item's number, once Prologue defines it.
	Item *ir.Expr
	// Panels has, for each axis, the placeholders that reads of packed operands use.
	Panels []Panel
}

// A Panel stands for the Number, Start and Size of the block that holds the current iteration.
type Panel struct{ Number, Start, Size *ir.Var }

// An Axis is a loop of the grid with its part of the schedule. Its Block is at least 1.
type Axis struct {
	*ir.Stmt
	schedule.Loop
	Depth int // in the grid
	Count *analysis.Node
}

// Limits on the code that a schedule may ask for, far above real use.
const (
	maxBlock = 4096    // iterations
	maxSize  = 200_000 // operations, in a block of scalar code
)

// Start returns the draft that a cost model looks at: a nest with nothing decided but its target.
func Start(n nest.Nest, target plan.Target) Draft {
	d := Draft{Nest: n, Schedule: schedule.Schedule{Target: target}, Names: map[*ir.Var]string{}, Main: pass.Step{Kernel: ir.Kernel{Name: "main"}}}
	seen := map[string]int{}
	ir.Walk(reshape.Nested(n.Grid, n.Body), func(s *ir.Stmt) {
		if s.Do != ir.For {
			return
		}
		name := s.Var.Name
		if s.Info != nil {
			name = s.Info.Site.Text
		}
		name = schedule.Word(name)
		if seen[name]++; seen[name] > 1 {
			name += fmt.Sprint("#", seen[name])
		}
		d.Names[s.Var] = name
	})
	for depth, loop := range n.Grid {
		d.Axes = append(d.Axes, Axis{loop, schedule.Loop{Name: d.Names[loop.Var], Block: 1}, depth, n.Trips[depth]})
	}
	return d
}

// With returns d with a schedule, or with an error if that does not name the nest's loops.
func (d Draft) With(s schedule.Schedule) Draft {
	d.Schedule, d.Axes = s, slices.Clone(d.Axes)
	if d.Err = s.Check(); d.Err != nil {
		return d
	}
	var parallel []string
	for _, x := range d.Axes {
		parallel = append(parallel, x.Name)
	}
	size, named := int64(ir.Size(d.Body)), 0
	for i, l := range s.Loops {
		depth := slices.Index(parallel, l.Name)
		switch {
		case slices.ContainsFunc(s.Loops[:i], func(other schedule.Loop) bool { return other.Name == l.Name }):
			return d.Refuse("it names the loop %s twice", l.Name)
		case !slices.Contains(slices.Collect(maps.Values(d.Names)), l.Name):
			return d.Refuse("there is no loop %s, only %s", l.Name, strings.Join(slices.Sorted(maps.Values(d.Names)), ", "))
		case l.Block > maxBlock:
			return d.Refuse("a block has at most %d iterations", maxBlock)
		case depth >= 0 && i < len(parallel):
			l.Block, named = max(l.Block, 1), named+1
			d.Axes[depth].Loop = l
		}
		if copies := int64(l.Block / max(l.Lanes, 1)); copies > 1 && depth >= 0 && (s.Target != plan.GPU || s.Jam) {
			if size *= copies; size > 2*maxSize {
				return d.Refuse("its blocks would have over %d operations", maxSize)
			}
		}
	}
	if named < len(parallel) {
		return d.Refuse("it must start with the loops that run in parallel, in any order: %s", strings.Join(parallel, ", "))
	}
	for _, x := range d.Axes {
		if x.Least > 0 {
			d.Demand(d.Graph.LE(d.Graph.Const(int64(x.Least)), x.Count), fmt.Sprintf("the loop at %s has at least %d iterations", prove.Where(x.Stmt), x.Least))
		}
	}
	return d
}

// Refuse returns d with the reason why its schedule is illegal.
func (d Draft) Refuse(format string, args ...any) Draft {
	d.Err = fmt.Errorf(format, args...)
	return d
}

// Failed reports whether the schedule has been refused.
func (d Draft) Failed() bool { return d.Err != nil }

// Order returns the axes as the schedule has them, outermost first.
func (d Draft) Order() (order []Axis) {
	for _, l := range d.Schedule.Loops[:len(d.Axes)] {
		order = append(order, d.Axes[slices.IndexFunc(d.Axes, func(x Axis) bool { return x.Name == l.Name })])
	}
	return order
}

// Inner returns what the schedule says about loops within an iteration.
func (d Draft) Inner() []schedule.Loop { return d.Schedule.Loops[len(d.Axes):] }

// Program returns the code as it stands. Until it is spread, the first work-item runs every iteration.
func (d Draft) Program() pass.Program {
	main := d.Main
	if !d.IsSpread {
		main.Body = reshape.Nested(d.Grid, Replace(d.Body, d.Standins))
	}
	if !d.IsSpread && main.Global != nil {
		first := ir.Binary(ir.Eq, lower.Linear(ir.GlobalID, ir.GlobalSize), ir.Long(0))
		main.Body = []*ir.Stmt{{Do: ir.If, Args: []*ir.Expr{first}, Body: main.Body}}
	}
	main.Body = slices.Concat(d.Prologue, main.Body, d.Epilogue)
	return pass.Program{Steps: slices.Concat(d.Before, []pass.Step{main}, d.After), Require: d.Requires, Distinct: d.Distinct,
		Scratch: d.Scratch, Records: d.Records, Pending: d.Pending && !d.IsSpread}
}

// Replace returns a list with expressions in the place of some variables.
func Replace(list []*ir.Stmt, values map[*ir.Var]*ir.Expr) []*ir.Stmt {
	if len(values) == 0 {
		return list
	}
	return ir.Rewrite(list, func(b *ir.Builder, s *ir.Stmt) { b.Add(s.Map(func(e *ir.Expr) *ir.Expr { return e.Replace(values) })) })
}

// InMain returns d with the main step, which must be spread, passed through f. Prologue and Epilogue become part of it.
func (d Draft) InMain(f func([]*ir.Stmt) []*ir.Stmt) Draft {
	d.Main.Body, d.Prologue, d.Epilogue = f(slices.Concat(d.Prologue, d.Main.Body, d.Epilogue)), nil, nil
	return d
}

// InSteps is InMain for every step.
func (d Draft) InSteps(f func([]*ir.Stmt) []*ir.Stmt) Draft {
	d = d.InMain(f)
	return d.Around(func(s pass.Step) pass.Step { s.Body = f(s.Body); return s })
}

// Around returns d with each step but the main one passed through f.
func (d Draft) Around(f func(pass.Step) pass.Step) Draft {
	d.Before, d.After = slices.Clone(d.Before), slices.Clone(d.After)
	for _, steps := range [][]pass.Step{d.Before, d.After} {
		for i := range steps {
			steps[i] = f(steps[i])
		}
	}
	return d
}
