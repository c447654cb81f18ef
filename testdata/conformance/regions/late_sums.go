// Sums that the host only computes with stay on the device. The numbers are whole, so that no sum depends on its order.
// conform: launches 100
// conform: waits 80
package main

import (
	"fmt"
	"math"
	"slices"
)

type real interface{ ~float32 | ~float64 }

func dot[T real](a, b []T) (s T) {
	//nu:work
	for i := range a {
		s += a[i] * b[i]
	}
	return
}

// mark leaves every bit of by in out.
func mark[T real](out []T, by T) {
	//nu:work
	for i := range out {
		out[i] = out[i]/2 + by
	}
}

func norm(a []float64) float64 { return math.Sqrt(dot(a, a)) }

func ramp[T real](n int) []T {
	a := make([]T, n)
	for i := range a {
		a[i] = T(i%7 - 2)
	}
	return a
}

const n = 1 << 16

func arithmetic(steps int) {
	a, f, out, small := ramp[float64](n), ramp[float32](n), make([]float64, n), make([]float32, n)
	first := dot(a, a)
	var total float64
	for t := range steps {
		rr := dot(a[t:], a)
		alpha := 3 / (rr - float64(t))
		mark(out, -alpha)
		mark(out, norm(a[t:])/7)
		q := dot(f[t:], f) / 3
		q -= 0.25
		q *= float32(alpha)
		mark(small, -(q + 1))
		mark(out, float64(q)*first)
		total += rr
		total /= 1.5
	}
	fmt.Println(first, total, out[9], small[9])
}

// Every other use of a late value sees Go's.
func uses(steps int) (last float64) {
	a, out, seen := ramp[float64](n), make([]float64, n), map[float64]int{}
	for t := range steps {
		var s float64
		if t%3 == 0 {
			s = dot(a[t:], a)
		}
		mark(out, s)
		x, y := s, dot(a[:n-t], a)
		x, y = y, x
		mark(out, x-y)
		dot(a, a)
		out[int(s)&1023] += 5
		s = 2
		mark(out, s)
		s = dot(a[1:], a)
		mark(out[:3], s) // too small for the device
		switch s = dot(a[2:], a); {
		case s > 0:
			seen[s]++
		}
		last = dot(a, a) + s
		var again = last
		//nu:work
		for i := range a {
			again += a[i]
		}
		mark(out, again)
	}
	for v := range slices.Values(out[:2]) {
		last += v
	}
	fmt.Println(seen, out[2], out[5])
	return
}

func deferring(a []float64) (s float64) {
	defer func() { s += dot(a[1:], a) }()
	r := dot(a, a)
	mark(make([]float64, n), r)
	return r
}

func main() {
	arithmetic(70)
	fmt.Println(uses(7), deferring(ramp[float64](n)))
}
