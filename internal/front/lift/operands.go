package lift

import (
	"go/types"

	"github.com/nugo-gpu/nugo/internal/front/source"
	"github.com/nugo-gpu/nugo/internal/ir"
	"github.com/nugo-gpu/nugo/internal/plan"
)

// tableDepth returns how many levels of slices lie between an element of type t and plain data, or -1.
func tableDepth(t types.Type, limit int) int {
	if limit > 0 && shapeOf(t) == sliceShape {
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
	if l.limitFields(elem, maxMemoryFields); kind == plan.Array && h.raw() {
		l.fail(l.current, "a nu array cannot be reached through a closure", "pass it in a struct with a method")
	}
	if depth := tableDepth(elem, 2); (depth < 0 || depth > 0 && h.raw()) && kind != plan.Array {
		return l.entry(h, map[plan.OperandKind]plan.LinkKind{plan.InPlace: plan.ToObject, plan.Slice: plan.ToSlice}[kind], t)
	}
	p := l.newMem(&ir.Mem{Name: h.name, Space: ir.Global}, t)
	l.operands[key] = p
	m, depth := l.memOf(p.tag), tableDepth(elem, 2)
	if kind == plan.InPlace {
		l.origins[m] = origin{h, plan.Address}
	} else if kind == plan.Slice && shapeOf(t) == sliceShape {
		l.origins[m] = origin{h, plan.Data}
	}
	if depth < 0 {
		m.NoAccess = &ir.Refusal{Cause: "the elements of " + h.name + " are of type " + l.typeName(elem) + ", which holds pointers",
			Remedy: "put the one element that the loop needs in a variable before it, or copy the fields into slices of plain values"}
		return p
	}
	path := h.Path
	if h.raw() && shapeOf(t) == stringShape {
		path = h.step(plan.StringStep, "").Path
	}
	for ; ; depth-- {
		m.Operand = &plan.Operand{Name: h.name, Kind: kind, Path: path, Elem: sizeOf(elem), Table: depth > 0}
		if kind == plan.InPlace {
			m.Operand.Elem = sizeOf(t)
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
			Remedy: "make the rows before the loop, or have every iteration i make its own with " + h.name + "[i] = make(...)"}
		m.Rows = &ir.Mem{Name: h.name, Space: ir.Global, Table: m}
		m, kind, t, elem = m.Rows, plan.Rows, elem, elemOf(elem)
		l.newMem(m, t)
	}
}

// hostMemory returns memory that stands for a captured variable whose address is needed.
func (l *lifter) hostMemory(h *hostRef, t types.Type) place {
	const deepest = 2
	if !source.HasPointers(t) || arrayRank(t) == 0 && !isSimple(t, deepest) {
		l.share(h)
		return l.operand(h, plan.InPlace, t)
	}
	// A private mirror, filled field by field, leads to operands about which the host can prove things.
	key := h.key() + " .mirror"
	if p, ok := l.operands[key]; ok {
		return p
	}
	m := &ir.Mem{Name: h.name, Size: sizeOf(t)}
	p := l.newMem(m, t)
	l.operands[key], l.origins[m] = p, origin{h, plan.Address}
	if arrayRank(t) > 0 {
		m.Space = ir.Global
		m.NoAccess = &ir.Refusal{Cause: h.name + " is reached through a pointer that is chosen at run time, and its type " +
			l.typeName(t) + " is too involved to be followed so", Remedy: "keep the pointer in a variable that is assigned once"}
		return p
	}
	recursions := l.recursions
	l.recursions, l.mirrors = nil, l.mirrors+1
	defer func() { l.recursions, l.mirrors = recursions, l.mirrors-1 }()
	fill := l.scope(func() { l.store(p, l.loadHost(place{t: t, host: h}, false)) })
	for _, s := range fill {
		s.Site = nil // the one write that is allowed
	}
	m.NoWrite = capturedWrite(h.name)
	l.prologue = append(append(l.prologue, &ir.Stmt{Do: ir.Alloc, Mem: m}), fill...)
	return p
}
