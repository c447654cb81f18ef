package nu_test

import (
	"os"
	"os/exec"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/nugo-gpu/nugo/runtime/nu"
)

// LLVM takes the signal handlers in a process's first build, and deletes its files at the next signal.
func TestNilDereferencesDuringTheFirstBuild(t *testing.T) {
	if os.Getenv("POCL_KERNEL_CACHE") != "0" {
		cmd := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
		cmd.Env = append(cmd.Environ(), "POCL_KERNEL_CACHE=0")
		out, err := cmd.CombinedOutput()
		require.NoError(t, err, "%s", out)
		return
	}
	go func() {
		for t.Context().Err() == nil {
			recovered(func() { *nowhere++ })
		}
	}()
	_, err := nu.Compile("__kernel void f(__global int *a) { a[0] = 1; }", "f")
	require.NoError(t, err)
}
