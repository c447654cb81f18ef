// Iterations that a GPU gives to teams of work-items, at sizes that leave partial groups and runs. Small enough for Oclgrind.
// conform: launches 16
package main

import (
	"fmt"
	"math"
)

// whole returns small whole numbers, whose sums are exact in any order.
func whole(n int) []float32 {
	s := make([]float32, n)
	for i := range s {
		s[i] = float32(i*i%23 - 11)
	}
	return s
}

// rough returns numbers whose sums depend on their order.
func rough(n int) []float32 {
	s := whole(n)
	for i := range s {
		s[i] = float32(math.Ldexp(float64(s[i])/7, i%13))
	}
	return s
}

func show[T float32 | int](name string, s []T) {
	var sum float64
	for i, v := range s {
		sum += float64(i%7+1) * float64(v)
	}
	fmt.Println(name, sum)
}

func normalize(a []float32, rows, width int) {
	//nu:work
	for r := range rows {
		row := a[r*width:][:width]
		top, sum := row[0], float32(0)
		for _, v := range row {
			top = max(top, v)
		}
		for i, v := range row {
			row[i] = v - top
			sum += row[i]
		}
		for i := range row {
			row[width-1-i] *= sum
		}
	}
}

func search(at []int, best, a []float32, width int) {
	//nu:work
	for r := range at {
		least, where, count := float32(100), -1, 0
		for k := range width {
			v := a[r*width+k]
			if v < least {
				least, where = v, k
			}
			if v > 0 {
				count++
			}
		}
		best[r], at[r] = least, where*1000+count
	}
}

func columns(y, a, x []float32) {
	n := len(y)
	//nu:work fastmath
	for j := range n {
		s := y[j]
		for i := range x {
			s += a[i*n+j] * x[i]
		}
		y[j] = s
	}
}

func energy(a []float32, rows, width int) (total int) {
	//nu:work
	for r := range rows {
		s := 0
		for k := range width {
			s += int(a[r*width+k])
		}
		total += s * s
	}
	return total
}

// sparse multiplies by a matrix with empty rows and long ones, one of whose columns may be out of range.
func sparse(rows, wrong int) {
	defer func() { fmt.Println("sparse", recover()) }()
	start := make([]int32, rows+1)
	for i := range rows {
		start[i+1] = start[i] + int32(i*i%71)
	}
	val, col, x, y := rough(int(start[rows])), make([]int32, start[rows]), rough(50), make([]float32, rows)
	for k := range col {
		col[k] = int32(k % 50)
	}
	col[900], col[3300] = int32(wrong), int32(2*wrong)
	//nu:work
	for i := range y {
		var s float32
		for k := start[i]; k < start[i+1]; k++ {
			s += val[k] * x[col[k]]
		}
		y[i] = s
	}
	show("sparse", y)
}

// jagged multiplies by rows of their own, some of which may be short.
func jagged(rows, width, short int) {
	defer func() { fmt.Println("jagged", recover()) }()
	a, x, y := make([][]float32, rows), rough(width), make([]float32, rows)
	for i := range a {
		a[i] = rough(width - short*(i%5))
	}
	//nu:work
	for i := range y {
		var s float32
		for j := range x {
			s += a[i][j] * x[j]
		}
		y[i] = s
	}
	show("jagged", y)
}

func main() {
	sparse(141, 7)
	sparse(141, 60)
	jagged(35, 139, 0)
	jagged(35, 139, 20)
	for _, size := range [][2]int{{2, 601}, {35, 139}, {37, 5}} {
		rows, width := size[0], size[1]
		a := rough(rows * width)
		normalize(a, rows, width)
		show("normalize", a)
		at, best := make([]int, rows), make([]float32, rows)
		search(at, best, whole(rows*width), width)
		show("search", at)
		show("least", best)
		y := whole(rows)
		columns(y, whole(rows*width), whole(width))
		show("columns", y)
		fmt.Println("energy", energy(whole(rows*width), rows, width))
	}
}
