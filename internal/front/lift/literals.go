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
		l.limitFields(t, maxValueFields)
		var given []setting
		l.fields(lit, t, func(path []int, e ast.Expr) { given = append(given, setting{path, l.expr(e)}) })
		return l.assembled(t, given)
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
	l.elements(lit, func(i int64, e ast.Expr) { l.store(p.element(ir.Long(i)), l.expr(e)) })
	return p
}

// A setting is a value for a field, which may be promoted.
type setting struct {
	path []int
	v    value
}

// assembled returns a t that is zero but for some settings.
func (l *lifter) assembled(t types.Type, given []setting) value {
	if len(given) == 0 {
		return l.zero(t)
	} else if len(given[0].path) == 0 {
		return l.as(given[0].v, t)
	}
	inner := map[int][]setting{}
	for _, s := range given {
		inner[s.path[0]] = append(inner[s.path[0]], setting{s.path[1:], s.v})
	}
	return eachField(t, func(i int, f *types.Var) value { return l.assembled(f.Type(), inner[i]) })
}

// fields calls f with the path and expression of each field of a literal of the struct type t.
func (l *lifter) fields(lit *ast.CompositeLit, t types.Type, f func([]int, ast.Expr)) {
	for i, e := range lit.Elts {
		path := []int{i}
		if kv, ok := e.(*ast.KeyValueExpr); ok {
			_, path, _ = types.LookupFieldOrMethod(t.Underlying(), true, l.frame.pkg.Types, kv.Key.(*ast.Ident).Name)
			e = kv.Value
		}
		f(path, e)
	}
}

// elements calls f with the index and expression of each element of an array or slice literal.
func (l *lifter) elements(lit *ast.CompositeLit, f func(int64, ast.Expr)) {
	var i int64
	for _, e := range lit.Elts {
		if kv, ok := e.(*ast.KeyValueExpr); ok {
			e = kv.Value
			i, _ = constant.Int64Val(constant.ToInt(l.info().Types[kv.Key].Value))
		}
		f(i, e)
		i++
	}
}

func (l *lifter) literalLength(lit *ast.CompositeLit) (n int64) {
	l.elements(lit, func(i int64, _ ast.Expr) { n = max(n, i+1) })
	return n
}
