// Package pass runs a table of passes, verifying the code after each.
package pass

import "github.com/nugo-gpu/nugo/internal/ir"

// A Pass is one row of a table.
type Pass[T any] struct {
	Name string
	// If says whether the pass has anything to do. Without it, the pass always runs.
	If  func(T) bool
	Run func(T) T
}

// A Stage is the code after a pass. Unless it is Pending, it can be run, and gives the loop's results.
type Stage struct {
	Variant, Pass string
	Program
}

// A Watch sees each stage.
type Watch func(Stage)

// Code is what passes take and return.
type Code interface {
	Program() Program
	// Failed reports whether a pass has refused to go on.
	Failed() bool
}

// Run takes x through a table of passes. After each it verifies the code and shows it to watch, unless that is nil.
func Run[T Code](variant string, x T, table []Pass[T], watch Watch) T {
	for _, p := range table {
		if p.If != nil && !p.If(x) {
			continue
		}
		if x = p.Run(x); x.Failed() {
			break
		}
		watch.See(Stage{variant, p.Name, x.Program()})
	}
	return x
}

// See verifies a stage, and shows it to w unless that is nil.
func (w Watch) See(s Stage) {
	for _, step := range s.Steps {
		ir.Verify(s.Pass, step.Body)
	}
	if w != nil {
		w(s)
	}
}
