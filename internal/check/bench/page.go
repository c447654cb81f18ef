package bench

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"time"

	"github.com/nugo-gpu/nugo/internal/build/atomicfile"
	"github.com/nugo-gpu/nugo/internal/check/scratch"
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
	numba := contender{name: "Numba", args: []string{python, filepath.Join(checkout.Root, "internal", "check", "bench", "peers", "peer.py")}, fixed: true}
	numbaFast := contender{name: "Numba fastmath", args: numba.args, env: []string{"PEER_FASTMATH=1"}, fixed: true, fused: true}
	hardware, errHardware := describe(checkout, python)
	clblast, errDevice := clblastBeside(checkout, cFast, nugo)
	if err := errors.Join(errHardware, errDevice); err != nil {
		return err
	}

	r := &race{rounds: rounds, progress: os.Stderr, sums: map[workload]float64{}}
	limits, ceilings := r.ceilings(nugo, 1)
	exact, rows := r.exact(limits, plain, goroutines, c, numba, nugo)
	sections := [][2]string{
		{"hardware", hardware},
		{"ceilings", ceilings.String()},
		{"exact", exact.String()},
		{"sequences", r.sequences(plain, goroutines, c, nugo).String()},
		{"fastmath", r.fastmath(cFast, numbaFast, fast).String()},
		{"products", r.products(limits, cFast.variant("blas"), clblast, fast).String()},
		{"directives", r.directives(nugo).String()},
		{"sizes", r.sizes(nugo).String()},
		{"growth", r.growth(limits, nugo).String()},
	}
	if err := r.rewrite(checkout, sections); err != nil {
		return err
	}
	picture := chart([]string{"goroutines", "C with OpenMP", "Numba", "nugo"}, rows)
	return atomicfile.Write(filepath.Join(checkout.Root, "docs", "performance.svg"), []byte(picture))
}

// Drivers tunes the workloads on other drivers, each given as "name=folder of its .icd file", and rewrites their table of the page.
func Drivers(checkout scratch.Checkout, temp string, drivers []string, rounds int) error {
	if err := buildWorkloads(checkout, temp, temp); err != nil {
		return err
	}
	_, _, base, _ := goContenders(temp, "opencl", filepath.Join(temp, "cache"))
	var others, tuners []contender
	for _, driver := range drivers {
		name, vendors, _ := strings.Cut(driver, "=")
		c := contender{name: name, args: base.args, env: append([]string{"OCL_ICD_VENDORS=" + vendors}, base.env...)}
		others, tuners = append(others, c), append(tuners, c.tuner(10*time.Second))
	}
	base.name = "Untuned, as above"
	r := &race{rounds: rounds, progress: os.Stderr, sums: map[workload]float64{}}
	return r.rewrite(checkout, [][2]string{{"drivers", r.drivers(base, others, tuners).String()}})
}

// rewrite prints some named sections and, unless a run has failed, puts them into the page.
func (r *race) rewrite(checkout scratch.Checkout, sections [][2]string) error {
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
	return atomicfile.Write(name, []byte(page))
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
