package cli

import (
	"flag"
	"io"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/nugo-gpu/nugo/internal/driver"
	"github.com/nugo-gpu/nugo/internal/gocmd"
	"github.com/nugo-gpu/nugo/internal/load"
)

// build runs "go verb" on translated sources. budget is nil unless the program is to be tuned.
func (c *invocation) build(verb string, args []string, budget *time.Duration) error {
	line := gocmd.Parse(verb, args)
	if verb == "run" && len(line.Patterns) == 0 && line.Unknown == "" {
		return usageError("name a package, such as . for this directory's")
	}
	cfg, err := c.config(line)
	if err != nil {
		return err
	}
	cfg.Tests, cfg.Deps, cfg.Options.Trials = verb == "test", true, budget != nil
	env := os.Environ()
	if budget != nil {
		env = append(env, "NU_TUNE="+budget.String())
	}

	var program string
	// pkg@version lies in the module cache, where only generated files count.
	if !slices.ContainsFunc(line.Patterns, func(p string) bool { return strings.Contains(p, "@") && !exists(cfg.Go.Abs(p)) }) {
		r, err := driver.Translate(cfg)
		if err == nil {
			err = r.Overlay()
		}
		if err != nil {
			return err
		}
		if verb == "run" {
			program = programName(r.Listing, line.Patterns)
		}
	}
	flags, err := c.goFlags(cfg.Go, line)
	if err != nil {
		return err
	}

	_, hasRunner := cfg.Go.Flag("exec")
	_, dry := cfg.Go.Flag("n")
	if verb == "run" && program != "" && !hasRunner && !dry && cfg.Go.Env.GOOS == runtime.GOOS {
		return c.run(cfg.Go, program, flags, line, env)
	}
	cmd := cfg.Go.Command(slices.Concat([]string{verb}, flags, line.Patterns, line.Rest)...)
	cmd.Env = slices.Concat(env, []string{"PWD=" + cmd.Dir})
	return c.attach(cmd)
}

func exists(name string) bool {
	_, err := os.Stat(name)
	return err == nil
}

// goFlags returns the user's flags, with those that bring in the translation.
func (c *invocation) goFlags(g *gocmd.Go, line gocmd.Line) ([]string, error) {
	flags := append(line.Flags.Args("C", "tags", "overlay"), "-tags="+g.Tags())
	if len(g.Overlay) == 0 {
		return flags, nil
	}
	overlay, err := g.WriteOverlay(c.scratch)
	if err != nil {
		return nil, err
	}
	flags = append(flags, "-overlay="+overlay)
	if !covers(g) {
		return flags, nil
	}
	wrapper, err := coverWrapper(g, overlay)
	return append(flags, "-toolexec="+wrapper), err
}

// programName returns the name that go run gives its executable, or "" unless exactly one program is named.
func programName(l *load.Listing, patterns []string) string {
	named := slices.DeleteFunc(slices.Clone(l.Packages), func(p *gocmd.Package) bool { return p.DepOnly })
	switch {
	case len(named) != 1 || named[0].Name != "main":
		return ""
	case strings.HasSuffix(patterns[0], ".go"):
		return strings.TrimSuffix(filepath.Base(patterns[0]), ".go")
	}
	return path.Base(named[0].ImportPath)
}

// run builds a program and starts it. go run would report every failure as status 1, and keep signals to itself.
func (c *invocation) run(g *gocmd.Go, name string, flags []string, line gocmd.Line, env []string) error {
	if runtime.GOOS == "windows" {
		name += ".exe"
	}
	exe := filepath.Join(c.scratch, "exe", name)
	build := []string{"build", "-o", exe, "-buildvcs=false"}
	if _, set := g.Flag("ldflags"); !set {
		build = append(build, "-ldflags=-s -w") // as go run does, to link faster
	}
	if err := c.attach(g.Command(slices.Concat(build, flags, line.Patterns)...)); err != nil {
		return err
	}
	cmd := exec.Command(exe, line.Rest...)
	cmd.Dir, cmd.Env = g.Dir, append(env, "PWD="+g.Dir)
	err := c.attach(cmd)
	if err != nil && cmd.ProcessState != nil {
		c.say("%v", cmd.ProcessState)
	}
	return err
}

const defaultBudget = time.Minute

func (c *invocation) tune(args []string) error {
	flags := flag.NewFlagSet("tune", flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	budget := flags.Duration("budget", defaultBudget, "")
	if err := flags.Parse(args); err != nil {
		return usageError(err.Error())
	}
	switch args = flags.Args(); {
	case *budget <= 0:
		return usageError("the budget must be positive, as in -budget 30s")
	case len(args) == 0:
		return usageError("name a program to run, or tests")
	case args[0] == "test":
		// Tuning must run even if the test's result is cached, one package at a time, with its progress shown.
		return c.build("test", append([]string{"-count=1", "-p=1", "-v"}, args[1:]...), budget)
	case args[0] == "run":
		args = args[1:]
	}
	return c.build("run", args, budget)
}
