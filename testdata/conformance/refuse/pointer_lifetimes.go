// Pointers that a device cannot give Go's meaning are refused.
// conform: refuse
package main

import "fmt"

type config struct {
	name  string
	count int
}

type node struct {
	value int
	next  *node
}

func main() {
	out, other := make([]int, 8), [][]int{make([]int, 8)}
	nodes := make([]*node, 8)
	//nu:work
	for i := range nodes {
		nodes[i] = &node{i, nil} // want
	}
	//nu:work
	for i := range out {
		if &out[i] == &other[0][i] { // want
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
