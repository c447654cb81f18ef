// Pointers that a device cannot give Go's meaning are refused.
// conform: refuse
package main

import "fmt"

type config struct {
	name  string
	count int
}

func main() {
	out, other := make([]int, 8), make([]int, 8)
	//nu:work
	for i := range out {
		var first *int
		for k := range i + 1 {
			x := k * 2 // want
			if k == 0 {
				first = &x
			}
		}
		out[i] = *first
	}
	//nu:work
	for i := range out {
		if &out[i] == &other[i] { // want
			out[i] = 1
		}
	}
	a, b := &config{}, &config{}
	//nu:work
	for i := range out {
		p := a
		if i > 3 {
			p = b
		}
		p.count = i // want
	}
	rows := make([][]int, 8)
	//nu:work
	for i := range rows {
		rows[i] = out[i:] // want
	}
	fmt.Println(out, a, b, rows)
}
