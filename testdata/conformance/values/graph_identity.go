// Objects behind pointers keep their identity: shared, cyclic, interior, nil, and overlapping plain slices.
// conform: launches 7
package main

import "fmt"

type node struct {
	name        string
	rank, next  float64
	out         []*node
	left, right *node
	near        [2]*float64
}

type body struct {
	hits int
	tags []int16
}

type holder struct{ body *body }

func relax(nodes []*node, special *node) {
	//nu:work
	for _, n := range nodes {
		sum := float64(len(n.name))
		for _, other := range n.out {
			if other != n && other != special {
				sum += other.rank
			}
		}
		for _, p := range n.near {
			if p != nil {
				sum += 1000
			}
		}
		if n.out == nil {
			sum = -sum
		}
		n.next = sum
	}
}

func search(root *node, keys []float64) []int {
	depths := make([]int, len(keys))
	//nu:work
	for i, key := range keys {
		for n := root; n != nil && n.rank != key; depths[i]++ {
			if key < n.rank {
				n = n.left
			} else {
				n = n.right
			}
		}
	}
	return depths
}

func hit(holders []*holder) {
	//nu:work
	for i, h := range holders {
		h.body.hits = h.body.hits*3 + i
		for k := range h.body.tags {
			h.body.tags[k] += int16(k)
		}
	}
}

func shift(dst []float64, src []*float64) {
	//nu:work
	for i := range dst {
		dst[i] = *src[i] + 1
	}
}

func scaled(nodes []*node, by *node) {
	//nu:work
	for _, n := range nodes {
		n.rank *= by.rank
	}
}

func main() {
	nodes := make([]*node, 9)
	for i := range nodes {
		nodes[i] = &node{name: fmt.Sprint(i * i * i), rank: float64(i*5%9 + 1)}
	}
	for i, n := range nodes[1:] {
		n.out, n.near[i%2] = []*node{n, nodes[i], nodes[i*2%9]}[:i%4], &nodes[i].rank
		at := &nodes[0]
		for *at != nil {
			if n.rank < (*at).rank {
				at = &(*at).left
			} else {
				at = &(*at).right
			}
		}
		*at = n
	}
	relax(nodes, nodes[2])
	for _, n := range nodes {
		fmt.Print(n.next, " ")
	}
	fmt.Println(search(nodes[0], []float64{1, 4, 9, 2.5}), search(nil, []float64{1}))

	a, b := &body{1, []int16{1, 2, 3}}, &body{2, nil}
	twice := &holder{a}
	hit([]*holder{{a}, {b}})
	hit([]*holder{{a}, {b}, {a}})
	hit([]*holder{twice, twice, twice})
	fmt.Println(*a, *b)

	x, y := []float64{1, 2, 3, 4}, 50.0
	shift(x[1:], []*float64{&y, &y, &y})
	shift(x[1:], []*float64{&x[0], &x[1], &x[2]})
	fmt.Println(x)

	scaled(nodes[:4], nodes[8])
	scaled(nodes[:4], nodes[1])
	fmt.Println(nodes[0].rank, nodes[3].rank)

	words, lengths := [][]string{{"a", "bcd"}, nil, {"", "ef"}}, make([]int, 3)
	//nu:work
	for i, line := range words {
		for _, w := range line {
			for _, r := range w {
				lengths[i] += int(r)
			}
		}
	}
	fmt.Println(lengths)

	defer func() { fmt.Println(recover()) }()
	hit([]*holder{{a}, {nil}})
}
