// A dependence that fits no form is refused, at both of its statements.
// conform: refuse
package main

import "fmt"

func main() {
	a, first := make([]int, 64), make([]int, 64)
	var out []int
	//nu:work
	for _, k := range a {
		if first[k] == 0 { // want
			first[k] = k*k + 1 // want
			out = append(out, k)
		}
	}
	//nu:work
	for _, k := range a {
		if len(out) == 0 || out[len(out)-1] != k { // want
			out = append(out, k) // want
		}
	}
	n, sum := 0, 0
	//nu:work
	for _, k := range a {
		sum += k
		out[n] = sum // want
		if k > 0 {
			n++ // want
		}
	}
	//nu:work
	for _, k := range a {
		if k > 0 {
			out[n%8] = k // want
			n++          // want
		}
	}
	speed, place := 0, 0
	//nu:work
	for _, k := range a {
		speed += k - place // want
		place += speed     // want
		out[k] = place
	}
	fmt.Println(out, n)
}
