// No update of a shared element is lost, however it is spelt or reached.
// conform: launches 4
package main

import "fmt"

type moments struct {
	n   int32
	sum [2]int64
}

func (m moments) plus(v int) moments {
	return moments{m.n + 1, [2]int64{m.sum[0] + int64(v), m.sum[1] - 1}}
}

func main() {
	const n = 400_000
	keys, label := make([]int, n), make([]int, n)
	for i := range keys {
		keys[i] = i * i % 1009
	}
	left, right, total := make([]int, 3), make([]int, 3), 0
	//nu:work
	for _, k := range keys {
		bins := left
		if k%2 == 1 {
			bins = right
		}
		bins[k%3] += k
		own := 0
		p := &own
		if k > 500 {
			p = &total
		}
		*p++
	}
	fmt.Println(left, right, total)

	counts, top := make([]int32, 4), make([]float32, 4)
	//nu:work
	for i, k := range keys {
		label[i] = k % 4
		counts[label[i]] = counts[label[i]] + 1
		top[label[i]] = max(top[label[i]], float32(k))
	}
	fmt.Println(counts, top)

	//nu:work
	for _, k := range keys {
		for w, step := range [...]int32{0, 1, 0, 2} {
			counts[(k+w)%4] += step
		}
	}
	fmt.Println(counts)

	stats := make([]moments, 2)
	//nu:work
	for _, k := range keys {
		stats[k%2] = stats[k%2].plus(k)
	}
	fmt.Println(stats)
}
