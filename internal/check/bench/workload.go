// Package bench times nugo beside its peers, and writes the tables and the chart of docs/performance.md.
package bench

import "math"

// A workload is a loop of ./workloads at one size.
type workload struct {
	name string
	n    int // as in ./peers, where the sizes are fixed
	// The data grows as n to the power dims, and the operations as n to the power order.
	dims, order float64
	// Each operation costs this much of the ceiling that bounds the loop, if one does.
	ceiling string
	cost    float64
}

var workloads = []workload{
	{"sgemm", 1000, 2, 3, "float32", 2},
	{"dgemm_tn", 1000, 2, 3, "float64", 2},
	{"conv7", 2048, 2, 2, "float32", 2 * 49},
	{"sobel", 3840, 2, 2, "", 0},
	{"nbody", 8192, 1, 2, "", 0},
	{"blackscholes", 4 << 20, 1, 1, "", 0},
	{"mandelbrot", 1536, 2, 2, "", 0},
	{"jacobi2d", 1024, 2, 2, "memory", 100 * 16},
	{"saxpy", 16 << 20, 1, 1, "memory", 12},
	{"dot", 16 << 20, 1, 1, "memory", 16},
	{"histogram", 32 << 20, 1, 1, "", 0},
	{"spmv", 1 << 20, 1, 1, "memory", 16*12 + 20},
}

// sequences are several loops in a row.
var sequences = []workload{
	{name: "pluck", n: 16384},
	{name: "paths", n: 512},
	{name: "solve", n: 400},
	{name: "relax", n: 512},
	{name: "acoustic", n: 768},
	{name: "cube", n: 200},
	{name: "diffuse", n: 4000},
	{name: "unsharp", n: 3840},
}

func named(name string, n int) workload {
	for _, w := range workloads {
		if w.name == name && n > 0 {
			return w.sized(n)
		} else if w.name == name {
			return w
		}
	}
	panic("bench: no workload " + name)
}

func (w workload) sized(n int) workload {
	w.n = n
	return w
}

func (w workload) operations() float64 { return math.Pow(float64(w.n), w.order) }

// product reports whether w is one of the two matrix products, whose rivals are libraries.
func (w workload) product() bool { return w.order == 3 }
