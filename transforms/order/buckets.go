package order

import (
	"slices"

	"github.com/nugo-gpu/nugo/internal/ir"
	"github.com/nugo-gpu/nugo/internal/ir/analysis"
	"github.com/nugo-gpu/nugo/internal/plan"
	"github.com/nugo-gpu/nugo/transforms/prove"
	"github.com/nugo-gpu/nugo/transforms/simplify"
)

// Buckets are running values among which data chooses, as next[k] is in a counting sort: an operand's elements, or one field of them.
type buckets struct {
	// Mem stands for them in the iteration, until inRows. Its offsets are those of the operand.
	*ir.Mem
	carried
	operand *ir.Mem
	field   int64 // its offset in an element
	element ir.Type
	copied  bool
	marks   bool // see isMark
	rows    *ir.Mem
	pitch   *ir.Expr
}

func (s *splitter) bucketsOf(m *ir.Mem) *buckets {
	if i := slices.IndexFunc(s.buckets, func(b *buckets) bool { return b.Mem == m }); i >= 0 {
		return s.buckets[i]
	}
	return nil
}

// findBuckets looks among the operands in which an iteration may read what another writes, and then among those that follow them.
// ordered says that the loop's order is known to matter.
func (s *splitter) findBuckets(ordered bool) {
	list, _ := prove.MarkUpdates(s.g, []*ir.Stmt{s.loop.WithBody(s.body)}, func(*ir.Stmt) bool { return true })
	if len(list) == 0 {
		return
	}
	a := analysis.Analyze(s.g, list)
	conflicts := slices.DeleteFunc(a.Conflicts(analysis.Query{Carrier: list[0]}, false), func(c analysis.Conflict) bool { return c.Testable })
	try := func(is func(analysis.Conflict) bool) {
		for _, m := range s.f.Operands {
			if slices.ContainsFunc(conflicts, func(c analysis.Conflict) bool { return c.To.Mem == m && is(c) }) && m.Len != nil && !m.Operand.Cap && m.Table == nil &&
				!slices.ContainsFunc(a.Accesses, func(x *analysis.Access) bool {
					return x.Mem == m && (x.Do == ir.Atomic || x.Writes() && a.FromIndices(x.Args[0]))
				}) {
				s.tryBuckets(m, ordered || len(s.f.Reductions) > 0)
			}
		}
	}
	try(func(c analysis.Conflict) bool { return c.To.Do == ir.Load && (c.To.Site == nil || !c.To.Site.Flag) })
	if len(s.buckets) > 0 {
		follows := s.followers(a, list)
		try(func(c analysis.Conflict) bool {
			return follows[c.From.Stmt] && len(analysis.Trusts(list[0], []analysis.Conflict{c})) > 0
		})
	}
	for i, b := range s.buckets {
		b.rows, b.pitch = s.scratch(b.Name+"Rows", "Rows", i), s.progress("Pitch", i).Var.Ref()
		s.note("%s: buckets, which the iterations take in order", b.Name)
	}
}

// followers returns the stores that iterations are as likely to meet in as in buckets: those with the same key, and those
// that are made only if a bucket has some value, as at[k] = i is under if e > h[k]. The last must win, so they are buckets too.
func (s *splitter) followers(a *analysis.Analysis, list []*ir.Stmt) map[*ir.Stmt]bool {
	values, keys := map[*ir.Var]bool{}, map[*ir.Var]bool{}
	for _, x := range a.Accesses {
		if slices.ContainsFunc(s.buckets, func(b *buckets) bool { return b.operand == x.Mem }) {
			if x.Do == ir.Load {
				values[x.Var] = true
			}
			keys[keyOf(a, x.Stmt)] = true
		}
	}
	onBuckets := analysis.FindDependent(list, func(e *ir.Expr) bool { return values[e.Var] })
	follows := map[*ir.Stmt]bool{}
	for _, x := range a.Accesses {
		if key := keyOf(a, x.Stmt); x.Do == ir.Store && !onBuckets.Expr(x.Args[0]) && (onBuckets.Divergent[x.Stmt] || key != nil && keys[key]) {
			follows[x.Stmt] = true
		}
	}
	return follows
}

// keyOf returns the one value from data on which an access's place depends, or nil.
func keyOf(a *analysis.Analysis, x *ir.Stmt) (key *ir.Var) {
	offset := a.Expand(x.Args[0])
	if offset == nil || offset.Has(func(e *ir.Expr) bool {
		if e.Op != ir.Ref || a.FromIndices(e) || e.Var == key {
			return false
		}
		second := key != nil
		key = e.Var
		return second
	}) {
		return nil
	}
	return key
}

