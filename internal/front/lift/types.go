package lift

import (
	"go/ast"
	"go/types"

	"github.com/nugo-gpu/nugo/internal/ir"
)

var (
	intType  = types.Typ[types.Int]
	boolType = types.Typ[types.Bool]
	byteType = types.Typ[types.Uint8]
)

var kinds = map[types.BasicKind]ir.Kind{
	types.Bool: ir.Bool, types.UntypedBool: ir.Bool,
	types.Int: ir.I64, types.Int8: ir.I8, types.Int16: ir.I16, types.Int32: ir.I32, types.Int64: ir.I64,
	types.UntypedInt: ir.I64, types.UntypedRune: ir.I32,
	types.Uint: ir.U64, types.Uint8: ir.U8, types.Uint16: ir.U16, types.Uint32: ir.U32, types.Uint64: ir.U64, types.Uintptr: ir.U64,
	types.Float32: ir.F32, types.Float64: ir.F64, types.UntypedFloat: ir.F64,
	types.Complex64: ir.F32, types.Complex128: ir.F64, types.UntypedComplex: ir.F64,
}

// A shape says how values of a type are represented; see value.
type shape uint8

const (
	opaqueShape shape = iota // maps and channels: no numbers at all
	scalarShape
	complexShape
	pointerShape
	sliceShape
	stringShape
	arrayShape
	structShape
	interfaceShape
	funcShape
)

func shapeOf(t types.Type) shape {
	switch u := t.Underlying().(type) {
	case *types.Basic:
		switch info := u.Info(); {
		case info&types.IsComplex != 0:
			return complexShape
		case info&types.IsString != 0:
			return stringShape
		case info&(types.IsBoolean|types.IsNumeric) != 0:
			return scalarShape
		}
	case *types.Pointer:
		return pointerShape
	case *types.Slice:
		return sliceShape
	case *types.Array:
		return arrayShape
	case *types.Struct:
		return structShape
	case *types.Interface:
		return interfaceShape
	case *types.Signature:
		return funcShape
	}
	return opaqueShape
}

// kindOf returns the kind of a scalar type, or of the parts of a complex one.
func kindOf(t types.Type) ir.Kind { return kinds[t.Underlying().(*types.Basic).Kind()] }

func isInteger(t types.Type) bool { return shapeOf(t) == scalarShape && kindOf(t).IsInt() }

func isFunc(t types.Type) bool { return shapeOf(t) == funcShape }

// isDynamic reports whether t is the type of an interface or a function value.
func isDynamic(t types.Type) bool { return shapeOf(t) >= interfaceShape }

// elemOf returns what a pointer, slice, string or array holds.
func elemOf(t types.Type) types.Type {
	if c, ok := t.Underlying().(interface{ Elem() types.Type }); ok {
		return c.Elem()
	}
	return byteType
}

// pointee returns what a pointer points to, and any other type itself.
func pointee(t types.Type) types.Type {
	if shapeOf(t) == pointerShape {
		return elemOf(t)
	}
	return t
}

func lengthOf(array types.Type) int64 { return array.Underlying().(*types.Array).Len() }

func fieldsOf(t types.Type) *types.Struct { return t.Underlying().(*types.Struct) }

// typeOf returns the type of an expression in the current frame.
func (l *lifter) typeOf(e ast.Expr) types.Type {
	t := l.info().TypeOf(e)
	// Only a shift's count stays untyped without being constant. The compiler makes it a uint, or a rune.
	if isUntypedNumber(t) && l.info().Types[e].Value == nil {
		if t == types.Typ[types.UntypedRune] {
			return types.Typ[types.Int32]
		}
		return types.Typ[types.Uint]
	}
	return l.concrete(t)
}

func isUntypedNumber(t types.Type) bool {
	b, ok := t.(*types.Basic)
	return ok && b.Info()&types.IsUntyped != 0 && b.Info()&types.IsNumeric != 0
}

func (l *lifter) typeName(t types.Type) string {
	return types.TypeString(t, func(p *types.Package) string {
		if p.Path() == l.pkg.Types.Path() {
			return ""
		}
		return p.Name()
	})
}
