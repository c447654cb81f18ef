// Loops that a GPU reads through local memory, and triangular nests, at sizes that leave partial groups. Small enough for Oclgrind.
// conform: launches 8
package main

import (
	"fmt"
	"math"
)

func rough(n int) []float32 {
	s := make([]float32, n)
	for i := range s {
		s[i] = float32(math.Ldexp(float64(i*i%23-11)/7, i%13))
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

func main() {
	w, h := 37, 67
	src, dst := rough(w*h), rough(w*h)
	//nu:work
	for y := range h {
		for x := range w {
			dst[x*h+y] += src[y*w+x]
		}
	}
	show("transpose", dst)

	//nu:work
	for y := range h {
		for x := range w {
			var s float32
			for dy := -2; dy <= 2; dy++ {
				for dx := -2; dx <= 2; dx++ {
					s += src[min(max(y+dy, 0), h-1)*w+min(max(x+dx, 0), w-1)]
				}
			}
			dst[y*w+x] = s
		}
	}
	show("blur", dst)

	radius := 2
	//nu:work
	for y := radius; y < h-radius; y++ {
		for x := radius; x < w-radius; x++ {
			var s float32
			for dy := -radius; dy <= radius; dy++ {
				for dx := -radius; dx <= radius; dx++ {
					s = s/2 + src[(y-dy)*w+x+dx]
				}
			}
			dst[y*w+x] = s
		}
	}
	show("window", dst)

	n, dims := 70, 19
	table := make([]float32, n*n)
	//nu:work
	for i := range n {
		for j := i + 1; j < n; j++ {
			var s float32
			for k := range dims {
				d := src[i*dims+k] - src[j*dims+k]
				s += d * d
			}
			table[i*n+j] = s
		}
	}
	show("upper triangle", table)

	band := 9
	//nu:work
	for i := range n - band {
		for j := i; j < i+band; j++ {
			table[i*n+j] += float32(j)
		}
	}
	show("band", table)

	bodies, pull := src[:141], make([]float32, 141)
	//nu:work
	for i, here := range bodies {
		for j := range bodies {
			if j != i {
				pull[i] += bodies[j]*here - bodies[j]
			}
		}
	}
	show("all pairs", pull)

	//nu:work
	for i := range n {
		var state float32
		for k := range dims {
			state = state/2 + src[i*dims+k]
		}
		pull[i] = state
	}
	show("recurrence", pull)

	// These counts carry between the halves of an int.
	bins, keys := make([]int, 256), make([]uint8, 9001)
	for i := range keys {
		keys[i] = uint8(i * i)
	}
	//nu:work
	for i, k := range keys {
		bins[k] += (i - 3000) << 22
	}
	show("histogram", bins)
}
