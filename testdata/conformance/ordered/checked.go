// NU_CHECK compares a filter with plain Go, and finds the places from buckets that collide before the loop is left.
// conform: env NU_CHECK=1
// conform: launches 3
package main

import (
	"fmt"
	"strings"
)

func place(out, keys, next []int, stop int) (odd []int) {
	//nu:work
	for i, k := range keys {
		if i == stop {
			break
		}
		out[next[k]] = i
		next[k]++
		if k == 1 {
			odd = append(odd, i)
		}
	}
	return odd
}

func main() {
	keys, out := []int{0, 1, 0, 1, 0, 1}, make([]int, 6)
	fmt.Println(place(out, keys, []int{0, 3}, -1), out)
	fmt.Println(place(out, keys, []int{0, 2}, 4), out)
	defer func() {
		_, meeting, _ := strings.Cut(fmt.Sprint(recover()), "two meet at ")
		fmt.Println(meeting, out)
	}()
	place(out, keys, []int{1, 3}, -1)
}
