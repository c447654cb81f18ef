//go:build nugo

// Only translated loops copy anything, so this file is for "nugo test".

package main

import (
	"bytes"
	"math/rand/v2"
	"os"
	"testing"

	"github.com/stretchr/testify/require"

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

func TestWeightsGoUpOnce(t *testing.T) {
	c, rng := config{width: 128, heads: 2, layers: 2, vocabulary: 50, context: 10}, rand.New(rand.NewPCG(1, 2))
	m, weights := newModel(c, rng), int64(4*(12*c.width*c.layers+c.vocabulary)*c.width)
	var run bytes.Buffer
	stop := trace.Start(&run)
	generate(m, rng)
	require.NoError(t, stop())
	require.NoError(t, trace.Budget{Uploads: 100, Downloads: 200, Bytes: weights * 5 / 4}.Check(&run))
}
