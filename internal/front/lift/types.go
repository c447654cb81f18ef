package lift

import (
	"go/ast"
	"go/types"

	"github.com/nugo-gpu/nugo/internal/ir"
	"github.com/nugo-gpu/nugo/internal/plan"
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
	opaqueShape shape = iota // maps, channels, interfaces and functions: no numbers at all
	scalarShape
	complexShape
	pointerShape
	sliceShape
	stringShape
	arrayShape
	structShape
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
	}
	return opaqueShape
}

// kindOf returns the kind of a scalar type, or of the parts of a complex one.
func kindOf(t types.Type) ir.Kind { return kinds[t.Underlying().(*types.Basic).Kind()] }

func isInteger(t types.Type) bool { return shapeOf(t) == scalarShape && kindOf(t).IsInt() }

func isFunc(t types.Type) bool {
	_, ok := t.Underlying().(*types.Signature)
	return ok
}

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

func holdsArray(t types.Type) bool {
	if shapeOf(t) == structShape {
		for f := range fieldsOf(t).Fields() {
			if holdsArray(f.Type()) {
				return true
			}
		}
	}
	return shapeOf(t) == arrayShape
}

// hostSizes is the layout on every platform that nugo supports.
var hostSizes = types.SizesFor("gc", "amd64")

// headerSize is the size on a device of a slice or a string: offset, length and capacity.
const headerSize = 24

// sizeOf returns a type's size on a device. It is Go's, unless the type holds a string.
func sizeOf(t types.Type) int64 {
	switch shapeOf(t) {
	case stringShape:
		return headerSize
	case arrayShape:
		return lengthOf(t) * sizeOf(elemOf(t))
	case structShape:
		n := fieldsOf(t).NumFields()
		if n == 0 {
			return 0
		}
		end, last := offsetOf(t, n-1), sizeOf(fieldsOf(t).Field(n-1).Type())
		if last == 0 && end > 0 {
			last = 1 // Go keeps a pointer to a final empty field inside the struct
		}
		return roundUp(end+last, hostSizes.Alignof(t))
	}
	return hostSizes.Sizeof(t)
}

func offsetOf(t types.Type, field int) (offset int64) {
	for i := 0; ; i++ {
		ft := fieldsOf(t).Field(i).Type()
		if offset = roundUp(offset, hostSizes.Alignof(ft)); i == field {
			return offset
		}
		offset += sizeOf(ft)
	}
}

func roundUp(n, unit int64) int64 { return (n + unit - 1) / unit * unit }

// layout appends the runs of scalars in a value of type t that starts at offset.
func layout(runs []plan.Field, t types.Type, offset int64) []plan.Field {
	run := func(k ir.Kind, count int64) []plan.Field {
		if n := len(runs) - 1; n >= 0 && runs[n].Type == k.String() && runs[n].Offset+runs[n].Count*k.Size() == offset {
			runs[n].Count += count
			return runs
		}
		return append(runs, plan.Field{Offset: offset, Count: count, Type: k.String()})
	}
	switch shapeOf(t) {
	case scalarShape:
		return run(kindOf(t), 1)
	case complexShape:
		return run(kindOf(t), 2)
	case structShape:
		for i := range fieldsOf(t).NumFields() {
			runs = layout(runs, fieldsOf(t).Field(i).Type(), offset+offsetOf(t, i))
		}
	case arrayShape:
		elem := elemOf(t)
		if shapeOf(elem) == scalarShape {
			return run(kindOf(elem), lengthOf(t))
		}
		for i, size := int64(0), sizeOf(elem); i < lengthOf(t) && size > 0; i++ {
			runs = layout(runs, elem, offset+i*size)
		}
	}
	return runs
}

// typeOf returns the type of an expression in the current frame.
func (l *lifter) typeOf(e ast.Expr) types.Type { return l.concrete(l.info().TypeOf(e)) }

func (l *lifter) typeName(t types.Type) string {
	return types.TypeString(t, func(p *types.Package) string {
		if p.Path() == l.pkg.Types.Path() {
			return ""
		}
		return p.Name()
	})
}
