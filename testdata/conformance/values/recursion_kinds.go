// Recursion: direct, mutual, through a literal and a callback, with memory of each call's own, and deeper than any stack.
// conform: launches 6
package main

import "fmt"

type tree struct {
	value    int
	children []*tree
}

func fib(n int) int {
	if n < 2 {
		return n
	}
	return fib(n-1) + fib(n-2)
}

func even(n int) bool { return n == 0 || odd(n-1) }
func odd(n int) bool {
	if n > 9 {
		return odd(n - 2)
	}
	return n != 0 && even(n-1)
}

func (t *tree) walk(depth int, visit func(value, depth int)) {
	visit(t.value, depth)
	for _, c := range t.children {
		c.walk(depth+1, visit)
	}
}

// spread keeps an array in each call, and lets deeper calls write to their callers'.
func spread(n int, parent *[2]int) (r [2]int) {
	own := [2]int{n, 1}
	for k := 0; k < n; k += 2 {
		inner := spread(k, &own)
		r[0] += inner[1] + own[0]
	}
	parent[0] += own[1] + 1
	r[1] = own[0] + n
	return r
}

// build returns memory that outlives the calls that made it.
func build(n int) *tree {
	t := &tree{value: n}
	for k := range n {
		t.children = append(t.children, build(k))
	}
	return t
}

func depth(n int) int {
	if n == 0 {
		return 0
	}
	return depth(n-1) + n%3
}

func deepen(a []int, n int) {
	//nu:work
	for i := range a {
		a[i]++
		a[i] += depth(n + i)
	}
}

func main() {
	root := build(4)
	out := make([]int, 12)
	//nu:work
	for i := range out {
		if out[i] = fib(i); even(i + 5) {
			out[i] = -out[i]
		}
	}
	fmt.Println(out)
	//nu:work
	for i := range out {
		sum := 0
		root.walk(i, func(value, depth int) { sum += value * depth })
		var count func(n int)
		count = func(n int) {
			for k := 0; k < n && sum%7 != 0; k++ {
				sum++
				count(k)
			}
		}
		count(i % 4)
		out[i] = sum
	}
	fmt.Println(out)
	//nu:work
	for i := range out {
		var top [2]int
		r := spread(i, &top)
		out[i] = r[0]*100 + r[1] + top[0]
		build(i%4).walk(0, func(value, depth int) { out[i] += value + depth })
	}
	fmt.Println(out)
	for _, n := range []int{5, 900, 200000} {
		deepen(out, n)
	}
	fmt.Println(out)
}
