// Package schedule describes how a marked loop is to run, as a plain value.
package schedule

// A Basis is how much a variant relies on tests at launch.
type Basis int

const (
	Tested  Basis = iota // checks, dependences and sizes are all tested on the host
	Hoisted              // only what rarely fails: checks that do not depend on data, overflow, colliding updates
	Checked              // only that iterations can be numbered: the variant that always applies
)
