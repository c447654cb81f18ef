package main

import "math"

// The workloads here are several loops in a row.

// pluck moves a string whose ends are fixed. Its steps are short.
func pluck(now, before []float64, steps int) {
	for range steps {
		//nu:work
		for i := 1; i < len(now)-1; i++ {
			before[i] = 2*now[i] - before[i] + 0.25*(now[i-1]-2*now[i]+now[i+1])
		}
		now, before = before, now
	}
}

// acoustic advances sound on a staggered grid, with three loops in each step.
func acoustic(p, u, v []float32, n, steps int) {
	for range steps {
		//nu:work
		for y := range n {
			for x := 1; x < n; x++ {
				u[y*n+x] -= 0.5 * (p[y*n+x] - p[y*n+x-1])
			}
		}
		//nu:work
		for y := 1; y < n; y++ {
			for x := range n {
				v[y*n+x] -= 0.5 * (p[y*n+x] - p[(y-1)*n+x])
			}
		}
		//nu:work
		for y := range n - 1 {
			for x := range n - 1 {
				p[y*n+x] -= 0.5 * (u[y*n+x+1] - u[y*n+x] + v[(y+1)*n+x] - v[y*n+x])
			}
		}
	}
}

// diffuse spreads heat over a plate that is larger than the caches.
func diffuse(a, b []float32, n, steps int) {
	for range steps {
		//nu:work
		for y := 1; y < n-1; y++ {
			for x := 1; x < n-1; x++ {
				b[y*n+x] = 0.2 * (a[y*n+x] + a[(y-1)*n+x] + a[(y+1)*n+x] + a[y*n+x-1] + a[y*n+x+1])
			}
		}
		a, b = b, a
	}
}

// solve takes steps of conjugate gradients on a screened Poisson problem. Each loop is in a function of its own.
func solve(x, r, p, q []float64, n, steps int) {
	rr := dot(r, r)
	for range steps {
		apply(q, p, n)
		alpha := rr / dot(p, q)
		addScaled(x, p, alpha)
		addScaled(r, q, -alpha)
		next := dot(r, r)
		scaleAndAdd(p, r, next/rr)
		rr = next
	}
}

func apply(q, p []float64, n int) {
	//nu:work
	for y := 1; y < n-1; y++ {
		for x := 1; x < n-1; x++ {
			q[y*n+x] = 4.01*p[y*n+x] - p[(y-1)*n+x] - p[(y+1)*n+x] - p[y*n+x-1] - p[y*n+x+1]
		}
	}
}

func addScaled(y, x []float64, by float64) {
	//nu:work
	for i := range y {
		y[i] += by * x[i]
	}
}

func scaleAndAdd(y, x []float64, by float64) {
	//nu:work
	for i := range y {
		y[i] = by*y[i] + x[i]
	}
}

// unsharp sharpens an image in three stages.
func unsharp(dst, blurred, rows, src []float32, w, h int) {
	//nu:work
	for y := range h {
		for x := 1; x < w-1; x++ {
			rows[y*w+x] = 0.25*src[y*w+x-1] + 0.5*src[y*w+x] + 0.25*src[y*w+x+1]
		}
	}
	//nu:work
	for y := 1; y < h-1; y++ {
		for x := range w {
			blurred[y*w+x] = 0.25*rows[(y-1)*w+x] + 0.5*rows[y*w+x] + 0.25*rows[(y+1)*w+x]
		}
	}
	//nu:work
	for y := range h {
		for x := range w {
			dst[y*w+x] = src[y*w+x] + 1.5*(src[y*w+x]-blurred[y*w+x])
		}
	}
}

// paths finds the shortest paths between all pairs, in n short steps.
func paths(d, row, column []int32, n int) {
	for k := range n {
		//nu:work
		for i := range n {
			row[i], column[i] = d[k*n+i], d[i*n+k]
		}
		//nu:work
		for i := range n {
			for j := range n {
				d[i*n+j] = min(d[i*n+j], column[i]+row[j])
			}
		}
	}
}

