package lower

import (
	"slices"

	"github.com/nugo-gpu/nugo/internal/diag"
	"github.com/nugo-gpu/nugo/internal/ir"
	"github.com/nugo-gpu/nugo/internal/ir/analysis"
	"github.com/nugo-gpu/nugo/transforms/prove"
)

// Numbered gives the statements whose results are ordered by iteration the number of theirs.
func Numbered(list []*ir.Stmt, iteration *ir.Expr) []*ir.Stmt {
	return ir.Rewrite(list, func(b *ir.Builder, s *ir.Stmt) {
		if s.Do == ir.Print {
			s = s.Copy()
			s.Args = slices.Insert(s.Args, 0, iteration)
		} else if s.Do == ir.Reduce && s.Reduction.Selects() {
			s = s.Copy()
			s.Args = append(s.Args, iteration)
		}
		b.Add(s)
	})
}

// Checks makes a failed check in one iteration's code report itself and end the iteration.
//
//	check c; B  =>  l: { if !c { fault; exit l }; B }
func Checks(list []*ir.Stmt, iteration *ir.Expr) []*ir.Stmt {
	if !ir.Does(list, ir.Check) {
		return list
	}
	var b ir.Builder
	b.Block("faulted", func(end *ir.Label) {
		b.Add(onFault(list, iteration, func(b *ir.Builder) { b.Exit(end) })...)
	})
	return b.List
}

func onFault(list []*ir.Stmt, iteration *ir.Expr, then func(*ir.Builder)) []*ir.Stmt {
	return ir.Rewrite(list, func(b *ir.Builder, s *ir.Stmt) {
		if s.Do != ir.Check {
			b.Add(s)
			return
		}
		b.If(ir.Negate(prove.OneComparison(s)), func() {
			b.Add(&ir.Stmt{Do: ir.Fault, ID: s.ID, Site: s.Site, Args: []*ir.Expr{iteration, s.Args[1], s.Args[2]}})
			then(b)
		})
	})
}

func perThread(list []*ir.Stmt) *analysis.Varying {
	return analysis.FindVarying(list, func(e *ir.Expr) bool { return e.Op == ir.GlobalID || e.Op == ir.LocalID })
}

// BarrierErrors reports the barriers that only part of a group may reach.
func BarrierErrors(list []*ir.Stmt) (errs diag.List) {
	v := perThread(untilLastBarrier(list))
	ir.Walk(list, func(s *ir.Stmt) {
		if s.Do == ir.Barrier && v.Divergent[s] {
			errs = append(errs, s.Site.Error("only part of a group may reach this barrier, and the rest would wait for ever",
				"move it out of the branch or loop that depends on the thread, and guard the other statements instead of returning early"))
		}
	})
	return errs
}

// untilLastBarrier cuts off the end of a thread's code, where leaving early strands no one.
func untilLastBarrier(list []*ir.Stmt) []*ir.Stmt {
	for len(list) > 0 && !ir.Does(list[len(list)-1:], ir.Barrier) {
		list = list[:len(list)-1]
	}
	if n := len(list) - 1; n >= 0 && (list[n].Do == ir.Block || list[n].Do == ir.If) {
		return append(list[:n:n], list[n].Inside(untilLastBarrier))
	}
	return list
}

// ThreadChecks is lowerChecks for code with barriers. A thread that faults
// alone must still meet the others at each, so it skips only what is its own.
func ThreadChecks(list []*ir.Stmt, iteration *ir.Expr) []*ir.Stmt {
	if !ir.Does(list, ir.Barrier) || !ir.Does(list, ir.Check) {
		return Checks(list, iteration)
	}
	v := perThread(list)
	var b ir.Builder
	alive := b.Decl("alive", ir.Truth(true))
	b.Block("faulted", func(end *ir.Label) {
		walk := func(list []*ir.Stmt) []*ir.Stmt {
			return ir.Descend(list, func(b *ir.Builder, s *ir.Stmt) bool {
				own := v.Stmt(s) && !ir.Does([]*ir.Stmt{s}, ir.Barrier) || s.Writes() || s.Do == ir.Print
				switch {
				case s.Do == ir.Check && !own: // the whole group fails together
					b.If(ir.Negate(s.Args[0]), func() {
						b.If(alive.Ref(), func() { b.Add(onFault([]*ir.Stmt{s}, iteration, func(*ir.Builder) {})...) })
						b.Exit(end)
					})
				case !own || s.Do <= ir.Alloc:
					return false
				case s.IsAccess() && s.Var != nil:
					GuardedAccess(b, s, alive.Ref())
				default:
					b.If(alive.Ref(), func() {
						b.Block("skip", func(skip *ir.Label) {
							b.Add(onFault([]*ir.Stmt{s}, iteration, func(b *ir.Builder) {
								b.Assign(alive, ir.Truth(false))
								b.Exit(skip)
							})...)
						})
					})
				}
				return true
			})
		}
		b.Add(walk(list)...)
	})
	return b.List
}
