package analysis

import (
	"slices"

	"github.com/nugo-gpu/nugo/internal/ir"
	"github.com/nugo-gpu/nugo/internal/plan"
)

// A rewrite that moves, merges or repeats an access has three things to fear, and asks about them here:
//
//   - a write that the access would pass: [Analysis.Overlap] and [Analysis.Crossing];
//   - a guard that it would leave behind: [Analysis.Guards] and [Scope.Readable];
//   - arithmetic that wraps, so that equal-looking offsets differ. Every answer of this package allows
//     for that: a narrow integer is taken apart only if it cannot wrap, and no loop is assumed to end in time.

// An Overlap says whether two accesses, in one iteration of the loops around both, may touch the same byte.
// A greater one is worse.
type Overlap int

// The answers.
const (
	Disjoint  Overlap = iota
	IfAliased         // only if two operands overlap, which a variant may rule out
	MayOverlap
)

// Overlap compares two accesses.
func (a *Analysis) Overlap(x, y *ir.Stmt) Overlap {
	switch {
	case x.Mem == nil || y.Mem == nil:
		if x.Mem != y.Mem || !ir.Same(x.Tag, y.Tag) {
			return MayOverlap
		}
	case x.Mem == y.Mem:
	case aliasable(x.Mem) && aliasable(y.Mem):
		return IfAliased
	default:
		return Disjoint
	}
	if x.Args[0].Type.Lanes > 0 || y.Args[0].Type.Lanes > 0 {
		return MayOverlap
	}
	if d, known := a.Distance(x.Args[0], y.Args[0]); known && (d >= bytesOf(y) || d <= -bytesOf(x)) {
		return Disjoint
	}
	if x.Mem != nil && x.Moved().Lanes+y.Moved().Lanes == 0 && a.OtherField(x.Args[0], y.Args[0], x.Mem.Stride) {
		return Disjoint
	}
	return MayOverlap
}

func aliasable(m *ir.Mem) bool { return m.Space == ir.Global && !m.Immutable }

func bytesOf(x *ir.Stmt) int64 { return x.Moved().Size() * int64(max(x.Moved().Lanes, 1)) }

// Crossing says whether it may matter on which side of a list an access stands.
func (a *Analysis) Crossing(x *ir.Stmt, list []*ir.Stmt) (worst Overlap) {
	if x.Mem != nil && x.Mem.Immutable {
		return Disjoint
	}
	ir.Contains(list, func(s *ir.Stmt) bool {
		switch {
		case s.Do == ir.Barrier && (x.Mem == nil || x.Mem.Space != ir.Private):
			worst = MayOverlap // with what other threads do
		case s.IsAccess() && (s.Writes() || x.Writes()):
			worst = max(worst, a.Overlap(x, s))
		}
		return worst == MayOverlap
	})
	return worst
}

// Guards reports whether a statement may be what keeps an access after it valid, although the access's
// offset is the same whatever varies. Only the check of an index that does vary cannot be: it guards
// its own element and no other. A slice's bound can, as in s[at : at+k][0].
func (a *Analysis) Guards(s *ir.Stmt, varies func(*ir.Expr) bool) bool {
	var ofIndex func(cond, index *ir.Expr) bool
	ofIndex = func(cond, index *ir.Expr) bool {
		switch cond = a.Def(cond); cond.Op {
		case ir.And:
			return ofIndex(cond.Args[0], index) && ofIndex(cond.Args[1], index)
		case ir.Le:
			return cond.Args[0].Is(0) && ir.Same(cond.Args[1], index)
		}
		return cond.Op == ir.Lt && ir.Same(cond.Args[0], index)
	}
	return s.Do == ir.Check && (!varies(s.Args[1]) || !ofIndex(s.Args[0], s.Args[1]))
}

// Readable returns the test at launch that an element of m may be read here, with no guard of its own; or nil if none is worth trying.
func (sc *Scope) Readable(m *ir.Mem, offset *ir.Expr) *Node {
	if m.Operand == nil || m.Len == nil || m.Table != nil || m.Rows != nil {
		return nil
	}
	valid := ir.Both(ir.Binary(ir.Le, ir.Long(0), offset), ir.Binary(ir.Lt, offset, ir.Times(m.Len, ir.Long(m.Stride))))
	if !sc.WorthTrying(valid) {
		return nil
	}
	test := sc.Cond(valid)
	// Behind a nil pointer a slice has no length, but an array's is a constant.
	for i, step := range m.Operand.Path.Steps {
		if step == "*" && m.Operand.Kind == plan.InPlace {
			isNil := sc.a.isNil(plan.Path{Root: m.Operand.Path.Root, Steps: m.Operand.Path.Steps[:i]})
			if isNil == nil {
				return nil
			}
			test = sc.a.Min(test, sc.a.Not(isNil))
		}
	}
	return sc.Guarded(test)
}

// isNil returns the condition that the pointer at a path is nil, if the function reads that.
func (g *Graph) isNil(path plan.Path) *Node {
	for _, p := range g.f.Params {
		if p.Part == plan.IsNil && p.Path.Root == path.Root && slices.Equal(p.Path.Steps, path.Steps) && g.reads()[p.Var] > 0 {
			return g.inputs[p.Var]
		}
	}
	return nil
}
