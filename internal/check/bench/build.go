package bench

import (
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"github.com/nugo-gpu/nugo/internal/check/scratch"
)

var work = regexp.MustCompile(`(?m)^\s*//nu:work\b.*$`)

// portable makes a binary that needs only the C library.
var portable = []string{"CGO_ENABLED=0", "GOAMD64=v1"}

// buildWorkloads makes three programs in out: "plain" by the go command, "offloaded" by nugo, with the schedules
// that tuning tries, and "fastmath" by nugo with that clause on each loop. It works in temp.
func buildWorkloads(checkout scratch.Checkout, temp, out string) error {
	module := filepath.Join(checkout.Root, "internal", "check", "bench")
	names, err := filepath.Glob(filepath.Join(module, "workloads", "*.go"))
	if err != nil {
		return err
	}
	files := map[string]string{}
	for _, name := range append(names, filepath.Join(module, "go.mod"), filepath.Join(module, "go.sum")) {
		text, err := os.ReadFile(name)
		if err != nil {
			return err
		}
		if base := filepath.Base(name); filepath.Ext(base) == ".go" {
			files["exact/"+base], files["fast/"+base] = string(text), work.ReplaceAllString(string(text), "$0 fastmath")
		} else {
			files[base] = strings.Replace(string(text), "=> ../../..", "=> "+strconv.Quote(checkout.Root), 1)
		}
	}
	source := filepath.Join(temp, "workloads")
	if err := scratch.Write(source, files); err != nil {
		return err
	}
	for _, p := range []struct {
		tool      []string
		name, pkg string
	}{{[]string{"go"}, "plain", "./exact"}, {[]string{checkout.Nugo, "tune"}, "offloaded", "./exact"}, {[]string{checkout.Nugo}, "fastmath", "./fast"}} {
		args := append(p.tool, "build", "-trimpath", "-ldflags=-s -w", "-o", filepath.Join(out, p.name), p.pkg)
		if _, err := (scratch.Command{Args: args, Dir: source, Env: portable}).Run(); err != nil {
			return err
		}
	}
	return nil
}

// goContenders returns the ways to run the programs that buildWorkloads left in dir. They have no tuning but what is in cache.
func goContenders(dir, device, cache string) (plain, goroutines, nugo, fast contender) {
	at := func(name string) []string { return []string{filepath.Join(dir, name)} }
	// Without NU_DIRECT, how much of a short measurement is direct would depend on its number of launches.
	env := []string{"NU_DEVICE=" + device, "NU_DIRECT=1", "NU_CACHE=" + cache}
	return contender{name: "Go", args: at("plain")},
		contender{name: "goroutines", args: at("offloaded"), env: []string{"NU_DEVICE=host"}},
		contender{name: "nugo", args: at("offloaded"), env: env},
		contender{name: "nugo fastmath", args: at("fastmath"), env: env, fused: true}
}

// buildC compiles the C peer into program.
func buildC(root, program string, fast bool) (contender, error) {
	// Go has no errno, and keeping it stops gcc from vectorising sqrt. No result changes.
	name, flags := "C", "-ffp-contract=off -fno-math-errno"
	if fast {
		name, flags = "C fast-math", "-ffast-math -ffp-contract=fast"
	}
	args := append(strings.Fields("gcc -O3 -march=native -fopenmp peer.c -lopenblas -lclblast -lOpenCL -lm "+flags), "-o", program)
	_, err := scratch.Command{Args: args, Dir: filepath.Join(root, "internal", "check", "bench", "peers")}.Run()
	return contender{name: name, args: []string{program}, fixed: true, fused: fast}, err
}
