// A launch whose checks have passed before is not waited for. It still panics once a row is shorter,
// a bound larger, or the data that an index or a guard comes from has changed.
// conform: launches 12
package main

import "fmt"

func grid() [][]int {
	return [][]int{make([]int, 8), make([]int, 8), make([]int, 8)}
}

func fill(g [][]int, n, v int) {
	//nu:work
	for y := range g {
		for x := range n {
			g[y][x] += v
		}
	}
}

func indexed(g [][]int, at []int) {
	//nu:work
	for y := range g {
		g[y][at[y]]++
	}
}

func guarded(g [][]int, stop []int) {
	//nu:work
	for y := range g {
		for x := range 9 {
			if x == stop[y] {
				break
			}
			g[y][x]++
		}
	}
}

func try(f func(g [][]int, v []int)) {
	defer func() { fmt.Println(recover()) }()
	f(grid(), []int{7, 7, 7})
}

func main() {
	try(func(g [][]int, _ []int) {
		for t := range 5 {
			if t == 3 {
				g[2] = g[2][:6]
			}
			fill(g, 8, t)
		}
	})
	try(func(g [][]int, _ []int) {
		for t := range 5 {
			fill(g, 8+t/3, t)
		}
	})
	try(func(g [][]int, at []int) {
		for t := range 5 {
			at[1] = 7 + t/3
			indexed(g, at)
		}
	})
	try(func(g [][]int, stop []int) {
		for t := range 5 {
			stop[1] = 7 + 2*(t/3)
			guarded(g, stop)
		}
	})
}
