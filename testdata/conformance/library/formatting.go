// strconv allocates its result.
// conform: refuse
package main

import (
	"fmt"
	"strconv"
)

func main() {
	out := make([]int, 40)
	//nu:work
	for i := range out {
		row := []int{i, 3, 1}
		out[i] = len(strconv.Itoa(row[0])) // want
	}
	fmt.Println(out)
}
