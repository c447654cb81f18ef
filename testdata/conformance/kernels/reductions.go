// Reductions, and histograms both private and atomic. Small enough for Oclgrind.
// conform: launches 5
package main

import "fmt"

func main() {
	x, keys := ramp[float64](3001), ramp[uint8](3001)
	sum, found := 0.0, false
	//nu:work
	for i := range x {
		sum += x[i]
		found = found || keys[i] == 10
	}
	best, at := -1.0, -1
	//nu:work
	for i := range 30 {
		for j := range 100 {
			if v := x[i*100+j]; v >= best {
				best, at = v, i*100+j
			}
		}
	}
	few := make([]int32, 256)
	//nu:work
	for _, k := range keys {
		few[k]++
	}
	weights, narrow := make([]float32, 11), make([]uint8, 11)
	//nu:work
	for i, k := range keys {
		weights[k] += float32(x[i])
		narrow[k] += 3
	}
	many := make([]int, 1<<18) // too many bins for each group to have its own
	//nu:work
	for i, k := range keys[:300] {
		many[int(k)<<14] += i
	}
	fmt.Println(sum, found, best, at, few, weights, narrow, many[0], many[3<<14])
}

// ramp returns n small whole numbers, which add and multiply exactly.
func ramp[T uint8 | int32 | int | float32 | float64](n int) []T {
	s := make([]T, n)
	for i := range s {
		s[i] = T(i * 7 % 11)
	}
	return s
}
