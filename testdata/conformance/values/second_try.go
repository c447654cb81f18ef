// A launch that is taken back leaves alone what another goroutine writes between the loop's own elements.
// Rows that a loop makes do not replace the old ones while another name may still read those.
// conform: launches 5
package main

import (
	"fmt"
	"sync/atomic"
)

func depth(n int) int {
	if n == 0 {
		return 0
	}
	return depth(n-1) + 1
}

// beside calls step all the while that loop runs, and reports whether counter has kept up with the calls.
func beside(step func(), counter func() int, loop func()) bool {
	var stop atomic.Bool
	calls := make(chan int)
	go func() {
		n := 0
		for ; !stop.Load(); n++ {
			step()
		}
		calls <- n
	}()
	loop()
	stop.Store(true)
	return <-calls == counter()
}

type cell struct {
	name        string
	mine, other int
}

func rebuild(dst, src [][]int) {
	//nu:work
	for i := range dst {
		row := make([]int, 2)
		row[0], row[1] = src[i][1], src[i][0]+len(src[i])
		dst[i] = row
	}
}

func main() {
	const n = 200
	flat, rows, cells := make([]int, 2*n), make([][]int, n), make([]*cell, n)
	for i := range n {
		rows[i], cells[i] = []int{i, 0}, &cell{mine: i}
	}
	var visits int64
	fmt.Println(beside(func() { flat[7]++ }, func() int { return flat[7] }, func() {
		//nu:work
		for i := range n {
			flat[2*i] += depth(i)
		}
	}), flat[2*n-2], flat[6])
	fmt.Println(beside(func() { rows[3][1]++; atomic.AddInt64(&visits, 1) }, func() int { return rows[3][1] }, func() {
		//nu:work
		for i, row := range rows {
			atomic.AddInt64(&visits, 1)
			row[0] += depth(i)
		}
	}), rows[n-1], rows[3][0], visits-int64(rows[3][1]))
	fmt.Println(beside(func() { cells[3].other++ }, func() int { return cells[3].other }, func() {
		//nu:work
		for i, c := range cells {
			c.mine += depth(i)
		}
	}), cells[n-1].mine, cells[3].mine)

	a, b := [][]int{{1, 2, 9}, {3, 4}}, make([][]int, 2)
	rebuild(b, a)
	rebuild(a, a)
	fmt.Println(a, b)
}
