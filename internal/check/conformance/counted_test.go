package conformance

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nugo-gpu/nugo/internal/check/scratch"
)

var (
	loaded = regexp.MustCompile(`- load global \(([\d,.]+) bytes\)`)
	passes = regexp.MustCompile(`^passes (\d): `)
)

// countLoads has Oclgrind count what the GPU schedule loads in testdata/counted/ordered.go, and look for races there.
func countLoads(t *testing.T, suite Suite, c Case, oclgrind []string) {
	const input, totals = 32 << 10, 0.1 // bytes, and the share of them that tiles' totals may add
	out, err := scratch.Command{Args: []string{suite.Program, c.Name},
		Env: slices.Concat(oclgrind, []string{"OCLGRIND_INST_COUNTS=1", "NU_DEVICE=opencl", "NU_SCHEDULE=gpu", "LC_ALL=C"})}.Run()
	require.NoError(t, err)
	assert.Empty(t, out.Stderr)
	var printed strings.Builder
	bytes := 0
	for line := range strings.Lines(out.Stdout) {
		if m := loaded.FindStringSubmatch(line); m != nil {
			n, err := strconv.Atoi(m[1])
			require.NoError(t, err)
			bytes += n
		} else if m := passes.FindStringSubmatch(line); m != nil {
			want := float64(m[1][0] - '0')
			assert.InDelta(t, want+totals/2, float64(bytes)/input, totals/2+1e-9, line)
			printed.WriteString(line)
			bytes = 0
		}
	}
	assert.Equal(t, c.Want, printed.String())
}
