package offload

import (
	"github.com/nugo-gpu/nugo/annotate"
	"github.com/nugo-gpu/nugo/internal/diag"
	"github.com/nugo-gpu/nugo/internal/front/lift"
	"github.com/nugo-gpu/nugo/internal/front/source"
	"github.com/nugo-gpu/nugo/internal/ir/analysis"
	"github.com/nugo-gpu/nugo/transforms"
	"github.com/nugo-gpu/nugo/transforms/normalize"
)

// Loop translates a loop marked //nu:work. It may be called concurrently.
func Loop(prog source.Program, pkg *source.Package, loop *annotate.Loop, o Options) (*Unit, diag.List) {
	lifted, errs := lift.Loop(prog, pkg, loop)
	o.ftz = loop.Work.FTZ
	return translate(lifted, errs, o)
}

// Kernel translates a function marked //nu:kernel, after checking its signature.
func Kernel(prog source.Program, pkg *source.Package, fn *annotate.Func) (*Unit, diag.List) {
	lifted, errs := lift.Kernel(prog, pkg, fn)
	return translate(lifted, errs, Options{ftz: fn.Kernel.FTZ})
}

// Code checks that a function marked //nu:code can run on a device.
func Code(prog source.Program, pkg *source.Package, fn *annotate.Func) diag.List {
	return lift.Code(prog, pkg, fn)
}

func translate(lifted *lift.Unit, errs diag.List, o Options) (*Unit, diag.List) {
	if len(errs) > 0 {
		return nil, errs
	}
	unit := &Unit{Roots: lifted.Roots, Globals: lifted.Globals}
	errs = lifted.Each(func(in *lift.Instance) (errs diag.List) {
		f := in.Func
		if errs := normalize.Func(f, o.Watch); len(errs) > 0 {
			return errs
		}
		g := analysis.NewGraph(f)
		var schedule *transforms.Schedule
		if in.Header == nil {
			schedule, errs = transforms.ScheduleKernel(f, g)
		} else {
			schedule, errs = transforms.ScheduleLoop(f, g, transforms.Options{Trials: o.Trials, Watch: o.Watch})
		}
		if len(errs) > 0 {
			return errs
		}
		unit.Instances = append(unit.Instances, assemble(in, g, schedule, o.ftz))
		return nil
	})
	if len(errs) > 0 {
		return nil, errs
	}
	last := unit.Instances[len(unit.Instances)-1]
	last.Report = append(last.Report, lifted.Notes...)
	return unit, nil
}
