package bench

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/nugo-gpu/nugo/internal/check/scratch"
)

// wholePrograms print, or write to the current folder, the same on every run.
var wholePrograms = []string{"examples/transformer", "examples/raytrace", "examples/mandelbrot", "examples/heat", "examples/radix", "testdata/conformance/programs/fluid.go"}

// warmUps are enough for a program of any length to have built its kernels.
const warmUps = 5

// A timedRun is what one run of a program took, and all that it printed and wrote.
type timedRun struct {
	seconds, megabytes float64
	output             []byte
}

// Whole times programs from start to exit, with no variable of nugo's set but the cache, and rewrites their table of docs/performance.md.
func Whole(checkout scratch.Checkout, temp string, rounds int) error {
	t := newTable("Program", "Go, s", "First run", "Warm", "No driver", "Go, MB", "Warm, MB", "No driver, MB")
	var gains [3][]float64
	for _, source := range wholePrograms {
		name := strings.TrimSuffix(filepath.Base(source), ".go")
		fmt.Fprintln(os.Stderr, name)
		best, err := raceProgram(checkout, filepath.Join(temp, name), source, rounds)
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		row := []string{name, figure(best[0].seconds)}
		for i, r := range best[1:] {
			gains[i], row = append(gains[i], best[0].seconds/r.seconds), append(row, times(best[0].seconds/r.seconds))
		}
		t.add(append(row, megabytes(best[0]), megabytes(best[2]), megabytes(best[3]))...)
	}
	t.add("Geometric mean", "", times(geometricMean(gains[0])), times(geometricMean(gains[1])), times(geometricMean(gains[2])), "", "", "")
	share, err := driverShare(checkout, filepath.Join(temp, "share"))
	if err != nil {
		return err
	}
	return new(race).rewrite(checkout, [][2]string{{"whole", t.String() + "\n" + share}})
}

func megabytes(r timedRun) string { return fmt.Sprintf("%.0f", r.megabytes) }

// buildProgram builds a package or file of the checkout into dir, with the go command and with nugo.
func buildProgram(checkout scratch.Checkout, dir, source string) (plain, marked string, err error) {
	plain, marked = filepath.Join(dir, "plain"), filepath.Join(dir, "marked")
	for tool, out := range map[string]string{"go": plain, checkout.Nugo: marked} {
		if _, err := (scratch.Command{Args: []string{tool, "build", "-buildvcs=false", "-o", out, "./" + source}, Dir: checkout.Root}).Run(); err != nil {
			return "", "", err
		}
	}
	return plain, marked, nil
}

func caches(dir string) []string {
	return []string{"NU_CACHE=" + filepath.Join(dir, "nugo"), "POCL_CACHE_DIR=" + filepath.Join(dir, "pocl")}
}

// raceProgram returns the quickest run as plain Go, with empty caches, with warm ones, and with no driver.
func raceProgram(checkout scratch.Checkout, dir, source string, rounds int) (best [4]timedRun, err error) {
	plain, marked, err := buildProgram(checkout, dir, source)
	warm, none := caches(filepath.Join(dir, "warm")), filepath.Join(dir, "none")
	err = cmp.Or(err, os.MkdirAll(none, 0o777))
	for i := 0; err == nil && i < warmUps; i++ {
		_, err = runWhole(marked, warm)
	}
	for round := 0; err == nil && round < rounds; round++ {
		cold := caches(filepath.Join(dir, fmt.Sprint("cold", round)))
		for i, env := range [][]string{nil, cold, warm, append(caches(filepath.Join(dir, "unused")), "OCL_ICD_VENDORS="+none)} {
			r, err := runWhole(map[bool]string{true: plain, false: marked}[i == 0], env)
			if err != nil {
				return best, err
			} else if i > 0 && !bytes.Equal(r.output, best[0].output) {
				return best, fmt.Errorf("with %v, its output is not plain Go's", env)
			}
			if round == 0 || r.seconds < best[i].seconds {
				best[i] = r
			}
		}
	}
	return best, err
}

// driverShare describes the memory that the driver adds to a program that does almost nothing.
func driverShare(checkout scratch.Checkout, dir string) (string, error) {
	_, marked, err := buildProgram(checkout, dir, "examples/vecadd")
	var runs []timedRun
	for _, device := range []string{"host", "opencl", "opencl"} {
		r, failure := runWhole(marked, append(caches(dir), "NU_DEVICE="+device))
		runs, err = append(runs, r), cmp.Or(err, failure)
	}
	return fmt.Sprintf("To `examples/vecadd`, the driver adds %.0f MB in a run that loads its kernel from the cache, and %.0f MB in one that compiles it.\n",
		runs[2].megabytes-runs[0].megabytes, runs[1].megabytes-runs[0].megabytes), err
}

// runWhole runs a program in an empty folder.
func runWhole(program string, env []string) (r timedRun, err error) {
	cmd := exec.Command(program)
	if cmd.Dir, err = os.MkdirTemp(filepath.Dir(program), "run"); err != nil {
		return r, err
	}
	cmd.Env = append(slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "NU_") }), env...)
	start := time.Now()
	if r.output, err = cmd.Output(); err != nil {
		return r, fmt.Errorf("with %v: %w", env, err)
	}
	r.seconds, r.megabytes = time.Since(start).Seconds(), peakBytes(cmd.ProcessState)/1e6
	written, err := os.ReadDir(cmd.Dir)
	for _, file := range written {
		data, failure := os.ReadFile(filepath.Join(cmd.Dir, file.Name()))
		r.output, err = append(r.output, data...), cmp.Or(err, failure)
	}
	return r, err
}
