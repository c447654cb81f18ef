// Rows whose lengths come from data, searches, histograms and guarded windows, as a GPU's groups take them. Small enough for Oclgrind.
// conform: launches 6
package main

import (
	"fmt"
	"math"
)

// rough returns numbers whose sums depend on their order.
func rough(n int) []float32 {
	s := make([]float32, n)
	for i := range s {
		s[i] = float32(math.Ldexp(float64(i*i%23-11)/7, i%13))
	}
	return s
}

func show[T float32 | int32](name string, s []T) {
	var sum float64
	for i, v := range s {
		sum += float64(i%7+1) * float64(v)
	}
	fmt.Println(name, sum)
}

func segments(last int) {
	defer func() { fmt.Println(recover()) }()
	y, at := rough(35), make([]int, 36)
	for i := range y {
		at[i+1] = at[i] + i*i%170
	}
	v := rough(at[35])
	at[35] += last
	//nu:work
	for i := range y {
		for k := at[i]; k < at[i+1]; k++ {
			y[i] += v[k]
		}
	}
	show("segments", y)
}

func main() {
	segments(0)
	segments(1 << 60)

	const rows, width = 9, 70
	a, best, counts := rough(rows*width), make([]int32, rows), make([]int32, 4*rows)
	//nu:work
	for i := range best {
		row, at := a[i*width:][:width], 0
		for j, v := range row {
			if v > row[at] {
				at = j
			}
		}
		for _, v := range row {
			counts[4*i+int(math.Float32bits(v)&3)]++
		}
		best[i] = int32(at)
	}
	show("best", best)
	show("counts", counts)

	points, centres, dims := rough(70*5), rough(3*5), 5
	least := make([]float32, 70)
	//nu:work
	for i := range least {
		for c := range len(centres) / dims {
			var s float32
			for d := range dims {
				s += points[i*dims+d] * centres[c*dims+d]
			}
			least[i] = min(least[i], s)
		}
	}
	show("least", least)

	w, h, reach := 35, 33, 1
	src, dst := rough(w*h), make([]float32, w*h)
	//nu:work
	for y := range h {
		for x := range w {
			var s float32
			for dx := -reach; dx <= reach; dx++ {
				if x+dx >= 0 && x+dx < w && y > 0 {
					s += src[(y-1)*w+x+dx]
				}
			}
			dst[y*w+x] = s
		}
	}
	show("window", dst)

	// No two iterations meet here, so each sum must have Go's bits.
	order, sums := []int32{3, 1, 4, 0, 2, 8, 7, 5, 6}, rough(rows)
	//nu:work
	for i, to := range order {
		for j := range width {
			sums[to] += a[i*width+j]
		}
	}
	show("own", sums)
}
