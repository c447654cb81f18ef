package transforms

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/nugo-gpu/nugo/internal/diag"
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

// A Schedule is all the ways to run a marked loop.
type Schedule struct {
	Variants []*Variant
	Cost     *analysis.Node
	// Trusted has the writes whose independence rests on the user's word.
	Trusted []analysis.Trust
	// Refused says, for each of Options.Asked, why it could not be applied; or has nil.
	Refused []error
}

// Options say which variants to make.
type Options struct {
	// CPU is the machine to choose a CPU's schedules for. The zero Machine stands for machine.CPU.
	CPU machine.Machine
	// Asked has the schedules that come before nugo's own.
	Asked []schedule.Schedule
	// Tuned has the winners that tuning has stored. They become trials, as far as they can be applied.
	Tuned []plan.Winner
	// Trials adds the candidates that tuning tries.
	Trials bool
	Watch  pass.Watch
}

// A class is the variants of one kind of device.
type class struct {
	machine        machine.Machine
	wishes, trials []schedule.Wish
}

func classes(processor machine.Machine) []class {
	return []class{
		{processor, cpu.Wishes, cpu.Trials},
		{machine.GPU, gpu.Wishes, gpu.Trials},
		{machine.Host, cpu.HostWishes, nil},
	}
}

// A candidate is a variant that is still to be made.
type candidate struct {
	name string
	schedule.Schedule
	asked int // its place in Options.Asked, from 1
	trial bool
}

// ScheduleLoop makes the variants of a normalized marked loop, in order of preference.
func ScheduleLoop(f *ir.Func, g *analysis.Graph, o Options) (*Schedule, diag.List) {
	loop, errs := nest.Describe(f, g, o.Watch)
	if len(errs) > 0 {
		return nil, errs
	}
	var list, trials []candidate
	for _, c := range classes(cmp.Or(o.CPU, machine.CPU)) {
		list = append(list, c.withAsked(c.grant(loop, c.wishes, false), o.Asked)...)
		if o.Trials {
			trials = append(trials, c.grant(loop, c.trials, true)...)
		}
	}
	for _, c := range trials {
		if !has(list, c.String()) {
			list = append(list, c)
		}
	}
	out := &Schedule{Cost: loop.Cost, Trusted: loop.Trusted, Refused: make([]error, len(o.Asked))}
	for _, c := range withTuned(loop, list, o.Tuned) {
		switch v, err := apply(c.name, loop.At(c.Basis), c.Schedule, o.Watch); {
		case err == nil:
			v.Trial = c.trial
			out.Variants = append(out.Variants, v)
		case c.asked > 0:
			out.Refused[c.asked-1] = err
		case !c.trial && !errors.Is(err, errNever):
			panic(fmt.Sprintf("the cost model chose %v, but %v", c.Schedule, err))
		}
	}
	return out, nil
}

// has reports whether a list has the schedule with some text.
func has(list []candidate, text string) bool {
	return slices.ContainsFunc(list, func(c candidate) bool { return c.String() == text })
}

// grant returns the schedules for those of some wishes that can be granted.
func (c class) grant(loop *nest.Loop, wishes []schedule.Wish, trial bool) (list []candidate) {
	drafts := map[schedule.Basis]draft.Draft{}
	for _, w := range wishes {
		if _, opened := drafts[w.Basis]; !opened {
			drafts[w.Basis] = open(loop.At(w.Basis), c.machine)
		}
		if s, ok := choose(drafts[w.Basis], c.machine, w); ok {
			list = append(list, candidate{name: w.Name, Schedule: s, trial: trial})
		}
	}
	return list
}

// withAsked puts the schedules that were asked for first. One that nugo would choose anyway keeps its name.
func (c class) withAsked(own []candidate, asked []schedule.Schedule) (list []candidate) {
	for k, s := range asked {
		if s.Instance = 0; s.Target != c.machine.Target {
			continue
		}
		first := candidate{name: fmt.Sprint(s.Target, "-asked-", len(list)+1), Schedule: s}
		if i := slices.IndexFunc(own, func(o candidate) bool { return o.String() == s.String() }); i >= 0 {
			first.name, first.Why = own[i].name, own[i].Why
			own = slices.Delete(own, i, i+1)
		}
		first.asked = k + 1
		list = append(list, first)
	}
	return append(list, own...)
}

// withTuned adds a trial for each stored winner that a list lacks.
func withTuned(loop *nest.Loop, list []candidate, tuned []plan.Winner) []candidate {
	named := func(name string) bool {
		return slices.ContainsFunc(list, func(c candidate) bool { return c.name == name })
	}
	for _, w := range tuned {
		if w.Variant != nil { // the first format knows a wish's name, and the one CPU that there was
			for _, c := range classes(machine.CPU) {
				wishes := slices.DeleteFunc(slices.Clone(c.trials), func(wish schedule.Wish) bool { return wish.Name != w.Variant.Name || named(wish.Name) })
				list = append(list, c.grant(loop, wishes, true)...)
			}
			continue
		}
		s, err := schedule.Parse(w.Schedule)
		if err != nil || has(list, w.Schedule) {
			continue
		}
		if named(w.Name) {
			w.Name = fmt.Sprint(s.Target, "-tuned-", len(list))
		}
		list = append(list, candidate{name: w.Name, Schedule: s, trial: true})
	}
	return list
}
