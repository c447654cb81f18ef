// What Go evaluates only for some values of a reduction's variable does not panic when Go would not.
// conform: launches 4
package main

import "fmt"

func all(table, at []int) bool {
	ok := true
	//nu:work
	for _, k := range at {
		ok = ok && table[k] > 0
	}
	return ok
}

func labelOfBest(score []float64, labels []string, ids []int, use []bool) (best float64, id int, where [2]int) {
	var row int
	//nu:work
	for i, v := range score {
		if use[i] && v >= best && len(labels) > 0 {
			id, row = ids[i], i
			best = v
		}
	}
	return best, id, [2]int{row, len(labels)}
}

func main() {
	fmt.Println(all([]int{1, 2, 3}, []int{0, 1, 2, 1}), all([]int{1, -2, 3}, []int{0, 1, 99, 2}))
	score, use := []float64{1, 7, 7, 9, 3, 2}, []bool{true, true, true, false, true, true}
	fmt.Println(labelOfBest(score, []string{"x"}, []int{10, 11, 12, 13, 14, 15}, use))
	fmt.Println(labelOfBest(score, []string{"x"}, []int{10, 11, 12}, use))

	z := []complex128{1 + 1i, 2, -1i, 0.5 + 0.5i}
	sum, product := 1i, complex(2, 0)
	lo, hi, mask, n := 99, -99, ^uint8(0), 0
	//nu:work
	for i, v := range z {
		sum -= v
		product *= v
		lo, hi = min(lo, i-2, 5), max(i*i, hi)
		mask &^= 1 << i
		n = i + n - 1 + 2*i
	}
	fmt.Println(sum, product, lo, hi, mask, n)
}
