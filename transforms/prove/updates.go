package prove

import (
	"slices"

	"github.com/nugo-gpu/nugo/internal/ir"
	"github.com/nugo-gpu/nugo/internal/ir/analysis"
	"github.com/nugo-gpu/nugo/transforms/simplify"
)

// An Update stands in for a load and a statement that only combines a value into what that read.
type Update struct {
	// First is the first Update statement of With, which replaces that statement. The load then has no use.
	First *ir.Stmt
	With  []*ir.Stmt
	// Distinct says that the load in effect moves past a write to another operand.
	Distinct bool
}

// FindUpdates returns the Update for each store, or branch around one, that has one.
// Floats take a statement for each term, so that an element which no other iteration meets is rounded as in Go.
//
//	t := m[o]; m[o] = t + e + f       =>  m[o] += e; m[o] += f
//	t := m[o]; if t < e { m[o] = e }  =>  m[o] max= e
func FindUpdates(a *analysis.Analysis, list []*ir.Stmt) map[*ir.Stmt]Update {
	f := updateFinder{a, ir.Reads(list), map[*ir.Stmt]Update{}}
	f.list(list)
	return f.found
}

type updateFinder struct {
	a     *analysis.Analysis
	reads map[*ir.Var]int
	found map[*ir.Stmt]Update
}

// An element is what accesses share if they certainly touch the same memory.
type element struct {
	mem         *ir.Mem
	tag, moving string
	fixed       int64
}

func (f updateFinder) element(s *ir.Stmt) element {
	e := element{mem: s.Mem}
	if e.moving, e.fixed = f.a.Apart(s.Args[0]); s.Mem == nil {
		e.tag = s.Tag.Key()
	}
	return e
}

func (f updateFinder) list(list []*ir.Stmt) {
	loads := map[element][]int{} // where each has been read since it was last stored
	for i, s := range list {
		f.list(s.Body)
		f.list(s.Else)
		store, match := s, f.combination
		if s.Do == ir.If && len(s.Body) > 0 && len(s.Else) == 0 {
			store, match = s.Body[len(s.Body)-1], f.extreme
		}
		if s.Do == ir.Load {
			loads[f.element(s)] = append(loads[f.element(s)], i)
		}
		if store.Do != ir.Store {
			continue
		}
		// A second read of the value that the update replaces would see another.
		at := loads[f.element(store)]
		delete(loads, f.element(store))
		last := len(at) - 1
		if last < 0 || f.reads[list[at[last]].Var] != 1 || last > 0 && f.a.Crossing(list[at[last]], list[at[last-1]:at[last]]) != analysis.MayOverlap {
			continue
		}
		load := list[at[last]]
		if u := match(s, load.Var); u.First != nil {
			crossing := f.a.Crossing(load, list[at[last]:i])
			if u.Distinct = crossing == analysis.IfAliased; crossing != analysis.MayOverlap {
				f.found[s] = u
			}
		}
	}
}

func updateLike(store *ir.Stmt, op ir.Op, value *ir.Expr) *ir.Stmt {
	return &ir.Stmt{Do: ir.Update, Op: op, Mem: store.Mem, Tag: store.Tag, Args: []*ir.Expr{store.Args[0], value}, Site: store.Site}
}

// combination matches a store of old combined with something.
func (f updateFinder) combination(store *ir.Stmt, old *ir.Var) (u Update) {
	op, terms := Without(f.a, f.reads, store.Args[1], old, 0)
	if k := store.Moved().Kind; store.Args[1].Var == old && k != ir.Tag { // m[o] += 0 must not undo another's update
		if op = ir.Or; k.IsFloat() {
			op = ir.Add
		}
		terms = []*ir.Expr{ir.Identity(op, k)}
	}
	if terms != nil && !store.Moved().IsFloat() {
		terms = []*ir.Expr{Joined(op, terms)}
	}
	for _, e := range terms {
		u.With = append(u.With, updateLike(store, op, e))
		u.First = u.With[0]
	}
	return u
}

// extreme matches a branch that only stores a value, if that is beyond old and other conditions hold.
func (f updateFinder) extreme(branch *ir.Stmt, old *ir.Var) (u Update) {
	before, store := branch.Body[:len(branch.Body)-1], branch.Body[len(branch.Body)-1]
	// Of 0 and -0, max may keep the other, which is allowed only in memory that is known to be shared.
	if store.Mem == nil && store.Moved().IsFloat() || slices.ContainsFunc(before, func(s *ir.Stmt) bool { return s.Do != ir.Let }) {
		return u
	}
	var others func(cond *ir.Expr) *ir.Expr
	others = func(cond *ir.Expr) *ir.Expr {
		def := cond
		if f.reads[cond.Var] == 1 {
			def = f.a.Def(cond)
		}
		switch def.Op {
		case ir.And:
			return ir.Both(others(def.Args[0]), others(def.Args[1]))
		case ir.Lt, ir.Le:
			for i, op := range []ir.Op{ir.Max, ir.Min} {
				if e := def.Args[1-i]; def.Args[i].Var == old && ir.Same(f.a.Def(e), f.a.Def(store.Args[1])) {
					u.First = updateLike(store, op, store.Args[1])
					return ir.Binary(ir.Eq, e, e) // a NaN is never stored
				}
			}
		}
		return cond
	}
	if cond := others(branch.Args[0]); u.First != nil {
		var b ir.Builder
		b.If(cond, func() { b.Add(append(slices.Clip(before), u.First)...) })
		u.With = b.List
	}
	return u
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

// MarkUpdates puts in the Updates for whose first statement want holds, and reports whether operands must then be distinct.
func MarkUpdates(g *analysis.Graph, list []*ir.Stmt, want func(update *ir.Stmt) bool) (out []*ir.Stmt, distinct bool) {
	found := FindUpdates(analysis.Analyze(g, list), list)
	out = simplify.Dead(ir.Descend(list, func(b *ir.Builder, s *ir.Stmt) bool {
		u, ok := found[s]
		if ok = ok && want(u.First); ok {
			b.Add(u.With...)
			distinct = distinct || u.Distinct
		}
		return ok
	}))
	return out, distinct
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
