package transforms

import (
	"errors"
	"fmt"
	"slices"

	"github.com/nugo-gpu/nugo/internal/diag"
	"github.com/nugo-gpu/nugo/internal/ir"
	"github.com/nugo-gpu/nugo/internal/ir/analysis"
	"github.com/nugo-gpu/nugo/transforms/cpu"
	"github.com/nugo-gpu/nugo/transforms/gpu"
	"github.com/nugo-gpu/nugo/transforms/machine"
	"github.com/nugo-gpu/nugo/transforms/nest"
	"github.com/nugo-gpu/nugo/transforms/pass"
	"github.com/nugo-gpu/nugo/transforms/schedule"
)

// A Schedule is all the ways to run a marked loop.
type Schedule struct {
	Variants []*Variant
	Cost     *analysis.Node
}

// Options say which variants to make.
type Options struct {
	// Asked has the schedules that come before nugo's own.
	Asked []Asked
	// Trials adds the candidates that tuning tries.
	Trials bool
	Watch  pass.Watch
}

// An Asked schedule is one that the user has written at a Site.
type Asked struct {
	schedule.Schedule
	Site *ir.Site
}

// A class is the variants of one kind of device.
type class struct {
	machine        machine.Machine
	wishes, trials []schedule.Wish
}

var classes = []class{
	{machine.CPU, cpu.Wishes, cpu.Trials},
	{machine.GPU, gpu.Wishes, gpu.Trials},
	{machine.Host, cpu.HostWishes, nil},
}

// A candidate is a variant that is still to be made.
type candidate struct {
	name string
	schedule.Schedule
	site  *ir.Site // if it was asked for
	trial bool
}

// ScheduleLoop makes the variants of a normalized marked loop, in order of preference.
func ScheduleLoop(f *ir.Func, g *analysis.Graph, o Options) (*Schedule, diag.List) {
	loop, errs := nest.Describe(f, g, o.Watch)
	if len(errs) > 0 {
		return nil, errs
	}
	var ordinary, trials []candidate
	for _, c := range classes {
		ordinary = append(ordinary, c.withAsked(c.grant(loop, c.wishes, false), o.Asked)...)
		if o.Trials {
			trials = append(trials, c.grant(loop, c.trials, true)...)
		}
	}
	out := &Schedule{Cost: loop.Cost}
	for _, c := range append(ordinary, trials...) {
		switch v, err := apply(c.name, loop.At(c.Basis), c.Schedule, o.Watch); {
		case err == nil:
			v.Trial = c.trial
			out.Variants = append(out.Variants, v)
		case c.site != nil:
			errs = append(errs, c.site.Error("this schedule cannot be applied: "+err.Error(), "change it, or remove it and paste the one that nugo explain then prints"))
		case !c.trial && !errors.Is(err, errNever):
			panic(fmt.Sprintf("the cost model chose %v, but %v", c.Schedule, err))
		}
	}
	return out, errs
}

// grant returns the schedules for those of some wishes that can be granted.
func (c class) grant(loop *nest.Loop, wishes []schedule.Wish, trial bool) (list []candidate) {
	for _, w := range wishes {
		if s, ok := Choose(loop.At(w.Basis), c.machine, w); ok {
			list = append(list, candidate{name: w.Name, Schedule: s, trial: trial})
		}
	}
	return list
}

// withAsked puts the schedules that were asked for first. One that nugo would choose anyway keeps its name.
func (c class) withAsked(own []candidate, asked []Asked) (list []candidate) {
	for _, a := range asked {
		if a.Target != c.machine.Target {
			continue
		}
		first := candidate{name: fmt.Sprint(a.Target, "-asked-", len(list)+1), Schedule: a.Schedule}
		if i := slices.IndexFunc(own, func(o candidate) bool { return o.String() == a.String() }); i >= 0 {
			first = own[i]
			own = slices.Delete(own, i, i+1)
		}
		first.site = a.Site
		list = append(list, first)
	}
	return append(list, own...)
}
