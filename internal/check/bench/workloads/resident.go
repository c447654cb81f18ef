package main

import "github.com/nugo-gpu/nugo/runtime/nu"

// The loops here keep their data on the device. On a GPU, their namesakes in loops.go mostly time the bus.

func sgemmResident(c, a, b *nu.Array[float32], n int) {
	//nu:work fma
	for i := range n {
		for j := range n {
			var s float32
			for k := range n {
				s += a.At(i*n+k) * b.At(k*n+j)
			}
			c.Set(i*n+j, s)
		}
	}
}

func dgemmTNResident(c, a, b *nu.Array[float64], n int) {
	//nu:work fma
	for i := range n {
		for j := range n {
			s := 0.0
			for k := range n {
				s += a.At(k*n+i) * b.At(k*n+j)
			}
			c.Set(i*n+j, s)
		}
	}
}

// measureResident times run until the device has finished.
func measureResident(run func()) result {
	return measure[float64](func() {}, func() { run(); must(nu.Wait()) })
}

func runResidentProduct[T number](product func(c, a, b *nu.Array[T], n int), n int) result {
	a, b, c := nu.Wrap(uniform[T](1, n*n, -1, 1)), nu.Wrap(uniform[T](2, n*n, -1, 1)), nu.New[T](n*n)
	best := measureResident(func() { product(c, a, b, n) }).best
	return result{best, checksum([][]T{c.Read()})}
}

func runResidentSaxpy(n int) result {
	x, y := nu.Wrap(uniform[float32](1, n, -1, 1)), nu.Wrap(uniform[float32](2, n, -1, 1))
	saxpy := func() {
		//nu:work
		for i := range n {
			y.Set(i, y.At(i)+2.5*x.At(i))
		}
	}
	saxpy()
	sum := checksum([][]float32{y.Read()})
	return result{measureResident(saxpy).best, sum}
}

func runResidentDot(n int) result {
	x, y := nu.Wrap(uniform[float64](1, n, -1, 1)), nu.Wrap(uniform[float64](2, n, -1, 1))
	sum := make([]float64, 1)
	return measure(func() {}, func() {
		s := 0.0
		//nu:work
		for i := range n {
			s += x.At(i) * y.At(i)
		}
		sum[0] = s
	}, sum)
}
