//go:build nugo

// Only translated loops copy anything, so this file is for "nugo test".

package main

import (
	"bytes"
	"os"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/nugo-gpu/nugo/runtime/nu"
	"github.com/nugo-gpu/nugo/runtime/trace"
)

// TestMain asks for a device with memory of its own, before the runtime looks.
func TestMain(m *testing.M) {
	for name, value := range map[string]string{"NU_DEVICE": "opencl", "NU_ZEROCOPY": "0"} {
		if err := os.Setenv(name, value); err != nil {
			panic(err)
		}
	}
	m.Run()
}

func TestCopyBudget(t *testing.T) {
	record := func(warm func(*nu.Array[float32])) *bytes.Buffer {
		var run bytes.Buffer
		stop := trace.Start(&run)
		simulate(warm)
		require.NoError(t, stop())
		return &run
	}
	onlyTheResult := trace.Budget{Uploads: 0, Downloads: 1}
	require.NoError(t, onlyTheResult.Check(record(warmOnDevice)))
	require.ErrorContains(t, onlyTheResult.Check(record(warmOnHost)), "over the budget")
}
