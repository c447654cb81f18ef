package lift

import (
	"encoding/binary"
	"go/ast"
	"go/constant"
	"go/types"

	"github.com/nugo-gpu/nugo/internal/ir"
	"github.com/nugo-gpu/nugo/internal/plan"
	"github.com/nugo-gpu/nugo/internal/source"
)

// pooled returns the place, as a t, of constant bytes.
func (l *lifter) pooled(data []byte, t types.Type) place {
	if l.pool == nil {
		l.pool = &ir.Mem{Name: "constants", Space: ir.Global, Immutable: true,
			Operand: &plan.Operand{Name: "constants", Kind: plan.Constant, Elem: 1},
			NoWrite: &ir.Refusal{Cause: "this writes to a table of another package", Remedy: "call it outside the loop"}}
		l.tags[l.pool] = l.newMem(l.pool, t).tag
		l.Func.Operands = append(l.Func.Operands, l.pool)
	}
	at, ok := l.pooledAt[string(data)]
	if !ok {
		all := &l.pool.Operand.Data
		at, l.pooledAt[string(data)] = len(*all), len(*all)
		*all = append(append(*all, data...), make([]byte, -len(data)&7)...)
	}
	return place{t: t, tag: l.tags[l.pool], offset: ir.Long(at)}
}

// constantTable returns a package variable that launch code cannot name, which must therefore never change.
func (l *lifter) constantTable(id *ast.Ident, v *types.Var, t types.Type) place {
	pkg := l.source(id.Pos(), v.Pkg())
	own, _ := pkg.Types.Scope().Lookup(v.Name()).(*types.Var)
	if init := pkg.Facts().Init[own]; init != nil && pkg.ReadOnly(own) {
		saved := l.frame
		l.frame = newFrame(pkg, nil, nil)
		defer func() { l.frame = saved }()
		if p, ok := l.constantPlace(init, t); ok {
			return p
		}
	}
	l.fail(id.Pos(), "the variable "+v.Name()+" of package "+v.Pkg().Name()+" is not exported, and is not a constant table",
		"call this outside the loop")
	return place{}
}

func (l *lifter) constantPlace(init ast.Expr, t types.Type) (place, bool) {
	if c := l.info().Types[init].Value; c != nil {
		if shapeOf(t) == stringShape {
			return holding(l.constant(c, t)), true
		}
	}
	lit, isLiteral := init.(*ast.CompositeLit)
	if shapeOf(t) == sliceShape && isLiteral {
		n := l.literalLength(lit)
		p, ok := l.constantPlace(init, types.NewArray(elemOf(t), n))
		if !ok {
			return place{}, false
		}
		return holding(slice(t, p, ir.Long(n), ir.Long(n))), true
	}
	if source.HasPointers(t) {
		return place{}, false
	}
	data := make([]byte, sizeOf(t))
	if !l.encode(data, init, t) {
		return place{}, false
	}
	return l.pooled(data, t), true
}

// encode writes the bytes of e, if it is a constant or a literal made of constants.
func (l *lifter) encode(data []byte, e ast.Expr, t types.Type) bool {
	if c := l.info().Types[e].Value; c != nil {
		for i, part := range l.constant(c, t).parts {
			size := int(part.Type.Size())
			copy(data[i*size:], binary.LittleEndian.AppendUint64(nil, ir.Word(part).Bits)[:size])
		}
		return true
	}
	lit, ok := ast.Unparen(e).(*ast.CompositeLit)
	if ok {
		l.elements(lit, t, func(i int64, e ast.Expr) {
			if shapeOf(t) == structShape {
				ok = ok && l.encode(data[offsetOf(t, int(i)):], e, fieldsOf(t).Field(int(i)).Type())
			} else {
				ok = ok && l.encode(data[i*sizeOf(elemOf(t)):], e, elemOf(t))
			}
		})
	}
	return ok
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
