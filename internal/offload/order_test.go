package offload_test

import (
	"go/ast"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nugo-gpu/nugo/internal/offload"
)

// Each loop says what its report must have, and which phases it takes. Only one may rest on the user's word.
func TestOrderedForms(t *testing.T) {
	prog, pkg := load(t, "ordered")
	wants := expectations(t, prog, pkg)
	for stmt, loop := range pkg.Directives.Loops {
		if loop.Work == nil {
			continue
		}
		line := prog.FileSet().Position(stmt.Pos()).Line
		unit, errs := offload.Loop(prog, pkg, loop, offload.Options{})
		require.Empty(t, errs, "line %d", line)
		require.Len(t, wants[line], 2, "line %d", line)
		head, want := unit.Instances[0], wants[line]
		report := strings.Join(head.Report, "\n")
		assert.Contains(t, report, want[0], "line %d", line)
		assert.Equal(t, strings.Contains(want[0], "on your word"), strings.Contains(report, "on your word"), "line %d: %s", line, report)
		var roles []string
		if head.Plan.Order != nil {
			for _, p := range head.Plan.Order.Phases {
				roles = append(roles, string(p.Role))
			}
		}
		assert.Equal(t, want[1], strings.Join(roles, " "), "line %d", line)
	}
}

// On a GPU, neighbouring work-items read and write neighbouring elements of a scan, though each runs a tile of its own.
func TestScansAreCoalesced(t *testing.T) {
	prog, pkg := load(t, "ordered")
	first := slices.MinFunc(slices.Collect(maps.Keys(pkg.Directives.Loops)), func(a, b ast.Stmt) int { return int(a.Pos() - b.Pos()) })
	unit, errs := offload.Loop(prog, pkg, pkg.Directives.Loops[first], offload.Options{})
	require.Empty(t, errs)
	assert.Regexp(t, `gpu tile\(group=8\) i\(.*group=32\)`, strings.Join(unit.Instances[1].Report, "\n"), "a team finds each total")
	assert.Contains(t, strings.Join(unit.Instances[3].Report, "\n"), "pack=a,out ")
}
