// Loads and stores under masks, in lanes of 4 and 8 bytes. Lanes that are off point past their slices' ends.
// conform: launches 2
package main

import "fmt"

func guarded[T float32 | float64](n int) []T {
	on, a, out := make([]T, n), make([]T, n-3), make([]T, n)
	for i := range a {
		on[i], a[i] = T(i*i%3), T(i)
	}
	//nu:work
	//nu:schedule cpu i(block=16 lanes=16)
	for i := range on {
		if on[i] > 0 && i < len(a) {
			out[i] = a[i] * on[i]
		}
	}
	return out
}

func main() {
	fmt.Println(guarded[float32](64), guarded[float64](64))
}
