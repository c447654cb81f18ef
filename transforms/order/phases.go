package order

import (
	"slices"

	"github.com/nugo-gpu/nugo/internal/ir"
	"github.com/nugo-gpu/nugo/internal/ir/analysis"
	"github.com/nugo-gpu/nugo/internal/plan"
	"github.com/nugo-gpu/nugo/transforms"
	"github.com/nugo-gpu/nugo/transforms/prove"
	"github.com/nugo-gpu/nugo/transforms/simplify"
)

// A Phase is an ordinary marked loop.
type Phase struct {
	Role   plan.Role
	Func   *ir.Func
	Header *plan.Header // its bounds index Func.Params
	// Rounds says that its floats may differ from those of the original loop.
	Rounds bool

	// whole is the Final phase with the loads, at the sites of early, that it has left to the others.
	whole []*ir.Stmt
	early map[*ir.Site]bool
}

// The words that a tile has for each running value.
const (
	totalWord = iota
	replacesWord
	startWord
	wordsEach
)

func (s *splitter) word(tile *ir.Expr, r *running, which int) *ir.Expr {
	return ir.Plus(ir.Times(tile, ir.Long(s.TileBytes)), ir.Long(8*(wordsEach*slices.Index(s.running, r)+which)))
}

func (s *splitter) loadWord(b *ir.Builder, t ir.Type, tile *ir.Expr, r *running, which int) *ir.Expr {
	return b.Let(r.start().Name, ir.FromWord(t.Kind, b.Load("word", ir.Scalar(ir.U64), s.totals, s.word(tile, r, which))))
}

func (s *splitter) handsOn(x *ir.Stmt) bool { return x.Do == ir.Reduce && x.Reduction.Carries() }

func (s *splitter) addPhases() {
	if s.TileBytes = int64(8 * wordsEach * len(s.running)); s.TileBytes > 0 {
		s.totals = s.scratch("totals", "Totals")
	}
	for _, b := range s.buckets {
		s.Buckets = append(s.Buckets, Buckets{b.Len, b.bytes()})
	}
	hasEffect := ir.Contains(s.body, func(x *ir.Stmt) bool {
		return x.Writes() && x.Mem.Space != ir.Private || x.Do == ir.Reduce || x.Do == ir.Print && x.ID >= 0
	})
	// Without a Final phase, the search must also meet the panics.
	search := s.slice(s.body, func(x *ir.Stmt) bool { return s.leaves(x) || x.Do == ir.Check && !hasEffect })
	late := s.readsRunning(search, nil)
	if late {
		search = s.slice(s.body, func(x *ir.Stmt) bool { return s.leaves(x) || s.handsOn(x) })
	}
	if late && len(s.buckets) > 0 {
		s.refuse(s.f.Site, s.f.Site, "this loop fills "+s.buckets[0].Name+", and whether it ends early depends on a running value", "find where it ends in a loop of its own")
		return
	}
	inBuckets := func(x *ir.Stmt) bool { return x.Writes() && s.bucketsOf(x.Mem) != nil }
	totals, _ := prove.MarkUpdates(s.g, s.slice(s.body, func(x *ir.Stmt) bool { return s.handsOn(x) || inBuckets(x) }), inBuckets)
	early := map[*ir.Site]bool{}
	ir.Walk(slices.Concat(search, totals), func(x *ir.Stmt) { early[x.Site] = early[x.Site] || x.IsAccess() && x.Var != nil })
	if s.settleDependences(early); len(s.errs) > 0 {
		return
	}

	if len(search) > 0 && !late {
		s.add(s.find(search, false))
	}
	if len(totals) > 0 {
		s.add(s.sum(simplify.List(totals)))
	}
	for _, b := range s.buckets {
		s.add(s.phase(plan.Starts, b.Len, nil, func(to *ir.Builder, k *ir.Expr) { b.starts(to, k, s.tiles) }))
	}
	if len(s.running) > 0 {
		starts := s.starts()
		if s.add(starts); late {
			s.add(s.find(search, true))
		}
		if late && len(s.Appended) > 0 { // the lengths where the piece now ends
			s.add(starts)
		}
	}
	if hasEffect {
		s.add(s.final(early))
	}
}

