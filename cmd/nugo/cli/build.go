package cli

import (
	"os"
	"slices"
	"strings"
	"time"

	"github.com/nugo-gpu/nugo/internal/build/driver"
	"github.com/nugo-gpu/nugo/internal/build/gocmd"
	"github.com/nugo-gpu/nugo/internal/front/load"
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
	if err := forThisMachine(&cfg); err != nil {
		return err
	}
	env := os.Environ()
	if budget != nil {
		env = append(env, "NU_TUNE="+budget.String())
	}

	listing, err := c.overlay(cfg)
	if err != nil {
		return err
	}
	flags, err := c.goFlags(cfg.Go, line)
	if err != nil {
		return err
	}

	if verb == "run" && listing != nil && canStart(cfg.Go) {
		if name := programName(listing, line.Patterns); name != "" {
			return c.run(cfg.Go, name, flags, line, env)
		}
	}
	if _, set := cfg.Go.Flag("count"); verb == "test" && !set && slices.ContainsFunc(env, isSetting) {
		// The go command's cache of results misses a variable that is read before the first test starts.
		flags = append(flags, "-count=1")
	}
	cmd := cfg.Go.Command(slices.Concat([]string{verb}, flags, line.Patterns, line.Rest)...)
	cmd.Env = slices.Concat(env, []string{"PWD=" + cmd.Dir})
	return c.attach(cmd)
}

// overlay puts the translation in cfg.Go's overlay, and says which marked loops it cannot reach.
// It returns no listing for pkg@version, which the go command alone can find.
func (c *invocation) overlay(cfg driver.Config) (*load.Listing, error) {
	for _, pattern := range cfg.Patterns {
		if strings.Contains(pattern, "@") && !exists(cfg.Go.Abs(pattern)) {
			c.say("nugo: %s is offloaded only through its generated files; to translate it, build it in a clone", pattern)
			return nil, nil
		}
	}
	r, err := driver.Translate(cfg)
	if err != nil {
		return nil, err
	}
	for _, path := range r.Listing.Untranslated() {
		c.say("nugo: the marked loops of %s run as plain Go, since it has no generated files for them; to translate it, replace its module with a clone", path)
	}
	return r.Listing, r.Overlay()
}

// isSetting reports whether an entry of the environment sets one of the runtime's variables.
func isSetting(entry string) bool {
	name, value, _ := strings.Cut(entry, "=")
	return strings.HasPrefix(name, "NU_") && value != ""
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
