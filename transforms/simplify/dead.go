package simplify

import (
	"slices"

	"github.com/nugo-gpu/nugo/internal/ir"
)

// Dead drops what no effect depends on. Variables and memory that the list does not declare count as used.
func Dead(list []*ir.Stmt) []*ir.Stmt {
	for {
		live, removed := liveness(list), false
		list = ir.Rewrite(list, func(b *ir.Builder, s *ir.Stmt) {
			switch {
			case s.Do == ir.Atomic && s.Var != nil && !live[s.Var]:
				s = s.Copy()
				s.Var = nil
				b.Add(s)
			case s.Do == ir.Block && !ir.Leaves(s.Body, s.Label):
				b.Add(s.Body...)
			case product(s) != nil && !live[product(s)]:
			case (s.Do == ir.If || s.Do == ir.For) && len(s.Body)+len(s.Else) == 0 && len(s.Args) <= 2:
				removed = true
			default:
				b.Add(s)
			}
		})
		if !removed {
			return list
		}
	}
}

// product returns the variable or private memory that is a statement's only effect, or nil.
func product(s *ir.Stmt) any {
	switch s.Do {
	case ir.Let, ir.Decl, ir.Assign, ir.Load:
		return s.Var
	case ir.Alloc, ir.Store:
		if s.Mem != nil && s.Mem.Space == ir.Private {
			return s.Mem
		}
	}
	return nil
}

func liveness(list []*ir.Stmt) map[any]bool {
	live, makers := map[any]bool{}, map[any][]*ir.Stmt{}
	var work []*ir.Stmt
	use := func(thing any) {
		if !live[thing] {
			live[thing], work = true, append(work, makers[thing]...)
		}
	}
	declared, unresolved := map[any]bool{}, false
	ir.Walk(list, func(s *ir.Stmt) {
		unresolved = unresolved || s.Tag != nil
		if p := product(s); p == nil {
			work = append(work, s)
		} else {
			makers[p] = append(makers[p], s)
			declared[p] = declared[p] || s.Do != ir.Assign && s.Do != ir.Store
		}
	})
	for thing := range makers {
		if _, isMem := thing.(*ir.Mem); !declared[thing] || isMem && unresolved {
			use(thing)
		}
	}
	for len(work) > 0 {
		s := work[len(work)-1]
		if work = work[:len(work)-1]; s.Mem != nil {
			use(s.Mem)
		}
		s.Exprs(func(e *ir.Expr) {
			e.Visit(func(x *ir.Expr) {
				if x.Op == ir.Ref {
					use(x.Var)
				}
			})
		})
	}
	return live
}

// SinkDecls moves a variable's declaration into the one block that uses it, where
// lanes that have left the block need not keep its value.
//
//	var z = 0; l: { ...z... }  =>  l: { var z = 0; ...z... }
func SinkDecls(list []*ir.Stmt) []*ir.Stmt {
	list = slices.Clone(list)
	if slices.ContainsFunc(list, func(s *ir.Stmt) bool { return s.Do == ir.Block }) {
		users := map[*ir.Var][]int{}
		for i := range list {
			for v := range ir.Reads(list[i : i+1]) {
				users[v] = append(users[v], i)
			}
			for _, v := range ir.Carried(list[i : i+1]) {
				users[v] = append(users[v], i)
			}
		}
		for i, s := range list {
			if at := slices.Compact(users[s.Var]); s.Do == ir.Decl && s.Args[0].IsAtom() && len(at) == 1 && list[at[0]].Do == ir.Block {
				list[at[0]], list[i] = list[at[0]].WithBody(append([]*ir.Stmt{s}, list[at[0]].Body...)), nil
			}
		}
		list = slices.DeleteFunc(list, func(s *ir.Stmt) bool { return s == nil })
	}
	for i, s := range list {
		list[i] = s.Inside(SinkDecls)
	}
	return list
}

// PrivateBytes returns the private memory that a list declares.
func PrivateBytes(list []*ir.Stmt) (total int64) {
	_, mems := ir.Declared(list)
	for m := range mems {
		total += m.Size
	}
	return total
}
