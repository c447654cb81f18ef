// Nests with an interior and edges: clamped, tiled and three-dimensional. Small enough for Oclgrind.
// conform: launches 4
package main

import "fmt"

func main() {
	const depth = 3
	w, h := 70, 19
	src, dst := ramp[uint8](w*h), make([]uint8, w*h)
	//nu:work
	for y := range h {
		for x := range w {
			dst[y*w+x] = uint8((int(src[y*w+max(x-1, 0)]) + int(src[min(y+1, h-1)*w+x])) / 2)
		}
	}
	a, b := ramp[float32](w*h), make([]float32, w*h)
	//nu:work
	for y := 1; y < h-1; y++ {
		for x := 1; x < w-1; x++ {
			for d := -1; d <= 1; d++ {
				b[y*w+x] += a[(y+d)*w+x-d]
			}
		}
	}
	//nu:work
	//nu:tile 8 8
	for y := range h {
		for x := range w {
			a[x*h+y] = b[y*w+x]
		}
	}
	box := make([]int32, depth*w*h)
	//nu:work 2 2 8
	for z := range depth {
		for y := range h {
			for x := range w {
				box[(z*h+y)*w+x] = int32(z) * int32(dst[y*w+x])
			}
		}
	}
	fmt.Println(dst, a, box)
}

// ramp returns n small whole numbers, which add and multiply exactly.
func ramp[T uint8 | int32 | int | float32 | float64](n int) []T {
	s := make([]T, n)
	for i := range s {
		s[i] = T(i * 7 % 11)
	}
	return s
}
