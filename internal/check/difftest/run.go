package difftest

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/nugo-gpu/nugo/internal/check/scratch"
)

// A Mode is one way to run a translated program.
type Mode struct {
	Name string
	Env  []string
}

// small is among the variables of a mode that needs small sizes.
const small = "DIFFTEST_SMALL=1"

// Modes returns the named modes: cpu, chains, queued-chains, copies, gpu, host, oclgrind or oclgrind-gpu. It may write into dir.
func Modes(dir string, names ...string) ([]Mode, error) {
	var modes []Mode
	for _, name := range names {
		env := []string{"NU_DEVICE=opencl"}
		switch name {
		case "cpu":
		case "chains", "queued-chains":
			// PoCL sees three cores with a tiny cache, so that all but the least data runs tile by tile.
			env = append(env, "HWLOC_SYNTHETIC=l3:1(size=4096) core:3 pu:1", "GOMAXPROCS=3", "NU_DIRECT="+map[bool]string{true: "1", false: "0"}[name == "chains"])
		case "copies":
			env = append(env, "NU_ZEROCOPY=0")
		case "gpu":
			env = append(env, "NU_SCHEDULE=gpu", "NU_ZEROCOPY=0")
		case "host":
			env = []string{"NU_DEVICE=host"}
		case "oclgrind", "oclgrind-gpu":
			driver, err := scratch.Oclgrind(dir)
			if err != nil {
				return nil, err
			}
			env = append(append(env, driver...), small, "NU_SCHEDULE="+map[bool]string{true: "cpu", false: "gpu"}[name == "oclgrind"])
		default:
			return nil, fmt.Errorf("no mode %q; there are cpu, chains, queued-chains, copies, gpu, host, oclgrind and oclgrind-gpu", name)
		}
		modes = append(modes, Mode{name, env})
	}
	return modes, nil
}

// A Failure is a loop that nugo does not translate, or that does not give Go's result.
type Failure struct {
	Loop
	Mode   Mode // zero if the translation failed
	Detail string
}

func (f Failure) String() string {
	if f.Mode.Name == "" {
		return fmt.Sprintf("%s, in translation: %s", f.Name, f.Detail)
	}
	return fmt.Sprintf("%s, in mode %s: %s", f.Name, f.Mode.Name, f.Detail)
}

// A Tester compares loops in real builds, in a folder of its own.
type Tester struct {
	scratch.Checkout
	Dir string
}

// Write makes dir a module that runs the given loops. Plain Go builds it with the tag "plain".
func (t Tester) Write(dir string, loops ...Loop) error {
	sums, err := os.ReadFile(filepath.Join(t.Root, "go.sum"))
	files := map[string]string{
		"go.mod": fmt.Sprintf("module %s\n\ngo 1.26.0\n\nrequire %s v0.0.0\n\nreplace %[2]s => %[3]q\n", module, scratch.Module, t.Root),
		"go.sum": string(sums), "harness.go": harness, "programs.go": forPrograms, "trial/trial.go": trialSource, "plain.go": plainFile(loops...),
		"offloaded.go": fmt.Sprintf("//go:build !plain\n\npackage main\n\nimport _ %q\n\nconst offloaded = true\n", scratch.Module+"/runtime/launch"),
	}
	for _, l := range loops {
		if files[l.Name+".go"] = l.Source; strings.Contains(l.Source, "newRig(") { // its loops take time to translate
			files["solver.go"] = forSolvers
		}
	}
	if err := errors.Join(err, os.RemoveAll(dir), scratch.Write(dir, files)); err != nil {
		return err
	}
	// This completes go.mod.
	_, err = scratch.Command{Args: []string{"go", "list", "-mod=mod", "-deps", "."}, Dir: dir}.Run()
	return err
}

// Compare runs loops in each mode. It returns the first failure of each loop, and how many loops ran in each mode.
func (t Tester) Compare(loops []Loop, modes []Mode) (failures []Failure, ran map[string]int, err error) {
	if loops, failures, err = t.build(loops); err != nil {
		return nil, nil, err
	}
	ran = map[string]int{}
	for _, mode := range modes {
		ran[mode.Name] = len(loops)
		var found []Failure
		if loops, found, err = t.compare(loops, mode); err != nil {
			return nil, nil, err
		}
		failures = append(failures, found...)
	}
	return failures, ran, nil
}

