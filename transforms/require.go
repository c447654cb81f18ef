package transforms

import (
	"slices"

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

// requirements collects them. With test unset, it accepts only what always holds.
type requirements struct {
	list []Requirement
	test bool
	// sizesOnly leaves a check on the device if it depends on data, as that of bins[b] does for a byte b.
	sizesOnly bool
}

// require reports whether n may be relied on.
func (r *requirements) require(n *analysis.Node, why string) bool {
	ok := n.Static.Holds() || r.test && n.Dynamic
	if ok {
		r.demand(n, why)
	}
	return ok
}

// demand adds a requirement whether or not r tests.
func (r *requirements) demand(n *analysis.Node, why string) {
	if !n.Static.Holds() && !slices.ContainsFunc(r.list, func(have Requirement) bool { return have.Node == n }) {
		r.list = append(r.list, Requirement{n, why})
	}
}

func (r *requirements) demandAll(list []Requirement) {
	for _, t := range list {
		r.demand(t.Node, t.Why)
	}
}

// impossible reports whether a variant's requirements can never hold.
func impossible(list []Requirement) bool {
	return slices.ContainsFunc(list, func(r Requirement) bool { return r.Node.Static == plan.Point(0) })
}
