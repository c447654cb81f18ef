package prove

import (
	"slices"

	"github.com/nugo-gpu/nugo/internal/ir"
	"github.com/nugo-gpu/nugo/internal/ir/analysis"
)

// A Proof is what it takes for some iterations to be independent.
type Proof struct {
	// Obstacle says why they may not be, whatever is tested; it is empty if there is none.
	Obstacle string
	Certain  bool // the obstacle is a dependence through memory that always occurs
	Tests    []Requirement
	// Distinct says that operands must not overlap.
	Distinct bool
}

// Describe names an access as the user wrote it.
func Describe(x *ir.Stmt) string { return x.Describe() }

func Apartness(c analysis.Conflict) string {
	if c.From == c.To {
		return Describe(c.From.Stmt) + " is another element in each iteration"
	}
	return Describe(c.From.Stmt) + " and " + Describe(c.To.Stmt) + " do not meet in different iterations"
}

// ThroughMemory returns the proof that no access meets another as a query describes.
func ThroughMemory(a *analysis.Analysis, q analysis.Query, updates bool) (p Proof) {
	for _, c := range a.Conflicts(q, updates) {
		if c.Testable {
			p.Tests = append(p.Tests, Requirement{a.Not(c.Cond), Apartness(c)})
		} else if p.Obstacle == "" || c.Certain() && !p.Certain {
			p.Obstacle, p.Certain = Describe(c.From.Stmt)+" may be the same element as "+Describe(c.To.Stmt)+" in another iteration", c.Certain()
		}
	}
	var globals []*ir.Mem
	writes := false
	ir.Walk(q.Carrier.Body, func(s *ir.Stmt) {
		if s.IsAccess() && s.Mem.Space == ir.Global && !s.Mem.Immutable && !slices.Contains(globals, s.Mem) {
			globals = append(globals, s.Mem)
		}
		writes = writes || s.Writes() && s.Mem.Space == ir.Global
	})
	p.Distinct = writes && len(globals) > 1
	return p
}

// InOrder returns what, memory and variables aside, keeps a loop's iterations in order.
func InOrder(loop *ir.Stmt) string {
	switch {
	case loop.Do != ir.For:
		return "its iterations cannot be counted before it starts"
	case len(ir.Escapes(loop.Body)) > 0:
		return "it may end early"
	case ir.Does(loop.Body, ir.Print, ir.Barrier, ir.Atomic):
		return "it prints, waits or uses atomics"
	}
	return ""
}

func Selects(list []*ir.Stmt) bool {
	return ir.Contains(list, func(s *ir.Stmt) bool { return s.Do == ir.Reduce && s.Reduction.Selects() })
}

// Independent returns the proof that the iterations of a loop, in one iteration of the loops of same, can run in any order.
func Independent(a *analysis.Analysis, loop *ir.Stmt, same []*ir.Stmt) Proof {
	if carried := ir.Carried(loop.Body); len(carried) > 0 && InOrder(loop) == "" {
		return Proof{Obstacle: "each iteration uses " + carried[0].Name + " from the one before"}
	}
	return IndependentButForSums(a, loop, same)
}

// IndependentButForSums is independent, leaving the variables that the loop carries to the caller.
func IndependentButForSums(a *analysis.Analysis, loop *ir.Stmt, same []*ir.Stmt) Proof {
	if why := InOrder(loop); why != "" {
		return Proof{Obstacle: why}
	}
	return ThroughMemory(a, analysis.Query{Same: same, Carrier: loop}, false)
}

// OrderFree reports whether a variable only accumulates, in a list, by one operation whose order cannot matter.
func OrderFree(list []*ir.Stmt, v *ir.Var) bool {
	op, ok := Accumulates(list, v)
	return ok && (!v.Type.IsFloat() || op != ir.Add && op != ir.Mul)
}

// Accumulates reports whether a list uses a variable only to combine values into it, by one commutative operator.
// That is 0 if the variable keeps its value.
func Accumulates(list []*ir.Stmt, v *ir.Var) (ir.Op, bool) {
	partial, op, ok := map[*ir.Var]bool{v: true}, ir.Op(0), true
	var accumulates func(e *ir.Expr) bool
	accumulates = func(e *ir.Expr) bool {
		switch e.Op {
		case ir.Ref:
			return partial[e.Var]
		case ir.Select:
			return !e.Args[0].Uses(partial) && accumulates(e.Args[1]) && accumulates(e.Args[2])
		case ir.Sub:
			e = &ir.Expr{Op: ir.Add, Type: e.Type, Args: []*ir.Expr{e.Args[0], ir.Unary(ir.Neg, e.Args[1])}}
		}
		if !slices.Contains(commutative, e.Op) || op != 0 && op != e.Op {
			return false
		}
		op = e.Op
		return accumulates(e.Args[0]) && !e.Args[1].Uses(partial) || accumulates(e.Args[1]) && !e.Args[0].Uses(partial)
	}
	ir.Walk(list, func(s *ir.Stmt) {
		switch {
		case s.Do == ir.Assign && s.Var == v, s.Do == ir.Let && s.Uses(partial):
			ok, partial[s.Var] = ok && accumulates(s.Args[0]), true
		case s.Uses(partial):
			ok = false
		}
	})
	return op, ok
}

// Rewrites reports whether a list reads global memory that it writes, so that it cannot be run twice.
func Rewrites(list []*ir.Stmt) bool {
	written := ir.Written(list)
	return ir.Contains(list, func(s *ir.Stmt) bool {
		return s.IsAccess() && s.Do != ir.Store && s.Mem.Space == ir.Global && written[s.Mem]
	})
}