// relax smooths a plate with clamped edges. The host heats one corner, and tests every tenth step for convergence.
func relax(a, b []float64, n, steps int) {
	for step := range steps {
		//nu:work
		for y := range n {
			up, down := max(y-1, 0), min(y+1, n-1)
			for x := 1; x < n-1; x++ {
				b[y*n+x] = 0.25 * (a[up*n+x] + a[down*n+x] + a[y*n+x-1] + a[y*n+x+1])
			}
		}
		if a, b = b, a; step%10 != 9 {
			continue
		}
		a[0]++
		change := 0.0
		//nu:work
		for i := range a {
			change = max(change, math.Abs(a[i]-b[i]))
		}
		if change < 1e-9 {
			return
		}
	}
}

// cube spreads heat through three dimensions.
func cube(a, b []float32, n, steps int) {
	for range steps {
		//nu:work
		for z := 1; z < n-1; z++ {
			for y := 1; y < n-1; y++ {
				for x := 1; x < n-1; x++ {
					i := (z*n+y)*n + x
					b[i] = 0.125 * (2*a[i] + a[i-1] + a[i+1] + a[i-n] + a[i+n] + a[i-n*n] + a[i+n*n])
				}
			}
		}
		a, b = b, a
	}
}

func runPluck(n int) result {
	const steps = 4000
	start := uniform[float64](1, n, -1, 1)
	now, before := make([]float64, n), make([]float64, n)
	return measure(func() { copy(now, start); copy(before, start) }, func() { pluck(now, before, steps) }, now)
}

func runAcoustic(n int) result {
	const steps = 100
	start := uniform[float32](1, n*n, -1, 1)
	p, u, v := make([]float32, n*n), make([]float32, n*n), make([]float32, n*n)
	return measure(func() { copy(p, start); clear(u); clear(v) }, func() { acoustic(p, u, v, n, steps) }, p, u, v)
}

func runDiffuse(n int) result {
	const steps = 24
	start := uniform[float32](1, n*n, 0, 1)
	a, b := make([]float32, n*n), make([]float32, n*n)
	return measure(func() { copy(a, start); copy(b, start) }, func() { diffuse(a, b, n, steps) }, a, b)
}

func runSolve(n int) result {
	const steps = 60
	source := uniform[float64](1, n*n, -1, 1)
	for i := range n {
		source[i], source[(n-1)*n+i], source[i*n], source[i*n+n-1] = 0, 0, 0, 0
	}
	x, r, p, q := make([]float64, n*n), make([]float64, n*n), make([]float64, n*n), make([]float64, n*n)
	return measure(func() { clear(x); copy(r, source); copy(p, source) }, func() { solve(x, r, p, q, n, steps) }, x)
}

func runUnsharp(n int) result {
	w, h := n, n*9/16
	src := uniform[float32](1, w*h, 0, 1)
	dst, blurred, rows := make([]float32, w*h), make([]float32, w*h), make([]float32, w*h)
	return measure(func() { clear(dst) }, func() { unsharp(dst, blurred, rows, src, w, h) }, dst, blurred, rows)
}

func runPaths(n int) result {
	start := uniform[int32](1, n*n, 1, 1000)
	d, row, column := make([]int32, n*n), make([]int32, n), make([]int32, n)
	return measure(func() { copy(d, start) }, func() { paths(d, row, column, n) }, d)
}

func runRelax(n int) result {
	const steps = 200
	start := uniform[float64](1, n*n, 0, 1)
	a, b := make([]float64, n*n), make([]float64, n*n)
	return measure(func() { copy(a, start); copy(b, start) }, func() { relax(a, b, n, steps) }, a, b)
}

func runCube(n int) result {
	const steps = 20
	start := uniform[float32](1, n*n*n, 0, 1)
	a, b := make([]float32, n*n*n), make([]float32, n*n*n)
	return measure(func() { copy(a, start); copy(b, start) }, func() { cube(a, b, n, steps) }, a, b)
}
