package opencl

import (
	"fmt"
	"strings"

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
	cast, base, index := fmt.Sprintf("(%s %s *)", p.space(s.Mem), p.typeName(t)), p.memory(s.Mem), offset
	if offset.Op == ir.Add && offset.Args[1].Op == ir.Const && int64(offset.Args[1].Bits)%t.Size() == 0 {
		// The constant comes last, where it stays in the addressing mode.
		return fmt.Sprintf("(%s + %dL)", p.pointer(s, t, offset.Args[0]), int64(offset.Args[1].Bits)/t.Size())
	}
	if offset.Op == ir.Add {
		base, index = "("+base+" + "+p.expr(offset.Args[0])+")", offset.Args[1]
	}
	// An index in elements reads better, and stays in the addressing mode, where drivers may otherwise vectorise its scaling.
	if index.Op == ir.Mul && index.Args[1].Is(t.Size()) {
		return fmt.Sprintf("(%s%s + %s)", cast, base, p.expr(index.Args[0]))
	}
	return fmt.Sprintf("%s(%s + %s)", cast, base, p.expr(index))
}

// address returns a pointer to a byte. A constant is added to the pointer, where it stays in the addressing mode.
func (p *printer) address(m *ir.Mem, offset *ir.Expr) string {
	if offset.Op == ir.Add && offset.Args[1].Op == ir.Const {
		return fmt.Sprintf("%s + (long)%s + %dL", p.memory(m), p.expr(offset.Args[0]), int64(offset.Args[1].Bits))
	}
	return p.memory(m) + " + " + p.expr(offset)
}

// vectorAccess returns a call of the helper that moves a vector. Its lanes lie
// side by side, at a stride, or at offsets of their own, and some may be switched off.
func (p *printer) vectorAccess(s *ir.Stmt, value string) string {
	t, offset := stored(s.Moved()), s.Args[0]
	if offset.Op == ir.Ramp && s.Do == ir.Load && s.Mask == nil {
		if stride, _ := offset.Args[1].Int(); stride%t.Size() == 0 && 2*t.Size() <= stride && stride <= 4*t.Size() {
			return p.interleavedLoad(s, int(stride/t.Size()))
		}
	}
	elem, space := p.typeName(ir.Scalar(t.Kind)), spaces[s.Mem.Space]
	if s.Do == ir.Load {
		space += " const"
	}
	base, layout, params, args := p.memory(s.Mem), "", "", ""
	lane := fmt.Sprintf("((%s %s *)p)[#]", space, elem)
	switch {
	case offset.Op == ir.Ramp:
		base, layout, params, args = p.address(s.Mem, offset.Args[0]), "_strided", ", ulong stride", ", "+p.bare(offset.Args[1])
		lane = fmt.Sprintf("*(%s %s *)(p + # * stride)", space, elem)
	case offset.Type.Lanes > 0:
		layout, params, args = "_at", ", "+p.typeName(offset.Type)+" at", ", "+p.bare(offset)
		lane = fmt.Sprintf("*(%s %s *)(p + at.s@)", space, elem)
	default:
		base = p.address(s.Mem, offset)
	}
	verb, result := "load", p.typeName(t)
	whole := fmt.Sprintf("return (%s)(%s);", result, eachLane(t.Lanes, ", ", lane))
	some := fmt.Sprintf("%s v = 0;\n\t%s\n\treturn v;", result, eachLane(t.Lanes, "\n\t", "if (mask.s@) v.s@ = "+lane+";"))
	if s.Do == ir.Store {
		verb, result, params, args = "store", "void", params+", "+p.typeName(t)+" v", args+", "+value
		whole, some = eachLane(t.Lanes, " ", lane+" = v.s@;"), eachLane(t.Lanes, "\n\t", "if (mask.s@) "+lane+" = v.s@;")
	}
	if layout == "" {
		if whole = fmt.Sprintf("*(%s %s *)p", space, p.loose(t)); s.Do == ir.Load {
			whole = "return " + whole + ";"
		} else {
			whole += " = v;"
		}
	}
	name := fmt.Sprintf("nu_%s%s_%s_%s", verb, layout, spaces[s.Mem.Space], p.typeName(t))
	if s.Mask != nil {
		mask := p.typeName(s.Mask.Type)
		name, params, args = name+"_"+mask, params+", "+mask+" mask", args+", "+p.bare(s.Mask)
		if s.Do == ir.Store {
			whole += " return;"
		}
		if layout == "" && t.Size() >= 4 && t.Size()*int64(t.Lanes) >= 32 {
			some = fmt.Sprintf("if defined(__clang__) && defined(__AVX2__)\n\t%s\n#else\n\t%s\n#endif", p.maskedMove(s, t, 32), some)
			if t.Size()*int64(t.Lanes) >= 64 { // AVX2's moves would confine the values that reach them to half of the registers
				some = fmt.Sprintf("if defined(__clang__) && defined(__AVX512DQ__)\n\t%s\n#el%s", p.maskedMove(s, t, 64), some)
			}
			some = "\n#" + some
		}
		whole = fmt.Sprintf("if (%s(mask)) { %s }\n\t%s", p.across(ir.AllLanes, s.Mask.Type), whole, some)
	}
	p.helper(name, fmt.Sprintf("static inline %s NAME(%s uchar *p%s) {\n\t%s\n}\n", result, space, params, whole))
	return name + "(" + base + args + ")"
}

