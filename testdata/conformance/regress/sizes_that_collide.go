// Sizes that make two iterations meet for certain send the loop to the original code.
// conform: launches 3
package main

import (
	"fmt"
	"slices"
)

func shift(a []int, n, by int) {
	//nu:work
	for i := range n {
		a[i+by] = a[i] + 1
	}
}

func rows(a []float32, n, m, pitch int) {
	//nu:work
	for i := range n {
		for j := range m {
			a[i*pitch+j] = a[i*pitch+j]/2 + float32(i)
		}
	}
}

func turn(z []complex128, n, period int) {
	//nu:work
	for i := range n {
		z[i%period] *= 1i
	}
}

func main() {
	for _, n := range []int{50, 1_000_003} {
		z := slices.Repeat([]complex128{1 + 2i}, 50)
		turn(z, n, len(z))
		fmt.Println(z)
	}
	for _, by := range []int{1, 3, 200} {
		a := make([]int, 400)
		shift(a, 200, by)
		fmt.Println(a[190:210])
	}
	for _, pitch := range []int{0, 20, 40} {
		a := make([]float32, 4000)
		rows(a, 100, 40, pitch)
		fmt.Println(a[15:45])
	}
}
