package gpu

import (
	"fmt"
	"slices"

	"github.com/nugo-gpu/nugo/internal/ir"
	"github.com/nugo-gpu/nugo/transforms/draft"
	"github.com/nugo-gpu/nugo/transforms/lower"
	"github.com/nugo-gpu/nugo/transforms/pass"
	"github.com/nugo-gpu/nugo/transforms/prove"
	"github.com/nugo-gpu/nugo/transforms/reshape"
)

// Spread gives each work-item an iteration, or a block of them. Checks become faults.
//
//	for i { B(i) }  =>  for i = id; i < n; i += size { B(i) }
//
// In a jammed kernel a last, partial group moves back to be whole, with the effects of its repeated iterations switched off.
//
//	for i { B(i) }  =>  origin := min(group*64, n-64); B(origin+id) and B(origin+id+32) as one
func Spread(d draft.Draft) draft.Draft {
	g := groupOf(d)
	var body []*ir.Stmt
	if d.Schedule.Jam {
		if g.Draft = withPlaceholders(d); !d.Pending {
			a, _ := d.Analyze()
			g.inTurn = !draft.Repeatable(a, d.Body)
		}
		body, g.Distinct = g.jammed(), d.Distinct || !g.inTurn
	} else {
		body = g.loose()
	}
	g.Main = g.launch()
	g.Main.Body, g.IsSpread = body, true
	return g.Draft
}

// merges reports whether each group has something to merge at its end, so that there should be few.
func (g *group) merges() bool { return g.Schedule.Private || len(g.Func.Reductions) > 0 }

// launch returns the launch's sizes, and demands what they rest on. A jammed kernel's groups have one dimension.
func (g *group) launch() pass.Step {
	n, step := g.Graph, pass.Step{Kernel: ir.Kernel{Name: g.Main.Name}, Fixed: g.Schedule.Jam}
	const perUnit = 8 // groups that keep a compute unit busy
	left, needed := n.Mul(n.Units, n.Const(perUnit)), n.Const(1)
	for dim, x := range g.byDim {
		groups, most, local := n.Max(n.Ceil(n.High(x.Count), n.Const(int64(extent(x)))), n.Const(1)), int64(65535), x.Group
		needed = n.Mul(needed, groups)
		if dim == 0 {
			most = 1 << 22
		}
		if g.Schedule.Jam {
			if local = 1; dim == 0 {
				local = g.size
			}
			g.Demand(n.LE(n.Const(int64(extent(x))), x.Count), fmt.Sprintf("the loop at %s has at least %d iterations", prove.Where(x.Stmt), extent(x)))
		}
		if g.Schedule.Jam && !g.merges() {
			g.Demand(n.LE(groups, n.Const(most)), "the grid fits one launch")
		} else {
			groups = n.Min(groups, n.Const(min(most, int64(margin/extent(x)))))
		}
		if g.merges() {
			groups = n.Min(groups, left)
			left = n.Max(n.Div(left, groups), n.Const(1))
		}
		step.Global, step.Local = append(step.Global, n.Mul(groups, n.Const(int64(local)))), append(step.Local, local)
	}
	if fill := g.Schedule.Fill; fill > 0 {
		g.Demand(n.LE(n.Mul(n.Units, n.Const(int64(fill))), needed), "its groups fill the device")
	}
	if few := g.Schedule.Few; few > 0 {
		g.Demand(n.LE(g.iterations(), n.Mul(n.Units, n.Const(int64(few)))), "its iterations alone would not fill the device")
	}
	return step
}

// loose returns the code of a work-item. It strides over the grid, which may be smaller than the loop.
func (g *group) loose() []*ir.Stmt {
	var b ir.Builder
	var level func(dim int)
	level = func(dim int) {
		if dim < 0 {
			b.Add(lower.Checks(g.Body, g.Iteration())...)
			return
		}
		x := g.byDim[dim]
		g.stride(&b, x.Var.Name, ir.Plus(x.Args[0], ir.Position(ir.GlobalID, dim)), x.Args[1], ir.Position(ir.GlobalSize, dim), func(i *ir.Expr) {
			b.Add(&ir.Stmt{Do: ir.Let, Var: x.Var, Args: []*ir.Expr{i}})
			level(dim - 1)
		})
	}
	level(len(g.byDim) - 1)
	return b.List
}

