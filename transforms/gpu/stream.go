package gpu

import (
	"errors"
	"slices"

	"github.com/nugo-gpu/nugo/internal/ir"
	"github.com/nugo-gpu/nugo/internal/ir/analysis"
	"github.com/nugo-gpu/nugo/transforms/draft"
	"github.com/nugo-gpu/nugo/transforms/lower"
	"github.com/nugo-gpu/nugo/transforms/prove"
	"github.com/nugo-gpu/nugo/transforms/simplify"
)

// A stream is an inner loop each of whose runs starts where that of the iteration before ends, as in a sparse matrix.
// Whatever the bounds hold, each turn between a group's first start and its last end then belongs to one of its iterations.
type stream struct {
	at    int      // of the loop in the iteration
	start *ir.Stmt // the load of its lower bound, with an offset in terms of inputs and the counter
	// ahead has the statements of the loop that depend on the turn alone, values what they give the others, and rest those others.
	ahead  []*ir.Stmt
	values []*ir.Expr
	rest   func(values []*ir.Expr) []*ir.Stmt
}

// findStream returns the stream in an iteration, or why there is none.
func findStream(d draft.Draft, a *analysis.Analysis) (*stream, error) {
	s := &stream{at: slices.IndexFunc(d.Body, (*ir.Stmt).IsLoop)}
	written := ir.Written(d.Body)
	if len(d.Grid) > 1 || s.at < 0 || d.Body[s.at].Do != ir.For || len(ir.Escapes(d.Body[s.at].Body)) > 0 ||
		ir.Does(d.Body, ir.Print, ir.Atomic, ir.Alloc) || ir.Does(d.Body[:s.at], ir.Check, ir.Exit) {
		return nil, errors.New("that takes one parallel loop, whose iterations come to a counted loop before any check")
	}
	loop := d.Body[s.at]
	var bounds [2]*ir.Stmt
	for i := range bounds {
		e := a.Def(loop.Args[i])
		if e.Op == ir.Convert && e.Args[0].Type.IsInt() {
			e = a.Def(e.Args[0])
		}
		at := slices.IndexFunc(d.Body, func(x *ir.Stmt) bool { return x.Do == ir.Load && x.Var == e.Var })
		if at < 0 || written[d.Body[at].Mem] || !a.FromIndices(d.Body[at].Args[0]) || a.Expand(d.Body[at].Args[0]) == nil {
			return nil, errors.New("the inner loop's bounds are not read from memory that the loop leaves alone")
		}
		bounds[i] = d.Body[at].Map(a.Expand)
	}
	var r ring
	next := map[*ir.Var]*ir.Expr{d.Grid[0].Var: ir.Plus(d.Grid[0].Var.Ref(), ir.Long(1))}
	if s.start = bounds[0]; s.start.Mem != bounds[1].Mem || s.start.Moved() != bounds[1].Moved() ||
		!ir.Same(r.normal(s.start.Args[0].Replace(next)), r.normal(bounds[1].Args[0])) {
		return nil, errors.New("the inner loop does not start where that of the iteration before ends")
	}
	return s, s.split(loop, written)
}

// split parts the statements of a stream's loop.
func (s *stream) split(loop *ir.Stmt, written map[*ir.Mem]bool) error {
	known, loaded := map[*ir.Var]bool{loop.Var: true}, map[*ir.Var]bool{}
	isAhead := func(e *ir.Expr) bool {
		return !e.Has(func(x *ir.Expr) bool { return x.Op == ir.Ref && !known[x.Var] && !x.Var.Input })
	}
	var rest []*ir.Stmt
	for _, x := range loop.Body {
		if (x.Do == ir.Let || x.Do == ir.Check || x.Do == ir.Load && !written[x.Mem]) && !slices.ContainsFunc(x.Args, func(e *ir.Expr) bool { return !isAhead(e) }) {
			if s.ahead = append(s.ahead, x); x.Do != ir.Check {
				known[x.Var], loaded[x.Var] = true, x.Do == ir.Load || x.Uses(loaded)
			}
			if x.Do != ir.Let || loaded[x.Var] {
				continue
			}
		}
		rest = append(rest, x)
	}
	pass := func(to func(e *ir.Expr) *ir.Expr) []*ir.Stmt {
		var visit func(e *ir.Expr) *ir.Expr
		visit = func(e *ir.Expr) *ir.Expr {
			if isAhead(e) && e.Uses(loaded) {
				return to(e)
			}
			return e.Map(visit)
		}
		return ir.Rewrite(rest, func(b *ir.Builder, x *ir.Stmt) { b.Add(x.Map(visit)) })
	}
	number := func(e *ir.Expr) int {
		return slices.IndexFunc(s.values, func(v *ir.Expr) bool { return ir.Same(v, e) })
	}
	pass(func(e *ir.Expr) *ir.Expr {
		if number(e) < 0 {
			s.values = append(s.values, e)
		}
		return e
	})
	s.rest = func(values []*ir.Expr) []*ir.Stmt {
		return pass(func(e *ir.Expr) *ir.Expr { return values[number(e)] })
	}
	const most = 4
	if len(s.values) == 0 || len(s.values) > most || ir.Does(rest, ir.Check) {
		return errors.New("the inner loop's checks depend on more than its turn, or it reads too little or too much that does not")
	}
	return nil
}

