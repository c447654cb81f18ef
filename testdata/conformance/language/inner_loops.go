// Inner loops keep Go's meaning when their index wraps, their bound moves, or their variable is shared by pointer.
// conform: launches 3
package main

import (
	"fmt"
	"math"
)

func wraps(out []int, top uint8, far int) {
	//nu:work
	for i := range out {
		n := 0
		for k := uint8(250); k <= top; k += 2 {
			if n++; n > 200+i {
				break
			}
		}
		for k := far - 3; k < far; k += 2 {
			if n += 1000; k < 0 {
				break
			}
		}
		for k := uint(i); k < 100; k-- {
			n += 100000
		}
		out[i] = n
	}
}

func bump(p *int) { *p++ }

func main() {
	out := make([]int, 9)
	wraps(out, 253, 10)
	fmt.Println(out)
	wraps(out, 255, math.MaxInt)
	fmt.Println(out)

	limit := []int{9, 9, 9, 9, 9, 9, 9, 9, 9}
	//nu:work
	for i := range out {
		s := 0
		for k := 0; k < limit[i]; k++ {
			limit[i] -= i % 3
			s++
		}
		for k := 0; k < 10; k++ {
			if k%4 == i%4 {
				bump(&k)
			}
			s = s*2 + k
		}
		//nu:inline
		for k := 1; k < 40; k *= 3 {
			s += k * i
		}
		//nu:inline
		for a := range 4 {
			//nu:inline
			for b := range a {
				s += a ^ b
			}
		}
		out[i] = s
	}
	fmt.Println(out, limit)
}
