// Rows of every length, at every alignment, give Go's bits: with overlapping blocks at their ends, fields stored together, and sums held in registers.
// conform: launches 100
package main

import (
	"fmt"
	"hash/crc32"
)

func blur(dst, src []float32, w, h, margin int) {
	//nu:work
	for y := 1; y < h-1; y++ {
		for x := margin; x < w-1; x++ {
			dst[y*w+x] = src[y*w+x-1] + src[y*w+x+1] - src[(y-1)*w+x]*src[(y+1)*w+x]
		}
	}
}

func relax(now, before []float32, w, h, margin int) {
	//nu:work
	for y := range h {
		for x := margin; x < w-1; x++ {
			now[y*w+x] = before[y*w+x-1] + before[y*w+x+1] - now[y*w+x]
		}
	}
}

func rotate(dst, src []float32) {
	//nu:work
	for i := range len(dst) / 3 {
		dst[3*i+2] = src[3*i] + src[3*i+1]
		dst[3*i] = src[3*i+2] - dst[3*i+1]
		dst[3*i+1] = src[3*i] * 0.5
	}
}

// Most elements of sum do not exist, and are never reached.
func gather(sum, weight, src []float32) {
	//nu:work
	for i, limit := range weight {
		for _, v := range src {
			if v < limit {
				sum[i] += v
			}
		}
	}
}

func scan(a []float32, w, h int) {
	//nu:work
	for y := range h {
		for x := 1; x < w; x++ {
			a[y*w+x] += a[y*w+x-1] * 0.5
		}
	}
}

// The second test keeps the third in range only through the data.
func flags(dst, src []float32) {
	//nu:work
	for i := range dst {
		v := float32(0)
		if src[i] > 0 && src[i+1] > 0.5 {
			v = 1
		}
		dst[i] = v
	}
}

func main() {
	const h = 6
	for _, w := range []int{2, 3, 9, 10, 11, 17, 26, 41, 66, 67, 72, 130, 259, 264, 301} {
		a, b, weight := make([]float32, w*h), make([]float32, w*h), make([]float32, w*h)
		for i := range a {
			a[i], b[i], weight[i] = float32(i*7%23)/11, float32(i*5%17)/13, -1
		}
		show := func(name string, s []float32) { fmt.Println(w, name, crc32.ChecksumIEEE(fmt.Append(nil, s))) }
		for margin := 1; margin < 9; margin += 3 {
			blur(b, a, w, h, margin)
			relax(b, a, w, h, margin)
			show("stencils", b)
		}
		rotate(b, a)
		rotate(a, a)
		show("rotate", append(a, b...))
		copy(weight, a[:w])
		gather(b[:w], weight, a[:w])
		gather(b, weight, a[:w])
		scan(b, w, h)
		show("sums", b)
		flags(weight[1:], a)
		a[len(a)-1] = 0
		flags(b, a)
		show("flags", append(b, weight...))
	}
}
