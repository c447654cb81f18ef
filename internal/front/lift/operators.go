package lift

import (
	"go/token"
	"go/types"

	"github.com/nugo-gpu/nugo/internal/ir"
)

var arithmetic = map[token.Token]ir.Op{
	token.ADD: ir.Add, token.SUB: ir.Sub, token.MUL: ir.Mul, token.QUO: ir.Div, token.REM: ir.Rem,
	token.AND: ir.And, token.OR: ir.Or, token.XOR: ir.Xor, token.AND_NOT: ir.And,
}

// compare returns x op y for scalars.
func compare(op token.Token, x, y *ir.Expr) *ir.Expr {
	switch op {
	case token.LSS:
		return ir.Binary(ir.Lt, x, y)
	case token.LEQ:
		return ir.Binary(ir.Le, x, y)
	case token.GTR:
		return ir.Binary(ir.Lt, y, x)
	case token.GEQ:
		return ir.Binary(ir.Le, y, x)
	case token.EQL:
		return ir.Binary(ir.Eq, x, y)
	}
	return ir.Binary(ir.Ne, x, y)
}

// binary returns x op y, of type t.
func (l *lifter) binary(op token.Token, x, y value, t types.Type, site *ir.Site) value {
	switch op {
	case token.EQL:
		return scalar(t, l.equal(x, y, site))
	case token.NEQ:
		return scalar(t, ir.Negate(l.equal(x, y, site)))
	case token.LSS, token.LEQ, token.GTR, token.GEQ:
		if shapeOf(x.t) == stringShape {
			return scalar(t, compare(op, l.order(x, y, site), ir.Long(0)))
		}
		return scalar(t, compare(op, x.num(), y.num()))
	case token.SHL, token.SHR:
		return scalar(t, l.shift(op, x.num(), y.num(), site))
	}
	switch shapeOf(t) {
	case stringShape:
		l.fail(site.Pos, "joining strings allocates", "build the string outside the loop")
	case complexShape:
		return l.complexOp(op, l.pin("z", x), l.pin("z", y))
	}
	a, b := x.num(), y.num()
	if op == token.AND_NOT {
		b = ir.Negate(b)
	}
	if (op == token.QUO || op == token.REM) && b.Type.IsInt() {
		b = l.Let("d", b)
		l.require(ir.Binary(ir.Ne, b, ir.Number(b.Type, 0)), site, "integer divide by zero")
	}
	return scalar(t, ir.Binary(arithmetic[op], a, b))
}

func (l *lifter) shift(op token.Token, x, count *ir.Expr, site *ir.Site) *ir.Expr {
	if count.Type.IsFloat() { // an untyped constant such as 2.0
		count = ir.To(ir.I64, count)
	}
	count = l.Let("n", count)
	if count.Type.IsSigned() {
		l.require(ir.Binary(ir.Le, ir.Number(count.Type, 0), count), site, "negative shift amount")
	}
	k, last := x.Type.Kind, ir.Number(count.Type, int64(x.Type.Bits()-1))
	if op == token.SHR && k.IsSigned() {
		return ir.Binary(ir.Shr, x, ir.To(k, ir.Binary(ir.Min, count, last)))
	}
	shift := ir.Shl
	if op == token.SHR {
		shift = ir.Shr
	}
	return ir.Choose(ir.Binary(ir.Le, count, last), ir.Binary(shift, x, ir.To(k, count)), ir.Int(k, 0))
}

func (l *lifter) equal(x, y value, site *ir.Site) *ir.Expr {
	if isUntypedNil(x) {
		x, y = y, x
	}
	switch {
	case isUntypedNil(y) && (isDynamic(x.t) || shapeOf(x.t) == opaqueShape):
		return l.isNilValue(x, site)
	case isUntypedNil(y):
		return x.isNil()
	case shapeOf(x.t) == interfaceShape:
		return l.sameContent(x, l.as(y, x.t), site)
	case shapeOf(y.t) == interfaceShape:
		return l.sameContent(l.as(x, y.t), y, site)
	case shapeOf(x.t) == opaqueShape:
		l.refuseType(site.Pos, x.t)
	}
	all := ir.Truth(true)
	switch shapeOf(x.t) {
	case stringShape:
		r := l.Decl("same", ir.Binary(ir.Eq, x.length(), y.length()))
		l.If(l.Let("c", r.Ref()), func() { l.Assign(r, ir.Binary(ir.Eq, l.order(x, y, site), ir.Long(0))) })
		return l.Let("same", r.Ref())
	case arrayShape:
		r := l.Decl("same", all)
		l.repeat(ir.Long(lengthOf(x.t)), func(i *ir.Expr) {
			same := l.equal(l.load(x.element(i, site)), l.load(y.element(i, site)), site)
			l.Assign(r, ir.Both(r.Ref(), same))
		})
		return l.Let("same", r.Ref())
	case structShape:
		for i := range x.fields {
			if fieldsOf(x.t).Field(i).Name() != "_" {
				all = ir.Both(all, l.equal(x.fields[i], y.fields[i], site))
			}
		}
		return all
	case pointerShape:
		return l.samePointer(x, y, site)
	}
	for i := range x.parts {
		all = ir.Both(all, ir.Binary(ir.Eq, x.parts[i], y.parts[i]))
	}
	return all
}
