package offload

import (
	"fmt"
	"slices"
	"strings"

	"github.com/nugo-gpu/nugo/internal/ir"
	"github.com/nugo-gpu/nugo/internal/plan"
	"github.com/nugo-gpu/nugo/transforms"
	"github.com/nugo-gpu/nugo/transforms/prove"
	"github.com/nugo-gpu/nugo/transforms/schedule"
)

// report adds the lines of nugo explain for an instance, counted from 1.
func (a *assembler) report(s *transforms.Schedule, instance int) {
	variants := a.kept
	say := func(format string, args ...any) { a.Report = append(a.Report, fmt.Sprintf(format, args...)) }
	for _, w := range a.Plan.When {
		say("for a type argument of kind %s", w.Kind)
	}
	for i, m := range a.operands {
		if m.Rows == nil {
			say("%s: %s", m.Name, traffic(a.Plan.Variants[0].Uses[i], variants[0].Shared[m]))
		}
	}
	for _, r := range a.f.Reductions {
		for _, t := range r.Targets {
			say("%s: a reduction", t.Name)
		}
	}
	for _, t := range s.Trusted {
		say("on your word: %v", t)
	}
	for _, target := range []plan.Target{plan.CPU, plan.GPU} {
		first := slices.IndexFunc(variants, func(v *transforms.Variant) bool { return v.Target == target })
		if first < 0 {
			continue
		}
		v := variants[first]
		if a.Plan.Header == nil {
			say("on any device:")
		} else {
			say("on a %s: %s in parallel", strings.ToUpper(string(target)), strings.Join(v.Parallel, ", "))
		}
		if v.Schedule != nil {
			printed := *v.Schedule
			if instance > 1 {
				printed.Instance = instance
			}
			say("  //nu:schedule %v", printed)
		}
		for _, line := range v.Notes {
			say("  %s", line)
		}
		if checks := remaining(v); checks == nil {
			say("  no checks remain")
		} else {
			say("  checks that remain: %s", strings.Join(checks, ", "))
		}
		if tests := launchTests(v); tests != nil {
			say("  tested at launch: %s", strings.Join(tests, "; "))
		}
		if target == plan.CPU && a.Plan.Header != nil {
			if why := a.Plan.Apart(&a.Plan.Variants[first]); why != "" {
				say("  apart from neighbouring loops: %s", why)
			} else {
				say("  may run tile by tile with neighbouring loops")
			}
		}
		var others []string
		for _, other := range variants[first+1:] {
			if other.Target == target && other.Trial {
				say("  tuning may choose: %v", other.Schedule)
			} else if other.Target == target && other.Schedule.Basis == schedule.Tested {
				say("  failing that, %s: %v", other.Name, other.Schedule)
			} else if other.Target == target {
				others = append(others, other.Name)
			}
		}
		if others != nil {
			say("  failing that: %s", strings.Join(others, ", then "))
		}
	}
}

func launchTests(v *transforms.Variant) (tests []string) {
	for _, r := range v.Require {
		why := r.Why
		if strings.HasSuffix(why, prove.CannotFault) {
			why = "indices are in range"
		}
		if !slices.Contains(tests, why) {
			tests = append(tests, why)
		}
	}
	if v.Distinct {
		tests = append(tests, "nothing that is written overlaps another operand")
	}
	return tests
}

func traffic(u plan.Use, shared bool) string {
	switch {
	case shared:
		return "updated by several iterations; copied both ways"
	case u.Write == 0:
		return "read; copied to the device"
	case u.Read == 0 && u.Dense != 0:
		return "written; only copied back, if no gaps are left"
	case u.Read == 0:
		return "written in part; copied both ways"
	}
	return "read and written; copied both ways"
}

// remaining lists the checks that a variant makes on the device.
func remaining(v *transforms.Variant) (checks []string) {
	for _, step := range v.Steps {
		ir.Walk(step.Body, func(s *ir.Stmt) {
			if s.Do != ir.Fault {
				return
			}
			if text := s.Site.Text + " at " + s.Site.Where; !slices.Contains(checks, text) {
				checks = append(checks, text)
			}
		})
	}
	return checks
}
