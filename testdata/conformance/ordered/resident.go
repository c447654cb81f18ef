// The phases of a counting sort share what they take to the device, and leave it there for the next loop.
// conform: megabytes 1.5
package main

import "fmt"

func main() {
	const n = 100_000
	keys, sorted, next := make([]int32, n), make([]int32, n), make([]int32, 10)
	for i := range keys {
		keys[i] = int32(i * 7 % 10)
	}
	for k := range next {
		next[k] = int32(k * n / 10)
	}
	//nu:work
	for i, k := range keys {
		sorted[next[k]] = int32(i)
		next[k]++
	}
	sum := 0
	//nu:work
	for i, at := range sorted {
		sum += i ^ int(keys[at])
	}
	fmt.Println(sum, next)
}
