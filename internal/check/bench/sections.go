package bench

import (
	"fmt"
	"math"
	"slices"
)

// Each function here measures one table of the page.

func (r *race) exact(limits map[string]float64, plain, goroutines, c, numba, nugo contender) (*table, []row) {
	t := newTable("Workload", "Go", "Goroutines", "C, OpenMP", "Numba", "nugo", "Over Go", "Over best peer", "Ceiling")
	var rows []row
	var overGo, overPeer []float64
	for _, w := range workloads {
		s := r.best(w, plain, goroutines, c, numba, nugo)
		t.add(w.name, ms(s[0]), ms(s[1]), ms(s[2]), ms(s[3]), ms(s[4]), times(s[0]/s[4]), times(min(s[2], s[3])/s[4]), share(w, s[4], limits))
		rows = append(rows, row{w.name, []float64{s[0] / s[1], s[0] / s[2], s[0] / s[3], s[0] / s[4]}})
		if !w.product() {
			overGo, overPeer = append(overGo, s[0]/s[4]), append(overPeer, min(s[2], s[3])/s[4])
		}
	}
	t.add("Geometric mean, less the products", "", "", "", "", "", times(geometricMean(overGo)), times(geometricMean(overPeer)), "")
	return t, rows
}

func (r *race) sequences(plain, goroutines, c, nugo contender) *table {
	t := newTable("Workload", "Go", "Goroutines", "C, OpenMP", "nugo", "Over C", "Over C, with `NU_DIRECT=0`")
	queued := nugo
	queued.name, queued.env = "nugo, queued", append(slices.Clone(nugo.env), "NU_DIRECT=0")
	var ratios, queuedRatios []float64
	for _, w := range sequences {
		s := r.best(w, plain, goroutines, c, nugo, queued)
		ratios, queuedRatios = append(ratios, s[2]/s[3]), append(queuedRatios, s[2]/s[4])
		t.add(w.name, ms(s[0]), ms(s[1]), ms(s[2]), ms(s[3]), times(s[2]/s[3]), times(s[2]/s[4]))
	}
	t.add("Geometric mean", "", "", "", "", times(geometricMean(ratios)), times(geometricMean(queuedRatios)))
	return t
}

func (r *race) fastmath(c, numba, nugo contender) *table {
	t := newTable("Workload", "C, OpenMP", "Numba", "nugo", "Over best peer")
	var ratios []float64
	for _, w := range workloads {
		if !w.product() {
			s := r.best(w, c, numba, nugo)
			ratios = append(ratios, min(s[0], s[1])/s[2])
			t.add(w.name, ms(s[0]), ms(s[1]), ms(s[2]), times(min(s[0], s[1])/s[2]))
		}
	}
	t.add("Geometric mean", "", "", "", times(geometricMean(ratios)))
	return t
}

func (r *race) products(limits map[string]float64, openblas, clblast, nugo contender) *table {
	t := newTable("GFLOP/s", "OpenBLAS", "CLBlast", "nugo", "Over OpenBLAS", "Ceiling")
	for _, w := range workloads {
		if w.product() {
			s, work := r.best(w, openblas, clblast, nugo), w.operations()*w.cost/1e9
			t.add(w.name, figure(work/s[0]), figure(work/s[1]), figure(work/s[2]), times(s[0]/s[2]), share(w, s[2], limits))
		}
	}
	return t
}

func (r *race) directives(nugo contender) *table {
	t := newTable("Workload", "Transformations off", "With directives", "Gain")
	for _, name := range []string{"conv7", "dgemm_tn"} {
		w := named(name, 0)
		nugo.fused = w.product()
		s := r.best(w, nugo.variant("plain"), nugo.variant("tuned"))
		t.add(name, ms(s[0]), ms(s[1]), times(s[0]/s[1]))
	}
	return t
}

func (r *race) sizes(nugo contender) *table {
	t := newTable("Workload", "1023", "1024", "1025", "Slowest over fastest, per operation")
	for _, w := range workloads {
		if w.order == 1 {
			continue // a thousand operations would time only the launch
		}
		cells, least, most := []string{w.name}, math.Inf(1), 0.0
		entries := []entry{{nugo, w.sized(1023)}, {nugo, w.sized(1024)}, {nugo, w.sized(1025)}}
		for i, seconds := range r.turns(entries) {
			each := seconds / entries[i].operations()
			cells, least, most = append(cells, ms(seconds)), min(least, each), max(most, each)
		}
		t.add(append(cells, times(most/least))...)
	}
	return t
}

func (r *race) growth(limits map[string]float64, nugo contender) *table {
	t := newTable("Workload", "Sizes", "Operations", "Time", "Peak memory, MiB", "Ceiling, larger")
	for _, w := range workloads {
		small := w.sized(w.n / 2)
		large := w.sized(int(float64(small.n) * math.Pow(10, 1/w.dims)))
		r.run(nugo, small) // compiling would count towards the peak
		a, b := r.run(nugo, small), r.run(nugo, large)
		t.add(w.name, fmt.Sprintf("%d, %d", small.n, large.n), times(large.operations()/small.operations()), times(b.seconds/a.seconds),
			figure(a.peakKiB/1024)+", "+figure(b.peakKiB/1024), share(large, b.seconds, limits))
	}
	return t
}

// drivers compares the others, each after a run of its tuner, with an untuned base.
func (r *race) drivers(base contender, others, tuners []contender) *table {
	headings := []string{"Workload", base.name}
	for _, c := range others {
		headings = append(headings, c.name, "Its speed")
	}
	t := newTable(headings...)
	for _, w := range workloads {
		for _, c := range tuners {
			r.run(c, w)
		}
		s := r.best(w, slices.Insert(slices.Clone(others), 0, base)...)
		cells := []string{w.name, ms(s[0])}
		for _, seconds := range s[1:] {
			cells = append(cells, ms(seconds), times(s[0]/seconds))
		}
		t.add(cells...)
	}
	return t
}
