// Headers with shifted tests, !=, constants of their own and variables declared earlier, at sizes where they are empty or wrap.
// conform: launches 14
package main

import "fmt"

func run(n, step int) {
	a := make([]int, 40)
	i, sum := -5, uint8(250)
	//nu:work
	for i = 1; i+step <= n; i, sum = i+step, sum+3 {
		a[i] = int(sum)
	}
	fmt.Println(i, sum)
	//nu:work
	for k, end, rest := 0, n/2, a[20:]; k != end; k++ {
		rest[k] += k
	}
	//nu:work
	for ; 0 < i-1; i -= 2 {
		a[i]++
	}
	fmt.Println(i)
	//nu:work
	for i = range a[:n] {
		a[i] *= 2
	}
	//nu:work
	for lo, hi := 0, n-1; n/2 > lo; lo, hi = 1+lo, hi-1 {
		a[lo], a[hi] = a[hi], a[lo]
	}
	//nu:work
	for b := uint8(n); b-9 < 5; b++ {
		a[b]--
	}
	fmt.Println(i, a)
}

func main() {
	run(0, 2)
	run(9, 2)
	run(12, 5)
	run(20, 1)
}
