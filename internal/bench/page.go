package bench

import (
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"

	"github.com/nugo-gpu/nugo/internal/atomicfile"
	"github.com/nugo-gpu/nugo/internal/scratch"
)

// Page measures everything and rewrites the figures of docs/performance.md. python is an interpreter that has Numba.
// If any run fails, the page stays as it was.
func Page(checkout scratch.Checkout, temp, python string, rounds int) error {
	// These would pin OpenBLAS to another processor's kernels.
	if err := errors.Join(os.Unsetenv("OPENBLAS_CORETYPE"), os.Unsetenv("OPENBLAS_L2_SIZE")); err != nil {
		return err
	}
	c, errExact := buildC(checkout.Root, filepath.Join(temp, "c"), false)
	cFast, errFast := buildC(checkout.Root, filepath.Join(temp, "c-fast"), true)
	if err := errors.Join(errExact, errFast, buildWorkloads(checkout, temp, temp)); err != nil {
		return err
	}
	plain, goroutines, nugo, fast := goContenders(temp, "opencl", filepath.Join(temp, "cache"))
	numba := contender{name: "Numba", args: []string{python, filepath.Join(checkout.Root, "internal", "bench", "peers", "peer.py")}, fixed: true}
	numbaFast := contender{name: "Numba fastmath", args: numba.args, env: []string{"PEER_FASTMATH=1"}, fixed: true, fused: true}
	hardware, err := describe(checkout, python)
	if err != nil {
		return err
	}

	r := &race{rounds: rounds, progress: os.Stderr, sums: map[workload]float64{}}
	limits, ceilings := r.ceilings(nugo, 1)
	exact, rows := r.exact(limits, plain, goroutines, c, numba, nugo)
	sections := [][2]string{
		{"hardware", hardware},
		{"ceilings", ceilings.String()},
		{"exact", exact.String()},
		{"fastmath", r.fastmath(cFast, numbaFast, fast).String()},
		{"products", r.products(limits, cFast.variant("blas"), cFast.variant("clblast"), fast).String()},
		{"directives", r.directives(nugo).String()},
		{"sizes", r.sizes(nugo).String()},
		{"growth", r.growth(nugo).String()},
	}
	name := filepath.Join(checkout.Root, "docs", "performance.md")
	old, err := os.ReadFile(name)
	if err != nil {
		return err
	}
	page := string(old)
	for _, s := range sections {
		fmt.Printf("\n%s:\n%s", s[0], s[1])
		if page, err = splice(page, s[0], s[1]); err != nil {
			return err
		}
	}
	if len(r.failures) > 0 {
		return fmt.Errorf("%s is unchanged, because of:\n%s", name, strings.Join(r.failures, "\n"))
	}
	picture := chart([]string{"goroutines", "C with OpenMP", "Numba", "nugo"}, rows)
	return errors.Join(atomicfile.Write(name, []byte(page)), atomicfile.Write(strings.TrimSuffix(name, "md")+"svg", []byte(picture)))
}

// describe names the processor, the device and the versions.
func describe(checkout scratch.Checkout, python string) (string, error) {
	var said []string
	for _, args := range [][]string{{"gcc", "-dumpfullversion"}, {python, "-c", "import numba; print(numba.__version__)"}, {checkout.Nugo, "devices"}} {
		out, err := scratch.Command{Args: args}.Run()
		if err != nil {
			return "", err
		}
		said = append(said, strings.TrimSpace(out.Stdout))
	}
	processor := runtime.GOARCH
	info, _ := os.ReadFile("/proc/cpuinfo") // elsewhere, the architecture will do
	if m := regexp.MustCompile(`model name\s*: (.*)`).FindSubmatch(info); m != nil {
		processor = string(m[1])
	}
	return fmt.Sprintf("%d logical processors of an %s; %s, gcc %s, Numba %s.\n\n```text\n%s\n```\n",
		runtime.NumCPU(), processor, runtime.Version(), said[0], said[1], said[2]), nil
}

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
		for n := 1023; n <= 1025; n++ {
			seconds := r.best(w.sized(n), nugo)[0]
			each := seconds / w.sized(n).operations()
			cells, least, most = append(cells, ms(seconds)), min(least, each), max(most, each)
		}
		t.add(append(cells, times(most/least))...)
	}
	return t
}

func (r *race) growth(nugo contender) *table {
	t := newTable("Workload", "Sizes", "Operations", "Time", "Peak memory, MiB")
	for _, w := range workloads {
		small := w.sized(w.n / 2)
		large := w.sized(int(float64(small.n) * math.Pow(10, 1/w.dims)))
		r.run(nugo, small) // compiling would count towards the peak
		a, b := r.run(nugo, small), r.run(nugo, large)
		t.add(w.name, fmt.Sprintf("%d, %d", small.n, large.n), times(large.operations()/small.operations()), times(b.seconds/a.seconds),
			figure(a.peakKiB/1024)+", "+figure(b.peakKiB/1024))
	}
	return t
}
