package simplify

import (
	"github.com/nugo-gpu/nugo/internal/ir"
	"github.com/nugo-gpu/nugo/internal/ir/analysis"
)

// Promote keeps private memory in variables if every access to it has a constant offset.
//
//	alloc m; m[8] = x; y := m[8]  =>  var m8 = 0; m8 = x; y := m8
func Promote(f *ir.Func, list []*ir.Stmt) (out []*ir.Stmt, changed bool) {
	type slot struct {
		offset int64
		kind   ir.Kind
	}
	p := analysis.FindPointers(f, list)
	stays, vars, order := map[*ir.Mem]bool{}, map[*ir.Mem]map[slot]*ir.Var{}, map[*ir.Mem][]*ir.Var{}
	slotOf := func(s *ir.Stmt) slot { return slot{int64(s.Args[0].Bits), s.Moved().Kind} }
	ir.Walk(list, func(s *ir.Stmt) {
		if !s.IsAccess() {
			return
		}
		for _, m := range p.Targets(s) {
			if stays[m] = stays[m] || m.Space != ir.Private || s.Mem == nil || s.Args[0].Op != ir.Const || s.Do > ir.Store; stays[m] {
				continue
			}
			if vars[m] == nil {
				vars[m] = map[slot]*ir.Var{}
			}
			if vars[m][slotOf(s)] == nil {
				v := ir.NewMutable(m.Name, s.Moved())
				vars[m][slotOf(s)], order[m] = v, append(order[m], v)
			}
		}
	})
	const most = 256
	return ir.Rewrite(list, func(b *ir.Builder, s *ir.Stmt) {
		switch {
		case s.Mem == nil || stays[s.Mem] || len(order[s.Mem]) > most:
			b.Add(s)
		case s.Do == ir.Alloc:
			changed = changed || len(order[s.Mem]) > 0
			for _, v := range order[s.Mem] {
				b.Add(&ir.Stmt{Do: ir.Decl, Var: v, Args: []*ir.Expr{ir.Number(v.Type, 0)}})
			}
		case s.Do == ir.Load:
			b.Add(&ir.Stmt{Do: ir.Let, Var: s.Var, Args: []*ir.Expr{vars[s.Mem][slotOf(s)].Ref()}})
		default:
			b.Assign(vars[s.Mem][slotOf(s)], s.Args[1])
		}
	}), changed
}