// loose returns the name of a vector type that is aligned only as its lanes are.
func (p *printer) loose(t ir.Type) string {
	name := "nu_loose_" + p.typeName(t)
	p.helper(name, fmt.Sprintf("typedef %s __attribute__((aligned(%d))) NAME;\n", p.typeName(t), t.Size()))
	return name
}

// interleavedLoad returns a load of every step'th element as whole vectors, shuffled. It reads nothing beyond the last.
func (p *printer) interleavedLoad(s *ir.Stmt, step int) string {
	t, space := stored(s.Moved()), spaces[s.Mem.Space]
	name := fmt.Sprintf("nu_load_every%d_%s_%s", step, space, p.typeName(t))
	var body strings.Builder
	lanes, start := make([]string, t.Lanes), -t.Lanes
	for lane := range lanes {
		if lane*step >= start+t.Lanes {
			start = min(lane*step, (t.Lanes-1)*(step-1))
			fmt.Fprintf(&body, "\t%s v%d = *(%s const %s *)(p + %d);\n", p.typeName(t), start, space, p.loose(t), int64(start)*t.Size())
		}
		lanes[lane] = fmt.Sprintf("v%d.s%x", start, lane*step-start)
	}
	p.helper(name, fmt.Sprintf("static inline %s NAME(%s const uchar *p) {\n%s\treturn (%[1]s)(%[4]s);\n}\n", p.typeName(t), space, &body, strings.Join(lanes, ", ")))
	return name + "(" + p.address(s.Mem, s.Args[0].Args[0]) + ")"
}

// interleavedStore returns a store of the first lane of each value, then the second, and so on, as whole vectors.
func (p *printer) interleavedStore(s *ir.Stmt) string {
	t, values, space := s.Moved(), s.Args[1:], spaces[s.Mem.Space]
	name := fmt.Sprintf("nu_store%d_%s_%s", len(values), space, p.typeName(t))
	var params, body strings.Builder
	for k := range values {
		lanes := make([]string, t.Lanes)
		for lane := range lanes {
			at := k*t.Lanes + lane
			lanes[lane] = fmt.Sprintf("v%d.s%x", at%len(values), at/len(values))
		}
		fmt.Fprintf(&params, ", %s v%d", p.typeName(t), k)
		fmt.Fprintf(&body, "\t((%s %s *)p)[%d] = (%s)(%s);\n", space, p.loose(t), k, p.typeName(t), strings.Join(lanes, ", "))
	}
	p.helper(name, fmt.Sprintf("static inline void NAME(%s uchar *p%s) {\n%s}\n", space, &params, &body))
	return fmt.Sprintf("%s(%s, %s)", name, p.address(s.Mem, s.Args[0]), p.list(values))
}

