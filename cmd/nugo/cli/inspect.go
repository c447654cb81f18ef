package cli

import (
	"cmp"
	"fmt"
	"go/token"
	"io"
	"slices"
	"strings"

	"github.com/nugo-gpu/nugo/internal/build/driver"
	"github.com/nugo-gpu/nugo/internal/build/gocmd"
	"github.com/nugo-gpu/nugo/internal/offload"
)

// parse reads a command line that has build flags and some switches of its own.
func parse(args []string, switches map[string]*bool) gocmd.Line {
	return gocmd.Parse("build", slices.DeleteFunc(slices.Clone(args), func(arg string) bool {
		name, value, _ := strings.Cut(strings.TrimLeft(arg, "-"), "=")
		on := switches[name]
		if on == nil || !strings.HasPrefix(arg, "-") || !slices.Contains([]string{"", "true", "false"}, value) {
			return false
		}
		*on = value != "false"
		return true
	}))
}

// inspect translates the named packages without building them.
func (c *invocation) inspect(line gocmd.Line, tests, stages bool) (*driver.Result, string, error) {
	cfg, err := c.config(line)
	if err == nil {
		err = forThisMachine(&cfg)
	}
	if err != nil {
		return nil, "", err
	}
	cfg.Tests, cfg.Options.KeepStages = tests, stages
	r, err := driver.Translate(cfg)
	if err != nil {
		return nil, "", err
	}
	return r, cfg.Go.Dir, r.Listing.Err()
}

func (c *invocation) vet(args []string) error {
	r, _, err := c.inspect(parse(args, nil), true, false)
	if err != nil {
		return err
	}
	return r.Vet()
}

func (c *invocation) explain(args []string) error {
	var sources, tests bool
	args, filter := stageFlag(args)
	line := parse(args, map[string]*bool{"cl": &sources, "test": &tests})
	r, dir, err := c.inspect(line, tests, filter != nil)
	if err != nil {
		return err
	}
	if len(r.Files) == 0 {
		c.say("nugo: no loop is marked //nu:work, and no function //nu:kernel")
	}
	type entry struct {
		pos  token.Pos
		what string
		unit *offload.Unit
	}
	var b strings.Builder
	for _, file := range r.Files {
		var entries []entry
		for _, loop := range file.Loops {
			entries = append(entries, entry{loop.Stmt.Pos(), "loop in", loop.Unit})
		}
		for _, kernel := range file.Kernels {
			entries = append(entries, entry{kernel.Decl.Pos(), "kernel", kernel.Unit})
		}
		slices.SortFunc(entries, func(a, b entry) int { return cmp.Compare(a.pos, b.pos) })
		for _, e := range entries {
			for _, inst := range e.unit.Instances {
				fmt.Fprintf(&b, "%s: %s %s\n", driver.Where(dir, r.Fset.Position(e.pos)), e.what, inst.Plan.Name)
				describe(&b, inst, sources)
				filter.print(&b, inst.Stages)
			}
		}
	}
	if err := filter.unmatched(); err != nil {
		return err
	}
	_, err = io.WriteString(c.stdout, b.String())
	return err
}

func describe(b *strings.Builder, inst *offload.Instance, sources bool) {
	for _, line := range inst.Report {
		fmt.Fprintf(b, "\t%s\n", line)
	}
	for _, v := range inst.Plan.Variants {
		if sources && !v.Trial && v.Source != "" {
			fmt.Fprintf(b, "\n// Variant %s, for a %s.\n%s\n", v.Name, strings.ToUpper(string(v.Target)), strings.TrimSpace(v.Source))
		}
	}
	b.WriteString("\n")
}
