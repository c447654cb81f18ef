// Range works over functions and strings, with break, continue and return through an iterator.
// conform: launches 3
package main

import (
	"fmt"
	"iter"
	"slices"
)

func evens(n int, cleaned *int) iter.Seq[int] {
	return func(yield func(int) bool) {
		for k := 0; k < n; k += 2 {
			if !yield(k) {
				break
			}
		}
		*cleaned++
	}
}

func firstOver(limit, n int) (at, cleaned int) {
	for k := range evens(n, &cleaned) {
		if k*k > limit {
			return k, cleaned + 100
		}
	}
	return -1, cleaned
}

func main() {
	table := []int{3, 1, 4, 1, 5, 9, 2, 6}
	out := make([]int, 40)
	//nu:work
	for i := range out {
		s, cleaned := 0, 0
	outer:
		for k, v := range slices.Backward(table) {
			for e := range evens(i, &cleaned) {
				if e == v {
					continue outer
				}
				if e > 20+k {
					break outer
				}
				s += e * v
			}
		}
		out[i] = s*100 + cleaned
	}
	fmt.Println(out)

	//nu:work
	for i := range out {
		at, cleaned := firstOver(i*3, i)
		out[i] = at*1000 + cleaned
	}
	fmt.Println(out)

	words := []string{"", "naïve", "日本語", "a\xffb", "plain", "\xe2\x82"}
	sums := make([]int, len(words))
	//nu:work
	for i, w := range words {
		for at, r := range w {
			sums[i] += at*7 + int(r)
		}
		switch w {
		case "plain", "other":
			sums[i] = -sums[i]
		}
		sums[i] += len(min(w, "m", words[1]))
	}
	fmt.Println(sums)
}
