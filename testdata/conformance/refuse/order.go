// A dependence that fits no form is refused, at both of its statements.
// conform: refuse
package main

import "fmt"

func main() {
	a, seen := make([]int, 64), make([]bool, 64)
	var out []int
	//nu:work
	for _, k := range a {
		if !seen[k] { // want
			seen[k] = true // want
			out = append(out, k)
		}
	}
	//nu:work
	for _, k := range a {
		if len(out) == 0 || out[len(out)-1] != k { // want
			out = append(out, k) // want
		}
	}
	n := 0
	//nu:work
	for _, k := range a {
		out[n] = k // want
		if k > 0 {
			n++
		}
	}
	//nu:work
	for _, k := range a {
		if k > 0 {
			out[n%8] = k // want
			n++
		}
	}
	speed, place := 0, 0
	//nu:work
	for _, k := range a {
		speed += k
		place += speed // want
		out[k] = place
	}
	fmt.Println(out, n)
}
