package cli

import (
	"os/exec"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/nugo-gpu/nugo/internal/build/gocmd"
	"github.com/nugo-gpu/nugo/internal/front/load"
)

// canStart reports whether nugo run may start the program itself, as it cannot one for another platform, or under -exec or -n.
func canStart(g *gocmd.Go) bool {
	_, hasRunner := g.Flag("exec")
	_, dry := g.Flag("n")
	return !hasRunner && !dry && g.Env.GOOS == runtime.GOOS && g.Env.GOARCH == runtime.GOARCH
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
