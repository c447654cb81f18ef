package offload_test

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nugo-gpu/nugo/annotate"
	"github.com/nugo-gpu/nugo/internal/build/driver"
	"github.com/nugo-gpu/nugo/internal/diag"
	"github.com/nugo-gpu/nugo/internal/offload"
	"github.com/nugo-gpu/nugo/internal/plan"
	"github.com/nugo-gpu/nugo/transforms/machine"
)

// translated returns the one loop of a module that holds a file, or its errors.
func translated(t *testing.T, file string, o offload.Options) (*offload.Unit, diag.List) {
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, "go.mod"), []byte("module p\n\ngo 1.26\n"), 0o644))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "p.go"), []byte("package p\n"+file), 0o644))
	prog, pkgs, err := driver.Load(dir, ".")
	require.NoError(t, err)
	loops := slices.DeleteFunc(slices.Collect(maps.Values(pkgs[0].Directives.Loops)), func(l *annotate.Loop) bool { return l.Work == nil })
	require.Len(t, loops, 1)
	return offload.Loop(prog, pkgs[0], loops[0], o)
}

const scale = `
const by = 2
func times(x float32) float32 { return by * x }
func scale(y []float32) {
	//nu:work
	for i := range y {
		y[i] = times(y[i])
	}
}`

func planOf(t *testing.T, file string, o offload.Options) *plan.Plan {
	unit, errs := translated(t, file, o)
	require.Empty(t, errs)
	return unit.Instances[0].Plan
}

func TestAnIDFollowsTheLoopAsWritten(t *testing.T) {
	t.Parallel()
	id := planOf(t, scale, offload.Options{}).ID
	assert.Equal(t, id, planOf(t, "\n// moved"+strings.Replace(scale, "y[i] = ", "y[i]=  /* and spaced */", 1), offload.Options{CPU: machine.AVX512, Trials: true}).ID)
	for old, edit := range map[string]string{"by = 2": "by = 3", "by * x": "by + x", "float32": "float64", "work": "work\n//nu:dmine 4"} {
		assert.NotEqual(t, id, planOf(t, strings.ReplaceAll(scale, old, edit), offload.Options{}).ID, edit)
	}
}

func TestStoredWinnersBecomeTrials(t *testing.T) {
	t.Parallel()
	p := planOf(t, scale, offload.Options{})
	p = planOf(t, scale, offload.Options{Tuned: []plan.Tuning{
		{Loop: p.Name + " " + p.Pos, Winners: map[int]plan.Winner{5: {Variant: &plan.Variant{Name: "cpu-r1", Source: "stale"}}}},
		{ID: p.ID, Winners: map[int]plan.Winner{
			6: {Name: "cpu-r8", Schedule: "cpu i(block=4 lanes=2) items=3"},
			7: {Name: "illegal", Schedule: "cpu i(block=3 lanes=2)"},
			8: {Name: "damaged", Schedule: "cpu i(bl"},
		}},
		{ID: "another loop", Winners: map[int]plan.Winner{6: {Name: "other", Schedule: "cpu i(block=5)"}}},
	}})
	trials := map[string]string{}
	for _, v := range p.Variants {
		if v.Trial {
			trials[v.Name] = v.Schedule
			assert.Contains(t, v.Source, "kernel void")
		}
	}
	assert.Equal(t, map[string]string{"cpu-r1": "cpu i(block=8 lanes=8) items=64", "cpu-r8": "cpu i(block=4 lanes=2) items=3"}, trials)
}

func TestEachInstanceTakesItsOwnSchedule(t *testing.T) {
	t.Parallel()
	const generic = `
func double[T int32 | float64](y []T) {
	//nu:work
	//nu:schedule cpu i(block=4 lanes=4)
	//nu:schedule cpu i(block=2 lanes=2) instance=2 // the other
	for i := range y {
		y[i] *= 2
	}
}`
	unit, errs := translated(t, generic, offload.Options{})
	require.Empty(t, errs)
	assert.Contains(t, unit.Instances[0].Report, "  //nu:schedule cpu i(block=4 lanes=4)")
	assert.Contains(t, unit.Instances[1].Report, "  //nu:schedule cpu i(block=2 lanes=2) instance=2")
	_, errs = translated(t, strings.Replace(generic, "instance=2", "instance=3", 1), offload.Options{})
	require.Len(t, errs, 1)
	assert.Equal(t, "this schedule applies to no instance of the loop", errs[0].Cause)
}
