// Ordered loops over interfaces, package variables, type parameters, an index declared earlier, a nu.Array and an array of buckets.
package main

import (
	"fmt"

	"github.com/nugo-gpu/nugo/runtime/nu"
)

type shape interface{ area() int }
type sq struct{ s int }
type rc struct{ w, h int }

func (s sq) area() int  { return s.s * s.s }
func (r *rc) area() int { return r.w * r.h }

var total int
var picked []int32

func cum[T int | uint8](a []T) (s T) {
	//nu:work
	for i := range a {
		s += a[i]
		a[i] = s
	}
	return s
}

func main() {
	var shapes []shape
	for i := range 3000 {
		if i%3 == 0 {
			shapes = append(shapes, sq{i % 11})
		} else {
			shapes = append(shapes, &rc{i % 5, i % 7})
		}
	}
	//nu:work
	for i, s := range shapes {
		total += s.area()
		if s.area() > 90 {
			picked = append(picked, int32(i+total))
		}
	}
	fmt.Println(total, picked)
	a := make([]int, 5000)
	for i := range a {
		a[i] = i % 13
	}
	fmt.Println(cum(a), a[777], cum([]uint8{200, 100, 3}))
	i := 5
	//nu:work
	for ; i < len(a); i++ {
		if a[i] > 20000 {
			break
		}
		if a[i] < 0 {
			panic("negative")
		}
	}
	fmt.Println(i)
	arr := nu.Wrap(a)
	s := 0
	//nu:work
	for k, v := range arr.Read() {
		if s += v & 3; s > 4000 {
			fmt.Println(k, s)
			break
		}
	}
	var pos [4]int
	out := make([]int, len(a))
	//nu:work
	for k := 0; k < len(a); k++ {
		out[k] = pos[a[k]&3]
		pos[a[k]&3]++
	}
	fmt.Println(pos, out[4990:])
}
