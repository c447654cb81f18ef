package order

import (
	"slices"

	"github.com/nugo-gpu/nugo/internal/ir"
	"github.com/nugo-gpu/nugo/internal/plan"
)

// A sweep is the params that plan.Progress has for one.
type sweep struct{ first, end, radix, groups, down, cells, width *ir.Expr }

// A group is one iteration of a Starts phase: the parts from lo to hi, and its own.
type group struct {
	lo, hi, own *ir.Expr
	down, top   *ir.Expr
}

// starts returns the phase that makes one sweep, up or down, over the totals of a level.
//
//	up:    v = identity; for t in group { v += total[t] }; total[group] = v
//	down:  v = start[group]; for t in group { start[t] = v; v += total[t] }
func (s *splitter) starts(level int) *Phase {
	param := func(field string) *ir.Expr { return s.progress(field).Var.Ref() }
	w := sweep{param("First"), param("End"), param("Radix"), param("Groups"), param("Down"), param("Cells"), param("Width")}
	rows := slices.DeleteFunc(slices.Clone(s.buckets), func(b *buckets) bool { return b.level != level })
	values := slices.DeleteFunc(slices.Clone(s.running), func(r *running) bool { return r.level != level })
	if len(rows) == 0 {
		w.cells, w.width = w.groups, ir.Long(1)
	}
	lengths := map[*running]*ir.Reduction{}
	var reductions []*ir.Reduction
	for _, r := range values {
		if r.list != nil {
			lengths[r] = &ir.Reduction{Op: ir.Add, Targets: []*ir.Param{s.progress("Lengths", slices.Index(s.Appended, r.list))}}
			reductions = append(reductions, lengths[r])
		}
	}
	return s.phase(plan.Starts, w.cells, reductions, func(b *ir.Builder, cell *ir.Expr) {
		number := b.Let("group", ir.Binary(ir.Div, cell, ir.Binary(ir.Max, w.width, ir.Long(1))))
		k, lo := b.Let("bucket", ir.Minus(cell, ir.Times(number, w.width))), b.Let("lo", ir.Plus(w.first, ir.Times(number, w.radix)))
		g := group{lo: lo, hi: b.Let("hi", ir.Binary(ir.Min, ir.Plus(lo, w.radix), w.end)), own: b.Let("own", ir.Plus(w.end, number)),
			down: ir.Binary(ir.Ne, w.down, ir.Long(0)), top: ir.Binary(ir.Eq, w.groups, ir.Long(1))}
		for _, row := range rows {
			b.If(ir.Binary(ir.Lt, ir.To(ir.U64, k), ir.To(ir.U64, row.Len)), func() { g.sweep(b, &row.carried, row.column(b, k)) })
		}
		b.If(ir.Binary(ir.Eq, k, ir.Long(0)), func() {
			for _, r := range values {
				if last := g.sweep(b, &r.carried, s.column(b, r)); r.list != nil {
					b.If(g.top, func() { b.Add(&ir.Stmt{Do: ir.Reduce, Reduction: lengths[r], Args: []*ir.Expr{last}, Site: r.site}) })
				}
			}
		})
	})
}

// A column is where one running value, or one element of buckets, has its words in each part.
type column struct {
	ir.Type
	first func() *ir.Expr // with which the piece starts
	load  func(part *ir.Expr, which word) *ir.Expr
	store func(part *ir.Expr, which word, value *ir.Expr)
}

// sweep adds what a group does for a column, and returns the value after its last part.
func (g group) sweep(b *ir.Builder, c *carried, col column) *ir.Expr {
	value, replaced := b.Decl(c.name, c.identity(col.Type)), b.Decl("replaced", ir.Truth(false))
	b.If(g.down, func() {
		b.IfElse(g.top, func() { b.Assign(value, col.first()) }, func() { b.Assign(value, col.load(g.own, startWord)) })
	})
	b.For("part", g.lo, g.hi, func(part *ir.Expr) {
		total, replaces := col.load(part, totalWord), ir.Truth(false)
		if c.replaces {
			replaces = col.load(part, replacesWord)
		}
		b.If(g.down, func() { col.store(part, startWord, value.Ref()) })
		b.Assign(value, c.after(value.Ref(), total, replaces))
		b.Assign(replaced, ir.Binary(ir.Or, replaced.Ref(), replaces))
	})
	b.If(ir.Negate(g.down), func() {
		if col.store(g.own, totalWord, value.Ref()); c.replaces {
			col.store(g.own, replacesWord, replaced.Ref())
		}
	})
	return value.Ref()
}

// A word is one of those that a part has for each running value. In a row, the start takes the place of the total.
type word int

const (
	totalWord word = iota
	replacesWord
	startWord
	wordsEach
)

func (w word) of(value ir.Type) ir.Type {
	if w == replacesWord {
		return ir.Scalar(ir.Bool)
	}
	return value
}

func (s *splitter) column(b *ir.Builder, r *running) column {
	t := r.start().Type
	at := func(part *ir.Expr, which word) *ir.Expr {
		return ir.Plus(ir.Times(part, ir.Long(s.TileBytes)), ir.Long(8*(int(wordsEach)*slices.Index(s.running, r)+int(which))))
	}
	return column{
		Type: t,
		first: func() *ir.Expr {
			if r.first == nil {
				return r.start().Ref()
			}
			b.Add(ir.Clone(r.first, s.loop.Var, s.from)...)
			return b.List[len(b.List)-1].Var.Ref()
		},
		load: func(part *ir.Expr, which word) *ir.Expr {
			return b.Let(r.start().Name, ir.FromWord(which.of(t).Kind, b.Load("word", ir.Scalar(ir.U64), s.totals, at(part, which))))
		},
		store: func(part *ir.Expr, which word, value *ir.Expr) { b.Store(s.totals, at(part, which), ir.Word(value)) },
	}
}

func (b *buckets) column(to *ir.Builder, k *ir.Expr) column {
	at := func(row *ir.Expr, which word) *ir.Expr {
		if which == replacesWord {
			return b.flag(row, k)
		}
		return b.value(row, k)
	}
	return column{
		Type:  b.element,
		first: func() *ir.Expr { return to.Load(b.Name, b.element, b.operand, b.home(k)) },
		load: func(row *ir.Expr, which word) *ir.Expr {
			return to.Load(b.Name, which.of(b.element), b.rows, at(row, which))
		},
		store: func(row *ir.Expr, which word, value *ir.Expr) { to.Store(b.rows, at(row, which), value) },
	}
}
