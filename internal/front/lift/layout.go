package lift

import (
	"fmt"
	"go/types"
	"math"
	"sync"

	"github.com/nugo-gpu/nugo/internal/ir"
	"github.com/nugo-gpu/nugo/internal/plan"
)

// Limits on a struct, counting the fields of the structs in it. Nesting can double them with every line of source.
const (
	maxValueFields  = 4096    // as a value, whose every field is a variable
	maxMemoryFields = 1 << 20 // as an element of captured memory
)

// hostSizes is the layout on every platform that nugo supports, and on a device.
var hostSizes = types.SizesFor("gc", "amd64")

// A structure is what is known of a struct type. Package types would work it out again at every level of nesting.
type structure struct {
	size, align, fields int64
	offsets             []int64
	holdsArray          bool
}

var structures sync.Map // by *types.Struct

func structureOf(t types.Type) *structure {
	u := fieldsOf(t)
	if s, ok := structures.Load(u); ok {
		return s.(*structure)
	}
	s := &structure{align: 1}
	for i := range u.NumFields() {
		ft := u.Field(i).Type()
		size, align := sizeOf(ft), alignOf(ft)
		s.offsets = append(s.offsets, roundUp(s.size, align))
		if s.size = s.offsets[i] + size; size == 0 && s.size > 0 && i == u.NumFields()-1 {
			s.size++ // Go keeps a pointer to a final empty field inside the struct
		}
		s.size, s.align = min(s.size, tooLarge), max(s.align, align)
		s.fields, s.holdsArray = min(s.fields+fieldCount(ft), tooLarge), s.holdsArray || holdsArray(ft)
	}
	s.size = roundUp(s.size, s.align)
	structures.Store(u, s)
	return s
}

// tooLarge stands for any size that no machine has, so that sums of sizes cannot overflow.
const tooLarge = math.MaxInt64 >> 12 &^ 7

func sizeOf(t types.Type) int64 {
	switch shapeOf(t) {
	case arrayShape:
		size := sizeOf(elemOf(t))
		if size > 0 && lengthOf(t) > tooLarge/size {
			return tooLarge
		}
		return lengthOf(t) * size
	case structShape:
		return structureOf(t).size
	}
	return hostSizes.Sizeof(t)
}

func alignOf(t types.Type) int64 {
	switch shapeOf(t) {
	case arrayShape:
		return alignOf(elemOf(t))
	case structShape:
		return structureOf(t).align
	}
	return hostSizes.Alignof(t)
}

func offsetOf(t types.Type, field int) int64 { return structureOf(t).offsets[field] }

func roundUp(n, unit int64) int64 { return (n + unit - 1) / unit * unit }

func holdsArray(t types.Type) bool {
	return shapeOf(t) == arrayShape || shapeOf(t) == structShape && structureOf(t).holdsArray
}

// fieldCount counts the fields of a type, at any depth. An array counts as one element.
func fieldCount(t types.Type) int64 {
	switch shapeOf(t) {
	case arrayShape:
		return fieldCount(elemOf(t))
	case structShape:
		return max(structureOf(t).fields, 1)
	}
	return 1
}

// limitFields refuses a type with more than some fields.
func (l *lifter) limitFields(t types.Type, most int64) {
	if fieldCount(t) > most {
		name := "this struct"
		if _, named := types.Unalias(t).(*types.Named); named {
			name = l.typeName(t)
		}
		l.fail(l.current, fmt.Sprintf("%s has over %d fields, with those of the structs in it", name, most),
			"use its fields one by one through a pointer, or make arrays of them")
	}
}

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
