package order

import (
	"slices"

	"github.com/nugo-gpu/nugo/internal/ir"
	"github.com/nugo-gpu/nugo/internal/ir/analysis"
	"github.com/nugo-gpu/nugo/internal/plan"
	"github.com/nugo-gpu/nugo/transforms/prove"
)

// Buckets are an operand whose elements are running values, among which data chooses, as next[k] is in a counting sort.
// Each tile works on a row of its own. A row has the elements and then, if they may be replaced, a bool for each.
type buckets struct {
	*ir.Mem
	form
	element  ir.Type
	replaces bool
	rows     *ir.Mem
	pitch    *ir.Expr
}

func (s *splitter) bucketsOf(m *ir.Mem) *buckets {
	if i := slices.IndexFunc(s.buckets, func(b *buckets) bool { return b.Mem == m }); i >= 0 {
		return s.buckets[i]
	}
	return nil
}

// findBuckets looks among the operands in which an iteration may read what another writes.
func (s *splitter) findBuckets() {
	list, _ := prove.MarkUpdates(s.g, []*ir.Stmt{s.loop.WithBody(s.body)}, func(*ir.Stmt) bool { return true })
	if len(list) == 0 {
		return
	}
	a, candidates := analysis.Analyze(s.g, list), map[*ir.Mem]bool{}
	for _, c := range a.Conflicts(analysis.Query{Carrier: list[0]}, false) {
		flag := c.To.Site != nil && c.To.Site.Flag
		candidates[c.To.Mem] = candidates[c.To.Mem] || c.To.Do == ir.Load && !c.Testable && !flag
	}
	for _, x := range a.Accesses {
		if x.Do == ir.Atomic || x.Moved().Size() != x.Mem.Stride || x.Writes() && a.FromIndices(x.Args[0]) {
			candidates[x.Mem] = false
		}
	}
	for _, m := range s.f.Operands {
		if candidates[m] && m.Len != nil && !m.Operand.Cap && m.Table == nil && len(s.buckets) < plan.MaxLists {
			s.tryBuckets(m)
		}
	}
}

// tryBuckets takes an operand for buckets if what happens to an element has a form, and depends on no running value.
func (s *splitter) tryBuckets(m *ir.Mem) {
	writes := func(x *ir.Stmt) bool { return x.Writes() && x.Mem == m }
	own, b := s.slice(s.body, writes), &buckets{Mem: m}
	loads := map[*ir.Var]bool{}
	ir.Walk(own, func(x *ir.Stmt) { loads[x.Var] = x.Do == ir.Load && x.Mem == m })
	delete(loads, nil)
	// Under if e > h[k] { h[k] = e; at[k] = i }, the iterations would still race for at[k].
	dependent := analysis.FindDependent(own, func(e *ir.Expr) bool { return loads[e.Var] })
	ok := !ir.Contains(own, func(x *ir.Stmt) bool { return x.Do == ir.If && dependent.Stmt(x) })
	own, _ = prove.MarkUpdates(s.g, own, writes)
	ir.Walk(own, func(x *ir.Stmt) {
		if x.Mem == m {
			ok = ok && x.Do != ir.Load && (x.Do == ir.Store || b.op == 0 || b.op == x.Op)
			b.op, b.element, b.replaces = max(b.op, x.Op), x.Moved(), b.replaces || x.Do == ir.Store
		}
	})
	if ok && !s.readsRunning(own, nil) && !slices.ContainsFunc(s.buckets, func(earlier *buckets) bool {
		return ir.Contains(s.slice(s.body, func(x *ir.Stmt) bool { return x.Writes() && x.Mem == earlier.Mem }), func(x *ir.Stmt) bool { return x.Mem == m })
	}) {
		b.rows, b.pitch = s.scratch(m.Name+"Rows", "Rows", len(s.buckets)), s.progress("Pitch", len(s.buckets)).Var.Ref()
		s.buckets = append(s.buckets, b)
		s.note("%s: buckets, which the iterations take in order", m.Name)
	}
}

// bytes is what a row needs for each element.
func (b *buckets) bytes() int64 {
	if b.replaces {
		return b.Stride + 1
	}
	return b.Stride
}

// value returns the place in a tile's row of the element at an offset.
func (b *buckets) value(tile, offset *ir.Expr) *ir.Expr {
	return ir.Plus(ir.Times(tile, b.pitch), offset)
}

// flag returns the place in a tile's row that says whether element k is replaced.
func (b *buckets) flag(tile, k *ir.Expr) *ir.Expr {
	return b.value(tile, ir.Plus(ir.Times(b.Len, ir.Long(b.Stride)), k))
}

func (b *buckets) each(to *ir.Builder, body func(offset *ir.Expr)) {
	to.For("bucket", ir.Long(0), b.Len, func(k *ir.Expr) { body(ir.Times(k, ir.Long(b.Stride))) })
}

// inRows has a list use a tile's rows in the place of the buckets. For totals, it notes which elements are replaced.
func (s *splitter) inRows(list []*ir.Stmt, tile *ir.Expr, totals bool) []*ir.Stmt {
	return ir.Descend(list, func(to *ir.Builder, x *ir.Stmt) bool {
		b := s.bucketsOf(x.Mem)
		if b == nil {
			return false
		}
		c := x.Copy()
		if c.Mem, c.Args[0] = b.rows, b.value(tile, x.Args[0]); x.Do == ir.Update {
			prove.PlainUpdate(to, c)
			return true
		}
		if to.Add(c); totals && x.Do == ir.Store {
			to.Store(b.rows, b.flag(tile, ir.Binary(ir.Div, x.Args[0], ir.Long(b.Stride))), ir.Truth(true))
		}
		return true
	})
}

// starts turns the totals of one element, in all rows, into the values with which the tiles start.
func (b *buckets) starts(to *ir.Builder, k, tiles *ir.Expr) {
	offset := ir.Times(k, ir.Long(b.Stride))
	value := to.Decl(b.Name, to.Load(b.Name, b.element, b.Mem, offset))
	to.For("tile", ir.Long(0), tiles, func(tile *ir.Expr) {
		total, replaces := to.Load("total", b.element, b.rows, b.value(tile, offset)), ir.Truth(false)
		if b.replaces {
			replaces = to.Load("replaces", ir.Scalar(ir.Bool), b.rows, b.flag(tile, k))
		}
		to.Store(b.rows, b.value(tile, offset), value.Ref())
		to.Assign(value, b.after(value.Ref(), total, replaces))
	})
}
