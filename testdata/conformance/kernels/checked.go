// Checked kernels stop at a fault without leaving their buffers or stranding a barrier. Small enough for Oclgrind.
// conform: launches 3
package main

import "fmt"

func main() {
	a, at, out := ramp[int32](11), ramp[int](300), make([]int32, 300)
	gather := func() {
		var sum int32
		//nu:work
		for i := range out {
			out[i] = a[at[i]]
			sum += a[at[i]]
		}
		fmt.Println(out, sum)
	}
	try(gather)
	at[77], at[200] = 11, -1
	try(gather)
	try(func() {
		//nu:work
		for i := range out {
			out[i] = 100 / a[i+1]
		}
	})
}

func try(f func()) {
	defer func() { fmt.Println(recover()) }()
	f()
}

// ramp returns n small whole numbers, which add and multiply exactly.
func ramp[T uint8 | int32 | int | float32 | float64](n int) []T {
	s := make([]T, n)
	for i := range s {
		s[i] = T(i * 7 % 11)
	}
	return s
}