func (s *splitter) add(p *Phase) { s.Phases = append(s.Phases, p) }

// phase returns a loop from 0 to count, which is a param or a constant.
func (s *splitter) phase(role plan.Role, count *ir.Expr, reductions []*ir.Reduction, body func(b *ir.Builder, i *ir.Expr)) *Phase {
	f := *s.f
	f.Params, f.Operands = slices.Concat(f.Params, s.params), slices.Concat(f.Operands, s.operands)
	f.Reductions, f.Leaves, f.Trips = reductions, nil, 0
	h := &plan.Header{Low: plan.Bound{Param: -1}, Step: plan.Bound{Param: -1, Const: 1}, Cmp: "<", Bits: 64, Signed: true}
	h.High.Param = slices.IndexFunc(f.Params, func(p *ir.Param) bool { return p.Var == count.Var })
	if n, constant := count.Int(); constant {
		h.High.Const, f.Trips = n, n
	}
	if role != plan.Final { // nothing has happened yet, so the original loop can still raise what Go would
		f.Checks, f.Guesses, f.HeaderOnly, f.Prints = slices.Clone(f.Checks), nil, nil, nil
		for i, c := range f.Checks {
			f.Checks[i].Retry, f.Checks[i].Explicit = true, c.Explicit && c.Retry // or the runtime would announce the user's panic
		}
	}
	var b ir.Builder
	site := *s.loop.Info.Site
	site.Text = "tile"
	b.For(site.Text, f.First.Ref(), ir.Plus(f.First.Ref(), f.Count.Ref()), func(i *ir.Expr) { body(&b, i) })
	loop := b.List[0].WithBody(simplify.List(b.List[0].Body))
	loop.Info = &ir.LoopInfo{Site: &site, Marked: true, Declared: true}
	if f.Trips == 1 {
		loop.Info.Dmine = 1
	}
	f.Body = []*ir.Stmt{loop}
	return &Phase{Role: role, Func: &f, Header: h}
}

// iterations adds the loop over a tile. values has a variable for each running value that the body uses.
// If replaced has one too, that becomes true once an iteration has replaced the value.
func (s *splitter) iterations(b *ir.Builder, tile *ir.Expr, body []*ir.Stmt, values, replaced map[*running]*ir.Var) {
	b.For(s.loop.Var.Name, ir.Long(0), s.size, func(j *ir.Expr) {
		c := ir.NewCloner(s.loop.Var, b.Let(s.loop.Var.Name, ir.Plus(s.from, ir.Times(tile, s.size), j)))
		for _, r := range s.running {
			if v := values[r]; v != nil {
				c.Vars[r.start()] = b.Let(v.Name, v.Ref())
			}
		}
		b.Add(ir.Descend(c.List(body), func(b *ir.Builder, x *ir.Stmt) bool {
			i := slices.IndexFunc(s.running, func(r *running) bool { return r.hands(x) })
			if i < 0 {
				return false
			}
			r := s.running[i]
			if b.Assign(values[r], x.Args[0]); replaced[r] != nil {
				b.Assign(replaced[r], ir.Binary(ir.Or, replaced[r].Ref(), x.Args[1]))
			}
			return true
		})...)
	})
	b.List[len(b.List)-1].Info = &ir.LoopInfo{Site: s.loop.Info.Site, Unroll: s.loop.Info.Unroll, UnrollAt: s.loop.Info.UnrollAt}
}

// startValues declares each running value as a tile starts with it.
func (s *splitter) startValues(b *ir.Builder, tile *ir.Expr) map[*running]*ir.Var {
	values := map[*running]*ir.Var{}
	for _, r := range s.running {
		values[r] = b.Decl(r.start().Name, s.loadWord(b, r.start().Type, tile, r, startWord))
	}
	return values
}