// build makes the programs "plain" and "offloaded" from the loops that translate, and returns those.
func (t Tester) build(loops []Loop) (good []Loop, failures []Failure, err error) {
	source := filepath.Join(t.Dir, "source")
	with := func(tool, output string) (scratch.Output, error) {
		// Without the optimiser the build is quicker, and no architecture fuses a multiplication with an addition.
		return scratch.Command{Args: []string{tool, "build", "-gcflags=-N -l -dwarf=false", "-ldflags=-w", "-tags", output, "-o", filepath.Join(t.Dir, output), "."}, Dir: source}.Run()
	}
	good, err = scratch.Sift(loops, func(loops []Loop) (scratch.Output, error) {
		if err := t.Write(source, loops...); err != nil {
			return scratch.Output{}, err
		}
		return with(t.Nugo, "offloaded")
	}, func(l Loop) string { return l.Name + ".go:" }, func(l Loop, err error) {
		// A refusal is one line that starts with a position.
		if !l.MayBeRefused() || !strings.HasPrefix(err.Error(), l.Name+".go:") || strings.Contains(err.Error(), "internal error") {
			failures = append(failures, Failure{Loop: l, Detail: err.Error()})
		}
	})
	if err == nil && len(good) > 0 {
		_, err = with("go", "plain")
	}
	return good, failures, err
}

// compare runs built loops in one mode, and sorts them by the outcome.
func (t Tester) compare(loops []Loop, mode Mode) (passed []Loop, failures []Failure, err error) {
	want, _, err := t.run("plain", mode.Env, loops)
	if err != nil {
		return nil, nil, err
	}
	for len(loops) > 0 {
		got, stderr, crash := t.run("offloaded", mode.Env, loops)
		if crash == nil && len(got) < len(loops) {
			crash = errors.New("the program ended early")
		}
		done := min(len(got), len(loops))
		for i, l := range loops[:done] {
			if got[i] == want[i] && stderr == "" {
				passed = append(passed, l)
			} else if detail := t.explain(l, mode, got[i] != want[i]); detail != "" {
				failures = append(failures, Failure{l, mode, detail})
			} else {
				passed = append(passed, l)
			}
		}
		if crash != nil {
			done = min(done, len(loops)-1)
			failures = append(failures, Failure{loops[done], mode, crash.Error()})
			done++
		}
		loops, want = loops[done:], want[done:]
	}
	return passed, failures, nil
}

// run returns what each loop printed, as far as the program got.
func (t Tester) run(program string, env []string, loops []Loop) (printed []string, stderr string, err error) {
	if len(loops) == 0 {
		return nil, "", nil
	}
	args := []string{filepath.Join(t.Dir, program)}
	for _, l := range loops {
		args = append(args, l.Name)
	}
	out, err := scratch.Command{Args: args, Env: env, Timeout: time.Minute + time.Duration(len(loops))*5*time.Second}.Run()
	printed = strings.Split(out.Stdout, "\nend\n")
	return printed[:len(printed)-1], fallback.ReplaceAllString(out.Stderr, ""), err
}

// fallback matches the line in which the runtime says that some data sends a loop to the original Go.
var fallback = regexp.MustCompile(`(?m)^nugo: the loop at \S+ runs as plain Go: .*\n`)

// explain runs one loop alone and says what is wrong: the first scalar that differs, or what the driver complains of.
func (t Tester) explain(l Loop, mode Mode, differed bool) string {
	env := append([]string{"DIFFTEST_DUMP=1"}, mode.Env...)
	want, _, errPlain := t.run("plain", env, []Loop{l})
	got, stderr, err := t.run("offloaded", env, []Loop{l})
	if err := errors.Join(errPlain, err); err != nil {
		return err.Error()
	}
	if stderr != "" {
		return scratch.Head(stderr, 12)
	}
	wantLines, trial := strings.Split(strings.Join(want, "")+"\nend", "\n"), ""
	for i, line := range strings.Split(strings.Join(got, "")+"\nend", "\n") {
		if line != wantLines[i] {
			return fmt.Sprintf("after %s\n\tgot  %s\n\twant %s", trial, line, wantLines[i])
		}
		if strings.HasPrefix(line, "trial") {
			trial = line
		}
	}
	if differed {
		return "the results differed once, but not when the loop ran alone"
	}
	return ""
}
