package main

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestHeatLeaksAtTheRim(t *testing.T) {
	var heats []float64
	simulate(64, 250, func(_ int, heat float64) { heats = append(heats, heat) })
	require.Len(t, heats, 3)
	require.IsDecreasing(t, heats)
	require.Positive(t, heats[2])
}
