package opencl

import (
	"fmt"
	"strconv"

	"github.com/nugo-gpu/nugo/internal/ir"
)

// stored returns the type that memory holds for t.
func stored(t ir.Type) ir.Type {
	if t.Kind == ir.Bool {
		return t.With(ir.U8)
	}
	return t
}

func (p *printer) pointer(s *ir.Stmt, t ir.Type, offset *ir.Expr) string {
	return fmt.Sprintf("(%s %s *)(%s + %s)", spaces[s.Mem.Space], p.typeName(t), p.memory(s.Mem), p.expr(offset))
}

// vectorAccess returns a call of the helper that moves a vector. Its lanes lie
// side by side, at a stride, or at offsets of their own, and some may be switched off.
func (p *printer) vectorAccess(s *ir.Stmt, value string) string {
	t, offset := stored(s.Moved()), s.Args[0]
	elem, space := p.typeName(ir.Scalar(t.Kind)), spaces[s.Mem.Space]
	base, layout, params, args := p.memory(s.Mem), "", "", ""
	lane := fmt.Sprintf("((%s %s *)p)[#]", space, elem)
	switch {
	case offset.Op == ir.Ramp:
		base, layout, params, args = base+" + "+p.expr(offset.Args[0]), "_strided", ", ulong stride", ", "+p.bare(offset.Args[1])
		lane = fmt.Sprintf("*(%s %s *)(p + # * stride)", space, elem)
	case offset.Type.Lanes > 0:
		layout, params, args = "_at", ", "+p.typeName(offset.Type)+" at", ", "+p.bare(offset)
		lane = fmt.Sprintf("*(%s %s *)(p + at.s@)", space, elem)
	default:
		base += " + " + p.expr(offset)
	}
	verb, result := "load", p.typeName(t)
	whole := fmt.Sprintf("return (%s)(%s);", result, eachLane(t.Lanes, ", ", lane))
	some := fmt.Sprintf("%s v = 0;\n\t%s\n\treturn v;", result, eachLane(t.Lanes, "\n\t", "if (mask.s@) v.s@ = "+lane+";"))
	if s.Do == ir.Store {
		verb, result, params, args = "store", "void", params+", "+p.typeName(t)+" v", args+", "+value
		whole, some = eachLane(t.Lanes, " ", lane+" = v.s@;"), eachLane(t.Lanes, "\n\t", "if (mask.s@) "+lane+" = v.s@;")
	}
	if layout == "" {
		p.helper("nu_loose_"+p.typeName(t), looseHelper, "VECTOR", p.typeName(t), "ALIGN", strconv.FormatInt(t.Size(), 10))
		if whole = fmt.Sprintf("*(%s nu_loose_%s *)p", space, p.typeName(t)); s.Do == ir.Load {
			whole = "return " + whole + ";"
		} else {
			whole += " = v;"
		}
	}
	name := fmt.Sprintf("nu_%s%s_%s_%s", verb, layout, space, p.typeName(t))
	if s.Mask != nil {
		mask := p.typeName(s.Mask.Type)
		name, params, args = name+"_"+mask, params+", "+mask+" mask", args+", "+p.bare(s.Mask)
		if s.Do == ir.Store {
			whole += " return;"
		}
		whole = fmt.Sprintf("if (%s(mask)) { %s }\n\t%s", p.across(ir.AllLanes, s.Mask.Type), whole, some)
	}
	p.helper(name, fmt.Sprintf("static inline %s NAME(%s uchar *p%s) {\n\t%s\n}\n", result, space, params, whole))
	return name + "(" + base + args + ")"
}

func (p *printer) load(s *ir.Stmt) string {
	t := s.Var.Type
	if t.Lanes == 0 {
		return "*" + p.pointer(s, stored(t), s.Args[0])
	}
	if t.Kind == ir.Bool {
		return p.toMask(stored(t), fmt.Sprintf("(%s != (%s)(0))", p.vectorAccess(s, ""), p.typeName(stored(t))))
	}
	return p.vectorAccess(s, "")
}

func (p *printer) store(s *ir.Stmt) string {
	value := p.bare(ir.To(stored(s.Moved()).Kind, s.Args[1]))
	if s.Moved().Lanes == 0 {
		return "*" + p.pointer(s, stored(s.Moved()), s.Args[0]) + " = " + value
	}
	return p.vectorAccess(s, value)
}

func (p *printer) atomic(s *ir.Stmt) string {
	t, space := s.Moved(), spaces[s.Mem.Space]
	name := map[ir.Op]string{ir.Add: "add", ir.Const: "xchg", ir.Eq: "cmpxchg"}[s.Op]
	switch t.Size() {
	case 8:
		name, p.needs.Atomics64 = "atom_"+name, true
	case 4:
		name = "atomic_" + name
	default:
		name = "nu_cmpxchg_" + space + "_" + p.typeName(t)
		p.helper(name, narrowSwapHelper, "SPACE", space, "NARROW", p.typeName(t))
	}
	return fmt.Sprintf("%s(%s, %s)", name, p.pointer(s, t, s.Args[0]), p.list(s.Args[1:]))
}
