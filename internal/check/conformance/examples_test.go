package conformance

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/nugo-gpu/nugo/internal/check/scratch"
	"github.com/nugo-gpu/nugo/internal/tracetool"
)

// The examples' own tests, which go test runs as plain Go, must also pass on the device.
func TestExamples(t *testing.T) {
	scratch.SkipIfShort(t)
	dir := t.TempDir()
	checkout, err := scratch.Build(dir)
	require.NoError(t, err)
	// These two need only the go command.
	plain := []string{"opencl", "stats"}
	translated := []string{"bounce", "cluster", "heat", "mandelbrot", "matmul", "nbody", "photo", "pipeline", "radix", "raytrace", "transformer", "transpose", "vecadd"}
	for tool, names := range map[string][]string{"go": plain, checkout.Nugo: translated} {
		args := []string{tool, "test", "-c", "-vet=off", "-tags=nugo", "-o", dir + string(filepath.Separator)}
		for _, name := range names {
			args = append(args, "./examples/"+name)
		}
		_, err := scratch.Command{Args: args, Dir: checkout.Root}.Run()
		require.NoError(t, err)
		for _, name := range names {
			t.Run(name, func(t *testing.T) {
				t.Parallel()
				trace := filepath.Join(dir, name+".jsonl")
				env := []string{"NU_DEVICE=opencl", "NU_ZEROCOPY=0", "POCL_DEBUG=events", "NU_TRACE=" + trace}
				out, err := scratch.Command{Args: []string{filepath.Join(dir, name+".test")}, Env: env}.Run()
				require.NoError(t, err, out.Stdout)
				require.True(t, launch.MatchString(out.Stderr), "nothing was launched")
				require.NoError(t, CheckTrace(trace, out.Stderr, true))
				if name == "bounce" {
					var summary strings.Builder
					require.Zero(t, tracetool.Main([]string{"summary", trace}, &summary, t.Output()))
					require.Contains(t, summary.String(), "bounces between host and device")
				}
			})
		}
	}
}
