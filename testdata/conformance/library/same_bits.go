// Goroutines and a CPU device give the same bits for Exp, Log and Tanh, so a loop may move between them.
// The checksums in the .out file are what both give; they change only with the polynomials.
// conform: env NU_SCHEDULE=cpu
package main

import (
	"fmt"
	"math"
	"math/rand/v2"
)

func wide(out [][3]float64, in []float64) {
	//nu:work
	for i, x := range in {
		out[i] = [3]float64{math.Exp(x), math.Log(x), math.Tanh(x)}
	}
}

func narrow(out [][3]float32, in []float32) {
	//nu:work
	for i, x := range in {
		out[i] = [3]float32{float32(math.Exp(float64(x))), float32(math.Log(float64(x))), float32(math.Tanh(float64(x)))}
	}
}

// report prints a checksum, and how many results are further from package math's than a few roundings.
func report[F float32 | float64](out [][3]F, in []F, rounding, least float64) {
	var sum uint64
	far := 0
	for i, x := range in {
		for k, f := range []func(float64) float64{math.Exp, math.Log, math.Tanh} {
			got, want := float64(out[i][k]), float64(F(f(float64(x))))
			if k == 1 && 0 < x && x < 1e-30 { // package math's Log is wrong for denormals on amd64
				want = math.Log(float64(x)*0x1p100) - 100*math.Ln2
			}
			if got == got {
				sum = sum*1099511628211 + math.Float64bits(got)
			}
			if (got == got) != (want == want) || math.Abs(got-want) > 5*rounding*math.Abs(want)+least {
				far++
			}
		}
	}
	fmt.Printf("%016x %d\n", sum, far)
}

func main() {
	rng := rand.New(rand.NewPCG(1, 2))
	a := []float64{0, math.Copysign(0, -1), 1, math.Inf(1), math.Inf(-1), math.NaN(), 709, -745, 88.7, -103, 5e-324, 1e-44}
	for range 20001 {
		a = append(a, math.Ldexp(rng.Float64()-0.4, rng.IntN(14)-4), math.Float64frombits(rng.Uint64()))
	}
	b := make([]float32, len(a))
	for i, x := range a {
		b[i] = float32(x)
	}
	outA, outB := make([][3]float64, len(a)), make([][3]float32, len(a))
	wide(outA, a)
	narrow(outB, b)
	report(outA, a, 0x1p-52, 1e-323)
	report(outB, b, 0x1p-23, 3e-45)
}
