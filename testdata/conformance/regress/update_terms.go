// An update of several terms keeps their order, where nugo cannot tell that each iteration has an element of its own.
package main

import "fmt"

func main() {
	const n = 40
	packed, seen, x := make([]float64, n*(n+1)/2), make([]float64, n*n), make([]float64, n)
	for i := range packed {
		packed[i], x[i%n] = 1/float64(i+3), 1e3/float64(i+7)
	}
	//nu:work
	for i := range n {
		for j := range i + 1 {
			p := &packed[i*(i+1)/2+j]
			*p = *p - x[i] + x[j]
			seen[i*n+j] = *p
		}
	}
	fmt.Println(packed, seen)
}
