package overhead

import (
	"runtime/debug"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/nugo-gpu/nugo/runtime/nu"
)

// Each marked loop has a plain twin. Neither is inlined, so that the two are called alike.

//go:noinline
func saxpy(y, x []float32, c float32) {
	//nu:work
	for i := range y {
		y[i] += c * x[i]
	}
}

//go:noinline
func plainSaxpy(y, x []float32, c float32) {
	for i := range y {
		y[i] += c * x[i]
	}
}

//go:noinline
func sum(x []float32) (s float32) {
	//nu:work
	for _, v := range x {
		s += v
	}
	return s
}

//go:noinline
func plainSum(x []float32) (s float32) {
	for _, v := range x {
		s += v
	}
	return s
}

//go:noinline
func transpose(y, x []float32, rows, cols int) {
	//nu:work
	for i := 0; i < rows; i++ {
		for j := 0; j < cols; j++ {
			y[j*rows+i] = x[i*cols+j]
		}
	}
}

//go:noinline
func plainTranspose(y, x []float32, rows, cols int) {
	for i := 0; i < rows; i++ {
		for j := 0; j < cols; j++ {
			y[j*rows+i] = x[i*cols+j]
		}
	}
}

type grid struct {
	rows, cols int
	cells      []float32
	physics    *struct{ dt float32 }
}

//go:noinline
func (g *grid) advance() {
	//nu:work
	for i := range g.rows {
		for j := range g.cols {
			g.cells[i*g.cols+j] += g.physics.dt
		}
	}
}

//go:noinline
func (g *grid) plainAdvance() {
	for i := range g.rows {
		for j := range g.cols {
			g.cells[i*g.cols+j] += g.physics.dt
		}
	}
}

//go:noinline
func negate[T float32 | float64](x []T) {
	//nu:work
	for i := range x {
		x[i] = -x[i]
	}
}

//go:noinline
func plainNegate[T float32 | float64](x []T) {
	for i := range x {
		x[i] = -x[i]
	}
}

//go:noinline
func fill(a *nu.Array[float32], v float32) {
	//nu:work
	for i := range a.Len() {
		a.Set(i, v)
	}
}

//go:noinline
func plainFill(a *nu.Array[float32], v float32) {
	for i := range a.Len() {
		a.Set(i, v)
	}
}

func needTranslation(b *testing.B) {
	info, _ := debug.ReadBuildInfo()
	if !slices.ContainsFunc(info.Settings, func(s debug.BuildSetting) bool { return s.Key == "-tags" && strings.Contains(s.Value, "nugo") }) {
		b.Skip("the marks are only comments here; use nugo test")
	}
}

// BenchmarkSmall reports what a mark adds to a loop of 100 iterations, from the best batch with it and without.
func BenchmarkSmall(b *testing.B) {
	needTranslation(b)
	x, y, a, odd := make([]float32, 100), make([]float32, 100), nu.New[float32](100), 0
	g := &grid{10, 10, y, new(struct{ dt float32 })}
	for _, shape := range []struct {
		name          string
		marked, plain func()
	}{
		{"saxpy", func() { saxpy(y, x, 2) }, func() { plainSaxpy(y, x, 2) }},
		{"varying", func() { odd ^= 1; saxpy(y[odd:], x, 2) }, func() { odd ^= 1; plainSaxpy(y[odd:], x, 2) }},
		{"sum", func() { sum(x) }, func() { plainSum(x) }},
		{"nest", func() { transpose(y, x, 10, 10) }, func() { plainTranspose(y, x, 10, 10) }},
		{"fields", g.advance, g.plainAdvance},
		{"generic", func() { negate(y) }, func() { plainNegate(y) }},
		{"array", func() { fill(a, 1) }, func() { plainFill(a, 1) }},
	} {
		b.Run(shape.name, func(b *testing.B) {
			const batch = 1000
			best := [2]time.Duration{time.Hour, time.Hour}
			for b.Loop() {
				for i, f := range [...]func(){shape.marked, shape.plain} {
					start := time.Now()
					for range batch {
						f()
					}
					best[i] = min(best[i], time.Since(start))
				}
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(float64(best[1])/batch, "plain-ns")
			b.ReportMetric(float64(best[0]-best[1])/batch, "extra-ns")
		})
	}
}
