package lift

import (
	"maps"
	"slices"

	"github.com/nugo-gpu/nugo/internal/ir"
	"github.com/nugo-gpu/nugo/internal/ir/analysis"
	"github.com/nugo-gpu/nugo/internal/plan"
)

// A buffer that others can see, such as a parameter or a field, is borrowed. Each iteration has its own, as in scratch.go,
// and must fill all of it or none. The last one hands its contents back, which is then what Go would have left.

// A loan is an iteration's copy of a borrowed buffer. Both are slices.
type loan struct {
	buffer
	own, original value
}

// noteBorrowed finds the captured slices and arrays that iterations write at the same places, and then read.
func (l *lifter) noteBorrowed(pointers *analysis.Pointers) {
	if l.counter == nil {
		return
	}
	var shared map[*ir.Stmt]bool
	for _, m := range l.Func.Operands {
		h, t := l.origins[m].host, l.memTypes[m]
		if h == nil || shapeOf(t) != sliceShape && shapeOf(t) != arrayShape || l.lent[h.key()].t != nil || !l.isScratch(m, pointers) {
			continue
		}
		if shared == nil {
			shared = l.sharedStores(pointers)
		}
		for s := range shared {
			if l.memOf(s.Tag) == m || slices.Equal(pointers.Targets(s), []*ir.Mem{m}) {
				l.lent[h.key()], l.again = place{t: t, host: h}, true
			}
		}
	}
}

// guardSharing hands the launch back where iterations would share a buffer that cannot be borrowed: one in a row
// or an object, or one that each reads first and clears afterwards. A dependence that is certain is refused later.
func (l *lifter) guardSharing(pointers *analysis.Pointers) {
	type field struct {
		mem *ir.Mem
		via string
	}
	type history struct{ readFirst, written, reread bool }
	stores, histories, reads := map[*ir.Stmt]field{}, map[field]history{}, ir.Reads(l.Func.Body)
	clears, conditional := map[*ir.Stmt]bool{}, map[*ir.Stmt]bool{}
	ir.Walk(l.Func.Body, func(s *ir.Stmt) {
		for _, inner := range slices.Concat(s.Body, s.Else) {
			conditional[inner] = conditional[s] || s.Do == ir.If
		}
		if !s.IsAccess() || l.uses[s.ID].role != datum || s.Do == ir.Load && reads[s.Var] == 0 {
			return
		}
		for _, m := range pointers.Targets(s) {
			if m.Operand == nil {
				continue
			}
			f := field{m, l.uses[s.ID].via}
			h := histories[f]
			if s.Do == ir.Store {
				clears[s] = h.readFirst && h.written && s.Args[0].Op != ir.Const && s.Args[1].Op == ir.Const && s.Args[1].Bits == 0
				stores[s], h.written = f, true
			} else {
				h.readFirst, h.reread = h.readFirst || !h.written, h.reread || h.written
			}
			histories[f] = h
		}
	})
	maps.DeleteFunc(stores, func(s *ir.Stmt, f field) bool {
		h := histories[f]
		return (!clears[s] || !conditional[s]) && (f.mem.Operand.Kind != plan.Rows || !h.reread || h.readFirst)
	})
	if len(stores) == 0 || l.counter == nil {
		return
	}
	shared := l.sharedStores(pointers)
	l.Func.Body = ir.Descend(l.Func.Body, func(b *ir.Builder, s *ir.Stmt) bool {
		if f, ok := stores[s]; ok && shared[s] {
			b.Add(l.Nested(func() {
				l.retry(ir.Truth(false), s.Site, "iterations share the buffer "+f.mem.Name+"; make it inside the loop")
			})...)
		}
		return false
	})
}

// sharedStores returns the stores whose place does not depend on the iteration.
func (l *lifter) sharedStores(pointers *analysis.Pointers) map[*ir.Stmt]bool {
	varies, stores := map[*ir.Var]bool{l.counter: true}, map[*ir.Stmt]bool{}
	isPrivate := func(m *ir.Mem) bool { return m.Space == ir.Private && l.origins[m].host == nil }
	var walk func(list []*ir.Stmt, sometimes bool)
	walk = func(list []*ir.Stmt, sometimes bool) {
		for _, s := range list {
			differs := s.Uses(varies)
			switch {
			case s.Do == ir.Store:
				stores[s] = !s.Args[0].Uses(varies) && !s.Tag.Uses(varies)
			case s.Do == ir.Load && slices.ContainsFunc(pointers.Targets(s), isPrivate), s.Do == ir.Atomic, s.Do == ir.Assign && sometimes:
				varies[s.Var] = true
			case s.Do == ir.For:
				differs = s.Args[0].Uses(varies)
				fallthrough
			case s.Var != nil:
				if differs {
					varies[s.Var] = true
				}
			}
			walk(s.Body, sometimes || s.Do == ir.If && differs)
			walk(s.Else, sometimes || differs)
		}
	}
	for _, r := range l.ordering.held {
		varies[r.v] = true
	}
	for known := 0; known < len(varies); {
		known = len(varies)
		walk(l.Func.Body[0].Body, false)
	}
	maps.DeleteFunc(stores, func(_ *ir.Stmt, shared bool) bool { return !shared })
	return stores
}

// borrow has all later uses of the borrowed buffers reach the iteration's own.
func (l *lifter) borrow() (loans []loan) {
	for _, key := range slices.Sorted(maps.Keys(l.lent)) {
		p := l.lent[key]
		original, kind := l.sequence(p, nil), plan.Slice
		if shapeOf(p.t) == arrayShape {
			kind = plan.InPlace
		}
		at := l.reserveBuffer(p.host.name, p.t, original.capacity())
		loans = append(loans, l.lend(p, at))
		l.operands[key+" ."+string(kind)] = at
	}
	return loans
}

// lend returns the loan of the captured buffer at p. own is the buffer that was reserved last.
func (l *lifter) lend(p, own place) loan {
	original := l.sequence(p, nil)
	l.memOf(original.tag()).Operand.Borrowed = true
	return loan{l.buffers[len(l.buffers)-1], slice(original.t, own, original.length(), original.capacity()), original}
}

// handBack ends an iteration's use of a borrowed buffer.
func (l *lifter) handBack(b loan) {
	site := l.site(l.loopStmt.Pos(), b.mem.Name)
	if len(l.Func.Leaves) > 0 || len(l.ordering.running) > 0 {
		l.failAt(site, "iterations share the buffer "+b.mem.Name+", in a loop whose order matters", "make it inside the loop")
	}
	last, filled := l.Let("last", l.isLast), b.filled.Ref()
	all := ir.Binary(ir.Eq, filled, ir.Times(b.own.length(), ir.Long(sizeOf(elemOf(b.own.t)))))
	l.retry(ir.Binary(ir.Or, all, ir.Both(ir.Binary(ir.Eq, filled, ir.Long(0)), ir.Negate(last))), site,
		"iterations share the buffer "+b.mem.Name+", and one does not fill it from front to end; make it inside the loop")
	l.branch(last, func() { l.moveElements(b.original, b.own, b.own.length(), ir.Truth(false), site) }, func() {})
}
