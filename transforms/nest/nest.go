// Package nest finds the loops of a marked loop that run in parallel, and makes the rewrites that suit every device.
package nest

import (
	"github.com/nugo-gpu/nugo/internal/diag"
	"github.com/nugo-gpu/nugo/internal/ir"
	"github.com/nugo-gpu/nugo/internal/ir/analysis"
	"github.com/nugo-gpu/nugo/transforms/pass"
	"github.com/nugo-gpu/nugo/transforms/prove"
	"github.com/nugo-gpu/nugo/transforms/reshape"
	"github.com/nugo-gpu/nugo/transforms/schedule"
)

// A Nest is a marked loop as a schedule finds it: the loops that run in parallel, and one iteration of them.
// It is a value: a pass returns another, and changes nothing that the first refers to.
type Nest struct {
	Func  *ir.Func
	Graph *analysis.Graph
	// Grid has the headers of the parallel loops, outermost first. Their bounds are inputs.
	Grid []*ir.Stmt
	Body []*ir.Stmt
	// Trips counts the iterations of each loop of the grid.
	Trips []*analysis.Node

	Basis schedule.Basis
	prove.Terms
	// Shared has the operands whose elements several iterations may update.
	Shared map[*ir.Mem]bool
	Uses   map[*ir.Mem]analysis.Footprint

	errs diag.List
}

// Program returns the nest as plain loops.
func (n Nest) Program() pass.Program { return pass.Sequential(reshape.Nested(n.Grid, n.Body), n.Terms) }

// Analyze returns an analysis of the whole nest, and the parallel loops as it knows them.
func (n Nest) Analyze() (*analysis.Analysis, []*ir.Stmt) {
	list := reshape.Nested(n.Grid, n.Body)
	a := analysis.Analyze(n.Graph, list)
	var loops []*ir.Stmt
	for range n.Grid {
		loops, list = append(loops, list[0]), list[0].Body
	}
	return a, loops
}

// Iteration returns the number of the current iteration of the grid, in the order that Go runs them.
func (n Nest) Iteration() *ir.Expr {
	key := n.Grid[0].Var.Ref()
	for _, s := range n.Grid[1:] {
		key = ir.Plus(ir.Times(key, ir.Minus(s.Args[1], s.Args[0])), ir.Minus(s.Var.Ref(), s.Args[0]))
	}
	return key
}

// InnerCount returns the iterations of the grid in each of its outermost loop.
func (n Nest) InnerCount() *ir.Expr {
	count := ir.Long(1)
	for _, s := range n.Grid[1:] {
		count = ir.Times(count, ir.Minus(s.Args[1], s.Args[0]))
	}
	return count
}

// BodyOf returns what is inside the loops of a grid, after a pass that may have dropped them as empty.
func BodyOf(list []*ir.Stmt, grid []*ir.Stmt) []*ir.Stmt {
	for _, loop := range grid {
		if len(list) == 0 {
			return nil
		}
		if len(list) != 1 || list[0].Var != loop.Var {
			panic("a pass has changed the parallel loops:\n" + ir.Format(list))
		}
		list = list[0].Body
	}
	return list
}
