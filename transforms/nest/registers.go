package nest

import (
	"slices"

	"github.com/nugo-gpu/nugo/internal/ir"
	"github.com/nugo-gpu/nugo/internal/ir/analysis"
	"github.com/nugo-gpu/nugo/transforms/prove"
	"github.com/nugo-gpu/nugo/transforms/simplify"
)

// keepInRegisters holds in a variable what a loop writes to memory only to read it back.
//
//	for k { c[o] = c[o] + f(k) }  =>  var s = c[o]; for k { s = s + f(k) }; c[o] = s
func keepInRegisters(n Nest) Nest {
	for again := n.Test; again; {
		a, _ := n.Analyze()
		again = false
		n.Body = ir.Descend(n.Body, func(b *ir.Builder, loop *ir.Stmt) bool {
			if loop.Do != ir.For || len(ir.Escapes(loop.Body)) > 0 {
				return false
			}
			if store := findAccumulator(a, loop, loop.Body); store != nil {
				if certain(a, loop, store) {
					b.If(runs(&n.Terms, a, loop), func() { holdElement(b, a, loop, store) })
				} else {
					holdLazily(b, a, loop, store)
				}
				n.Note("%s stays in a register during the loop at %s", store.Site.Text, prove.Where(loop))
			} else if load, store := findRecurrence(a, loop); load != nil {
				b.If(runs(&n.Terms, a, loop), func() { carryElement(b, a, loop, load, store) })
				n.Note("%s comes in a register from the iteration before, in the loop at %s", load.Site.Text, prove.Where(loop))
			} else {
				return false
			}
			n.Distinct, again = true, true
			return true
		})
		if again {
			n.Body = simplify.List(n.Body)
		}
	}
	return n
}

// runs returns the condition that a For is not empty, which the host tests if it can.
func runs(t *prove.Terms, a *analysis.Analysis, loop *ir.Stmt) *ir.Expr {
	if a.Rectangular(loop) && a.Trips(loop).Tame() && t.Require(a.LE(a.Const(1), a.Trips(loop)), "the loop at "+prove.Where(loop)+" is not empty") {
		return ir.Truth(true)
	}
	return ir.Binary(ir.Lt, loop.Args[0], loop.Args[1])
}

// findAccumulator returns a store, in a list within a loop but in no inner one, to an element that the loop reaches in no other way; or nil.
func findAccumulator(a *analysis.Analysis, loop *ir.Stmt, list []*ir.Stmt) *ir.Stmt {
	for _, s := range list {
		if s.Do == ir.Store && s.Mem.Space == ir.Global && s.Site != nil && !a.VariesWith(s.Args[0], loop) && OffsetAhead(a, loop, s) != nil &&
			!ir.Contains(loop.Body, func(x *ir.Stmt) bool {
				d, known := prove.Distance(a, s, x)
				return x.IsAccess() && x.Mem == s.Mem && (x.Do > ir.Store || (!known || d != 0) && a.Overlap(s, x) == analysis.MayOverlap)
			}) {
			return s
		}
	}
	for _, s := range list {
		if !s.IsLoop() {
			if store := findAccumulator(a, loop, slices.Concat(s.Body, s.Else)); store != nil {
				return store
			}
		}
	}
	return nil
}

// OffsetAhead returns the offset of an access in a loop's first iteration, in terms that hold before the loop; or nil.
func OffsetAhead(a *analysis.Analysis, loop, s *ir.Stmt) *ir.Expr {
	own, _ := ir.Declared(loop.Body)
	offset := a.Expand(s.Args[0])
	if offset == nil || offset.Uses(own) {
		return nil
	}
	return offset.Replace(map[*ir.Var]*ir.Expr{loop.Var: loop.Args[0]})
}

// certain reports whether every iteration makes a store. A check that is left in the loop may be what makes it valid.
func certain(a *analysis.Analysis, loop, store *ir.Stmt) bool {
	varies := func(e *ir.Expr) bool { return a.VariesWith(e, loop) }
	return slices.Contains(loop.Body, store) && !ir.Contains(loop.Body, func(x *ir.Stmt) bool { return a.Guards(x, varies) })
}

// onElement returns a loop with each access to a store's element replaced by what f adds.
func onElement(a *analysis.Analysis, loop, store *ir.Stmt, f func(b *ir.Builder, s *ir.Stmt)) *ir.Stmt {
	return loop.WithBody(ir.Descend(loop.Body, func(b *ir.Builder, s *ir.Stmt) bool {
		d, ok := prove.Distance(a, store, s)
		if ok = ok && d == 0; ok {
			f(b, s)
		}
		return ok
	}))
}

