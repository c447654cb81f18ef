package conformance

import (
	"errors"
	"flag"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nugo-gpu/nugo/internal/check/scratch"
)

var everyCase = flag.Bool("all", false, "run every case on rusticl, not only one of each kind")

// quickOnRusticl has a stencil, a product, reductions, a histogram, faults and explicit kernels.
var quickOnRusticl = []string{"kernels/checked.go", "kernels/explicit.go", "kernels/product.go", "kernels/stencil.go",
	"semantics/histogram_of_int.go", "semantics/reduce_integers.go", oneLongIteration + ".go"}

// oneLongIteration is right or refused, though the rest of its group has nothing to do.
const oneLongIteration = "faults/own_sum_order"

// beyondLLVMpipe matches nugo's refusals of what Mesa 22's llvmpipe cannot do.
var beyondLLVMpipe = regexp.MustCompile(`lacks float64|lacks 64-bit atomics|would cut its loops short|nu: kernel .* is too large|NU_DEVICE=opencl: .* a long loop`)

// Mesa's rusticl compiles kernels as it does for a GPU, and llvmpipe runs them on the CPU.
func TestRusticl(t *testing.T) {
	scratch.SkipIfShort(t)
	dir := t.TempDir()
	checkout, err := scratch.Build(dir)
	require.NoError(t, err)
	vendors := filepath.Join(checkout.Root, "bin", "rusticl", "vendors")
	require.DirExists(t, vendors, "run .ci/need rusticl")
	driver := []string{"OCL_ICD_VENDORS=" + vendors, "RUSTICL_ENABLE=llvmpipe"}
	asGPU := append([]string{"NU_SCHEDULE=gpu", "NU_DENORMALS=flush"}, driver...)

	t.Run("demo", func(t *testing.T) {
		photo, trace := filepath.Join(dir, "photo"), filepath.Join(dir, "photo.jsonl")
		_, err := scratch.Command{Args: []string{checkout.Nugo, "build", "-o", photo, "./examples/photo"}, Dir: checkout.Root}.Run()
		require.NoError(t, err)
		checksum := func(env ...string) string {
			out, err := scratch.Command{Args: []string{photo, "-demo", "-time"}, Env: env}.Run()
			require.NoError(t, err)
			return strings.Fields(out.Stdout)[1]
		}
		require.Equal(t, checksum("NU_DEVICE=serial"), checksum(append(asGPU, "NU_DEVICE=opencl", "NU_TRACE="+trace)...))
		events, err := os.ReadFile(trace)
		require.NoError(t, err)
		launches := regexp.MustCompile(`(?m)^\{"kind":"launch".*`).FindAll(events, -1)
		require.NotEmpty(t, launches)
		for _, line := range launches {
			require.Regexp(t, `"why":"gpu`, string(line))
			require.NotContains(t, string(line), "-checked", "the fallback has run")
		}
	})

	t.Run("under the CPU schedule", func(t *testing.T) {
		out, err := scratch.Command{Args: []string{checkout.Nugo, "devices"}, Env: driver}.Run()
		require.NoError(t, err)
		if strings.Contains(out.Stdout, "driver: rusticl 22.") {
			require.Regexp(t, `^nugo: passing over llvmpipe.*a long loop.*\n$`, out.Stderr)
			require.Contains(t, out.Stdout, "Loops run on goroutines.")
		}
	})

	root := filepath.Join(checkout.Root, "testdata", "conformance")
	var paths []string
	for _, name := range quickOnRusticl {
		paths = append(paths, filepath.Join(root, name))
	}
	if *everyCase {
		paths = []string{root}
	}
	cases, err := Load(paths...)
	require.NoError(t, err)
	suite, _, err := Build(checkout, dir, cases) // TestCases looks at what does not build
	require.NoError(t, err)
	for _, c := range suite.Cases {
		t.Run(c.Name, func(t *testing.T) {
			t.Parallel()
			err := suite.Run(c, Setting{Env: asGPU})
			if *everyCase && err != nil && (errors.Is(err, ErrNeedsPoCL) || beyondLLVMpipe.MatchString(err.Error())) {
				t.Skip(err)
			}
			if c.Name == oneLongIteration && err != nil {
				assert.ErrorContains(t, err, "would cut its loops short")
				return
			}
			assert.NoError(t, err)
		})
	}
}
