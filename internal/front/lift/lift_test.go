package lift_test

import (
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nugo-gpu/nugo/internal/build/driver"
	"github.com/nugo-gpu/nugo/internal/front/lift"
)

// What lift accepts is tested by running it, in testdata/conformance.
func TestRefusals(t *testing.T) {
	prog, pkgs, err := driver.Load(".", "./testdata/refusals")
	require.NoError(t, err)
	pkg, causes := pkgs[0], map[int]string{}
	for _, loop := range pkg.Directives.Loops {
		_, errs := lift.Loop(prog, pkg, loop)
		for _, e := range errs {
			assert.NotEmpty(t, e.Remedy)
			at := e.Pos
			if len(e.Calls) > 0 { // the call in the loop itself
				at = e.Calls[len(e.Calls)-1].Pos
			}
			causes[prog.FileSet().Position(at).Line] += e.Cause + "\n"
		}
	}
	require.NotEmpty(t, causes)
	for _, group := range pkg.Files[0].Comments {
		if quoted, ok := strings.CutPrefix(group.List[0].Text, "// want "); ok {
			want, err := strconv.Unquote(quoted)
			require.NoError(t, err)
			line := prog.FileSet().Position(group.Pos()).Line
			assert.Contains(t, causes[line], want, "line %d", line)
			delete(causes, line)
		}
	}
	assert.Empty(t, causes, "errors that no line expects")
}
