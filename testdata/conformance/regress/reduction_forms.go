// A reduction's operand stays whole, a selection may keep a struct, and a flag in memory loses no update.
// conform: launches 3
package main

import "fmt"

type cell struct{ row, col int }

func main() {
	x, mean := make([]float64, 1000), 1e17
	for i := range x {
		x[i] = mean + float64(i%7*16)
	}
	sum := 1.0
	//nu:work
	for _, v := range x {
		sum = sum + (v - mean + 1)
	}
	best, at := 0.0, cell{}
	//nu:work
	for i, v := range x {
		if v >= best {
			best, at = v, cell{i / 10, i % 10}
		}
	}
	fmt.Println(sum, best, at)

	marks := make([]int8, 9)
	// The Go compiler evaluates first what an earlier store of the same assignment might change.
	defer func() { fmt.Println(recover()) }()
	//nu:work
	for i := range 9 {
		marks[i], sum = int8(x[i+997]), sum+x[:3][i]
	}
}
