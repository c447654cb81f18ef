// A pointer made with unsafe sees what the device wrote.
package main

import (
	"fmt"
	"unsafe"
)

func main() {
	a, s := make([]int, 8), 0
	pair := (*struct{ x, y int })(unsafe.Pointer(&a[0]))
	for t := range 6 {
		//nu:work
		for i := range a {
			a[i]++
		}
		if t%2 == 1 {
			s += pair.y
		}
	}
	fmt.Println(s, a)
}