// find returns the phase that finds the first tile to leave the loop. Later iterations only compute their conditions.
func (s *splitter) find(search []*ir.Stmt, late bool) *Phase {
	first := &ir.Reduction{Op: ir.Min, Targets: []*ir.Param{s.progress("Leaving")}}
	return s.phase(plan.Find, s.tiles, []*ir.Reduction{first}, func(b *ir.Builder, tile *ir.Expr) {
		var values map[*running]*ir.Var
		if late {
			values = s.startValues(b, tile)
		}
		s.iterations(b, tile, b.Nested(func() {
			b.Block("next", func(next *ir.Label) {
				b.Add(ir.Descend(search, func(b *ir.Builder, x *ir.Stmt) bool {
					if s.leaves(x) {
						b.If(ir.Negate(x.Args[0]), func() {
							b.Add(&ir.Stmt{Do: ir.Reduce, Reduction: first, Args: []*ir.Expr{tile}, Site: x.Site})
							b.Exit(next)
						})
					}
					return s.leaves(x)
				})...)
			})
		}), values, nil)
	})
}

// sum returns the phase that runs each tile from the identities, to find its totals.
func (s *splitter) sum(totals []*ir.Stmt) *Phase {
	return s.phase(plan.Totals, s.tiles, nil, func(b *ir.Builder, tile *ir.Expr) {
		values, replaced := map[*running]*ir.Var{}, map[*running]*ir.Var{}
		for _, r := range s.running {
			if values[r] = b.Decl(r.start().Name, r.identity(r.start().Type)); r.replaces {
				_, totals, _ = findForm(totals, r)
				replaced[r] = b.Decl("replaced", ir.Truth(false))
			}
		}
		for _, k := range s.buckets {
			k.each(b, func(offset *ir.Expr) { b.Store(k.rows, k.value(tile, offset), k.identity(k.element)) })
			if k.replaces {
				b.For("bucket", ir.Long(0), k.Len, func(i *ir.Expr) { b.Store(k.rows, k.flag(tile, i), ir.Truth(false)) })
			}
		}
		s.iterations(b, tile, s.inRows(totals, tile, true), values, replaced)
		for _, r := range s.running {
			if b.Store(s.totals, s.word(tile, r, totalWord), ir.Word(values[r].Ref())); r.replaces {
				b.Store(s.totals, s.word(tile, r, replacesWord), ir.Word(replaced[r].Ref()))
			}
		}
	})
}

// starts returns the phase that goes through the totals of the running values. The runtime bounds how many there are.
func (s *splitter) starts() *Phase {
	var lengths []*ir.Reduction
	for i := range s.Appended {
		lengths = append(lengths, &ir.Reduction{Op: ir.Add, Targets: []*ir.Param{s.progress("Lengths", i)}})
	}
	return s.phase(plan.Starts, ir.Long(1), lengths, func(b *ir.Builder, _ *ir.Expr) {
		values := map[*running]*ir.Var{}
		for _, r := range s.running {
			value := r.start().Ref()
			if r.first != nil {
				b.Add(ir.Clone(r.first, s.loop.Var, s.from)...)
				value = b.List[len(b.List)-1].Var.Ref()
			}
			values[r] = b.Decl(r.start().Name, value)
		}
		b.For("tile", ir.Long(0), s.tiles, func(tile *ir.Expr) {
			for _, r := range s.running {
				v, replaces := values[r], ir.Truth(false)
				if r.replaces {
					replaces = s.loadWord(b, ir.Scalar(ir.Bool), tile, r, replacesWord)
				}
				b.Store(s.totals, s.word(tile, r, startWord), ir.Word(v.Ref()))
				b.Assign(v, r.after(v.Ref(), s.loadWord(b, v.Type, tile, r, totalWord), replaces))
			}
		})
		for _, r := range s.running {
			if r.list != nil {
				b.Add(&ir.Stmt{Do: ir.Reduce, Reduction: lengths[slices.Index(s.Appended, r.list)], Args: []*ir.Expr{values[r].Ref()}, Site: r.site})
			}
		}
	})
}

