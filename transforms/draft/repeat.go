package draft

import (
	"github.com/nugo-gpu/nugo/internal/ir"
	"github.com/nugo-gpu/nugo/internal/ir/analysis"
)

// Repeatable reports whether an iteration may be run a second time with its effects switched off, whatever it then reads.
func Repeatable(a *analysis.Analysis, list []*ir.Stmt) bool {
	return !ir.Does(list, ir.Check, ir.Loop, ir.Atomic, ir.Print) &&
		!ir.Contains(list, func(s *ir.Stmt) bool {
			return s.Do == ir.For && (!a.FromIndices(s.Args[0]) || !a.FromIndices(s.Args[1]))
		})
}

// GuardEffects passes each statement that changes something outside an iteration through guard.
func GuardEffects(list []*ir.Stmt, guard func(b *ir.Builder, s *ir.Stmt)) []*ir.Stmt {
	return ir.Rewrite(list, func(b *ir.Builder, s *ir.Stmt) {
		if s.Writes() && s.Mem.Space != ir.Private || s.Do == ir.Reduce {
			guard(b, s)
		} else {
			b.Add(s)
		}
	})
}