// maskedMoves has clang's builtins, by the bytes of a register and of a lane. They take an address, a mask and a value.
// AVX-512 loads leave the lanes that are off as the mask has them, which is zero.
var maskedMoves = map[[2]int64]struct{ unit, load, store string }{
	{32, 4}: {"int", "maskloadd256((raw *)%s, %s)", "maskstored256((raw *)%s, %s, %s)"},
	{32, 8}: {"long", "maskloadq256((raw *)%s, %s)", "maskstoreq256((raw *)%s, %s, %s)"},
	{64, 4}: {"int", "loaddqusi512_mask((int *)%[1]s, %[2]s, __builtin_ia32_cvtd2mask512(%[2]s))", "storedqusi512_mask((int *)%[1]s, %[3]s, __builtin_ia32_cvtd2mask512(%[2]s))"},
	{64, 8}: {"long", "loaddqudi512_mask((long *)%[1]s, %[2]s, __builtin_ia32_cvtq2mask512(%[2]s))", "storedqudi512_mask((long *)%[1]s, %[3]s, __builtin_ia32_cvtq2mask512(%[2]s))"},
}

// maskedMove returns the statements that move contiguous lanes under a mask, in x86 registers of so many bytes. That needs no branch for each.
func (p *printer) maskedMove(s *ir.Stmt, t ir.Type, bytes int64) string {
	each, move := int(bytes/t.Size()), maskedMoves[[2]int64{bytes, t.Size()}]
	part := p.exactName(ir.Type{Kind: signedKind(t.Kind), Lanes: each})
	mask := p.converted("mask", t.With(p.mask), t.With(signedKind(t.Kind)))
	var calls []string
	for first := 0; first < t.Lanes; first += each {
		raw := func(v string) string {
			return fmt.Sprintf("__builtin_astype(%s.s%s, raw)", v, "0123456789abcdef"[first:first+each])
		}
		at := fmt.Sprintf("((size_t)p + %d)", int64(first)*t.Size())
		if s.Do == ir.Load {
			calls = append(calls, fmt.Sprintf("__builtin_astype(__builtin_ia32_%s, %s)", fmt.Sprintf(move.load, at, raw("m")), part))
		} else {
			calls = append(calls, "__builtin_ia32_"+fmt.Sprintf(move.store, at, raw("m"), raw("v")))
		}
	}
	whole := p.exactName(t.With(signedKind(t.Kind)))
	text := strings.Join(calls, ", ")
	if s.Do == ir.Load {
		text = fmt.Sprintf("return as_%s((%s)(%s))", p.typeName(t), whole, text)
	}
	return fmt.Sprintf("typedef %s raw __attribute__((vector_size(%d)));\n\t%s m = %s;\n\t%s;", move.unit, bytes, whole, mask, text)
}

func (p *printer) load(s *ir.Stmt) string {
	t := s.Var.Type
	if t.Lanes == 0 {
		return "*" + p.pointer(s, stored(t), s.Args[0])
	}
	if s.Manner == ir.Aligned {
		return fmt.Sprintf("*(%s %s *)%s", p.space(s.Mem), p.typeName(t), p.pointer(s, ir.Scalar(t.Kind), s.Args[0]))
	}
	if t.Kind == ir.Bool {
		return p.toMask(stored(t), fmt.Sprintf("(%s != (%s)(0))", p.vectorAccess(s, ""), p.typeName(stored(t))))
	}
	return p.vectorAccess(s, "")
}

func (p *printer) store(s *ir.Stmt) string {
	if len(s.Args) > 2 {
		return p.interleavedStore(s)
	}
	value := p.bare(ir.To(stored(s.Moved()).Kind, s.Args[1]))
	if s.Moved().Lanes == 0 {
		return "*" + p.pointer(s, stored(s.Moved()), s.Args[0]) + " = " + value
	}
	return p.vectorAccess(s, value)
}

func (p *printer) atomic(s *ir.Stmt) string {
	t, space := s.Moved(), spaces[s.Mem.Space]
	name := map[ir.Op]string{ir.Add: "add", ir.Const: "xchg", ir.Eq: "cmpxchg", ir.And: "and", ir.Or: "or", ir.Xor: "xor"}[s.Op]
	if s.Op == ir.Min || s.Op == ir.Max {
		return fmt.Sprintf("atomic_%v((%s %s *)%s, %s)", s.Op, space, p.exactName(t), p.pointer(s, t, s.Args[0]), p.exact(s.Args[1]))
	}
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
