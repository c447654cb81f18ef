// Package traits has a loop of each kind that placement tells apart. A line says all the traits of its loop.
package traits

import (
	"math"
	"sync/atomic"
)

func Sum(a []float32) (s float32) {
	//nu:work
	for _, v := range a { // want "denormals"
		s += v
	}
	return s
}

func Loops(a []float32, rows [][]float32, keys []int32, count *int32) (best float32, n int32) {
	//nu:work
	for i, v := range a { // want "exact" "denormals"
		a[i], best, n = v*v+1, max(best, v), n+1
	}
	//nu:work ftz
	for i, v := range a { // want ""
		a[i] = v * v
	}
	//nu:work fma
	for i, v := range a { // want "denormals"
		a[i] = v*v + 1
	}
	//nu:work
	for i, v := range a { // want "exact on a CPU" "denormals"
		a[i] = float32(math.Exp(float64(v)))
	}
	//nu:work
	for i, v := range a { // want "denormals"
		a[i] = float32(math.Sin(float64(v)))
	}
	//nu:work
	for _, k := range keys { // want "denormals"
		a[k] += 0.1
	}
	//nu:work
	for i := range a { // want "exact on a CPU" "guessed" "denormals"
		a[i] = Sum(rows[i])
	}
	//nu:work
	for i, k := range keys { // want "exact" "guessed"
		for k > 1 {
			k /= 3
		}
		keys[i] = k
	}
	//nu:work
	for _, k := range keys { // want "exact" "atomic +"
		atomic.AddInt32(count, k)
	}
	//nu:work
	for i := range keys { // want "exact" "atomic "
		keys[i] = atomic.AddInt32(count, 1)
	}
	return best, n
}
