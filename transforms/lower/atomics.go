package lower

import "github.com/nugo-gpu/nugo/internal/ir"

// Atomics is [Updates] for an OpenCL device, whose atomics have more operators but may have only 32 bits.
// Nothing reads an element while iterations update it, so its halves may be updated apart.
//
//	m[o] += x  =>  old := atomic m[o] + low(x); if up := high(x) + carry(old, low(x)); up != 0 { atomic m[o+4] + up }
func Atomics(list []*ir.Stmt, own func(*ir.Mem) bool) []*ir.Stmt {
	return ir.Rewrite(list, func(b *ir.Builder, s *ir.Stmt) {
		if s.Do != ir.Update && s.Do != ir.Atomic {
			b.Add(s)
			return
		}
		t, bitwise := s.Moved(), s.Op == ir.And || s.Op == ir.Or || s.Op == ir.Xor
		shared := t.IsInt() && s.Mem.Space != ir.Private && !own(s.Mem)
		switch {
		case shared && t.Size() == 4 && (bitwise || s.Op == ir.Min || s.Op == ir.Max):
			s = s.Copy()
			s.Do = ir.Atomic
			b.Add(s)
		case shared && t.Size() == 8 && (bitwise || s.Op == ir.Add) && s.Do == ir.Update:
			byHalves(b, s)
		default:
			b.Add(Updates([]*ir.Stmt{s}, own)...)
		}
	})
}

func byHalves(b *ir.Builder, s *ir.Stmt) {
	at, x := b.Let("at", s.Args[0]), b.Let("x", ir.To(ir.U64, s.Args[1]))
	half := func(old *ir.Var, offset int, value *ir.Expr) {
		b.Add(&ir.Stmt{Do: ir.Atomic, Op: s.Op, Var: old, Mem: s.Mem, Site: s.Site, Args: []*ir.Expr{ir.Plus(at, ir.Long(offset)), value}})
	}
	old, low, high := ir.NewVar("old", ir.Scalar(ir.U32)), ir.To(ir.U32, x), ir.To(ir.U32, ir.Binary(ir.Shr, x, ir.Int(ir.U64, 32)))
	if half(old, 0, low); s.Op == ir.Add {
		high = ir.Plus(high, ir.To(ir.U32, ir.Binary(ir.Lt, ir.Plus(old.Ref(), low), low)))
	}
	high = b.Let("high", high)
	b.If(ir.Binary(ir.Ne, high, ir.Identity(s.Op, ir.U32)), func() { half(nil, 4, high) })
}
