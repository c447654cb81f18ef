package offload_test

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nugo-gpu/nugo/annotate"
	"github.com/nugo-gpu/nugo/internal/build/driver"
	"github.com/nugo-gpu/nugo/internal/check/scratch"
	"github.com/nugo-gpu/nugo/internal/offload"
	"github.com/nugo-gpu/nugo/internal/plan"
	"github.com/nugo-gpu/nugo/transforms/machine"
)

// printed returns the schedules in a unit's reports, as they would stand above its loop.
func printed(unit *offload.Unit) (lines []annotate.Text) {
	for _, in := range unit.Instances {
		for _, line := range in.Report {
			if text, ok := strings.CutPrefix(strings.TrimSpace(line), "//nu:schedule "); ok {
				lines = append(lines, annotate.Text{Text: text})
			}
		}
	}
	return lines
}

// preferred returns, for each instance and class of device, the variant that a launch tries first.
func preferred(unit *offload.Unit) (list []plan.Variant) {
	for _, in := range unit.Instances {
		if in.Plan.Order != nil { // its phases have the variants
			continue
		}
		for _, target := range []plan.Target{plan.CPU, plan.GPU} {
			v := in.Plan.Variants[slices.IndexFunc(in.Plan.Variants, func(v plan.Variant) bool { return v.Target == target })]
			list = append(list, plan.Variant{Source: v.Source, Program: v.Program, Steps: v.Steps, Distinct: v.Distinct})
		}
	}
	return list
}

// The schedule is pasted on another machine, whose cost model would choose otherwise.
func TestPrintedSchedulesReproduceTheKernels(t *testing.T) {
	for _, where := range [][]string{{".", "./testdata/schedules"}, {"../..", "./examples/..."}, {"../check/bench", "./workloads"}} {
		t.Run(filepath.Base(strings.TrimSuffix(where[1], "/...")), func(t *testing.T) {
			if where[0] != "." {
				scratch.SkipIfShort(t)
			}
			t.Parallel()
			prog, pkgs, err := driver.Load(where[0], where[1])
			require.NoError(t, err)
			loops := 0
			for _, pkg := range pkgs {
				for stmt, loop := range pkg.Directives.Loops {
					if loop.Work == nil {
						continue
					}
					loops++
					before, errs := offload.Loop(prog, pkg, loop, offload.Options{CPU: machine.AVX512})
					require.Empty(t, errs)
					pasted := *loop
					pasted.Schedules = printed(before)
					require.Len(t, pasted.Schedules, len(preferred(before)))
					after, errs := offload.Loop(prog, pkg, &pasted, offload.Options{CPU: machine.CPU})
					require.Empty(t, errs, pasted.Schedules)
					assert.Equal(t, preferred(before), preferred(after), "%v: %v", prog.FileSet().Position(stmt.Pos()), pasted.Schedules)
				}
			}
			assert.Greater(t, loops, 10)
		})
	}
}
