package main

import (
	"fmt"

	"github.com/nugo-gpu/nugo/runtime/nu"
)

// The loops that solvers call. All share them, so a solver costs no build of a kernel.

// A rig is a solver's data. Whatever is summed is small and whole, so no sum depends on its order.
type rig struct {
	wide, kept, out []float64
	narrow, small   []float32
	rows            [][]float64
	index, junk     []int32 // what a loop that panics writes is unspecified, so junk is never shown
	count, fresh    []int32
	array, view     *nu.Array[int32]
	field           float64
	release         func()
}

func newRig(t *trial, n int) *rig {
	w := &rig{
		wide: make([]float64, n), kept: make([]float64, n), out: make([]float64, n), narrow: make([]float32, n), small: make([]float32, n),
		index: make([]int32, n), junk: make([]int32, n), count: make([]int32, n), fresh: make([]int32, n),
	}
	elements := make([]int32, n)
	w.array = nu.Wrap(elements)
	for i := range n {
		w.wide[i], w.kept[i], w.narrow[i], w.index[i], w.fresh[i] = float64(t.IntN(9)-3), float64(t.IntN(5)), float32(t.IntN(9)-3), int32(t.IntN(n)), 7
	}
	w.rows, w.view, w.release = [][]float64{w.out[:n/2], w.out[n/2:]}, w.array.View(1, n-1), nu.Keep(w.kept, w.index)
	for name, p := range []any{&w.wide, &w.kept, &w.out, &w.small, &w.count, &w.fresh, &elements, &w.field} {
		t.Show(fmt.Sprint("rig", name), p)
	}
	return w
}

// end prepares for the trial to show the data.
func (w *rig) end() {
	w.release()
	w.array.Read()
}

func (w *rig) note(values ...any) { fmt.Println(values...) }

func dot[T ~float32 | ~float64](a, b []T) (s T) {
	//nu:work
	for i := range a {
		s += a[i] * b[i]
	}
	return s
}

func blend[T ~float32 | ~float64](out []T, by T) {
	//nu:work
	for i := range out {
		out[i] = out[i]/2 + by
	}
}

func blendRows(rows [][]float64, a, b float64) {
	//nu:work
	for _, row := range rows {
		for j := range row {
			row[j] = max(row[j]-a, b)
		}
	}
}

// moments has two sums, a late param and a check that data decides.
func (w *rig) moments(shift int32, above float64) float64 {
	var n, s float64
	//nu:work
	for _, k := range w.index {
		if v := w.wide[k+shift]; v > above {
			n++
			s += v
		}
	}
	return s / (n + 1)
}

func (w *rig) gather(shift int32) {
	//nu:work
	for i, k := range w.index {
		w.junk[i] = w.count[k+shift]
	}
}

func fill(x []int32, v int32) {
	//nu:work
	for i := range x {
		x[i] = v
	}
}

func turn(x []float64) {
	//nu:work
	for i := range x {
		x[i] = 4 - x[i]
	}
}

func tally(x []int32) (n int32) {
	//nu:work
	for i := range x {
		x[i]++
		n += x[i]
	}
	return n
}

func renumber(a *nu.Array[int32], v int32) {
	//nu:work
	for i := range a.Len() {
		a.Set(i, v+int32(i))
	}
}
