package gpu

import (
	"github.com/nugo-gpu/nugo/internal/ir"
	"github.com/nugo-gpu/nugo/transforms/lower"
	"github.com/nugo-gpu/nugo/transforms/simplify"
)

// A member of a team whose check fails must still meet the others at each barrier, and cannot know whether
// Go would have failed in an earlier turn. So it skips its own work from then on, and at the end runs the
// whole iteration alone, without effects, to find the fault that comes first.

// retraceable reports whether a team can run an iteration. Its checks and the bounds of its loops must come out
// the same in a second run, and in a member whose totals are wrong because another has failed.
func retraceable(list []*ir.Stmt) bool {
	written, unsteady := ir.Written(list), map[*ir.Var]bool{}
	ir.Walk(list, func(s *ir.Stmt) {
		unsteady[s.Var] = unsteady[s.Var] || s.Do == ir.Decl || s.Do == ir.Load && written[s.Mem] || (s.Do == ir.Let || s.Do == ir.Load) && s.Uses(unsteady)
	})
	return !ir.Does(list, ir.Loop, ir.Atomic, ir.Print) && !ir.Contains(list, func(s *ir.Stmt) bool { return s.Do == ir.For && s.Uses(unsteady) }) &&
		!ir.Contains(onlyChecks(list), func(s *ir.Stmt) bool { return s.Do == ir.Load && s.Mem.Space != ir.Private && written[s.Mem] })
}

// onlyChecks returns a list's checks, and what they depend on.
func onlyChecks(list []*ir.Stmt) []*ir.Stmt {
	return simplify.Dead(ir.Descend(list, func(_ *ir.Builder, s *ir.Stmt) bool { return isEffect(s) }))
}

// intact is the condition that no check has failed in this member.
func (t *team) intact() *ir.Expr {
	if t.failed == nil {
		return ir.Truth(true)
	}
	return ir.Negate(t.failed.Ref())
}

// careful returns a list that a member runs until a check fails, there or before.
func (t *team) careful(list []*ir.Stmt) []*ir.Stmt {
	if t.failed == nil {
		return list
	}
	return t.Nested(func() {
		t.If(t.intact(), func() { t.Add(untilFailure(list, func(b *ir.Builder) { b.Assign(t.failed, ir.Truth(true)) })...) })
	})
}

// retrace adds the search for the first fault.
func (t *team) retrace() {
	if t.failed != nil {
		t.If(t.failed.Ref(), func() { t.Add(lower.Checks(ir.Clone(onlyChecks(t.Body), nil, nil), t.Iteration())...) })
	}
}