// jammed returns the code of a work-item that runs a whole block as one.
func (g *group) jammed() []*ir.Stmt {
	var b ir.Builder
	id := b.Let("id", ir.Position(ir.LocalID, 0))
	values := map[*ir.Var]*ir.Expr{g.ID: id, g.Member: b.Let("member", digit(id, g.memberStride(), g.team, g.size))}
	below := g.team
	if g.Schedule.Across {
		below = 1
	}
	for _, x := range g.byDim {
		values[g.Places[x.Depth].Lane] = b.Let("lane", digit(id, below, x.Group, g.size))
		below *= x.Group
	}
	whole, fresh := ir.Truth(true), ir.Truth(true)
	var level func(dim int)
	level = func(dim int) {
		if dim < 0 {
			b.Add(draft.Replace(g.block(whole, fresh), values)...)
			return
		}
		x := g.byDim[dim]
		from := func(first *ir.Expr) {
			origin := first
			if extent(x) > 1 {
				origin = b.Let("origin", ir.To(ir.I64, ir.Binary(ir.Min, g.index(first), g.index(ir.Minus(x.Args[1], ir.Long(extent(x)))))))
				repeats := b.Let("repeats", ir.To(ir.I64, ir.Minus(g.index(first), g.index(origin))))
				whole, fresh = ir.Both(whole, g.less(repeats, ir.Long(1))), ir.Both(fresh, ir.Negate(g.less(g.place(x), repeats)))
			}
			values[g.Places[x.Depth].Origin] = origin
			level(dim - 1)
		}
		first := b.Let("first", ir.Plus(x.Args[0], ir.Times(ir.Position(ir.GroupID, dim), ir.Long(extent(x)))))
		if !g.merges() {
			from(first)
			return
		}
		g.stride(&b, "first", first, x.Args[1], ir.Times(groupCount(dim, g.Schedule.Jam, g.size), ir.Long(extent(x))), from)
	}
	level(len(g.byDim) - 1)
	return b.List
}

// groupCount returns the groups of a launch in one dimension. A jammed kernel's have a size, all in the first.
func groupCount(dim int, jammed bool, size int) *ir.Expr {
	local := ir.Position(ir.LocalSize, dim)
	if jammed {
		if local = ir.Long(1); dim == 0 {
			local = ir.Long(size)
		}
	}
	return ir.To(ir.I64, ir.Binary(ir.Div, ir.To(ir.U32, ir.Position(ir.GlobalSize, dim)), ir.To(ir.U32, local)))
}

// block returns the iterations that a work-item runs at one place of the grid. Those for which fresh fails
// belong to the group before, and there are none such if whole holds.
func (g *group) block(whole, fresh *ir.Expr) []*ir.Stmt {
	var b ir.Builder
	for _, x := range g.Axes {
		b.Add(&ir.Stmt{Do: ir.Let, Var: x.Var, Args: []*ir.Expr{g.fitted(ir.Plus(g.Places[x.Depth].Origin.Ref(), g.place(x)))}})
	}
	counters := b.List
	asOne := func(list []*ir.Stmt, fresh *ir.Expr) []*ir.Stmt {
		list = draft.Replace(slices.Concat(counters, list), map[*ir.Var]*ir.Expr{g.Fresh: fresh})
		for _, x := range g.byDim {
			list = reshape.Jam(list, g.Places[x.Depth].Copy, reshape.Steps(ir.Long(0), x.Block, 1))
		}
		return list
	}
	// inTurn runs the iterations one after another, in loops if some may be left out.
	inTurn := func(cond *ir.Expr) {
		list := b.Nested(func() {
			b.Add(ir.Clone(slices.Concat(counters, b.Nested(func() { b.If(cond, func() { b.Add(lower.Checks(g.Body, g.Iteration())...) }) })), g.Fresh, ir.Truth(true))...)
		})
		for _, x := range g.byDim {
			one := func(u *ir.Expr) { b.Add(ir.Clone(list, g.Places[x.Depth].Copy, u)...) }
			list = b.Nested(func() {
				if cond.Is(1) || x.Block == 1 {
					unrolled(&b, x.Block, x.Block, one)
				} else {
					b.For("copy", ir.Long(0), ir.Long(x.Block), one)
				}
			})
		}
		b.Add(list...)
	}
	b.List = nil
	const small = 200 // operations that are worth compiling once more
	reached := g.Reached(func(x draft.Axis) (*ir.Expr, int) { return g.Places[x.Depth].Origin.Ref(), extent(x) })
	b.If(reached, func() {
		switch {
		case g.inTurn:
			b.IfElse(whole, func() { inTurn(ir.Truth(true)) }, func() { inTurn(fresh) })
		case ir.Does(g.Body, ir.Barrier) || ir.Size(g.Body) > small:
			b.Add(asOne(draft.Guarded(g.Body, g.Fresh.Ref()), fresh)...)
		default:
			b.IfElse(whole, func() { b.Add(asOne(g.Body, ir.Truth(true))...) }, func() { inTurn(fresh) })
		}
	})
	return b.List
}

// isEffect reports whether a statement changes what outlives its iteration. Local memory but for private copies only passes values within the group.
func isEffect(s *ir.Stmt) bool {
	return s.Do == ir.Reduce || s.Writes() && (s.Mem.Space == ir.Global || s.Mem.Space == ir.Local && s.Do == ir.Update)
}
