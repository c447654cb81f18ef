package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/nugo-gpu/nugo/internal/check/scratch"
)

// programs are the workloads built three ways in dir, as plain, nugo and expert.
type programs struct {
	dir       string
	workloads []string
	env       []string // has Oclgrind count, as for a card with 4 compute units
}

func build(temp, folder string) (*programs, error) {
	checkout, err := scratch.Build(temp)
	if err != nil {
		return nil, err
	}
	home := filepath.Join(checkout.Root, "internal", "check", "counters", "testdata")
	p := &programs{dir: filepath.Join(temp, "workloads")}
	if err := os.CopyFS(p.dir, os.DirFS(cmp.Or(folder, filepath.Join(home, "workloads")))); err != nil {
		return nil, err
	}
	// The go command takes a C file beside Go ones for cgo.
	if err := os.Rename(filepath.Join(p.dir, "expert.c"), filepath.Join(temp, "expert.c")); err != nil {
		return nil, err
	}
	if err := scratch.Write(p.dir, map[string]string{"go.mod": "module example.com/workloads\n\ngo 1.26\n"}); err != nil {
		return nil, err
	}
	llvm, err := scratch.Command{Args: []string{"llvm-config-14", "--cppflags", "--ldflags", "--libs"}}.Run()
	if err != nil {
		return nil, fmt.Errorf("%w; install Debian's llvm-14-dev", err)
	}
	var listed scratch.Output
	for _, args := range [][]string{
		append([]string{"g++", "-std=c++17", "-O2", "-shared", "-fPIC", "-fno-rtti", "-o", "plugin.so", filepath.Join(home, "plugin.cpp"), "-loclgrind"}, strings.Fields(llvm.Stdout)...),
		{"gcc", "-O2", "-ffp-contract=off", "-o", "expert", "../expert.c", "-lOpenCL"},
		{"go", "build", "-o", "plain", "."},
		{checkout.Nugo, "build", "-o", "nugo", "."},
		{filepath.Join(p.dir, "plain")},
	} {
		if listed, err = (scratch.Command{Args: args, Dir: p.dir}).Run(); err != nil {
			return nil, err
		}
	}
	p.workloads = strings.Fields(listed.Stdout)
	p.env, err = scratch.Oclgrind(temp)
	p.env = append(p.env, "OCLGRIND_DATA_RACES=0", "OCLGRIND_PLUGINS="+filepath.Join(p.dir, "plugin.so"),
		"OCLGRIND_COMPUTE_UNITS=4", fmt.Sprint("OCLGRIND_LOCAL_MEM_SIZE=", 48<<10),
		"OCLGRIND_BUILD_OPTIONS=-O2", // its default leaves invariant loads in loops; -O3 copies loops, and so parts a warp
		"NU_DEVICE=opencl", "NU_SCHEDULE=gpu", "NU_ZEROCOPY=0", "NU_CACHE="+filepath.Join(temp, "cache"))
	return p, err
}

// compare counts a workload through nugo and by hand. Both must give plain Go's checksum, nearly if its name ends in _fast.
func (p *programs) compare(workload string) (ours, theirs counts, err error) {
	want, err := p.checksum("plain", workload, nil)
	if err == nil {
		ours, err = p.count("nugo", workload, want)
	}
	if err == nil {
		theirs, err = p.count("expert", workload, want)
	}
	return ours, theirs, err
}

func (p *programs) checksum(program, workload string, env []string) (sum float64, err error) {
	out, err := scratch.Command{Args: []string{filepath.Join(p.dir, program), workload}, Dir: p.dir, Env: env}.Run()
	if err != nil {
		return 0, err
	} else if out.Stderr != "" { // Oclgrind complains, but leaves the exit status alone
		return 0, fmt.Errorf("%s complained:\n%s", program, scratch.Head(out.Stderr, 10))
	}
	if _, err := fmt.Sscanf(out.Stdout, workload+" %g", &sum); err != nil {
		return 0, fmt.Errorf("%s printed %q, and no checksum", program, out.Stdout)
	}
	return sum, nil
}

func (p *programs) count(program, workload string, want float64) (total counts, err error) {
	log, tolerance := filepath.Join(p.dir, program+"-"+workload+".json"), 1e-9
	if strings.HasSuffix(workload, "_fast") {
		tolerance = 1e-4
	}
	got, err := p.checksum(program, workload, append(slices.Clip(p.env), "COUNTERS_OUT="+log))
	if err != nil {
		return total, err
	} else if near := math.Abs(got-want) <= tolerance*math.Abs(want); !near {
		return total, fmt.Errorf("%s has the checksum %v, and plain Go %v", program, got, want)
	}
	text, err := os.ReadFile(log)
	if err != nil {
		return total, fmt.Errorf("%s launched no kernel: %w", program, err)
	}
	for line := range strings.Lines(string(text)) {
		var c counts
		if err := json.Unmarshal([]byte(line), &c); err != nil {
			return total, err
		}
		total = counts{total.Items + c.Items, total.Passes + c.Passes, total.Instructions + c.Instructions, total.Path + c.Path, total.Atomics + c.Atomics}
	}
	return total, nil
}
