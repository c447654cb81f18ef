package transforms

import (
	"fmt"
	"slices"

	"github.com/nugo-gpu/nugo/internal/diag"
	"github.com/nugo-gpu/nugo/internal/ir"
	"github.com/nugo-gpu/nugo/internal/ir/analysis"
)

// A proof is what it takes for some iterations to be independent.
type proof struct {
	// obstacle says why they may not be, whatever is tested; it is empty if there is none.
	obstacle string
	certain  bool // the obstacle is a dependence through memory that always occurs
	tests    []Requirement
	// distinct says that operands must not overlap.
	distinct bool
}

// accept reports whether a proof may be relied on, and adds what that takes.
func (n *nest) accept(p proof) bool {
	if !n.affords(p) {
		return false
	}
	n.demandAll(p.tests)
	n.distinct = n.distinct || p.distinct
	return true
}

func (n *nest) affords(p proof) bool {
	return p.obstacle == "" && (n.test || len(p.tests) == 0 && (!p.distinct || n.distinct))
}

// describe names an access as the user wrote it.
func describe(x *ir.Stmt) string {
	if x.Site == nil || x.Site.Text == "" {
		return x.Mem.Name
	}
	return x.Site.Text
}

func apartness(c analysis.Conflict) string {
	if c.From == c.To {
		return describe(c.From.Stmt) + " is another element in each iteration"
	}
	return describe(c.From.Stmt) + " and " + describe(c.To.Stmt) + " do not meet in different iterations"
}

// throughMemory returns the proof that no access meets another as a query describes.
func throughMemory(a *analysis.Analysis, q analysis.Query, updates bool) (p proof) {
	for _, c := range a.Conflicts(q, updates) {
		if c.Testable {
			p.tests = append(p.tests, Requirement{a.Not(c.Cond), apartness(c)})
		} else if p.obstacle == "" || c.Certain() && !p.certain {
			p.obstacle, p.certain = describe(c.From.Stmt)+" may be the same element as "+describe(c.To.Stmt)+" in another iteration", c.Certain()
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
	p.distinct = writes && len(globals) > 1
	return p
}

// inOrder returns what, memory and variables aside, keeps a loop's iterations in order.
func inOrder(loop *ir.Stmt) string {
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

func selects(list []*ir.Stmt) bool {
	return ir.Contains(list, func(s *ir.Stmt) bool { return s.Do == ir.Reduce && s.Reduction.Selects() })
}

// independent returns the proof that the iterations of a loop, in one iteration of the loops of same, can run in any order.
func independent(a *analysis.Analysis, loop *ir.Stmt, same []*ir.Stmt) proof {
	if carried := ir.Carried(loop.Body); len(carried) > 0 && inOrder(loop) == "" {
		return proof{obstacle: "each iteration uses " + carried[0].Name + " from the one before"}
	}
	return independentButForSums(a, loop, same)
}

// independentButForSums is independent, leaving the variables that the loop carries to the caller.
func independentButForSums(a *analysis.Analysis, loop *ir.Stmt, same []*ir.Stmt) proof {
	if why := inOrder(loop); why != "" {
		return proof{obstacle: why}
	}
	return throughMemory(a, analysis.Query{Same: same, Carrier: loop}, false)
}

// orderFree reports whether a variable only accumulates, in a list, by one operation whose order cannot matter.
func orderFree(list []*ir.Stmt, v *ir.Var) bool {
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
		if !slices.Contains(commutative, e.Op) || op != 0 && op != e.Op || e.Type.IsFloat() && (e.Op == ir.Add || e.Op == ir.Mul) {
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
	return ok
}

// unprotected reports whether iterations may meet in z *= w for a complex z, which cannot be made atomic.
func unprotected(c analysis.Conflict) bool {
	site := c.From.Site
	return site != nil && site.Product && site == c.To.Site && !c.Testable && c.From.Mem.Table == nil
}

// dependenceErrors reports the dependences that certainly occur between iterations that the user has declared independent.
func dependenceErrors(a *analysis.Analysis, list []*ir.Stmt) (errs diag.List) {
	ir.Walk(list, func(loop *ir.Stmt) {
		if loop.Info == nil || !loop.Info.Declared || loop.Do != ir.For {
			return
		}
		if carried := ir.Carried(loop.Body); len(carried) > 0 {
			errs = append(errs, loop.Info.Site.Error("//nu:work declares this loop's iterations independent, but each uses "+carried[0].Name+" from the one before",
				"give the directive fewer sizes"))
		}
		for _, c := range a.Conflicts(analysis.Query{Same: a.At(loop).Loops, Carrier: loop}, false) {
			if site := c.From.Site; unprotected(c) && !a.FromIndices(c.From.Args[0]) {
				errs = append(errs, site.Error("several iterations may multiply the complex number "+site.Text+", which cannot be done atomically",
					"if each has its own element, write it as z = z * w"))
			}
			if !c.Certain() || c.From.Do == ir.Atomic || c.To.Do == ir.Atomic {
				continue
			}
			write, other := c.From, c.To
			cause := fmt.Sprintf("%s needs %s, which an earlier iteration writes", describe(write.Stmt), describe(other.Stmt))
			if !write.Writes() {
				write, other = other, write
				cause = fmt.Sprintf("%s overwrites %s, which an earlier iteration reads", describe(write.Stmt), describe(other.Stmt))
			} else if other.Writes() {
				cause = fmt.Sprintf("several iterations write the same element through %s", describe(write.Stmt))
			}
			remedy := "remove //nu:work or write to another slice"
			if len(a.At(loop).Loops) > 0 {
				remedy = "give //nu:work fewer sizes, so that the loop over " + loop.Info.Site.Text + " stays in order"
			}
			errs = append(errs, write.Site.Error(cause, remedy))
			if other.Site.Where != write.Site.Where {
				errs = append(errs, other.Site.Error(cause, remedy))
			}
			break
		}
	})
	return errs
}
