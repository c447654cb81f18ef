package offload

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/nugo-gpu/nugo/annotate"
	"github.com/nugo-gpu/nugo/internal/diag"
	"github.com/nugo-gpu/nugo/internal/front/lift"
	"github.com/nugo-gpu/nugo/internal/front/source"
	"github.com/nugo-gpu/nugo/internal/ir"
	"github.com/nugo-gpu/nugo/internal/ir/analysis"
	"github.com/nugo-gpu/nugo/transforms"
	"github.com/nugo-gpu/nugo/transforms/normalize"
	"github.com/nugo-gpu/nugo/transforms/order"
	"github.com/nugo-gpu/nugo/transforms/pass"
)

// Loop translates a loop marked //nu:work. It may be called concurrently.
func Loop(prog source.Program, pkg *source.Package, loop *annotate.Loop, o Options) (*Unit, diag.List) {
	all, errs := parseAsked(loop)
	if len(errs) > 0 {
		_, more := lift.InOrder(prog, pkg, loop, map[string]bool{})
		return nil, append(more, errs...)
	}
	return (&translation{Options: o, identity: identity(pkg, loop.Stmt), ftz: loop.Work.FTZ, asked: all}).loop(prog, pkg, loop)
}

// Kernel translates a function marked //nu:kernel, after checking its signature.
func Kernel(prog source.Program, pkg *source.Package, fn *annotate.Func, o Options) (*Unit, diag.List) {
	lifted, errs := lift.Kernel(prog, pkg, fn)
	if len(errs) > 0 {
		return nil, errs
	}
	return (&translation{Options: o, identity: identity(pkg, fn.Decl.Body), ftz: fn.Kernel.FTZ}).unit(lifted)
}

// Code checks that a function marked //nu:code can run on a device.
func Code(prog source.Program, pkg *source.Package, fn *annotate.Func) diag.List {
	return lift.Code(prog, pkg, fn)
}

// A translation is what the instances of a unit share.
type translation struct {
	Options
	identity string
	ftz      bool
	asked    []*asked
	running  map[string]bool // see lift.InOrder
}

func (t *translation) unit(lifted *lift.Unit) (*Unit, diag.List) {
	unit := &Unit{Roots: lifted.Roots, Globals: lifted.Globals}
	errs := lifted.Each(func(in *lift.Instance) diag.List {
		out, errs := t.instance(in, len(unit.Instances)+1, len(lifted.Roots)+len(lifted.Globals))
		if len(errs) == 0 {
			unit.Instances = append(unit.Instances, out...)
		}
		return errs
	})
	if len(errs) == 0 {
		errs = askedErrors(t.asked)
	}
	if len(errs) > 0 {
		return nil, errs
	}
	last := unit.Instances[len(unit.Instances)-1]
	last.Report = append(last.Report, lifted.Notes...)
	return unit, nil
}

// newInstance starts an instance, counted from 1, and returns what watches its passes.
func (t *translation) newInstance(in *lift.Instance, number int) (*Instance, pass.Watch) {
	out := newInstance(in)
	if out.Plan.ID = digest(in.Func.Name, t.identity, number); t.KeepStages {
		return out, func(s pass.Stage) { out.Stages = append(out.Stages, s) }
	}
	return out, t.Watch
}

// instance translates one instance, of a unit with so many roots. If its order matters, its phases follow it.
func (t *translation) instance(in *lift.Instance, number, roots int) ([]*Instance, diag.List) {
	f := in.Func
	out, watch := t.newInstance(in, number)
	if errs := normalize.Func(f, watch); len(errs) > 0 {
		t.noteRunning(f)
		return nil, errs
	}
	if in.Header != nil {
		loop, errs := order.Split(f, roots)
		if out.Report = append(out.Report, loop.Notes...); len(errs) > 0 {
			return nil, errs
		} else if len(loop.Phases) > 0 {
			return t.phases(out, in, loop, number)
		}
	}
	g := analysis.NewGraph(f)
	var s *transforms.Schedule
	var errs diag.List
	if in.Header == nil {
		s, errs = transforms.ScheduleKernel(f, g, watch)
	} else {
		s, errs = t.schedule(out, f, g, number, watch)
	}
	if len(errs) > 0 {
		return nil, errs
	}
	assemble(out, in, g, s, t.ftz).report(s, number)
	return []*Instance{out}, nil
}

// schedule makes the variants of a loop's instance: those that are asked for, nugo's own, and those that tuning has stored.
func (t *translation) schedule(out *Instance, f *ir.Func, g *analysis.Graph, number int, watch pass.Watch) (*transforms.Schedule, diag.List) {
	o, mine := transforms.Options{CPU: t.CPU, Trials: t.Trials, Watch: watch}, forInstance(t.asked, number)
	for _, a := range mine {
		o.Asked = append(o.Asked, a.Schedule)
	}
	for _, tuning := range t.Tuned {
		if tuning.Concerns(out.Plan) {
			for _, class := range slices.Sorted(maps.Keys(tuning.Winners)) {
				o.Tuned = append(o.Tuned, tuning.Winners[class])
			}
		}
	}
	s, errs := transforms.ScheduleLoop(f, g, o)
	if len(errs) > 0 {
		return nil, errs
	}
	for i, a := range mine {
		if a.applied, a.refusal = a.applied || s.Refused[i] == nil, cmp.Or(a.refusal, s.Refused[i]); s.Refused[i] != nil {
			out.Report = append(out.Report, fmt.Sprintf("the schedule for a %s is not applied here: %v", strings.ToUpper(string(a.Target)), s.Refused[i]))
		}
	}
	return s, nil
}
