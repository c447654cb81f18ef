package lift

import (
	"slices"

	"github.com/nugo-gpu/nugo/internal/ir"
	"github.com/nugo-gpu/nugo/internal/ir/analysis"
	"github.com/nugo-gpu/nugo/internal/plan"
)

// Two captured variables may overlap on the host, although each has its own tag.
// So pointers with different tags are compared by the addresses that they would have there.

// An origin says how the host supplies the address of some memory.
type origin struct {
	host *hostRef
	part plan.Part
}

// A comparison is a test of two pointers, which waits until it is known where they may lead.
type comparison struct {
	x, y value
	site *ir.Site
}

func (l *lifter) samePointer(x, y value, site *ir.Site) *ir.Expr {
	if x.host != nil && y.host != nil {
		return ir.Binary(ir.Eq, l.address(x.host, plan.Address), l.address(y.host, plan.Address))
	}
	x, y = l.pin("p", l.dynamic(x)), l.pin("q", l.dynamic(y))
	aliased := ir.NewVar("aliased", ir.Scalar(ir.Bool))
	l.Add(&ir.Stmt{Do: ir.Let, Var: aliased, Args: one(ir.Truth(false))})
	l.comparisons[aliased] = comparison{x, y, site}
	same := ir.Both(ir.Binary(ir.Eq, x.tag(), y.tag()), ir.Binary(ir.Or, x.isNil(), ir.Binary(ir.Eq, x.offset(), y.offset())))
	return ir.Binary(ir.Or, same, aliased.Ref())
}

func (l *lifter) address(h *hostRef, part plan.Part) *ir.Expr {
	if part == plan.Address {
		l.share(h)
	}
	return l.param(h, part, ir.I64).Var.Ref()
}

// settleComparisons says, for each comparison, when its pointers reach the same address through different tags.
func (l *lifter) settleComparisons(pointers *analysis.Pointers) {
	if len(l.comparisons) == 0 {
		return
	}
	l.Func.Body = ir.Rewrite(l.Func.Body, func(b *ir.Builder, s *ir.Stmt) {
		if c, ok := l.comparisons[s.Var]; ok {
			s = s.Copy()
			l.try(func() { s.Args[0] = l.aliased(c, pointers) })
		}
		b.Add(s)
	})
}

func (l *lifter) aliased(c comparison, pointers *analysis.Pointers) *ir.Expr {
	// onHost returns the tags that a pointer may have, other than those of the iteration's own memory.
	onHost := func(v value) []int64 {
		return slices.DeleteFunc(pointers.Tags(v.tag()), func(tag int64) bool {
			m := l.Func.Tags[tag-1]
			return m.Space != ir.Global && l.origins[m].host == nil
		})
	}
	rename := func(e *ir.Expr) *ir.Expr { return e.Rewrite(l.renamed) }
	c.x, c.y = c.x.mapParts(rename), c.y.mapParts(rename)
	xs, ys := onHost(c.x), onHost(c.y)
	for _, m := range pointers.Mems(slices.Concat(xs, ys)) {
		if class := l.classOf[m]; class != nil && len(xs) > 0 && len(ys) > 0 {
			class.compared = true
		}
	}
	if len(xs) == 0 || len(ys) == 0 || len(xs) == 1 && slices.Equal(xs, ys) {
		return ir.Truth(false)
	}
	inGraph := slices.ContainsFunc(pointers.Mems(slices.Concat(xs, ys)), func(m *ir.Mem) bool { return l.classOf[m] != nil })
	address := func(v value, tags []int64) *ir.Expr {
		at := ir.Long(0)
		for _, tag := range tags {
			at = ir.Choose(ir.Binary(ir.Eq, v.tag(), ir.Int(ir.Tag, tag)), l.addressIn(l.Func.Tags[tag-1], v, inGraph, c.site), at)
		}
		return at
	}
	x := address(c.x, xs)
	return ir.Both(ir.Binary(ir.Ne, x, ir.Long(0)), ir.Binary(ir.Eq, x, address(c.y, ys)))
}

// addressIn returns the host's address for a pointer into m or, if it is compared with one into the graph, its place there.
func (l *lifter) addressIn(m *ir.Mem, v value, inGraph bool, site *ir.Site) *ir.Expr {
	o := l.origins[m]
	switch {
	case l.classOf[m] != nil:
		return v.offset()
	case o.host == nil:
		l.failAt(site, "this compares a pointer into "+m.Name+" with one into other memory, and a device cannot tell whether they overlap",
			"compare indices instead")
	case inGraph:
		p := l.entry(o.host, map[plan.Part]plan.LinkKind{plan.Address: plan.ToObject, plan.Data: plan.ToSlice}[o.part], l.memTypes[m])
		l.classOf[l.memOf(p.tag)].find().compared = true
		return ir.Plus(p.offset, v.offset())
	}
	return ir.Plus(l.address(o.host, o.part), v.offset())
}
