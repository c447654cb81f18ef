// Counters of type int need no 64-bit atomics, whether there are few of them or many, and carry past 32 bits.
package main

import "fmt"

func tally(sums []int, keys []uint32) {
	//nu:work
	for i, k := range keys {
		sums[k%uint32(len(sums))] += i<<20 - 1<<30
	}
}

func main() {
	keys := make([]uint32, 30011)
	for i := range keys {
		keys[i] = uint32(i) * 2654435761 >> 7
	}
	for _, n := range []int{7, 20000} {
		sums := make([]int, n)
		tally(sums, keys)
		h := 0
		for _, s := range sums {
			h = h*31 + s
		}
		fmt.Println(sums[:3], h)
	}
}
