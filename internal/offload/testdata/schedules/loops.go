// Package schedules has a loop for each optimisation, with what nugo explain must say about it.
package schedules

import (
	"image"
	"image/color"
	"math"
)

// Products are matrix products in three spellings.
func Products(c, a, b []float32, n int) {
	//nu:work
	for i := range n { // want "CPU: i, j in parallel\n  //nu:schedule cpu i(block=6 " "j(block=16 lanes=16 " "pack=a,b shift" "!checks that remain" "c: written; only copied back"
		for j := range n {
			var s float32
			for k := range n {
				s += a[i*n+k] * b[k*n+j]
			}
			c[i*n+j] = s
		}
	}
	//nu:work
	for i := range n { // want "moves outside" "stays in a register" "pack=a,b shift"
		for k := range n {
			for j := range n {
				c[i*n+j] += a[i*n+k] * b[k*n+j]
			}
		}
	}
	//nu:work
	//nu:dmine 1 1
	for i := range n { // want "CPU: i, j in parallel" "!lanes=" "!cpu i(block"
		for j := range n {
			for k := range n {
				c[i*n+j] += a[i*n+k] * b[k*n+j]
			}
		}
	}
}

// Stencils have guards, clamps and wrap-around.
func Stencils(dst, src []float32, w, h int, w32 int32) {
	//nu:work
	for y := range h { // want "apart from its interior" "!checks that remain"
		for x := range w {
			for dy := -1; dy <= 1; dy++ {
				if yy, xx := y+dy, x+dy; yy >= 0 && yy < h && xx >= 0 && xx < w {
					dst[y*w+x] += src[yy*w+xx]
				}
			}
		}
	}
	//nu:work
	for x := range w32 { // want "lanes=" "apart from its interior" "!checks that remain" "does not wrap" "may run tile by tile"
		dst[x] = src[(x+1)%w32] + src[max(x-1, 0)]
	}
	//nu:work
	for y := range h { // want "CPU: y in parallel" "runs in order: dst[y * w + x] may be the same element as dst[y * w + x - 1]"
		for x := 1; x < w; x++ {
			dst[y*w+x] += dst[y*w+x-1]
		}
	}
	//nu:work
	for x := range w { // want "cpu y(block=2) x("
		for y := range h {
			dst[y*w+x] = float32(math.Sqrt(float64(src[y*w+x])))
		}
	}
	//nu:work
	for y := range h { // want "lanes=" "!checks that remain"
		for x := 0; x <= y; x++ {
			dst[y*w+x] = src[y-x]
		}
	}
}

// Rows updates elements that belong to one iteration, though a division hides it.
func Rows(o, x []float32, n, k int) {
	//nu:work
	for i := range n { // want "!several iterations" "no two iterations update the same"
		for c := range k {
			o[i*k+c/2] += x[c]
		}
	}
	//nu:work
	//nu:permute i l j
	for i := range n { // want "//nu:permute at loops.go" "several iterations"
		for j := range n {
			for l := range k {
				o[l/2] += x[i*n+j]
			}
		}
	}
}

// Data has indices that only the device can check.
func Data(bins []int, out []float64, keys []uint8, at []int, rows [][]float64, img *image.Gray) (sum float64) {
	//nu:work
	for _, k := range keys { // want "private copies" "!checks that remain"
		bins[k]++
	}
	//nu:work
	for i, k := range at { // want "checks that remain: out[k] at loops.go:104\n"  "sum: a reduction" "apart from neighbouring loops: the host needs its reductions" "!tile by tile"
		sum += out[k] * float64(i)
	}
	//nu:work
	for i, row := range rows { // want "lanes=" "!several iterations"
		for j := range row {
			rows[i][j] += out[i]
		}
	}
	//nu:work
	for y := range img.Rect.Dy() { // want "lanes=" "!checks that remain"
		for x := range img.Rect.Dx() {
			img.SetGray(x, y, color.Gray{Y: uint8(x)})
		}
	}
	return sum
}

// Records have fields side by side, and sums that only some steps add to.
func Records(z, w []complex64, force, x []float64, next, cells []uint8, n int) {
	//nu:work
	for i := range z { // want "lanes="
		z[i] += w[i]
	}
	//nu:work
	for i := range force { // want "force[i] stays in a register" "lanes="
		for j := range x {
			if i != j {
				force[i] += 1 / (x[i] - x[j])
			}
		}
	}
	//nu:work
	for i := range n { // want "x[i * n + j - 1] comes in a register" "cpu i(block=4)"
		for j := 1; j < n; j++ {
			x[i*n+j] += x[i*n+j-1]
		}
	}
	//nu:work
	for i := 1; i < n-1; i++ { // want "cells[i] is read ahead of its branch"
		if s := cells[i-1] + cells[i+1]; s == 2 || s == 1 && cells[i] == 1 {
			next[i] = 1
		}
	}
}

func triangles(c, a, b []float64, n int) {
	//nu:work
	for i := range n { // want "CPU: i, j in parallel" "pack=a shift items=64 cache=2097152 flat" "on your word: c[j * n + i] at"
		for j := i; j < n; j++ {
			s := 0.0
			for k := range n {
				s += a[k*n+i] * a[k*n+j]
			}
			c[i*n+j], c[j*n+i] = s, s
		}
	}
	//nu:work
	for i := range n { // want "cpu i(block=3) j(block=16 lanes=16) shift" "!on your word"
		for j := range n {
			s := 0.0
			for k := range i + 1 {
				s += a[i*n+k] * b[k*n+j]
			}
			c[i*n+j] = s
		}
	}
}