// tryBuckets takes an operand for buckets if what happens to each field that is written has a form.
// Bools that are only set count if marks says so: on their own they need no order.
func (s *splitter) tryBuckets(m *ir.Mem, marks bool) {
	body, others := s.body, s.buckets
	ok := s.splitFields(m) && len(s.buckets) <= plan.MaxLists
	for _, b := range s.buckets[len(others):] {
		own := s.changing(s.body, &b.carried)
		b.marks = marks && isMark(s.analyze(own), own, b.Mem)
		ir.Walk(s.asUpdates(own, []*carried{&b.carried}), func(x *ir.Stmt) {
			if x.Mem == b.Mem {
				ok = ok && x.Do != ir.Load && (x.Do == ir.Store || b.op == 0 || b.op == x.Op)
				b.op, b.replaces = max(b.op, x.Op), b.replaces || x.Do == ir.Store
			}
		})
	}
	// Structs whose floats are added to through a list of indices, as particles are, are rather each one iteration's own.
	if ok = ok && (len(s.running) > 0 || !slices.ContainsFunc(s.buckets[len(others):], func(b *buckets) bool {
		return b.rounds(b.element) && b.element.Size() < m.Stride
	})); ok {
		circle, _ := s.findLevels()
		ok = circle == nil
	}
	if !ok {
		s.body, s.buckets = body, others
	}
}

// splitFields adds buckets for each field of an operand that is written. It reports false if some access may lead to any field.
func (s *splitter) splitFields(m *ir.Mem) bool {
	a, first, ok := s.analyze(s.body), len(s.buckets), true
	fieldOf := func(x *ir.Stmt) (field int64, b *buckets) {
		if x.Moved().Size() != m.Stride {
			_, fixed := a.Apart(x.Args[0])
			field = (fixed%m.Stride + m.Stride) % m.Stride
			ok = ok && a.OtherField(x.Args[0], ir.Long(field+1), m.Stride)
		}
		for _, b := range s.buckets[first:] {
			if b.field == field {
				ok = ok && b.element == x.Moved()
				return field, b
			}
		}
		return field, nil
	}
	ir.Walk(s.body, func(x *ir.Stmt) {
		if x.Mem != m || !x.Writes() {
			return
		}
		if field, b := fieldOf(x); b == nil {
			b = &buckets{Mem: new(*m), operand: m, field: field, element: x.Moved()}
			b.carried = carried{name: m.Name, site: x.Site, changes: func(x *ir.Stmt) bool { return x.Writes() && x.Mem == b.Mem }}
			s.buckets = append(slices.Clip(s.buckets), b)
		}
	})
	s.body = ir.Descend(s.body, func(to *ir.Builder, x *ir.Stmt) bool {
		if x.Mem != m {
			return false
		}
		if _, b := fieldOf(x); b != nil {
			x = x.Copy()
			x.Mem = b.Mem
		}
		to.Add(x)
		return true
	})
	return ok && len(s.buckets) > first
}

// isMark reports whether all that a list does to some bools is to set one, and the value that it had decides nothing else.
func isMark(a *analysis.Analysis, list []*ir.Stmt, m *ir.Mem) bool {
	accesses := slices.DeleteFunc(slices.Clone(a.Accesses), func(x *analysis.Access) bool { return x.Mem != m })
	if len(accesses) != 2 {
		return false
	}
	load, store := accesses[0].Stmt, accesses[1].Stmt
	if load.Do != ir.Load || store.Do != ir.Store || store.Moved().Kind != ir.Bool || !store.Args[1].Is(1) || !sameElement(a, load, store) {
		return false
	}
	dependent := analysis.FindDependent(list, func(e *ir.Expr) bool { return e.Var == load.Var })
	return !ir.Contains(list, func(x *ir.Stmt) bool { return dependent.Stmt(x) && x.Do != ir.Let && x.Do != ir.If })
}

// asUpdates has a slice change some buckets without reading them, as far as it can.
//
//	t := h[k]; if t < e { h[k] = e }         =>  h[k] max= e
//	t := seen[k]; if !t { seen[k] = true }  =>  seen[k] = true
func (s *splitter) asUpdates(list []*ir.Stmt, some []*carried) []*ir.Stmt {
	list, _ = prove.MarkUpdates(s.g, simplify.List(ir.Descend(withoutIdleChecks(s.analyze(list), list), func(to *ir.Builder, x *ir.Stmt) bool {
		b := s.bucketsOf(x.Mem)
		unset := x.Do == ir.Load && b != nil && b.marks && slices.Contains(some, &b.carried)
		if unset {
			to.Add(&ir.Stmt{Do: ir.Let, Var: x.Var, Args: []*ir.Expr{ir.Truth(false)}})
		}
		return unset
	})), changesAny(some))
	return list
}

// withoutIdleChecks drops the checks from a branch of a slice that only stores an element which has been read before it.
//
//	t := h[k]; if t < e { check k < len(at); h[k] = e }  =>  t := h[k]; if t < e { h[k] = e }
func withoutIdleChecks(a *analysis.Analysis, list []*ir.Stmt) (out []*ir.Stmt) {
	for i, x := range list {
		x = x.Inside(func(inner []*ir.Stmt) []*ir.Stmt { return withoutIdleChecks(a, inner) })
		if x.Do == ir.If && len(x.Body) > 0 {
			store, rest := x.Body[len(x.Body)-1], slices.DeleteFunc(slices.Clone(x.Body), func(y *ir.Stmt) bool { return y.Do == ir.Check })
			if store.Do == ir.Store && !slices.ContainsFunc(rest, func(y *ir.Stmt) bool { return y != store && y.Do != ir.Let }) &&
				slices.ContainsFunc(list[:i], func(y *ir.Stmt) bool { return y.Do == ir.Load && sameElement(a, y, store) }) {
				x = x.WithBody(rest)
			}
		}
		out = append(out, x)
	}
	return out
}
