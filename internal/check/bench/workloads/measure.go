package main

import (
	"math"
	"runtime"
	"time"
)

type number interface {
	uint8 | int32 | float32 | float64
}

// A generator is a 64-bit linear congruential generator.
type generator uint64

// draw returns a number in [0, 1) with 24 bits, so that scaling it is exact.
func (g *generator) draw() float64 {
	*g = *g*6364136223846793005 + 1442695040888963407
	return float64(*g>>40) / (1 << 24)
}

// uniform returns n numbers in [lo, hi).
func uniform[T number](g generator, n int, lo, hi float64) []T {
	s := make([]T, n)
	for i := range s {
		s[i] = T(lo + (hi-lo)*g.draw())
	}
	return s
}

// checksum gives each position its own weight in [-1, 1). Weights of both signs
// keep the sum small, so that a few wrong or misplaced elements show in it.
func checksum[T number](outputs [][]T) float64 {
	var weights generator
	sum := 0.0
	for _, out := range outputs {
		for _, v := range out {
			sum += (2*weights.draw() - 1) * float64(v)
		}
	}
	return sum
}

type result struct {
	best     time.Duration
	checksum float64
}

// measure warms up once, then repeats run for half a second, and three times
// if that takes under a second. Before each run, untimed, reset restores
// what run overwrites.
func measure[T number](reset, run func(), outputs ...[]T) result {
	once := func() time.Duration {
		reset()
		start := time.Now()
		run()
		for _, out := range outputs {
			runtime.KeepAlive(out[len(out)-1]) // the clock stops only when the host has the result
		}
		return time.Since(start)
	}
	once()
	best, start := time.Duration(math.MaxInt64), time.Now()
	for runs := 1; ; runs++ {
		best = min(best, once())
		if spent := time.Since(start).Seconds(); spent > 1 || spent > 0.5 && runs >= 3 {
			return result{best, checksum(outputs)}
		}
	}
}
