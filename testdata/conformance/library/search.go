// sort.Search takes a function literal; slices and cmp are generic.
package main

import (
	"cmp"
	"fmt"
	"slices"
	"sort"
)

func main() {
	squares := make([]int, 40)
	for i := range squares {
		squares[i] = i * i
	}
	out := make([][4]int, 100)
	//nu:work
	for i := range out {
		at := sort.Search(len(squares), func(k int) bool { return squares[k] >= 7*i })
		row := []int{i % 3, i % 5, i % 7}
		slices.Reverse(row)
		out[i] = [4]int{at, slices.Index(squares, i), slices.IndexFunc(row, func(v int) bool { return v > 1 }), cmp.Compare(row[0], row[2])}
	}
	fmt.Println(out)
}