// Stream has a group compute together, for all the turns of its iterations, what depends on the turn alone. Each iteration then takes its own
// from a tile, in order. What is left if a check fails there, or if the bounds go backwards or lie far apart, runs as it was written.
//
//	for k in at[i]..at[i+1] { s += v[k]*x[c[k]] }  =>  for K in at[I]..at[I+group] { tile = v[K..]*x[c[K..]]; barrier; for own k { s += tile[k-K] }; barrier }
func Stream(d draft.Draft) draft.Draft {
	g := groupOf(withPlaceholders(d))
	a, _ := d.Analyze()
	s, err := findStream(d, a)
	if err != nil {
		return d.Refuse("it cannot stream: %v", err)
	}
	loop, depth, id := d.Body[s.at], ir.Long(d.Schedule.Depth), g.ID.Ref()
	b := &ir.Builder{List: slices.Clip(d.Body[:s.at])}
	edge := func(name string, distance int) *ir.Expr {
		offset := s.start.Args[0].Replace(g.shifted(ir.Long(distance), ir.Long(0)))
		return b.Let(name, ir.To(ir.I64, b.Load(name, s.start.Moved(), s.start.Mem, offset)))
	}
	from, to := edge("from", 0), edge("to", g.size)
	var tiles []*ir.Mem
	for _, v := range s.values {
		tiles = append(tiles, localArray("stream", v.Type, d.Schedule.Depth))
	}
	flag := ir.Scalar(ir.U32)
	failed, next := localArray("failed", flag, 1), b.Decl("next", loop.Args[0])
	meet(b) // the group may have been here before
	b.If(g.less(id, ir.Long(1)), func() { b.Store(failed, ir.Long(0), ir.Number(flag, 0)) })
	meet(b)
	// With many tiles, few iterations have turns in each, and the others wait.
	const most = 8
	span := b.Let("span", ir.To(ir.U64, ir.Minus(to, from)))
	worthIt := ir.Both(ir.Binary(ir.Le, from, to), ir.Binary(ir.Le, span, ir.To(ir.U64, ir.Times(depth, ir.Long(most)))))
	total := b.Let("total", g.fitted(ir.Choose(worthIt, ir.To(ir.I64, span), ir.Long(0))))
	b.Block("streamed", func(streamed *ir.Label) {
		g.stride(b, "done", ir.Long(0), total, depth, func(done *ir.Expr) {
			base := b.Let("base", ir.Plus(from, done))
			count := b.Let("count", ir.To(ir.I64, ir.Binary(ir.Min, g.index(ir.Minus(total, done)), g.index(depth))))
			g.stride(b, "turn", id, count, ir.Long(g.size), func(turn *ir.Expr) {
				fill := slices.Clone(s.ahead)
				for i, v := range s.values {
					fill = append(fill, &ir.Stmt{Do: ir.Store, Mem: tiles[i], Args: []*ir.Expr{at(v.Type, turn), v}})
				}
				b.Add(untilFailure(ir.Clone(fill, loop.Var, ir.Plus(base, turn)), func(b *ir.Builder) {
					b.Add(&ir.Stmt{Do: ir.Atomic, Op: ir.Const, Mem: failed, Args: []*ir.Expr{ir.Long(0), ir.Number(flag, 1)}})
				})...)
			})
			meet(b)
			b.If(ir.Binary(ir.Ne, b.Load("failed", flag, failed, ir.Long(0)), ir.Number(flag, 0)), func() { b.Exit(streamed) })
			first, end := b.Let("first", next.Ref()), b.Let("end", ir.Binary(ir.Min, loop.Args[1], ir.Plus(base, count)))
			b.If(ir.Both(g.Fresh.Ref(), ir.Binary(ir.Le, base, first), ir.Binary(ir.Lt, first, end)), func() {
				b.For("turn", g.fitted(ir.Minus(first, base)), g.fitted(ir.Minus(end, base)), func(turn *ir.Expr) {
					var values []*ir.Expr
					for i, v := range s.values {
						values = append(values, b.Load("value", v.Type, tiles[i], at(v.Type, turn)))
					}
					b.Add(ir.Clone(s.rest(values), loop.Var, ir.Plus(base, turn))...)
				})
				b.Assign(next, end)
			})
			meet(b)
		})
	})
	left := loop.Copy()
	left.Args[0] = b.Let("left", next.Ref())
	b.If(g.Fresh.Ref(), func() { b.Add(lower.Checks(append([]*ir.Stmt{left}, d.Body[s.at+1:]...), d.Iteration())...) })
	g.Body = simplify.Dead(b.List)
	g.Note("a group reads the turns of the loop at %s together", prove.Where(loop))
	return g.Draft
}

// untilFailure makes a failed check in a list report nothing, but do something and skip the rest.
func untilFailure(list []*ir.Stmt, then func(*ir.Builder)) []*ir.Stmt {
	if !ir.Does(list, ir.Check) {
		return list
	}
	var b ir.Builder
	b.Block("failed", func(end *ir.Label) {
		b.Add(ir.Rewrite(list, func(b *ir.Builder, s *ir.Stmt) {
			if s.Do != ir.Check {
				b.Add(s)
				return
			}
			b.If(ir.Negate(prove.OneComparison(s)), func() {
				then(b)
				b.Exit(end)
			})
		})...)
	})
	return b.List
}
