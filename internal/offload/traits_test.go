package offload_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nugo-gpu/nugo/internal/offload"
	"github.com/nugo-gpu/nugo/internal/plan"
)

// A loop that is wrongly called exact would give results that depend on timing.
func TestTraits(t *testing.T) {
	prog, pkg := load(t, "traits")
	wants := expectations(t, prog, pkg)
	for stmt, loop := range pkg.Directives.Loops {
		unit, errs := offload.Loop(prog, pkg, loop, offload.Options{})
		require.Empty(t, errs)
		p := unit.Instances[0].Plan
		denormals := slices.ContainsFunc(p.Variants, func(v plan.Variant) bool { return v.Needs.Denormals })
		var got []string
		for trait, has := range map[string]bool{"exact": p.Exact, "exact on a CPU": p.ExactOnCPU, "guessed": p.Guessed, "denormals": denormals} {
			if has {
				got = append(got, trait)
			}
		}
		for _, op := range p.Operands {
			if op.Atomic.Size > 0 {
				got = append(got, "atomic "+op.Atomic.Op)
			}
		}
		if got == nil {
			got = []string{""}
		}
		line := prog.FileSet().Position(stmt.Pos()).Line
		assert.ElementsMatch(t, wants[line], got, "line %d", line)
	}
}
