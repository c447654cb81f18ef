// Captured pointers and slices may be kept in local structs and arrays, and chosen at run time.
// conform: launches 4
package main

import "fmt"

type texture struct {
	name string
	pix  []uint8
	w    int
}

type sampler struct {
	tex   *texture
	calls int
}

func (s *sampler) at(x int) int {
	s.calls++
	return int(s.tex.pix[x%s.tex.w])
}

type scale struct{ by, plus int }

func main() {
	one, two := &texture{"one", []uint8{1, 2, 3}, 3}, &texture{"two", []uint8{50, 60}, 2}
	out := make([]int, 12)
	//nu:work
	for i := range out {
		s := sampler{tex: one}
		if i%3 == 0 {
			s.tex = two
		}
		out[i] = s.at(i) + s.at(i+1) + s.calls*1000 + len(s.tex.name)
	}
	fmt.Println(out)

	a, b := []int{1, 2, 3, 4}, []int{10, 20}
	//nu:work
	for i := range out {
		own := [3]int{i, -i, 7}
		rows := [][]int{a, b, own[:], nil}
		for _, v := range rows[i%4] {
			out[i] += v
		}
		if rows[i%4] == nil {
			out[i] = -1
		}
	}
	fmt.Println(out)

	var missing *scale
	present := &scale{3, 4}
	//nu:work
	for i := range out {
		p := missing
		if i%2 == 0 {
			p = present
		}
		if p != nil {
			out[i] = i*p.by + p.plus
		}
		if missing != nil {
			out[i] = missing.by
		}
	}
	fmt.Println(out)

	planes := [3][]float32{{1, 2}, {3, 4}, {5, 6}}
	sums := make([]float32, 2)
	//nu:work
	for i := range sums {
		for _, plane := range planes {
			sums[i] += plane[i]
		}
		sums[i] *= planes[i+1][i]
	}
	fmt.Println(sums, planes)
}
