// The host takes over at the right iteration under any header, and for every way to leave.
package main

import "fmt"

func search(a []int, want int) (at uint16, seen int) {
	//nu:work
	for i := uint16(len(a) - 1); i >= 3; i -= 3 {
		seen++
		if a[i] == want {
			at = i
			goto found
		}
	}
	return 0, -seen
found:
	return at, seen
}

// copyUntilZero reads what it has written, if the slices overlap.
func copyUntilZero(to, from []int) int {
	//nu:work
	for i := range len(to) {
		if from[i] == 0 {
			return i
		}
		to[i] = from[i] - 1
	}
	return -1
}

func root(v int) int {
	if v < 0 {
		panic(fmt.Sprintf("negative: %d", v))
	}
	return v / 2
}

func main() {
	var table [5000]int
	for i := range table {
		table[i] = 900 + i
	}
	a := table[:]
	fmt.Println(search(a, 900+1999))
	fmt.Println(search(a, 900+2000))

	sum := 0
rounds:
	for limit := 0; limit < 9e6; limit += 3e6 {
		//nu:work
		for i, v := range table {
			if sum += v; sum > limit {
				fmt.Println(i, sum)
				sum = 0
				continue rounds
			}
		}
	}

	b := make([]int, 4000)
	fmt.Println(copyUntilZero(b, a), b[3999])
	fmt.Println(copyUntilZero(a[1:], a), a[899:903])

	defer func() { fmt.Println(recover(), b[2999:3002]) }()
	a[3000], a[3500] = -1, -2
	//nu:work
	for i := range b {
		b[i] = root(a[i])
	}
}
