package main

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestTheFixKeepsTheResult(t *testing.T) {
	before := simulate(warmOnHost)
	require.IsIncreasing(t, before)
	require.Equal(t, before, simulate(warmOnDevice))
}
