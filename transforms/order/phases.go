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

func (s *splitter) addPhases() {
	if s.TileBytes = 8 * int64(wordsEach) * int64(len(s.running)); s.TileBytes > 0 {
		s.totals = s.scratch("totals", "Totals")
	}
	passes, early := s.passes(), map[*ir.Site]bool{}
	for _, p := range passes {
		p.body = s.sliceFor(p, s.body)
		ir.Walk(p.body, func(x *ir.Stmt) {
			early[x.Site] = early[x.Site] || x.IsAccess() && x.Var != nil && s.bucketsOf(x.Mem) == nil
		})
		// Every phase must count the same, so floats that may decide a total are rounded as Go rounds them.
		ir.VisitExprs(p.body, func(e *ir.Expr) { s.strict = s.strict || len(p.sums) > 0 && e.Type.IsFloat() && len(e.Args) > 0 })
		for _, b := range s.buckets {
			b.copied = b.copied || slices.Contains(p.others, &b.carried)
		}
	}
	if s.settleDependences(early); len(s.errs) > 0 {
		return
	}
	for _, b := range s.buckets {
		s.Buckets = append(s.Buckets, Buckets{b.Len, b.bytes()})
	}
	body, acts := s.body, ir.Contains(s.body, hasEffect)
	if acts && len(passes) > 0 {
		body = s.keep(passes[0].body)
	}
	for i, p := range passes {
		if i == 0 {
			p.body = s.keeping(p.body)
		} else {
			p.body = s.sliceFor(p, body)
		}
		if s.add(s.early(p)); len(p.sums) > 0 {
			s.add(s.starts(p.sums[0].level))
		}
	}
	if acts {
		s.add(s.final(body, early))
	}
}

func (s *splitter) add(p *Phase) { s.Phases = append(s.Phases, p) }

// phase returns a loop from 0 to count, which is a param.
func (s *splitter) phase(role plan.Role, count *ir.Expr, reductions []*ir.Reduction, body func(b *ir.Builder, i *ir.Expr)) *Phase {
	f := *s.f
	f.Params, f.Operands = slices.Concat(f.Params, s.params), slices.Concat(f.Operands, s.operands)
	f.Reductions, f.Leaves, f.Trips = reductions, nil, 0
	f.FMA, f.FastMath = f.FMA && !s.strict, f.FastMath && !s.strict
	h := &plan.Header{Low: plan.Bound{Param: -1}, Step: plan.Bound{Param: -1, Const: 1}, Cmp: "<", Bits: 64, Signed: true}
	h.High.Param = slices.IndexFunc(f.Params, func(p *ir.Param) bool { return p.Var == count.Var })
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
	if role == plan.Starts || len(s.buckets) > 0 { // there may be only one iteration for each core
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
	b.List[len(b.List)-1].Info = &ir.LoopInfo{Site: s.loop.Info.Site, Long: true, Unroll: s.loop.Info.Unroll, UnrollAt: s.loop.Info.UnrollAt}
}

// final returns the phase that runs the iterations, none of which leaves. The last tile hands back what runs on.
func (s *splitter) final(body []*ir.Stmt, early map[*ir.Site]bool) *Phase {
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
			values := map[*running]*ir.Var{}
			for _, r := range s.running {
				values[r] = b.Decl(r.start().Name, s.column(b, r).load(tile, startWord))
			}
			s.iterations(b, tile, s.inRows(body, tile, nil), values, nil)
			b.List = withinLists(b.List)
			b.If(ir.Binary(ir.Eq, tile, ir.Minus(s.tiles, ir.Long(1))), func() {
				for _, k := range s.buckets {
					k.each(b, func(i *ir.Expr) { b.Store(k.operand, k.home(i), k.column(b, i).load(tile, startWord)) })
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
		k.operand.Parted = true
	}
	p := build(ir.Descend(body, func(_ *ir.Builder, x *ir.Stmt) bool { return s.leaves(x) }))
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
	p.Func.Body = slices.Concat(p.whole, p.Func.Body)
}
