package main

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestMultiply(t *testing.T) {
	for _, n := range []int{0, 1, 7, 131} {
		a, b, got, want := random(n), random(n), make([]float64, n*n), make([]float64, n*n)
		multiply(got, a, b, n)
		for at := range want {
			for k := range n {
				want[at] += a[k*n+at/n] * b[k*n+at%n]
			}
		}
		require.Equal(t, want, got, "n = %d", n)
	}
}
