package main

// Each function here makes the inputs of one workload, at size n, and measures it.

func runProduct[T number](product func(c, a, b []T, n int), n int) result {
	a, b := uniform[T](1, n*n, -1, 1), uniform[T](2, n*n, -1, 1)
	c := make([]T, n*n)
	return measure(func() { clear(c) }, func() { product(c, a, b, n) }, c)
}

func runConv7(conv func(dst, src, filter []float32, w, h int), n int) result {
	w, h := n, n
	src, filter := uniform[float32](1, w*h, 0, 1), uniform[float32](2, taps*taps, -1, 1)
	dst := make([]float32, w*h)
	return measure(func() { clear(dst) }, func() { conv(dst, src, filter, w, h) }, dst)
}

func runSobel(n int) result {
	w, h := n, n*9/16
	src := uniform[uint8](1, w*h, 0, 256)
	dst := make([]uint8, w*h)
	return measure(func() { clear(dst) }, func() { sobel(dst, src, w, h) }, dst)
}

func runNbody(accelerate func(ax, ay, az, x, y, z, mass []float32), n int) result {
	x, y, z := uniform[float32](1, n, -1, 1), uniform[float32](2, n, -1, 1), uniform[float32](3, n, -1, 1)
	mass := uniform[float32](4, n, 1, 2)
	ax, ay, az := make([]float32, n), make([]float32, n), make([]float32, n)
	reset := func() { clear(ax); clear(ay); clear(az) }
	return measure(reset, func() { accelerate(ax, ay, az, x, y, z, mass) }, ax, ay, az)
}

func runBlackScholes(n int) result {
	spot, strike := uniform[float64](1, n, 50, 150), uniform[float64](2, n, 50, 150)
	years := uniform[float64](3, n, 0.25, 5)
	call, put := make([]float64, n), make([]float64, n)
	reset := func() { clear(call); clear(put) }
	return measure(reset, func() { blackScholes(call, put, spot, strike, years, 0.02, 0.3) }, call, put)
}

func runMandelbrot(n int) result {
	w, h := n, n*2/3
	counts := make([]int32, w*h)
	return measure(func() { clear(counts) }, func() { mandelbrot(counts, w, h, -2, -1, 3/float64(w), 256) }, counts)
}

func runJacobi2D(n int) result {
	const steps = 100 // an even number of steps ends in a
	start := uniform[float64](1, n*n, -1, 1)
	a, b := make([]float64, n*n), make([]float64, n*n)
	return measure(func() { copy(a, start); copy(b, start) }, func() { jacobi2D(a, b, n, steps) }, a)
}

func runSaxpy(n int) result {
	x, start := uniform[float32](1, n, -1, 1), uniform[float32](2, n, -1, 1)
	y := make([]float32, n)
	return measure(func() { copy(y, start) }, func() { saxpy(y, x, 2.5) }, y)
}

func runDot(n int) result {
	x, y := uniform[float64](1, n, -1, 1), uniform[float64](2, n, -1, 1)
	sum := make([]float64, 1)
	return measure(func() { clear(sum) }, func() { sum[0] = dot(x, y) }, sum)
}

func runHistogram(n int) result {
	data := uniform[uint8](1, n, 0, 256)
	bins := make([]int32, 256)
	return measure(func() { clear(bins) }, func() { histogram(bins, data) }, bins)
}

// runSpmv uses rows of 1 to 31 entries, in a band that wraps around.
func runSpmv(n int) result {
	const band = 8192
	m := csr{start: make([]int32, n+1)}
	for i, length := range uniform[int32](1, n, 1, 32) {
		m.start[i+1] = m.start[i] + length
	}
	m.col, m.val = uniform[int32](2, int(m.start[n]), 0, band), uniform[float64](3, int(m.start[n]), -1, 1)
	for i := range int32(n) {
		for k := m.start[i]; k < m.start[i+1]; k++ {
			m.col[k] = (i + m.col[k]) % int32(n)
		}
	}
	x, y := uniform[float64](4, n, -1, 1), make([]float64, n)
	return measure(func() { clear(y) }, func() { spmv(y, m, x) }, y)
}