// final returns the phase that runs the iterations, none of which leaves. The last tile hands back what runs on.
func (s *splitter) final(early map[*ir.Site]bool) *Phase {
	ends, reductions := &ir.Reduction{Op: ir.Le, Last: true}, slices.Clip(s.f.Reductions)
	variables := slices.DeleteFunc(slices.Clone(s.running), func(r *running) bool { return r.list != nil || r.first != nil })
	for _, r := range variables {
		ends.Targets = append(ends.Targets, r.param())
	}
	if len(variables) > 0 {
		reductions = append(reductions, ends)
	}
	build := func(body []*ir.Stmt) *Phase {
		return s.phase(plan.Final, s.tiles, reductions, func(b *ir.Builder, tile *ir.Expr) {
			values := s.startValues(b, tile)
			s.iterations(b, tile, s.inRows(body, tile, false), values, nil)
			b.List = withinLists(b.List)
			b.If(ir.Binary(ir.Eq, tile, ir.Minus(s.tiles, ir.Long(1))), func() {
				for _, k := range s.buckets {
					k.each(b, func(offset *ir.Expr) {
						b.Store(k.Mem, offset, b.Load(k.Name, k.element, k.rows, k.value(tile, offset)))
					})
				}
				if len(variables) > 0 {
					last := &ir.Stmt{Do: ir.Reduce, Reduction: ends, Site: variables[0].site}
					for _, r := range variables {
						last.Args = append(last.Args, values[r].Ref())
					}
					b.Add(last)
				}
			})
		})
	}
	for _, k := range s.buckets {
		k.Parted = true
	}
	p := build(ir.Descend(s.body, func(_ *ir.Builder, x *ir.Stmt) bool { return s.leaves(x) }))
	p.whole, p.early, p.Func.Distinct = build(s.body).Func.Body, early, true
	p.Rounds = slices.ContainsFunc(s.running, func(r *running) bool { return r.rounds(r.start().Type) }) ||
		slices.ContainsFunc(s.buckets, func(k *buckets) bool { return k.rounds(k.element) })
	return p
}

// withinLists keeps appends within the length that the runtime has given each slice, should data have changed since it was counted.
func withinLists(list []*ir.Stmt) []*ir.Stmt {
	return ir.Descend(list, func(b *ir.Builder, x *ir.Stmt) bool {
		appends := x.Do == ir.Store && x.Site != nil && x.Site.Appends && x.Mem.Operand != nil
		if appends {
			b.If(ir.Binary(ir.Lt, ir.To(ir.U64, x.Args[0]), ir.To(ir.U64, ir.Times(x.Mem.Len, ir.Long(x.Mem.Stride)))), func() { b.Add(x) })
		}
		return appends
	})
}

// Answer has the variants of a phase answer for what the earlier phases have read, so that the original loop
// runs if that may be something that the loop writes. It leaves in Func.Body all that the plan must know of.
func (p *Phase) Answer(g *analysis.Graph, variants []*transforms.Variant) {
	if p.whole == nil {
		return
	}
	a := analysis.Analyze(g, p.whole)
	read, loops := map[*ir.Mem]bool{}, map[*ir.Stmt]bool{}
	var terms prove.Terms
	for _, x := range a.Accesses {
		if x.Do != ir.Load || !p.early[x.Site] {
			continue
		}
		read[x.Mem] = true
		for depth, loop := range x.Loops {
			if loops[loop] {
				continue
			}
			loops[loop] = true
			for _, c := range a.Conflicts(analysis.Query{Same: x.Loops[:depth], Carrier: loop}, false) {
				if c.To.Do == ir.Load && p.early[c.To.Site] || c.From.Do == ir.Load && p.early[c.From.Site] && depth == 0 {
					terms.Demand(g.Not(c.Cond), prove.Apartness(c))
				}
			}
		}
	}
	for _, v := range variants {
		uses := map[*ir.Mem]analysis.Footprint{}
		for m, use := range v.Uses {
			if uses[m] = use; read[m] {
				uses[m] = a.Join(use, a.Footprint(m, nil))
			}
		}
		v.Uses, v.Require = uses, slices.Concat(v.Require, terms.Requires)
	}
	p.Func.Body = p.whole
}
