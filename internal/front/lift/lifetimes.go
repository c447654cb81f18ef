package lift

import (
	"go/types"
	"math"
	"slices"

	"github.com/nugo-gpu/nugo/internal/ir"
	"github.com/nugo-gpu/nugo/internal/ir/analysis"
)

// Every iteration of an inner loop reuses that loop's private memory. Where a pointer may take it
// to a later iteration, the memory gets several copies outside the loop, and each iteration picks one.
//
//	var best; for k { alloc m; if c { best = &m } }
//	=>  alloc m0; alloc m1; var best; for k { t := best != &m0 ? &m0 : &m1; if c { best = t } }
//
// If the loops have constant counts, each iteration can have a copy of its own. Otherwise an iteration
// takes one that no pointer leads to, and one copy more than there are such pointers is always enough.
// If that is too many, the memory comes from an arena.

const maxCopies = 64

// A life is where a variable or private memory is declared, and how long it is needed.
type life struct {
	decl  *ir.Stmt
	loops []*ir.Stmt // around the declaration, outermost first
	// holders are the declarations, in scope there, of what may point to the memory.
	holders []*ir.Stmt
	// needed is how many of the loops can keep reusing it.
	needed int
}

func (f *life) escapes() bool { return f.needed < len(f.loops) }

// prolong gives all private memory as long a life as the pointers to it.
func (l *lifter) prolong() {
	for !l.again {
		pointers := analysis.FindPointers(l.Func, l.Func.Body)
		all := l.lives(pointers)
		lives := slices.DeleteFunc(slices.Clone(all), func(f *life) bool { return !f.escapes() || l.arenaOf[f.decl.Mem] != nil })
		if len(lives) == 0 {
			l.placeArenas(all)
			return
		}
		// Memory that points to other memory goes first, so that its copies are in scope when that is dealt with.
		i := slices.IndexFunc(lives, func(f *life) bool {
			return !slices.ContainsFunc(lives, func(holder *life) bool { return l.mayPoint(pointers, holder.decl, f.decl.Mem) })
		})
		f := lives[max(i, 0)]
		l.multiply(f, i >= 0 && !slices.ContainsFunc(all, func(holder *life) bool {
			return l.arenaOf[holder.decl.Mem] != nil && l.mayPoint(pointers, holder.decl, f.decl.Mem)
		}))
	}
}

// mayPoint reports whether what a statement declares may point to m.
func (l *lifter) mayPoint(pointers *analysis.Pointers, decl *ir.Stmt, m *ir.Mem) bool {
	return slices.Contains(heldBy(pointers, decl), m)
}

func heldBy(pointers *analysis.Pointers, decl *ir.Stmt) []*ir.Mem {
	if decl.Do == ir.Alloc {
		return pointers.Mems(pointers.Held(decl.Mem))
	}
	return pointers.Mems(pointers.Held(decl.Var))
}

// lives returns the life of each private Mem.
func (l *lifter) lives(pointers *analysis.Pointers) (mems []*life) {
	var all []*life
	of, inScope := map[*ir.Mem]*life{}, map[*ir.Mem][]*ir.Stmt{}
	var walk func(list, loops []*ir.Stmt)
	walk = func(list, loops []*ir.Stmt) {
		var held []*ir.Mem
		for _, s := range list {
			if s.IsLoop() {
				walk(s.Body, append(slices.Clip(loops), s))
				continue
			}
			walk(s.Body, loops)
			walk(s.Else, loops)
			if s.Do != ir.Alloc && (s.Var == nil || s.Do == ir.Assign || s.Var.Type.Kind != ir.Tag || l.passing[s.Var]) {
				continue
			}
			f := &life{decl: s, loops: loops, needed: len(loops)}
			if all = append(all, f); s.Do == ir.Alloc {
				f.holders, of[s.Mem], mems = slices.Clone(inScope[s.Mem]), f, append(mems, f)
			}
			for _, m := range heldBy(pointers, s) {
				inScope[m], held = append(inScope[m], s), append(held, m)
			}
		}
		for _, m := range held {
			inScope[m] = inScope[m][:len(inScope[m])-1]
		}
	}
	walk(l.Func.Body, nil)
	for changed := true; changed; {
		changed = false
		for _, holder := range all {
			needed := holder.needed
			if holder.decl.Do == ir.Alloc { // it may belong to an earlier call
				needed = min(needed, l.firstRecursion(holder.loops))
			}
			for _, m := range heldBy(pointers, holder.decl) {
				if f := of[m]; f != nil && needed < f.needed {
					f.needed, changed = needed, true
				}
			}
		}
	}
	return mems
}

