package lift

import (
	"go/ast"
	"go/types"

	"github.com/nugo-gpu/nugo/internal/ir"
	"github.com/nugo-gpu/nugo/internal/plan"
)

// convert evaluates the conversion T(e).
func (l *lifter) convert(e ast.Expr, t types.Type) value {
	to := shapeOf(t)
	if c := l.info().Types[e].Value; c != nil && (to == scalarShape || to == complexShape) {
		return l.constant(c, t)
	}
	v := l.expr(e)
	switch from := shapeOf(v.t); {
	case to == interfaceShape:
	case from == scalarShape && to == scalarShape:
		return scalar(t, convertNumber(v.num(), kindOf(t)))
	case from == complexShape && to == complexShape:
		return l.as(v.mapParts(func(x *ir.Expr) *ir.Expr { return ir.To(kindOf(t), x) }), t)
	case from == sliceShape && (to == arrayShape || to == pointerShape):
		n, site := ir.Long(lengthOf(pointee(t))), l.at(e)
		l.check(ir.Binary(ir.Le, n, v.length()), site,
			plan.Check{Text: "cannot convert slice with length %y to array or pointer to array with length %x"}, n, v.length())
		if to == pointerShape {
			isNil := ir.Both(ir.Truth(n.Is(0)), v.isNil()) // a longer array has failed the check
			return value{t: t, parts: []*ir.Expr{ir.Choose(isNil, noTag(), v.tag()), v.offset()}}
		}
		return l.load(v.memory(t, site))
	case (from == stringShape) != (to == stringShape) && from != opaqueShape && to != opaqueShape:
		l.fail(e.Pos(), "this conversion allocates a new string or slice", "convert before the loop")
	case types.Identical(t.Underlying(), types.Typ[types.UnsafePointer]), types.Identical(v.t.Underlying(), types.Typ[types.UnsafePointer]):
		l.fail(e.Pos(), "unsafe.Pointer cannot be used on a device", "use slices, or math.Float64bits and its relatives")
	}
	return l.as(v, t)
}

// convertNumber takes a float to a narrow integer by way of a wider one, as Go does on amd64.
func convertNumber(x *ir.Expr, k ir.Kind) *ir.Expr {
	if x.Type.IsFloat() && k == ir.U32 {
		x = ir.To(ir.I64, x)
	} else if x.Type.IsFloat() && k.Size() < 4 {
		x = ir.To(ir.I32, x)
	}
	return ir.To(k, x)
}
