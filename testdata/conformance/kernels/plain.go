// Unguarded, vector, masked and jammed kernels, at sizes with whole blocks and a remainder. Small enough for Oclgrind.
// conform: launches 10
package main

import "fmt"

func main() {
	for _, n := range []int{1, 300} {
		x, y, steps := ramp[float32](n), ramp[float32](n), ramp[int32](n)
		//nu:work
		for i := range y {
			y[i] += 2 * x[i]
		}
		//nu:work
		for i := range y {
			if x[i] > 4 && i > 0 {
				y[i] = x[i-1]
			}
		}
		//nu:work
		for i := range steps {
			for v := steps[i]; v > 1; v /= 2 {
				y[i]++
			}
		}
		//nu:work 16
		//nu:dmine 3
		for i := range y {
			for k := range 4 {
				y[i] += x[(i+k)%n]
			}
		}
		cells := make([]struct {
			tag  uint8
			mass float64
		}, n)
		//nu:work split=3
		for i := range cells {
			cells[i].mass = float64(y[n-1-i])
		}
		fmt.Println(y, cells)
	}
}

// ramp returns n small whole numbers, which add and multiply exactly.
func ramp[T uint8 | int32 | int | float32 | float64](n int) []T {
	s := make([]T, n)
	for i := range s {
		s[i] = T(i * 7 % 11)
	}
	return s
}
