package cli

import (
	"fmt"
	"go/token"
	"os"

	"github.com/nugo-gpu/nugo/internal/build/atomicfile"
	"github.com/nugo-gpu/nugo/internal/build/driver"
	"github.com/nugo-gpu/nugo/internal/build/embedded"
	"github.com/nugo-gpu/nugo/internal/build/genfile"
	"github.com/nugo-gpu/nugo/internal/front/load"
)

func (c *invocation) generate(args []string) error {
	var check bool
	cfg, err := c.config(parse(args, map[string]*bool{"check": &check}))
	if err != nil {
		return err
	}
	cfg.Tests = true
	required := embedded.Required(cfg.Go)
	changes, generates, err := driver.Generate(cfg)
	if err != nil {
		return err
	}
	for _, change := range changes {
		name := driver.Where(cfg.Go.Dir, token.Position{Filename: change.Name})
		if check {
			c.say("%s: %s; run nugo generate", name, staleness(change))
		} else if err := c.apply(change, name); err != nil {
			return err
		}
	}
	if check && len(changes) > 0 {
		return exitStatus(1)
	}
	if generates && !required && !check {
		c.say("nugo: the generated files import %s/runtime/launch; add that module to go.mod", load.Module)
	}
	return nil
}

func staleness(change driver.Change) string {
	switch {
	case change.Source:
		return "the build constraint is stale"
	case change.Text == nil:
		return "this generated file is no longer needed"
	case exists(change.Name):
		return "this generated file is stale"
	}
	return "this generated file is missing"
}

func (c *invocation) apply(change driver.Change, name string) error {
	if change.Text == nil {
		c.say("nugo: removing %s, which is no longer needed", name)
		return os.Remove(change.Name)
	}
	if err := atomicfile.Write(change.Name, change.Text); err != nil {
		return fmt.Errorf("writing %s: %w", name, err)
	}
	if _, excluded := genfile.Original(genfile.Constraint(change.Text)); change.Source && excluded {
		c.say("nugo: added !nugo to the build constraint of %s, so that -tags nugo takes %s instead", name, genfile.Twin(name))
	} else if change.Source {
		c.say("nugo: removed !nugo from the build constraint of %s, which has no marked loop", name)
	}
	return nil
}
