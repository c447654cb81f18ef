package lift

import (
	"go/ast"
	"go/constant"
	"go/types"

	"github.com/nugo-gpu/nugo/internal/ir"
)

// literal evaluates a composite literal. Within another, its type may be a pointer.
func (l *lifter) literal(lit *ast.CompositeLit, t types.Type) value {
	switch shapeOf(t) {
	case pointerShape:
		v := l.literal(lit, elemOf(t))
		return l.as(l.addressOf(l.variable("literal", v.t, &v, true, true)), t)
	case structShape:
		given := map[int64]value{}
		l.elements(lit, t, func(i int64, e ast.Expr) { given[i] = l.expr(e) })
		return eachField(t, func(i int, f *types.Var) value {
			if v, ok := given[int64(i)]; ok {
				return l.as(v, f.Type())
			}
			return l.zero(f.Type())
		})
	case arrayShape:
		p, ok := l.constantPlace(lit, t)
		if !ok {
			p = l.filled(lit, t)
		}
		return value{t: t, parts: []*ir.Expr{p.tag, p.offset}}
	case sliceShape:
		n := l.literalLength(lit)
		return slice(t, l.filled(lit, types.NewArray(elemOf(t), n)), ir.Long(n), ir.Long(n))
	}
	l.refuseType(lit.Pos(), t)
	return value{}
}

func (l *lifter) filled(lit *ast.CompositeLit, array types.Type) place {
	p := l.allocate("literal", array)
	if int64(len(lit.Elts)) < lengthOf(array) {
		l.clear(p)
	}
	l.elements(lit, array, func(i int64, e ast.Expr) { l.store(p.element(ir.Long(i)), l.expr(e)) })
	return p
}

// elements calls f with the index and expression of each field or element of a literal of type t.
func (l *lifter) elements(lit *ast.CompositeLit, t types.Type, f func(int64, ast.Expr)) {
	var i int64
	for _, e := range lit.Elts {
		if kv, ok := e.(*ast.KeyValueExpr); ok {
			e = kv.Value
			if t != nil && shapeOf(t) == structShape {
				for i = 0; fieldsOf(t).Field(int(i)).Name() != kv.Key.(*ast.Ident).Name; {
					i++
				}
			} else {
				i, _ = constant.Int64Val(constant.ToInt(l.info().Types[kv.Key].Value))
			}
		}
		f(i, e)
		i++
	}
}

func (l *lifter) literalLength(lit *ast.CompositeLit) (n int64) {
	l.elements(lit, nil, func(i int64, _ ast.Expr) { n = max(n, i+1) })
	return n
}
