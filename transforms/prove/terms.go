// Package prove finds what makes a rewrite safe: that iterations are independent, that a check cannot fail, that
// a store only updates. What depends on sizes becomes a requirement, which the host tests at launch.
package prove

import (
	"fmt"
	"slices"

	"github.com/nugo-gpu/nugo/internal/ir"
	"github.com/nugo-gpu/nugo/internal/ir/analysis"
	"github.com/nugo-gpu/nugo/internal/plan"
)

// A Requirement is something that the host must establish before a launch.
type Requirement struct {
	Node *analysis.Node
	Why  string
}

// CannotFault ends the reason for a requirement that stands in for a check.
const CannotFault = " cannot fault"

// Terms are what some code relies on, and notes for nugo explain on how it came about.
// A copy can be added to without changing the original.
type Terms struct {
	Requires []Requirement
	// Distinct says that no written operand may overlap another.
	Distinct bool
	Notes    []string

	// Test allows tests at launch. Without it, only what always holds is accepted.
	Test bool
	// SizesOnly leaves a check on the device if it depends on data, as that of bins[b] does for a byte b.
	SizesOnly bool

	latest *ledger
}

// A ledger lets the copy of some Terms that was added to last go on adding, without a search or a copy of its own.
type ledger struct {
	list []Requirement
	has  map[*analysis.Node]bool
}

// Require reports whether n may be relied on.
func (t *Terms) Require(n *analysis.Node, why string) bool {
	ok := n.Static.Holds() || t.Test && n.Dynamic
	if ok {
		t.Demand(n, why)
	}
	return ok
}

// Demand adds a requirement whether or not t tests.
func (t *Terms) Demand(n *analysis.Node, why string) {
	if n.Static.Holds() {
		return
	}
	l := t.latest
	if l == nil || len(l.list) != len(t.Requires) || len(l.list) > 0 && &l.list[0] != &t.Requires[0] {
		l = &ledger{slices.Clone(t.Requires), map[*analysis.Node]bool{}}
		for _, r := range l.list {
			l.has[r.Node] = true
		}
	}
	if !l.has[n] {
		l.list, l.has[n] = append(l.list, Requirement{n, why}), true
	}
	t.Requires, t.latest = slices.Clip(l.list), l
}

// DemandAll demands each of a list.
func (t *Terms) DemandAll(list []Requirement) {
	for _, r := range list {
		t.Demand(r.Node, r.Why)
	}
}

// Accept reports whether a proof may be relied on, and adds what that takes.
func (t *Terms) Accept(p Proof) bool {
	if !t.Affords(p) {
		return false
	}
	t.DemandAll(p.Tests)
	t.Distinct = t.Distinct || p.Distinct
	return true
}

// Affords reports whether Accept would take a proof.
func (t *Terms) Affords(p Proof) bool {
	return p.Obstacle == "" && (t.Test || len(p.Tests) == 0 && (!p.Distinct || t.Distinct))
}

// Impossible reports whether a requirement can never hold.
func (t *Terms) Impossible() bool {
	return slices.ContainsFunc(t.Requires, func(r Requirement) bool { return r.Node.Static == plan.Point(0) })
}

// Note adds a line for nugo explain.
func (t *Terms) Note(format string, args ...any) {
	const most = 200 // more than anyone reads
	text := fmt.Sprintf(format, args...)
	if len(t.Notes) >= most {
		text = "further notes are left out"
	}
	if !slices.Contains(t.Notes, text) {
		t.Notes = append(slices.Clip(t.Notes), text)
	}
}

// Where names a loop in a note.
func Where(loop *ir.Stmt) string {
	if loop.Info == nil {
		return "a copy or clear"
	}
	return loop.Info.Site.Where
}
