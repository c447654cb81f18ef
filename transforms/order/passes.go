package order

import (
	"slices"

	"github.com/nugo-gpu/nugo/internal/ir"
	"github.com/nugo-gpu/nugo/internal/plan"
)

// A pass is a phase that runs a slice of each iteration, before any has an effect.
type pass struct {
	// sums has those whose totals it finds, from their identities. It runs the others from the tile's starts.
	sums, others []*carried
	searches     bool
	body         []*ir.Stmt
}

func hasEffect(x *ir.Stmt) bool {
	return x.Writes() && x.Mem.Space != ir.Private || x.Do == ir.Reduce || x.Do == ir.Print && x.ID >= 0
}

// passes returns a pass for each level, and has one search for where the loop is left: the first if it can, and otherwise the last.
func (s *splitter) passes() (passes []*pass) {
	for level := 0; len(s.atLevel(level)) > 0; level++ {
		sums := s.atLevel(level)
		passes = append(passes, &pass{sums: sums, others: withNeeds(sums)[len(sums):]})
	}
	search := &pass{searches: true}
	if !ir.Contains(s.body, s.leaves) {
		return passes
	} else if search.others = withNeeds(s.readBy(s.slice(s.body, s.leaves))); len(search.others) > 0 {
		return append(passes, search)
	}
	// Only the condition for leaving must finish for later iterations, so a loop that data counts waits for it.
	if len(passes) > 0 {
		totals := s.slice(s.body, changesAny(passes[0].sums))
		a := s.analyze(totals)
		if passes[0].searches = !ir.Contains(totals, func(x *ir.Stmt) bool {
			return x.Do == ir.Loop || x.Do == ir.For && slices.ContainsFunc(x.Args, func(e *ir.Expr) bool { return !a.FromIndices(e) })
		}); passes[0].searches {
			return passes
		}
	}
	return slices.Insert(passes, 0, search)
}

// sliceFor returns the part of an iteration that a pass runs. Without a Final phase, the search must also meet the panics.
func (s *splitter) sliceFor(p *pass, body []*ir.Stmt) []*ir.Stmt {
	changes, last := changesAny(slices.Concat(p.sums, p.others)), !ir.Contains(body, hasEffect)
	return s.slice(body, func(x *ir.Stmt) bool { return changes(x) || p.searches && (s.leaves(x) || x.Do == ir.Check && last) })
}

// early returns the phase for a pass.
func (s *splitter) early(p *pass) *Phase {
	body := s.asUpdates(s.tidy(p.body), p.sums)
	// Slices that are joined may keep a guard, and with it a read, that none needs alone.
	for _, c := range s.readBy(body) {
		if !slices.Contains(p.others, c) && !slices.ContainsFunc(s.running, func(r *running) bool { return &r.carried == c && slices.Contains(p.sums, c) }) {
			s.refuse(c.site, c.site, "what iterations do to "+c.name+" cannot be told apart from the rest of the loop", "change it in a loop of its own")
		}
	}
	if !p.searches {
		return s.phase(plan.Totals, s.tiles, nil, func(b *ir.Builder, tile *ir.Expr) { s.runPass(b, tile, p, body) })
	}
	// If the lengths are known by now, those with which the first tile to leave starts take their place.
	first, lists := &ir.Reduction{Op: ir.Min, Targets: []*ir.Param{s.progress("Leaving")}}, []*running(nil)
	for _, r := range s.running {
		if r.list != nil && len(p.others) > 0 {
			first.Op, lists = ir.Lt, append(lists, r)
			first.Targets = append(first.Targets, s.progress("Lengths", slices.Index(s.Appended, r.list)))
		}
	}
	return s.phase(plan.Find, s.tiles, []*ir.Reduction{first}, func(b *ir.Builder, tile *ir.Expr) {
		left := b.Decl("left", ir.Int(ir.U8, 0))
		s.runPass(b, tile, p, s.noting(left, body))
		b.If(ir.Binary(ir.Ne, left.Ref(), ir.Int(ir.U8, 0)), func() {
			found := &ir.Stmt{Do: ir.Reduce, Reduction: first, Args: []*ir.Expr{tile}, Site: s.f.Site}
			for _, r := range lists {
				found.Args = append(found.Args, s.column(b, r).load(tile, startWord))
			}
			b.Add(found)
		})
	})
}

// noting has an iteration that leaves the loop set a flag, and skip its rest. Later iterations go on all the same.
func (s *splitter) noting(left *ir.Var, body []*ir.Stmt) []*ir.Stmt {
	var b ir.Builder
	b.Block("next", func(next *ir.Label) {
		b.Add(ir.Descend(body, func(b *ir.Builder, x *ir.Stmt) bool {
			if s.leaves(x) {
				b.Assign(left, ir.Binary(ir.Or, left.Ref(), ir.Choose(x.Args[0], ir.Int(ir.U8, 0), ir.Int(ir.U8, 1))))
				b.If(ir.Negate(x.Args[0]), func() { b.Exit(next) })
			}
			return s.leaves(x)
		})...)
	})
	return b.List
}

// runPass adds what a tile does in a pass.
func (s *splitter) runPass(b *ir.Builder, tile *ir.Expr, p *pass, body []*ir.Stmt) {
	values, replaced := map[*running]*ir.Var{}, map[*running]*ir.Var{}
	for _, r := range s.running {
		switch {
		case slices.Contains(p.others, &r.carried):
			values[r] = b.Decl(r.start().Name, s.column(b, r).load(tile, startWord))
		case slices.Contains(p.sums, &r.carried) && r.latch:
			values[r] = b.Decl(r.start().Name, r.start().Ref())
		case slices.Contains(p.sums, &r.carried):
			if values[r] = b.Decl(r.start().Name, r.identity(r.start().Type)); r.replaces {
				_, body, _ = findForm(body, r)
				replaced[r] = b.Decl("replaced", ir.Truth(false))
			}
		}
	}
	for _, k := range s.buckets {
		switch {
		case slices.Contains(p.others, &k.carried):
			k.each(b, func(i *ir.Expr) {
				b.Store(k.rows, k.value(tile, ir.Plus(k.Len, i)), k.column(b, i).load(tile, startWord))
			})
		case slices.Contains(p.sums, &k.carried):
			if k.each(b, func(i *ir.Expr) { k.column(b, i).store(tile, totalWord, k.identity(k.element)) }); k.replaces {
				k.each(b, func(i *ir.Expr) { k.column(b, i).store(tile, replacesWord, ir.Truth(false)) })
			}
		}
	}
	s.iterations(b, tile, s.inRows(body, tile, p), values, replaced)
	for _, r := range s.running {
		if slices.Contains(p.sums, &r.carried) {
			if s.column(b, r).store(tile, totalWord, values[r].Ref()); r.latch {
				s.column(b, r).store(tile, replacesWord, ir.Binary(ir.Ne, ir.Word(values[r].Ref()), ir.Word(r.start().Ref())))
			} else if r.replaces {
				s.column(b, r).store(tile, replacesWord, replaced[r].Ref())
			}
		}
	}
}
