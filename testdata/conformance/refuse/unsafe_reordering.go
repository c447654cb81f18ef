// A directive that could change a result, or that asks for too much code, is refused.
// conform: refuse
package main

import "fmt"

func main() {
	out, x := make([]float64, 8), make([]float64, 4096)
	n := len(out)
	//nu:work
	for b := range out {
		//nu:permute j i // want
		for i := 1; i < n; i++ {
			for j := 0; j < n-1; j++ {
				x[b*n*n+i*n+j] = x[b*n*n+(i-1)*n+j+1]
			}
		}
	}
	//nu:work
	for b := range out {
		s := 0.0
		//nu:tile 2 2 // want
		for i := range n {
			for j := range n {
				s += x[i*n+j]
			}
		}
		out[b] = s
	}
	//nu:work
	for b := range out {
		//nu:inline // want
		for i := range n {
			out[b] += x[i]
		}
	}
	//nu:work
	for b := range out {
		//nu:inline // want
		for i := range 1_000_000 {
			out[b] += x[i%7]
		}
	}
	//nu:work
	//nu:pack out // want
	for b := range out {
		out[b] += x[b]
	}
	//nu:work
	for i := 0; i < n; i++ {
		i += 2 // want
	}
	//nu:work
	for i := 0; i < n; i++ {
		n-- // want
	}
	counts := []int{4, 4, 4, 4}
	//nu:work
	for i := 0; i < counts[0]; i++ {
		counts[i]-- // want
	}
	scratch := make([]float64, n)
	//nu:work
	for b := range out {
		for k := range n {
			scratch[k] = x[b*n+k] * scratch[n-1-k] // want
		}
		out[b] = scratch[n-1]
	}
	fmt.Println(out, scratch)
}
