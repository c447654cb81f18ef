// A graph that loops only read goes up once, and again only when it has changed. A map under nu.Keep goes up once too.
// The tree is 0.5 MB and goes up four times, and the map's table is 0.4 MB.
// conform: launches 16
// conform: megabytes 3
package main

import (
	"fmt"

	"github.com/nugo-gpu/nugo/runtime/nu"
)

type node struct {
	left, right *node
	key         int
	weights     []int
}

func build(lo, hi int, weights []int) *node {
	if lo >= hi {
		return nil
	}
	mid := (lo + hi) / 2
	return &node{build(lo, mid, weights), build(mid+1, hi, weights), mid, weights}
}

type model struct {
	root  *node
	names map[int]int
}

func search(out []int, root *node) {
	//nu:work
	for i := range out {
		for n := root; n != nil; {
			if out[i] += n.key + n.weights[i%4]; i*97 < n.key {
				n = n.left
			} else {
				n = n.right
			}
		}
	}
}

func rename(out []int, m *model) {
	//nu:work
	for i := range out {
		out[i] += m.names[i]
	}
}

func double(weights []int) {
	//nu:work
	for i := range weights {
		weights[i] *= 2
	}
}

func main() {
	weights, out := []int{1, 2, 3, 4}, make([]int, 64)
	m := &model{build(0, 10000, weights), map[int]int{}}
	for i := range 6000 {
		m.names[i] = i * i
	}
	for step := range 6 {
		if search(out, m.root); step == 2 {
			m.root.left.left = nil
		}
	}
	fmt.Println(out[:5])
	release := nu.Keep(m)
	for step := range 6 {
		search(out, m.root)
		if rename(out, m); step == 2 {
			double(weights)
		}
		fmt.Println(out[:5])
	}
	release()
	m.root.key--
	search(out, m.root)
	fmt.Println(out[:5])
}
