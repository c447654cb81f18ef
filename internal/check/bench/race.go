package bench

import (
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/nugo-gpu/nugo/internal/check/scratch"
)

// A contender is one way to run the workloads.
type contender struct {
	name   string
	args   []string
	env    []string
	suffix string // after the workload's name
	fixed  bool   // it has its own sizes, and takes none
	fused  bool   // it rounds differently from Go
}

func (c contender) variant(suffix string) contender {
	c.name, c.suffix = c.name+" "+suffix, "_"+suffix
	return c
}

// tuner returns a contender that leaves tuning results for c.
func (c contender) tuner(budget time.Duration) contender {
	c.name, c.env = c.name+", tuning", append([]string{"NU_TUNE=" + budget.String()}, c.env...)
	return c
}

// A reading is the outcome of one run. Its figures are NaN if the run failed, and so is whatever is computed from them.
type reading struct{ seconds, peakKiB float64 }

var failed = reading{math.NaN(), math.NaN()}

// A race runs contenders, and compares their results.
type race struct {
	rounds   int
	progress io.Writer
	sums     map[workload]float64 // the first checksum of each
	failures []string
}

func (r *race) run(c contender, w workload) reading {
	args := append(slices.Clone(c.args), w.name+c.suffix)
	if !c.fixed {
		args = append(args, strconv.Itoa(w.n))
	}
	var got reading
	out, err := scratch.Command{Args: args, Env: c.env}.Run()
	if err == nil {
		got, err = r.check(c, w, out.Stdout)
	}
	if err != nil {
		r.failures = append(r.failures, fmt.Sprintf("%s, size %d, %s: %v", w.name, w.n, c.name, err))
		_, _ = fmt.Fprintln(r.progress, "FAIL", r.failures[len(r.failures)-1])
		return failed
	}
	_, _ = fmt.Fprintf(r.progress, "%-12s %9d  %-22s %9.2f ms\n", w.name, w.n, c.name, got.seconds*1e3)
	return got
}

// check reads a contender's line. A wrong result has no time.
func (r *race) check(c contender, w workload, line string) (got reading, err error) {
	var name string
	var sum float64
	if n, _ := fmt.Sscan(line, &name, &got.seconds, &sum, &got.peakKiB); n < 3 || math.IsNaN(sum) {
		return failed, fmt.Errorf("want a name, a time and a checksum, got %q", strings.TrimSpace(line))
	}
	if _, ok := r.sums[w]; !ok {
		r.sums[w] = sum
	}
	tolerance := 1e-9
	if c.fused {
		tolerance = 1e-3
	}
	if math.Abs(sum-r.sums[w]) > tolerance*math.Abs(r.sums[w]) {
		return failed, fmt.Errorf("checksum %v, want %v", sum, r.sums[w])
	}
	return got, nil
}

// best returns each contender's best time for a workload.
func (r *race) best(w workload, contenders ...contender) []float64 {
	entries := make([]entry, len(contenders))
	for i, c := range contenders {
		entries[i] = entry{c, w}
	}
	return r.turns(entries)
}

type entry struct {
	contender
	workload
}

// turns lets entries take turns, so that a noisy moment hits all alike, and returns each one's best time.
// One that takes over a fifth of a second runs only once.
func (r *race) turns(entries []entry) []float64 {
	times := make([]float64, len(entries))
	for round := range r.rounds {
		for i, e := range entries {
			if round == 0 {
				times[i] = r.run(e.contender, e.workload).seconds
			} else if times[i] < 0.2 {
				times[i] = min(times[i], r.run(e.contender, e.workload).seconds)
			}
		}
	}
	return times
}

// ceilings returns what the device can do in a second: bytes of "memory", and operations in "float32" and "float64".
func (r *race) ceilings(device contender, scale int) (map[string]float64, *table) {
	floats, threads := scale<<25, scale*scale<<12
	rate := func(name string, n int, cost float64) float64 {
		return float64(n) * cost / r.best(workload{name: name, n: n}, device)[0]
	}
	copied, scaled := rate("copy", floats, 8), rate("scale", floats, 8)
	limits := map[string]float64{"memory": max(copied, scaled), "float32": rate("fma32", threads, 4096*6*16*2), "float64": rate("fma64", threads, 4096*6*8*2)}
	t := newTable("Copy, GB/s", "Update in place, GB/s", "float32, GFLOP/s", "float64, GFLOP/s")
	t.add(figure(copied/1e9), figure(scaled/1e9), figure(limits["float32"]/1e9), figure(limits["float64"]/1e9))
	return limits, t
}

// share says how near w comes to its ceiling.
func share(w workload, seconds float64, limits map[string]float64) string {
	if w.ceiling == "" {
		return ""
	}
	return figure(100*w.operations()*w.cost/seconds/limits[w.ceiling]) + "% of " + w.ceiling
}
