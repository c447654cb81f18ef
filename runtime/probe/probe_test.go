package probe

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// Drivers are looked for once in a process, so each case has its own.
func TestReport(t *testing.T) {
	if os.Getenv("PROBE_CHILD") != "" {
		require.NoError(t, Report(os.Stdout))
		return
	}
	empty, blocked, temp := t.TempDir(), t.TempDir(), t.TempDir()
	require.NoError(t, os.Mkdir(filepath.Join(blocked, "pocl"), 0o777))
	require.NoError(t, os.WriteFile(filepath.Join(blocked, "pocl", "kcache"), nil, 0o666))
	for vars, wants := range map[string][]string{
		"NU_DEVICE=":                           {"* 0: ", "float64: yes", "Loops run on device 0"},
		"XDG_CACHE_HOME=/dev/null":             {"Loops run on device 0"},
		"XDG_CACHE_HOME=" + blocked:            {"Loops run on device 0"},
		"POCL_CACHE_DIR=/proc/pocl":            {"Loops run on device 0"},
		"XDG_CACHE_HOME= HOME=/proc NU_CACHE=": {"Loops run on device 0"},
		"NU_DEVICE=host":                       {"  0: ", "because NU_DEVICE=host"},
		"NU_DEVICE=abacus":                     {"  0: ", "matches no device", "FAIL"},
		"OCL_ICD_VENDORS=" + empty:             {"No OpenCL device", "no .icd file in " + empty, "goroutines", "pocl-opencl-icd"},
	} {
		cmd := exec.Command(os.Args[0], "-test.run=TestReport")
		cmd.Env = append(os.Environ(), "PROBE_CHILD=1", "NU_DEVICE=", "NU_CACHE="+t.TempDir(), "TMPDIR="+temp)
		cmd.Env = append(cmd.Env, strings.Fields(vars)...)
		out, err := cmd.CombinedOutput()
		require.Equal(t, strings.Contains(vars, "abacus"), err != nil, "%s", out)
		for _, want := range wants {
			require.Contains(t, string(out), want, vars)
		}
	}
}
