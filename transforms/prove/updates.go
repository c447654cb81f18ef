package prove

import (
	"slices"

	"github.com/nugo-gpu/nugo/internal/ir"
	"github.com/nugo-gpu/nugo/internal/ir/analysis"
	"github.com/nugo-gpu/nugo/transforms/simplify"
)

// FindUpdates returns, for each store that only combines a value into what was
// there, the Updates that do the same. The load that they replace has no other use.
// Floats take one for each term, so that an element which no other iteration meets is rounded as in Go.
//
//	t := m[o]; m[o] = t + e + f  =>  m[o] += e; m[o] += f
func FindUpdates(a *analysis.Analysis, list []*ir.Stmt) map[*ir.Stmt][]*ir.Stmt {
	reads, found := ir.Reads(list), map[*ir.Stmt][]*ir.Stmt{}
	var scan func(list []*ir.Stmt)
	scan = func(list []*ir.Stmt) {
		var loads []*ir.Stmt // those whose value is still in memory
		for _, s := range list {
			scan(s.Body)
			scan(s.Else)
			if s.Do == ir.Load {
				loads = append(loads, s)
			}
			var same []*ir.Stmt
			for _, load := range loads {
				if d, ok := Distance(a, load, s); s.Do == ir.Store && ok && d == 0 {
					same = append(same, load)
				}
			}
			if len(same) == 1 && reads[same[0].Var] == 1 {
				op, terms := Without(a, reads, s.Args[1], same[0].Var, 0)
				if k := s.Moved().Kind; s.Args[1].Var == same[0].Var && k != ir.Tag { // m[o] += 0 must not undo another's update
					if op = ir.Or; k.IsFloat() {
						op = ir.Add
					}
					terms = []*ir.Expr{ir.Identity(op, k)}
				}
				if terms != nil && !s.Moved().IsFloat() {
					terms = []*ir.Expr{Joined(op, terms)}
				}
				for _, e := range terms {
					found[s] = append(found[s], &ir.Stmt{Do: ir.Update, Op: op, Mem: s.Mem, Tag: s.Tag, Args: []*ir.Expr{s.Args[0], e}, Site: s.Site})
				}
			}
			ir.Walk([]*ir.Stmt{s}, func(w *ir.Stmt) {
				loads = slices.DeleteFunc(loads, func(load *ir.Stmt) bool {
					d, ok := Distance(a, load, w)
					return w.Writes() && (w.Mem == load.Mem || w.Mem == nil || load.Mem == nil) && (!ok || d == 0)
				})
			})
		}
	}
	scan(list)
	return found
}

// Distance returns how far apart two accesses to the same memory are, if that is a constant.
func Distance(a *analysis.Analysis, x, y *ir.Stmt) (int64, bool) {
	if !y.IsAccess() || x.Mem != y.Mem || x.Mem == nil && !ir.Same(x.Tag, y.Tag) {
		return 0, false
	}
	return a.Distance(x.Args[0], y.Args[0])
}

var commutative = []ir.Op{ir.Add, ir.Mul, ir.And, ir.Or, ir.Xor, ir.Min, ir.Max, ir.MathMin, ir.MathMax}

// Without writes e as (old op terms[0]) op terms[1] and so on, where op is want unless that is 0. It returns no terms if it cannot.
func Without(a *analysis.Analysis, reads map[*ir.Var]int, e *ir.Expr, old *ir.Var, want ir.Op) (op ir.Op, terms []*ir.Expr) {
	if e.Op == ir.Ref && reads[e.Var] == 1 {
		e = a.Def(e)
	}
	if op = e.Op; op == ir.Sub {
		op, e = ir.Add, &ir.Expr{Args: []*ir.Expr{e.Args[0], ir.Unary(ir.Neg, e.Args[1])}}
	}
	if !slices.Contains(commutative, op) || want != 0 && op != want {
		return 0, nil
	}
	for i, arg := range e.Args {
		if arg.Var == old {
			return op, []*ir.Expr{e.Args[1-i]}
		}
		if _, inner := Without(a, reads, arg, old, op); inner != nil {
			return op, append(inner, e.Args[1-i])
		}
	}
	return 0, nil
}

func Joined(op ir.Op, terms []*ir.Expr) *ir.Expr {
	all := terms[0]
	for _, e := range terms[1:] {
		all = ir.Binary(op, all, e)
	}
	return all
}

// MarkUpdates replaces the stores for which want holds by their Updates.
func MarkUpdates(g *analysis.Graph, list []*ir.Stmt, want func(update *ir.Stmt) bool) []*ir.Stmt {
	found := FindUpdates(analysis.Analyze(g, list), list)
	return simplify.Dead(ir.Descend(list, func(b *ir.Builder, s *ir.Stmt) bool {
		if u := found[s]; u != nil && want(u[0]) {
			b.Add(u...)
			return true
		}
		return false
	}))
}

// PlainUpdate adds the load and store for an Update or Atomic on memory that nothing else uses meanwhile.
func PlainUpdate(b *ir.Builder, s *ir.Stmt) {
	offset, old := s.Args[0], s.Var
	if old == nil {
		old = ir.NewVar("old", s.Moved())
	}
	b.Add(&ir.Stmt{Do: ir.Load, Var: old, Mem: s.Mem, Args: []*ir.Expr{offset}, Mask: s.Mask, Site: s.Site})
	b.Add(&ir.Stmt{Do: ir.Store, Mem: s.Mem, Args: []*ir.Expr{offset, Updated(s, old.Ref())}, Mask: s.Mask, Site: s.Site})
}

// Updated returns what an Update or Atomic makes of a value.
func Updated(s *ir.Stmt, old *ir.Expr) *ir.Expr {
	switch s.Op {
	case ir.Const:
		return s.Args[1]
	case ir.Eq:
		return ir.Choose(ir.Binary(ir.Eq, old, s.Args[1]), s.Args[2], old)
	}
	return ir.Binary(s.Op, old, s.Args[1])
}
