package lift

import (
	"go/ast"
	"go/types"

	"github.com/nugo-gpu/nugo/internal/ir"
)

func (l *lifter) making(e *ast.CallExpr) value {
	t, site := l.typeOf(e), l.at(e)
	if shapeOf(t) != sliceShape {
		l.refuseType(e.Pos(), t)
	}
	sizes := l.values(e.Args[1:])
	length, _ := l.index(sizes[0])
	capacity, _ := l.index(sizes[len(sizes)-1])
	if row := l.rows[e]; row != nil && len(l.calls) == 0 {
		return l.madeRow(row, length, capacity, site)
	}
	n, constant := capacity.Int()
	if constant && n >= 0 && sizeOf(types.NewArray(elemOf(t), n)) >= tooLarge {
		l.fail(e.Pos(), "each iteration would need more of its own memory than any machine has", "make a smaller slice")
	}
	l.require(ir.Binary(ir.Le, ir.Long(0), length), site, "makeslice: len out of range")
	l.require(ir.Binary(ir.Le, length, capacity), site, "makeslice: cap out of range")
	if constant && n >= 0 {
		return slice(t, l.variable("made", types.NewArray(elemOf(t), n), nil, true, true), length, capacity)
	}
	s := slice(t, l.reserve("made", elemOf(t), capacity), length, capacity)
	l.repeat(capacity, func(i *ir.Expr) { l.clear(s.element(i, site)) })
	return s
}

// appending lifts append. A slice that must grow gets twice its capacity, in an arena.
func (l *lifter) appending(e *ast.CallExpr) value {
	t, site := l.typeOf(e), l.at(e)
	var args []value
	if e.Ellipsis.IsValid() {
		args = []value{l.expr(e.Args[0]), l.uncopied(e.Args[1])}
	} else {
		args = l.values(e.Args)
	}
	s, added := l.pin("s", l.as(args[0], t)), ir.Long(len(args)-1)
	if e.Ellipsis.IsValid() {
		if isUntypedNil(args[1]) {
			return s
		}
		args[1] = l.pin("more", args[1])
		added = args[1].length()
	}
	if added.Is(0) {
		return s
	}
	need := l.Let("need", ir.Plus(s.length(), added))
	tag, offset, capacity := l.Decl("tag", s.tag()), l.Decl("offset", s.offset()), l.Decl("cap", s.capacity())
	l.branch(ir.Binary(ir.Lt, s.capacity(), need), func() {
		n := l.Let("cap", ir.Binary(ir.Max, ir.Times(s.capacity(), ir.Long(2)), need))
		grown := slice(t, l.reserve("grown", elemOf(t), n), need, n)
		l.moveElements(grown, s, s.length(), ir.Truth(false), site)
		l.repeat(ir.Minus(n, need), func(i *ir.Expr) { l.clear(grown.element(ir.Plus(need, i), site)) })
		l.Assign(tag, grown.tag())
		l.Assign(offset, grown.offset())
		l.Assign(capacity, n)
	}, func() {})
	r := slice(t, place{tag: l.Let("tag", tag.Ref()), offset: l.Let("offset", offset.Ref())}, need, l.Let("cap", capacity.Ref()))
	r.parts[4] = ir.Both(s.isNil(), ir.Binary(ir.Eq, added, ir.Long(0)))

	// Iterations that append to the spare capacity of a captured slice would all write the same elements.
	own := l.narrowed(r.tag(), narrowing{})
	l.retry(ir.Binary(ir.Or, ir.Binary(ir.Ne, own, noTag()), ir.Binary(ir.Eq, added, ir.Long(0))), site,
		"append would write to captured memory; copy the slice first, or cut off its spare capacity with s[:len(s):len(s)]")
	end := slice(t, place{t: t, tag: own, offset: r.offset()}.element(s.length()), added, added)
	if e.Ellipsis.IsValid() {
		l.moveElements(end, args[1], added, ir.Binary(ir.Eq, own, args[1].tag()), site)
		return r
	}
	for i, v := range args[1:] {
		l.store(end.element(ir.Long(i), site), v)
	}
	return r
}

// moveElements copies n elements, from the last if they may meet and would otherwise be overwritten.
func (l *lifter) moveElements(dst, src value, n, mayMeet *ir.Expr, site *ir.Site) {
	backward := l.Let("backward", ir.Both(mayMeet, ir.Binary(ir.Lt, src.offset(), dst.offset())))
	l.repeat(n, func(k *ir.Expr) {
		i := l.Let("e", ir.Choose(backward, ir.Minus(ir.Minus(n, k), ir.Long(1)), k))
		l.move(dst.element(i, site), src.element(i, site))
	})
}
