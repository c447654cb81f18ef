package lift

import (
	"go/ast"
	"go/types"

	"github.com/nugo-gpu/nugo/internal/ir"
	"github.com/nugo-gpu/nugo/internal/plan"
)

// index returns an index or a bound as an int64, and whether it was unsigned.
func (l *lifter) index(v value) (i *ir.Expr, unsigned bool) {
	return l.Let("i", ir.To(ir.I64, v.num())), !v.num().Type.IsSigned()
}

// checkBound requires 0 <= x < y, or x <= y if op is Le.
func (l *lifter) checkBound(op ir.Op, x value, y *ir.Expr, site *ir.Site, text, negative string) *ir.Expr {
	i, unsigned := l.index(x)
	// An iteration's copy of a reused buffer lacks the capacity that the buffer had.
	l.check(ir.Both(ir.Binary(ir.Le, ir.Long(0), i), ir.Binary(op, i, y)), site,
		plan.Check{Text: text, Negative: negative, Unsigned: unsigned, Retry: l.emptied && op == ir.Le}, i, y)
	return i
}

func (l *lifter) checkIndex(x value, length *ir.Expr, site *ir.Site) *ir.Expr {
	return l.checkBound(ir.Lt, x, length, site, "index out of range [%x] with length %y", "index out of range [%x]")
}

// sequence evaluates what is indexed, sliced or ranged over, as a slice or string.
func (l *lifter) sequence(p place, site *ir.Site) value {
	switch shapeOf(p.t) {
	case pointerShape:
		return l.sequence(l.deref(l.load(p), site), site)
	case arrayShape:
		n := ir.Long(lengthOf(p.t))
		return slice(types.NewSlice(elemOf(p.t)), l.addressable(p), n, n)
	case opaqueShape, interfaceShape, funcShape:
		l.refuseType(site.Pos, p.t)
	}
	return l.load(p)
}

func (l *lifter) indexing(e *ast.IndexExpr) place {
	if l.isMapElement(e) {
		return holding(l.lookUp(e))
	}
	site, p := l.at(e), l.place(e.X)
	if c := l.info().Types[e.Index].Value; c != nil && p.host != nil && shapeOf(p.t) == arrayShape && tableDepth(elemOf(p.t), 0) < 0 && !p.host.raw() {
		return place{t: elemOf(p.t), host: p.host.index(int64(number(c, ir.I64).Bits)), site: site}
	}
	s := l.sequence(p, site)
	return s.element(l.checkIndex(l.expr(e.Index), s.length(), site), site)
}

func (l *lifter) slicing(e *ast.SliceExpr) value {
	l.hoist(e.X, e.Low, e.High, e.Max)
	site, p := l.at(e), l.place(e.X)
	s := l.sequence(p, site)
	var bounds [3]*value
	for i, b := range []ast.Expr{e.Low, e.High, e.Max} {
		if b != nil {
			v := l.expr(b)
			bounds[i] = &v
		}
	}
	low, high, capacity, limit := ir.Long(0), s.length(), s.capacity(), "length"
	if shapeOf(p.t) == sliceShape {
		limit = "capacity"
	} else {
		capacity = high
	}
	bound := func(i int, y *ir.Expr, text, negative string) *ir.Expr {
		return l.checkBound(ir.Le, *bounds[i], y, site, "slice bounds out of range "+text, "slice bounds out of range "+negative)
	}
	if e.Slice3 {
		capacity = bound(2, capacity, "[::%x] with "+limit+" %y", "[::%x]")
		high = bound(1, capacity, "[:%x:%y]", "[:%x:]")
	} else if e.High != nil {
		high = bound(1, capacity, "[:%x] with "+limit+" %y", "[:%x]")
	}
	if e.Low != nil && e.Slice3 {
		low = bound(0, high, "[%x:%y:]", "[%x::]")
	} else if e.Low != nil {
		low = bound(0, high, "[%x:%y]", "[%x:]")
	}
	if e.High != nil && limit == "capacity" {
		l.reachesCapacity(s.tag())
	}
	r := slice(l.typeOf(e), s.element(low, site), ir.Minus(high, low), ir.Minus(capacity, low))
	r.parts[4] = s.isNil()
	return l.pin("s", r)
}

// reachesCapacity notes that the memory with this tag may be used beyond its length.
func (l *lifter) reachesCapacity(tag *ir.Expr) {
	if m := l.memOf(tag); m == nil {
		l.anyCapacity = true
	} else if m.Operand != nil {
		m.Operand.Cap = true
	}
}
