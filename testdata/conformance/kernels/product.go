// Packed kernels: panels on a CPU, tiles in local memory on a GPU. Small enough for Oclgrind.
// conform: launches 2
package main

import "fmt"

func main() {
	n, m, depth := 131, 149, 19
	a, b, c := ramp[float32](n*depth), ramp[float32](depth*m), make([]float32, n*m)
	//nu:work
	for i := range n {
		for j := range m {
			var s float32
			for k := range depth {
				s += a[i*depth+k] * b[k*m+j]
			}
			c[i*m+j] = s
		}
	}
	n, m = 37, 35
	//nu:work 4 4
	//nu:dmine 2 4
	//nu:pack a b
	for i := range n {
		for j := range m {
			for k := range depth {
				c[i*m+j] += a[k*n+i] * b[k*m+j]
			}
		}
	}
	fmt.Println(c)
}

// ramp returns n small whole numbers, which add and multiply exactly.
func ramp[T uint8 | int32 | int | float32 | float64](n int) []T {
	s := make([]T, n)
	for i := range s {
		s[i] = T(i * 7 % 11)
	}
	return s
}
