// Loops as people write them, which sum into memory, walk columns, wrap around or have triangular bounds, give Go's bits.
// conform: launches 30
package main

import (
	"fmt"
	"hash/crc32"
)

func ikj(c, a, b []float32, n int) {
	//nu:work
	for i := range n {
		for k := range n {
			aik := a[i*n+k]
			for j := range n {
				c[i*n+j] += aik * b[k*n+j]
			}
		}
	}
}

func rows(c, a, b [][]float32) {
	//nu:work
	for i := range c {
		for j := range c[i] {
			for k := range b {
				c[i][j] += a[i][k] * b[k][j]
			}
		}
	}
}

func gram(c, a []float32, n int) {
	//nu:work
	for i := range n {
		for j := 0; j <= i; j++ {
			for k := range n {
				c[i*n+j] += a[i*n+k] * a[j*n+k]
			}
		}
	}
}

func eliminate(a []float32, n int) {
	for k := range n {
		//nu:work
		for i := k + 1; i < n; i++ {
			f := a[i*n+k] / (a[k*n+k] + 100)
			for j := k + 1; j < n; j++ {
				a[i*n+j] -= f * a[k*n+j]
			}
		}
	}
}

func torus(dst, src []float32, n int32) {
	//nu:work
	for y := range n {
		for x := range n {
			dst[y*n+x] = src[y*n+(x+1)%n] + src[y*n+(x+n-1)%n] - src[(y+1)%n*n+x]
		}
	}
}

func padded(dst, src []float32, n, r int) {
	//nu:work
	for i := range dst {
		x, y := i%n, i/n
		var s float32
		for dx := -r; dx <= r; dx++ {
			if x+dx >= 0 && x+dx < n {
				s += src[y*n+x+dx]
			}
		}
		dst[i] = s
	}
}

func columns(sums, a []float32, n int) {
	//nu:work
	for j := range n {
		for i := range n {
			sums[j] += a[i*n+j]
		}
	}
}

func grid(flat []float32, n int) (g [][]float32) {
	for i := range n {
		g = append(g, flat[i*n:(i+1)*n])
	}
	return g
}

func main() {
	for _, n := range []int{1, 5, 33, 71} {
		fill := func(seed int) []float32 {
			s := make([]float32, n*n)
			for i := range s {
				s[i] = float32((i*seed+7)%101)/37 - 1
			}
			return s
		}
		a, b := fill(13), fill(29)
		for _, run := range []func(c []float32){
			func(c []float32) { ikj(c, a, b, n) },
			func(c []float32) { rows(grid(c, n), grid(a, n), grid(b, n)) },
			func(c []float32) { gram(c, a, n) },
			func(c []float32) { eliminate(c, n) },
			func(c []float32) { torus(c, a, int32(n)) },
			func(c []float32) { padded(c, a, n, 2) },
			func(c []float32) { columns(c, a, n) },
			func(c []float32) { ikj(c, c, b, n) },
		} {
			c := fill(3)
			run(c)
			fmt.Printf("%08x ", crc32.ChecksumIEEE(fmt.Append(nil, c)))
		}
		fmt.Println(n)
	}
}
