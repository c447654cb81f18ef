package lift

import (
	"go/constant"
	"go/types"
	"slices"

	"github.com/nugo-gpu/nugo/internal/ir"
)

// A value is a Go value whose numbers are IR expressions over immutable variables.
type value struct {
	t types.Type
	// parts is, by shape: a scalar; real and imaginary part; tag and offset of a
	// pointer, or of the unchanging memory that holds an array; tag, offset,
	// length, capacity and is-nil of a slice or string; tag, offset and
	// target of a dynamic interface or function value, perhaps with a word that is zero only for nil.
	parts  []*ir.Expr
	fields []value // of a struct, or the results of a call
	// host is what a pointer points to, if that is a captured variable. parts is then only is-nil.
	host *hostRef
	fn   *closure // a static function, or the nil of any type that has no parts for it
	dyn  *value   // what a static interface holds
	at   *place   // where a captured interface, function value or map is
	// cases, unless nil, are all that a dynamic value may hold.
	cases []*target
	// broken stands for an argument that was refused.
	broken bool
}

func scalar(t types.Type, e *ir.Expr) value { return value{t: t, parts: []*ir.Expr{e}} }

func (v value) num() *ir.Expr      { return v.parts[0] }
func (v value) tag() *ir.Expr      { return v.parts[0] }
func (v value) offset() *ir.Expr   { return v.parts[1] }
func (v value) length() *ir.Expr   { return v.parts[2] }
func (v value) capacity() *ir.Expr { return v.parts[3] }

func (v value) isNil() *ir.Expr {
	switch {
	case v.host != nil:
		return v.parts[0]
	case shapeOf(v.t) == pointerShape:
		return ir.Binary(ir.Eq, v.tag(), noTag())
	}
	return v.parts[4]
}

// sameCode reports whether two values hold the same static functions.
func sameCode(a, b value) bool {
	if (a.fn == nil) != (b.fn == nil) {
		return false
	}
	return (a.fn == nil || a.fn == b.fn || a.fn.native == nil && a.fn.lit == b.fn.lit && a.fn.frame == b.fn.frame && a.fn.fn == b.fn.fn) &&
		slices.EqualFunc(a.fields, b.fields, sameCode)
}

func noTag() *ir.Expr { return ir.Int(ir.Tag, 0) }

func slice(t types.Type, at place, length, capacity *ir.Expr) value {
	return value{t: t, parts: []*ir.Expr{at.tag, at.offset, length, capacity, ir.Truth(false)}}
}

// mapParts returns v with each of its expressions passed through f.
func (v value) mapParts(f func(*ir.Expr) *ir.Expr) value {
	v.parts, v.fields = slices.Clone(v.parts), slices.Clone(v.fields)
	for i, e := range v.parts {
		v.parts[i] = f(e)
	}
	for i, field := range v.fields {
		v.fields[i] = field.mapParts(f)
	}
	if v.dyn != nil {
		v.dyn = new(v.dyn.mapParts(f))
	}
	return v
}

// flat returns the expressions of v and of its fields, in order.
func (v value) flat() []*ir.Expr {
	all := slices.Clone(v.parts)
	for _, field := range v.fields {
		all = append(all, field.flat()...)
	}
	return all
}

// pin returns v in a form that costs nothing to repeat.
func (l *lifter) pin(name string, v value) value {
	return v.mapParts(func(e *ir.Expr) *ir.Expr { return l.Let(name, e) })
}

// eachField builds a struct from its fields.
func eachField(t types.Type, f func(i int, field *types.Var) value) value {
	v := value{t: t}
	for i := range fieldsOf(t).NumFields() {
		v.fields = append(v.fields, f(i, fieldsOf(t).Field(i)))
	}
	return v
}

func (l *lifter) zero(t types.Type) value {
	v := value{t: t}
	switch shapeOf(t) {
	case scalarShape:
		return scalar(t, ir.Number(ir.Scalar(kindOf(t)), 0))
	case complexShape:
		v.parts = []*ir.Expr{ir.Float(kindOf(t), 0), ir.Float(kindOf(t), 0)}
	case pointerShape:
		v.parts = []*ir.Expr{noTag(), ir.Long(0)}
	case sliceShape, stringShape:
		v.parts = []*ir.Expr{noTag(), ir.Long(0), ir.Long(0), ir.Long(0), ir.Truth(true)}
	case arrayShape:
		p := l.allocate("zero", t)
		l.clear(p)
		v.parts = []*ir.Expr{p.tag, p.offset}
	case structShape:
		l.limitFields(t, maxValueFields)
		return eachField(t, func(_ int, f *types.Var) value { return l.zero(f.Type()) })
	default:
		v.fn = &closure{isNil: true}
	}
	return v
}

// number returns a constant as a scalar of kind k.
func number(c constant.Value, k ir.Kind) *ir.Expr {
	switch k {
	case ir.Bool:
		return ir.Truth(constant.BoolVal(c))
	case ir.F32:
		f, _ := constant.Float32Val(constant.ToFloat(c))
		return ir.Float(k, float64(f)+0) // a constant that underflows is never -0
	case ir.F64:
		f, _ := constant.Float64Val(constant.ToFloat(c))
		return ir.Float(k, f+0)
	}
	if i, exact := constant.Int64Val(constant.ToInt(c)); exact {
		return ir.Int(k, i)
	}
	u, _ := constant.Uint64Val(constant.ToInt(c))
	return ir.Int(k, int64(u))
}

func (l *lifter) constant(c constant.Value, t types.Type) value {
	switch shapeOf(t) {
	case scalarShape:
		return scalar(t, number(c, kindOf(t)))
	case complexShape:
		return value{t: t, parts: []*ir.Expr{number(constant.Real(c), kindOf(t)), number(constant.Imag(c), kindOf(t))}}
	case stringShape:
		text := constant.StringVal(c)
		return slice(t, l.pooled([]byte(text), byteType), ir.Long(len(text)), ir.Long(len(text)))
	}
	return value{t: t}
}

// as returns v as a value of type t, to which it is assignable.
func (l *lifter) as(v value, t types.Type) value {
	if v.broken {
		return v
	} else if isUntypedNil(v) {
		return l.zero(t)
	}
	if shapeOf(t) == interfaceShape && shapeOf(v.t) != interfaceShape {
		v.t = types.Default(v.t)
		return value{t: t, dyn: &v}
	} else if shapeOf(t) == interfaceShape && !sameType(t.Underlying(), v.t.Underlying()) {
		l.converted[typeKey(v.t.Underlying())] = true
	}
	v.t = t
	return v
}

// dynamic returns v in the form that any value of its type can take, as a
// variable that changes or memory needs it.
func (l *lifter) dynamic(v value) value {
	if isMap(v.t) {
		return scalar(v.t, l.wordOf(v))
	} else if isDynamic(v.t) {
		return value{t: v.t, parts: l.boxed(v).parts[:3]}
	}
	if v.host != nil {
		p := l.addressable(place{t: elemOf(v.t), host: v.host})
		return value{t: v.t, parts: []*ir.Expr{ir.Choose(v.isNil(), noTag(), p.tag), p.offset}}
	}
	v.fn, v.at, v.fields = nil, nil, slices.Clone(v.fields)
	for i, f := range v.fields {
		v.fields[i] = l.dynamic(f)
	}
	return v
}

func isUntypedNil(v value) bool { return v.t == types.Typ[types.UntypedNil] }
