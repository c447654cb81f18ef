package lower

import (
	"github.com/nugo-gpu/nugo/internal/ir"
	"github.com/nugo-gpu/nugo/transforms/prove"
)

// Updates makes each Update plain if its memory is the work-item's own, and otherwise atomic. Only
// integer addition, swap and compare-and-swap are left as an Atomic; all else becomes a loop around the last.
func Updates(list []*ir.Stmt, own func(*ir.Mem) bool) []*ir.Stmt {
	return ir.Rewrite(list, func(b *ir.Builder, s *ir.Stmt) {
		if s.Do != ir.Update && s.Do != ir.Atomic {
			b.Add(s)
			return
		}
		if s.Mem.Space == ir.Private || own(s.Mem) {
			prove.PlainUpdate(b, s)
			return
		}
		k := s.Moved().Kind
		if k.IsInt() && k.Size() >= 4 && (s.Op == ir.Add || s.Op == ir.Const || s.Op == ir.Eq) {
			s = s.Copy()
			s.Do = ir.Atomic
			b.Add(s)
			return
		}
		bits := func(e *ir.Expr) *ir.Expr { return ir.To(k.Unsigned(), ir.Word(e)) }
		value := func(e *ir.Expr) *ir.Expr { return ir.FromWord(k, e) }
		s = s.Map(func(e *ir.Expr) *ir.Expr { return b.Let("x", e) })
		guess := b.Decl("guess", ir.Int(k.Unsigned(), 0))
		b.While(ir.Truth(true), func(done *ir.Label) {
			want, seen := b.Let("want", guess.Ref()), ir.NewVar("seen", guess.Type)
			b.Add(&ir.Stmt{Do: ir.Atomic, Op: ir.Eq, Var: seen, Mem: s.Mem, Site: s.Site, Args: []*ir.Expr{s.Args[0], want, bits(prove.Updated(s, value(want)))}})
			b.If(ir.Binary(ir.Eq, seen.Ref(), want), func() { b.Exit(done) })
			b.Assign(guess, seen.Ref())
		})
		if s.Var != nil {
			b.Add(&ir.Stmt{Do: ir.Let, Var: s.Var, Args: []*ir.Expr{value(guess.Ref())}})
		}
	})
}
