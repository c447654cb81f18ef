// strconv allocates its result, and sorting recurses.
// conform: refuse
package main

import (
	"fmt"
	"slices"
	"strconv"
)

func main() {
	out := make([]int, 40)
	//nu:work
	for i := range out {
		row := []int{i, 3, 1}
		slices.Sort(row)                   // want
		out[i] = len(strconv.Itoa(row[0])) // want
	}
	fmt.Println(out)
}
