// Host code that reaches the device's slices without naming them.
//
// conform: launches 50
package main

import (
	"fmt"
	"slices"
	"sync/atomic"
)

func namedResult(a []int64, fail bool) (count int64) {
	for range 3 {
		//nu:work
		for i := range a {
			atomic.AddInt64(&count, a[i])
		}
	}
	if fail {
		return -1
	}
	return
}

func loopVariable() [8]int {
	for sums, t := [8]int{}, 0; ; t++ {
		if t == 3 {
			return sums
		}
		//nu:work
		for i := range 8 {
			sums[i] += i
		}
	}
}

type point struct{ x, y int }

func (p point) sum() int { return p.x + p.y }

// aliases looks only at odd steps, so that each look follows a launch that nothing else has waited for.
func aliases(a []point) (s int) {
	embedded, field, array := struct{ *point }{&a[1]}, &a[2].x, (*[2]point)(a)
	seen, sent, sum := map[point]bool{}, make(chan int, 1), a[0].sum
	defer func() { s += a[0].x; fmt.Println(recover(), seen, <-sent, sum()) }()
	t := 0
steps:
	for ; ; t++ {
		//nu:work
		for i := range a {
			a[i].x++
			a[i].y += 2
		}
		switch t {
		case 1:
			s += embedded.x
		case 3:
			sum = embedded.sum
		case 5:
			*field = 7
		case 7:
			s += array[1].y
		case 9:
			seen[*embedded.point] = true
		case 11:
			select {
			case sent <- embedded.y:
			default:
			}
		case 13:
			for p := range slices.Values(a) {
				if s += p.x; p.y > 0 {
					continue steps
				}
			}
		case 15:
			t++
			goto steps
		case 17:
			switch *embedded.point {
			case point{18, 36}:
				s += 1000
			}
		case 19:
			for embedded.x = range 3 {
			}
		case 21:
			len := func([]point) int { return a[0].x }
			s += len(a)
		case 23:
			s += any(*array).([2]point)[0].x
		case 25:
			for range slices.Values(a[:1]) {
				defer func() { s += 3 * a[1].x }()
			}
		case 45:
			s /= t - 45
		}
	}
}

func main() {
	fmt.Println(namedResult([]int64{1, 2, 3}, true), namedResult([]int64{1, 2, 3}, false), loopVariable())
	a := make([]point, 4)
	fmt.Println(aliases(a), a)
}
