package lift

import (
	"go/types"

	"github.com/nugo-gpu/nugo/internal/front/source"
	"github.com/nugo-gpu/nugo/internal/ir"
	"github.com/nugo-gpu/nugo/internal/plan"
)

// tableDepth returns how many levels of slices lie between an element of type t and plain data, or -1.
func tableDepth(t types.Type, limit int) int {
	if shape := shapeOf(t); limit > 0 && (shape == sliceShape || shape == stringShape) {
		if d := tableDepth(elemOf(t), limit-1); d >= 0 {
			return d + 1
		}
	} else if !source.HasPointers(t) {
		return 0
	}
	return -1
}

// operand returns the memory of a captured variable of type t: its elements, or itself if kind is InPlace.
func (l *lifter) operand(h *hostRef, kind plan.OperandKind, t types.Type) place {
	key := h.key() + " ." + string(kind)
	if p, ok := l.operands[key]; ok {
		return p
	}
	elem := t
	if kind != plan.InPlace || shapeOf(t) == arrayShape {
		elem = elemOf(t)
	}
	l.limitFields(elem, maxMemoryFields)
	p := l.newMem(&ir.Mem{Name: h.name, Space: ir.Global}, t)
	l.operands[key] = p
	m, depth := l.memOf(p.tag), tableDepth(elem, 2)
	if kind == plan.InPlace {
		l.origins[m] = origin{h, plan.Address, elem}
	} else if kind == plan.Slice && shapeOf(t) == sliceShape {
		l.origins[m] = origin{h, plan.Data, elem}
	}
	if depth < 0 {
		m.NoAccess = &ir.Refusal{Cause: "the elements of " + h.name + " are of type " + l.typeName(elem) + ", which holds pointers",
			Remedy: "put the one element that the loop needs in a variable before it, or copy the fields into slices of plain values"}
		return p
	}
	for ; ; depth-- {
		m.Operand = &plan.Operand{Name: h.name, Kind: kind, Path: h.Path, Elem: hostSize(elem), Table: depth > 0}
		if kind == plan.InPlace {
			m.Operand.Elem = hostSize(t)
		}
		m.Stride = sizeOf(elem)
		switch kind {
		case plan.InPlace:
			m.Len = ir.Long(sizeOf(t) / max(m.Stride, 1))
		case plan.Slice, plan.Array:
			m.Len = l.param(h, plan.Len, ir.I64).Var.Ref()
			if kind == plan.Slice && shapeOf(t) == sliceShape {
				m.Cap = l.param(h, plan.Cap, ir.I64).Var.Ref()
			}
		}
		m.Fields, m.Immutable = layout(nil, elem, 0), depth > 0 || shapeOf(t) == stringShape
		l.Func.Operands = append(l.Func.Operands, m)
		if depth == 0 {
			return p
		}
		m.NoWrite = &ir.Refusal{Cause: "the loop assigns a row of " + h.name + ", and a device can only change elements",
			Remedy: "make the rows before the loop, and fill them in it"}
		m.Rows = &ir.Mem{Name: h.name, Space: ir.Global, Table: m}
		m, kind, t, elem = m.Rows, plan.Rows, elem, elemOf(elem)
		l.newMem(m, t)
	}
}

// hostMemory returns memory that stands for a captured variable whose address is needed.
func (l *lifter) hostMemory(h *hostRef, t types.Type) place {
	if !source.HasPointers(t) || shapeOf(t) == arrayShape {
		l.share(h)
		return l.operand(h, plan.InPlace, t)
	}
	// The variable holds pointers, so a device cannot use its bytes. Fill a private mirror, field by field.
	key := h.key() + " .mirror"
	if p, ok := l.operands[key]; ok {
		return p
	}
	m := &ir.Mem{Name: h.name, Size: sizeOf(t)}
	p := l.newMem(m, t)
	l.operands[key], l.origins[m] = p, origin{h, plan.Address, t}
	const deepest = 3
	if l.mirrors == deepest || holdsArray(t) || arrayRank(t) > 0 {
		m.Space = ir.Global
		m.NoAccess = &ir.Refusal{Cause: h.name + " is reached through a pointer that is chosen at run time, and its type " +
			l.typeName(t) + " is too involved to be followed so", Remedy: "keep the pointer in a variable that is assigned once"}
		return p
	}
	l.mirrors++
	defer func() { l.mirrors-- }()
	fill := l.scope(func() { l.store(p, l.loadHost(place{t: t, host: h}, false)) })
	for _, s := range fill {
		s.Site = nil // the one write that is allowed
	}
	m.NoWrite = capturedWrite(h.name)
	l.prologue = append(append(l.prologue, &ir.Stmt{Do: ir.Alloc, Mem: m}), fill...)
	return p
}

func hostSize(t types.Type) int64 {
	if source.HasPointers(t) {
		return hostSizes.Sizeof(t)
	}
	return sizeOf(t)
}
