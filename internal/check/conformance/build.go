package conformance

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/nugo-gpu/nugo/internal/check/scratch"
)

// A Suite is a program that holds many cases. Running it needs no Go toolchain.
type Suite struct {
	Program string
	Cases   []Case
}

// A Result says what is wrong with a case, if anything.
type Result struct {
	Name string
	Err  error
}

// Build translates cases into one program, in dir. Its results are for the cases that end here:
// those that must be refused, and those that fail to build.
func Build(checkout scratch.Checkout, dir string, cases []Case) (suite Suite, results []Result, err error) {
	module := filepath.Join(dir, "source")
	if err := layOut(checkout, module, cases); err != nil {
		return Suite{}, nil, err
	}
	var runnable []Case
	for _, c := range cases {
		if c.refuse {
			results = append(results, Result{c.Name, checkRefusal(checkout, module, c)})
		} else if c.mayRefuse && checkRefusal(checkout, module, c) == nil {
			results = append(results, Result{Name: c.Name})
		} else {
			runnable = append(runnable, c)
		}
	}
	link := func(tool, program string, cases []Case) (scratch.Output, error) {
		if err := scratch.Write(module, map[string]string{"main.go": dispatcher(cases)}); err != nil {
			return scratch.Output{}, err
		}
		return scratch.Command{Args: []string{tool, "build", "-ldflags=-s -w", "-o", program, "."}, Dir: module}.Run()
	}
	suite.Program = filepath.Join(dir, "cases")
	suite.Cases, err = scratch.Sift(runnable,
		func(cases []Case) (scratch.Output, error) { return link(checkout.Nugo, suite.Program, cases) },
		func(c Case) string { return filepath.FromSlash(c.Name + "/main.go:") },
		func(c Case, err error) { results = append(results, Result{c.Name, err}) })
	if err != nil {
		return Suite{}, nil, err
	}

	plain := filepath.Join(dir, "plain")
	unknown := slices.DeleteFunc(slices.Clone(suite.Cases), func(c Case) bool { return c.Want != "" })
	if _, err := link("go", plain, unknown); err != nil {
		return Suite{}, nil, err
	}
	for i, c := range suite.Cases {
		if c.Want == "" {
			out, err := scratch.Command{Args: []string{plain, c.Name}, Env: []string{"NU_DEVICE=host"}}.Run()
			if err != nil {
				return Suite{}, nil, fmt.Errorf("%s as plain Go: %w", c.Name, err)
			}
			suite.Cases[i].Want = out.Stdout
		}
	}
	return suite, results, nil
}

var (
	packageMain = regexp.MustCompile(`(?m)^package main$`)
	refusal     = regexp.MustCompile(`main\.go:\d+:\d+: `)
	crash       = regexp.MustCompile(`goroutine \d|internal error`)
	funcMain    = regexp.MustCompile(`(?m)^func main\(\)`)
)

// layOut writes a module with a package for each case. Lines keep their numbers.
func layOut(checkout scratch.Checkout, module string, cases []Case) error {
	sums, err := os.ReadFile(filepath.Join(checkout.Root, "go.sum"))
	if err != nil {
		return err
	}
	mod := fmt.Sprintf("module example.com/cases\n\ngo 1.26.0\n\nrequire %s v0.0.0\n\nreplace %[1]s => %q\n", scratch.Module, checkout.Root)
	files := map[string]string{"go.sum": string(sums), "main.go": fmt.Sprintf("package main\n\nimport _ %q\n", scratch.Module+"/runtime/launch")}
	for _, c := range cases {
		files[c.Name+"/main.go"] = c.source
		if !c.refuse {
			files[c.Name+"/main.go"] = funcMain.ReplaceAllString(packageMain.ReplaceAllString(c.source, "package sample"), "func Main()")
		}
		for _, need := range c.requires {
			if line := "\nrequire " + strings.Replace(need, "@", " ", 1) + "\n"; !strings.Contains(mod, line) {
				mod += line
			}
		}
	}
	files["go.mod"] = mod
	if err := scratch.Write(module, files); err != nil {
		return err
	}
	// This completes go.mod and go.sum, and unlike go mod tidy fetches only what the cases import.
	_, err = scratch.Command{Args: []string{"go", "list", "-mod=mod", "-deps", "./..."}, Dir: module}.Run()
	return err
}

func dispatcher(cases []Case) string {
	var imports, entries strings.Builder
	for i, c := range cases {
		fmt.Fprintf(&imports, "import c%d %q\n", i, "example.com/cases/"+c.Name)
		fmt.Fprintf(&entries, "\t\t%q: c%d.Main,\n", c.Name, i)
	}
	return fmt.Sprintf("package main\n\nimport \"os\"\n%s\nfunc main() {\n\tmap[string]func(){\n%s\t}[os.Args[1]]()\n}\n", &imports, &entries)
}

func checkRefusal(checkout scratch.Checkout, module string, c Case) error {
	out, err := scratch.Command{Args: []string{checkout.Nugo, "build", "-o", os.DevNull, "./" + c.Name}, Dir: module}.Run()
	if exit, ok := errors.AsType[*exec.ExitError](err); !ok || exit.ExitCode() != 1 || !refusal.MatchString(out.Stderr) || crash.MatchString(out.Stderr) {
		return fmt.Errorf("want a refusal with a position and status 1, got %v", err)
	}
	for i, line := range strings.Split(c.source, "\n") {
		if strings.Contains(line, "// want") && !strings.Contains(out.Stderr, fmt.Sprintf("main.go:%d:", i+1)) {
			return fmt.Errorf("no error for line %d among:\n%s", i+1, out.Stderr)
		}
	}
	return nil
}
