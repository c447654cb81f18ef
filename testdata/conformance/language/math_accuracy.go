// The functions that nugo computes itself on a CPU stay within OpenCL's bounds, in float64 and in float32.
// conform: launches 2
package main

import (
	"fmt"
	"math"
	"math/rand/v2"
)

const count = 7

var names = [count]string{"Exp", "Log", "Erf", "Tanh", "Sin", "Cos", "Pow"}

// OpenCL's bounds, in units of the last place. Go's own result may be off by one more.
var bounds = [count]float64{3, 3, 16, 5, 4, 4, 16}

func all(x float64) [count]float64 {
	return [...]float64{math.Exp(x), math.Log(x), math.Erf(x), math.Tanh(x), math.Sin(x), math.Cos(x), math.Pow(x, 2.25)}
}

func within(got, want, ulp, bound float64) bool {
	if got != got || want != want || want == 0 && got == 0 || math.IsInf(want, 0) {
		return got != got && want != want || math.Float64bits(got) == math.Float64bits(want)
	}
	return math.Abs(got-want) <= (bound+1)*ulp
}

func main() {
	rng := rand.New(rand.NewPCG(4, 4))
	x := []float64{0, math.Copysign(0, -1), 1, math.Inf(1), math.Inf(-1), math.NaN(), 709, -708, -740, -746, 711, 88.5, -100, 1e-300, 1e-40}
	for len(x) < 20011 {
		x = append(x, (2*rng.Float64()-1)*[]float64{1e-8, 0.01, 1, 2, 7, 90, 700, 9000}[rng.IntN(8)])
	}
	n := len(x)
	narrow, a, b := make([]float32, n), make([]float64, count*n), make([]float32, count*n)
	for i, v := range x {
		narrow[i] = float32(v)
	}
	//nu:work
	for i, v := range x {
		for f, r := range all(v) {
			a[f*n+i] = r
		}
	}
	//nu:work
	for i, v := range narrow {
		b[i], b[n+i], b[2*n+i] = float32(math.Exp(float64(v))), float32(math.Log(float64(v))), float32(math.Erf(float64(v)))
		b[3*n+i], b[4*n+i], b[5*n+i] = float32(math.Tanh(float64(v))), float32(math.Sin(float64(v))), float32(math.Cos(float64(v)))
		b[6*n+i] = float32(math.Pow(float64(v), 2.25))
	}
	for f, name := range names {
		bad := 0
		for i := range x {
			want, small := all(x[i])[f], float32(all(float64(narrow[i]))[f])
			ulp := math.Nextafter(math.Abs(want), math.Inf(1)) - math.Abs(want)
			if name == "Sin" || name == "Cos" {
				ulp = max(ulp, 1e-30*math.Abs(x[i])) // Go's own reduction is no better
			}
			size := float32(math.Abs(float64(small)))
			if !within(a[f*n+i], want, ulp, bounds[f]) ||
				!within(float64(b[f*n+i]), float64(small), float64(math.Nextafter32(size, float32(math.Inf(1)))-size), bounds[f]) {
				if bad++; bad < 4 {
					fmt.Println(name, "of", x[i], "is", a[f*n+i], "and", b[f*n+i], "not", want, "and", small)
				}
			}
		}
		fmt.Println(name, "is out of bounds for", bad)
	}
}