// multiply replaces escaping memory by copies. If complete is set, nothing but f.holders can keep a copy in use.
func (l *lifter) multiply(f *life, complete bool) {
	var choice ir.Builder
	number, n := numbering(f.loops[f.needed:])
	fits := func(k int, _ *ir.Expr) *ir.Expr { return ir.Binary(ir.Eq, number, ir.Long(k)) }
	const short = 4 // such a loop is unrolled later, which makes each iteration's copy a constant
	if used := l.pointersIn(&choice, f.holders); complete && n > max(len(used)+1, short) {
		n, fits = len(used)+1, func(_ int, tag *ir.Expr) *ir.Expr {
			free := ir.Truth(true)
			for _, other := range used {
				free = ir.Both(free, ir.Binary(ir.Ne, other, tag))
			}
			return free
		}
	} else {
		choice.List, f.holders = nil, nil
	}
	if pos := f.decl.Site.Pos; n > maxCopies && !l.arenas[pos] && !l.isKernel {
		l.arenas[pos], l.again = true, true
		return
	} else if n > maxCopies {
		l.failAt(f.decl.Site, "too many pointers to this memory may outlive the iterations of the inner loop that makes it",
			"declare an array before that loop, and point to its elements")
	}
	var allocs []*ir.Stmt
	var chosen *ir.Expr
	for k := range n {
		alloc := f.decl.Copy()
		alloc.Mem = new(*f.decl.Mem)
		allocs = append(allocs, alloc)
		if tag := l.newMem(alloc.Mem, l.memTypes[f.decl.Mem]).tag; k == 0 {
			chosen = tag
		} else {
			chosen = ir.Choose(fits(k, tag), tag, chosen)
		}
	}
	chosen = choice.Let(f.decl.Mem.Name, chosen)
	l.Func.Body = l.withChoice(prepended(l.Func.Body, f.loops[:f.needed], allocs), f, choice.List, chosen)
}

// numbering returns the number of the current iteration of some nested loops, and how many
// there are. That is over maxCopies if it is not known.
func numbering(loops []*ir.Stmt) (number *ir.Expr, n int) {
	number, n = ir.Long(0), 1
	for _, loop := range loops {
		trips, ok := loop.Trips()
		if !ok || trips > maxCopies || n*int(trips) > maxCopies {
			return nil, math.MaxInt
		}
		number, n = ir.Plus(ir.Times(number, ir.Long(trips)), ir.Minus(loop.Var.Ref(), loop.Args[0])), n*int(max(trips, 1))
	}
	return number, n
}

// pointersIn returns the tags that some variables and memory hold, and adds the loads to b.
func (l *lifter) pointersIn(b *ir.Builder, holders []*ir.Stmt) (tags []*ir.Expr) {
	for _, s := range holders {
		if s.Do != ir.Alloc {
			tags = append(tags, s.Var.Ref())
			continue
		}
		for _, at := range pointerOffsets(nil, l.memTypes[s.Mem], 0) {
			v := ir.NewVar("held", ir.Scalar(ir.Tag))
			b.Add(&ir.Stmt{Do: ir.Load, Var: v, Tag: l.tagOf(s.Mem), Args: one(ir.Long(at))})
			tags = append(tags, v.Ref())
		}
	}
	return tags
}

// pointerOffsets appends where a value of type t at offset has tags. It may stop once they are too many.
func pointerOffsets(list []int64, t types.Type, offset int64) []int64 {
	switch shapeOf(t) {
	case pointerShape, sliceShape, funcShape:
		return append(list, offset)
	case interfaceShape:
		return append(list, offset+8)
	case structShape:
		for i := range fieldsOf(t).NumFields() {
			list = pointerOffsets(list, fieldsOf(t).Field(i).Type(), offset+offsetOf(t, i))
		}
	case arrayShape:
		for i := range min(lengthOf(t), maxCopies) {
			if len(list) < maxCopies {
				list = pointerOffsets(list, elemOf(t), offset+i*sizeOf(elemOf(t)))
			}
		}
	}
	return list
}

// prepended returns a list with more statements at the start of the innermost of some loops, or of the list itself.
func prepended(list, loops, more []*ir.Stmt) []*ir.Stmt {
	if len(loops) == 0 {
		return slices.Concat(more, list)
	}
	return ir.Descend(list, func(b *ir.Builder, s *ir.Stmt) bool {
		found := s == loops[len(loops)-1]
		if found {
			b.Add(s.WithBody(slices.Concat(more, s.Body)))
		}
		return found
	})
}

// withChoice replaces the declaration of escaping memory by the choice of a copy, and its tag by the chosen one.
func (l *lifter) withChoice(list []*ir.Stmt, f *life, choice []*ir.Stmt, chosen *ir.Expr) []*ir.Stmt {
	old := l.tagOf(f.decl.Mem)
	list = ir.Rewrite(list, func(b *ir.Builder, s *ir.Stmt) {
		if s == f.decl {
			b.Add(choice...)
			return
		}
		b.Add(s)
		if s.Do == ir.Alloc && slices.Contains(f.holders, s) { // the choice must not read what was never written
			for _, at := range pointerOffsets(nil, l.memTypes[s.Mem], 0) {
				b.Add(&ir.Stmt{Do: ir.Store, Tag: l.tagOf(s.Mem), Args: []*ir.Expr{ir.Long(at), noTag()}})
			}
		}
	})
	return ir.RewriteExprs(list, func(e *ir.Expr) *ir.Expr {
		if ir.Same(e, old) {
			return chosen
		}
		return e
	})
}
