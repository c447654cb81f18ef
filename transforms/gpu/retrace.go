package gpu

import (
	"github.com/nugo-gpu/nugo/internal/ir"
	"github.com/nugo-gpu/nugo/internal/ir/analysis"
	"github.com/nugo-gpu/nugo/transforms/draft"
	"github.com/nugo-gpu/nugo/transforms/lower"
)

// A member of a team whose check fails must still meet the others at each barrier, and cannot know whether
// Go would have failed in an earlier turn. So it skips its own work from then on, and at the end runs the
// whole iteration alone, without effects, to find the fault that comes first.

// retraceable reports whether a team can run an iteration.
func retraceable(a *analysis.Analysis, list []*ir.Stmt) bool {
	written := ir.Written(list)
	return draft.Repeatable(a, without(list, func(s *ir.Stmt) bool { return s.Do == ir.Check })) && (!ir.Does(list, ir.Check) ||
		!ir.Contains(list, func(s *ir.Stmt) bool { return s.Do == ir.Load && s.Mem.Space != ir.Private && written[s.Mem] }))
}

func without(list []*ir.Stmt, unwanted func(*ir.Stmt) bool) []*ir.Stmt {
	return ir.Descend(list, func(_ *ir.Builder, s *ir.Stmt) bool { return unwanted(s) })
}

// careful returns a list that a member runs until a check fails, there or before.
func (t *team) careful(list []*ir.Stmt) []*ir.Stmt {
	if t.failed == nil {
		return list
	}
	return t.Nested(func() {
		t.If(ir.Negate(t.failed.Ref()), func() { t.Add(untilFailure(list, func(b *ir.Builder) { b.Assign(t.failed, ir.Truth(true)) })...) })
	})
}

// retrace adds the search for the first fault.
func (t *team) retrace() {
	if t.failed != nil {
		t.If(t.failed.Ref(), func() { t.Add(lower.Checks(ir.Clone(without(t.Body, isEffect), nil, nil), t.Iteration())...) })
	}
}