// loadLike adds a load of what an access moves, from another offset.
func loadLike(b *ir.Builder, s *ir.Stmt, offset *ir.Expr) *ir.Expr {
	v := ir.NewVar(s.Mem.Name, s.Moved())
	b.Add(&ir.Stmt{Do: ir.Load, Var: v, Mem: s.Mem, Args: []*ir.Expr{offset}, Site: s.Site})
	return v.Ref()
}

// through adds a load or store that goes to a variable instead.
func through(b *ir.Builder, s *ir.Stmt, held *ir.Var) {
	if s.Do == ir.Load {
		b.Add(&ir.Stmt{Do: ir.Let, Var: s.Var, Args: []*ir.Expr{held.Ref()}})
	} else {
		b.Assign(held, s.Args[1])
	}
}

func holdElement(b *ir.Builder, a *analysis.Analysis, loop, store *ir.Stmt) {
	offset := b.Let("at", OffsetAhead(a, loop, store))
	held := b.Decl(store.Mem.Name, loadLike(b, store, offset))
	b.Add(onElement(a, loop, store, func(b *ir.Builder, s *ir.Stmt) { through(b, s, held) }))
	b.Add(&ir.Stmt{Do: ir.Store, Mem: store.Mem, Args: []*ir.Expr{offset, held.Ref()}, Site: store.Site})
}

// holdLazily is holdElement for an element that may not exist, or be another iteration's, unless the loop does reach it.
//
//	for k { if p(k) { c[o] += f(k) } }  =>  for k { if p(k) { if !have { s = c[o] }; s += f(k); have = true } }; if have { c[o] = s }
func holdLazily(b *ir.Builder, a *analysis.Analysis, loop, store *ir.Stmt) {
	offset := b.Let("at", OffsetAhead(a, loop, store))
	held, have := b.Decl(store.Mem.Name, ir.Number(store.Moved(), 0)), b.Decl("have", ir.Truth(false))
	b.Add(onElement(a, loop, store, func(b *ir.Builder, s *ir.Stmt) {
		if s.Do == ir.Load {
			b.If(ir.Negate(have.Ref()), func() {
				first := loadLike(b, s, offset)
				b.List[0].Rare = true
				b.Assign(held, first)
			})
		} else {
			b.Assign(have, ir.Truth(true))
		}
		through(b, s, held)
	}))
	b.If(have.Ref(), func() {
		b.Add(&ir.Stmt{Do: ir.Store, Mem: store.Mem, Args: []*ir.Expr{offset, held.Ref()}, Site: store.Site})
	})
}

// findRecurrence returns a load that reads, in every iteration but the first, what a store wrote in the one before; or nils.
func findRecurrence(a *analysis.Analysis, loop *ir.Stmt) (load, store *ir.Stmt) {
	if ir.Does(loop.Body, ir.Check) || simplify.Directed(loop) {
		return nil, nil
	}
	for _, store := range loop.Body {
		if store.Do != ir.Store || store.Mem.Space != ir.Global || !a.FromIndices(store.Args[0]) ||
			ir.Contains(loop.Body, func(x *ir.Stmt) bool { return x != store && x.Writes() && x.Mem == store.Mem }) {
			continue
		}
		stride, _ := a.Stride(store.Args[0], loop)
		for _, load := range loop.Body[:slices.Index(loop.Body, store)] {
			if d, ok := prove.Distance(a, store, load); ok && d == stride && d != 0 && load.Site != nil && OffsetAhead(a, loop, load) != nil {
				return load, store
			}
		}
	}
	return nil, nil
}

// carryElement spares a recurrence the wait for its own store.
//
//	for j in 1..n { m[j] += m[j-1] }  =>  var t = m[0]; for j in 1..n { t = m[j] + t; m[j] = t }
func carryElement(b *ir.Builder, a *analysis.Analysis, loop, load, store *ir.Stmt) {
	held := b.Decl(load.Mem.Name, loadLike(b, load, OffsetAhead(a, loop, load)))
	b.Add(loop.WithBody(ir.Descend(loop.Body, func(b *ir.Builder, s *ir.Stmt) bool {
		if s == store {
			b.Add(s)
		} else if s != load {
			return false
		}
		through(b, s, held)
		return true
	})))
}
