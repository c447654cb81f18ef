// Memory of run-time size: appends, lists, buffers that are reused, rows made inside, and sizes that outgrow an iteration's room.
// conform: launches 9
package main

import (
	"fmt"
	"slices"
)

type link struct {
	value int
	next  *link
}

// grow changes its input in place, so a second try must start from what there was.
func grow(a []int, size int) {
	//nu:work
	for i := range a {
		a[i] += 7
		t := make([]int32, size+a[i]%3)
		for k := range t {
			t[k] += int32(k)
		}
		a[i] += int(t[len(t)-1])
	}
}

func factors(n int) []int {
	out := make([]int, n)
	//nu:work
	for i := range out {
		var found []int
		var buckets [3][]int
		for d := 1; d <= i; d++ {
			if i%d == 0 {
				found, buckets[d%3] = append(found, d), append(buckets[d%3], d, -1)
			}
		}
		if found = append(found, buckets[1]...); len(found) > 2 {
			found = append(found[:1], found[2:]...)
		}
		slices.Reverse(found)
		for _, f := range found {
			out[i] = out[i]*3 + f
		}
		var head *link
		for k := range i {
			head = &link{k * k, head}
		}
		for ; head != nil; head = head.next {
			out[i] ^= head.value
		}
	}
	return out
}

func prefixed(prefix []int, n int) []int {
	out := make([]int, n)
	//nu:work
	for i := range out {
		all := append(prefix, i)
		out[i] = all[0] + all[len(all)-1]
	}
	return out
}

func reused(n, width int) []int {
	out, odd := make([]int, n), make([]int, 0, 4)
	var squares [6]int
	//nu:work
	for i := range out {
		odd = odd[:0]
		for k := range width {
			if (i+k)%2 == 1 {
				odd = append(odd, k)
			}
		}
		for k := range squares {
			squares[k] = (i + k) * (i + k)
		}
		out[i] = len(odd)*1000 + squares[i%6]
	}
	return out
}

// stale reads what an earlier iteration has left in the buffer.
func stale(n int) []int {
	out, buffer := make([]int, n), make([]int, 4)
	//nu:work
	for i := range out {
		for k := range 4 - i%4 {
			buffer[k] = i + k
		}
		out[i] = buffer[i*i%4]
	}
	return out
}

func triangle(n, w int) [][]int {
	rows := make([][]int, n)
	//nu:work
	for i := 0; i < n; i++ {
		row := make([]int, i*w+1, 2*w*n)
		for k := range row {
			row[k] = i + k
		}
		rows[i] = row
	}
	return rows
}

func main() {
	a := []int{1, 2, 3, 4, 5}
	for _, size := range []int{3, 5000, 3, 400000} {
		grow(a, size)
	}
	fmt.Println(a, factors(25), reused(8, 11))
	spare := make([]int, 2, 3)
	fmt.Println(prefixed(spare[:2:2], 4), prefixed(spare, 4), spare[:3])
	rows := triangle(4, 2)
	fmt.Println(rows, cap(rows[3]))
	fmt.Println(stale(9))
	defer func() { fmt.Println(recover()) }()
	grow(a, -9)
}
