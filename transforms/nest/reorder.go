package nest

import (
	"slices"

	"github.com/nugo-gpu/nugo/internal/diag"
	"github.com/nugo-gpu/nugo/internal/ir"
	"github.com/nugo-gpu/nugo/internal/ir/analysis"
	"github.com/nugo-gpu/nugo/transforms/prove"
	"github.com/nugo-gpu/nugo/transforms/reshape"
)

// innerLoop returns the one loop that a body holds, at any depth of blocks, or nil.
func innerLoop(body []*ir.Stmt) *ir.Stmt {
	var found []*ir.Stmt
	var search func([]*ir.Stmt)
	search = func(list []*ir.Stmt) {
		for _, s := range list {
			if s.IsLoop() && s.Info != nil {
				found = append(found, s)
			} else if !s.IsLoop() {
				search(s.Body)
				search(s.Else)
			}
		}
	}
	if search(body); len(found) != 1 {
		return nil
	}
	return found[0]
}

// peel returns the For that a body ends with, if all that comes before it can move into it.
// Its bounds do not depend on the loops in outside. Loads move only if loads is set;
// aliased says that one then passes a write to another operand.
//
//	t := i * n; for j { B }  =>  for j { t := i * n; B }
func peel(a *analysis.Analysis, body []*ir.Stmt, outside []*ir.Stmt, loads bool) (original, sunk *ir.Stmt, aliased bool) {
	last := len(body) - 1
	if last < 0 || body[last].Do != ir.For {
		return nil, nil, false
	}
	loop, written := body[last], ir.Written(body)
	changed := map[*ir.Var]bool{}
	for _, v := range ir.Carried(body) {
		changed[v] = true
	}
	for _, s := range body[:last] {
		if s.Do != ir.Let && (s.Do != ir.Load || written[s.Mem] || !loads && !s.Mem.Immutable) || s.Uses(changed) {
			return nil, nil, false
		}
		if s.Do == ir.Load && !aliased {
			crossing := a.Crossing(s, loop.Body)
			if aliased = crossing == analysis.IfAliased; crossing == analysis.MayOverlap {
				return nil, nil, false
			}
		}
	}
	own, _ := ir.Declared(body)
	sunk = loop.Copy()
	for i, bound := range loop.Args {
		if sunk.Args[i] = a.Expand(bound); sunk.Args[i] == nil || sunk.Args[i].Uses(own) ||
			slices.ContainsFunc(outside, func(o *ir.Stmt) bool { return a.VariesWith(bound, o) }) {
			return nil, nil, false
		}
	}
	sunk.Body = slices.Concat(body[:last], loop.Body)
	return loop, sunk, aliased
}

// perfect returns a loop and the depth-1 that are nested in it, with all statements in the innermost, and what that takes; or nil.
func perfect(a *analysis.Analysis, loop *ir.Stmt, depth int) (_ []*ir.Stmt, p prove.Proof) {
	loops, originals := []*ir.Stmt{loop}, []*ir.Stmt{loop}
	for len(loops) < depth {
		original, sunk, aliased := peel(a, loops[len(loops)-1].Body, originals, true)
		if sunk == nil {
			return nil, p
		}
		loops, originals, p.Distinct = append(loops, sunk), append(originals, original), p.Distinct || aliased
	}
	return loops, p
}

// reordering returns the proof that the nest that starts at a loop may run in
// another order, which swaps the depths for which swapped holds.
func reordering(a *analysis.Analysis, loop *ir.Stmt, depth int, swapped func(p, q int) bool) (all prove.Proof) {
	loops := []*ir.Stmt{loop}
	for len(loops) < depth && innerLoop(loops[len(loops)-1].Body) != nil {
		loops = append(loops, innerLoop(loops[len(loops)-1].Body))
	}
	for p, outer := range loops {
		for q := p + 1; q < len(loops); q++ {
			if !swapped(p, q) || outer.Info.Declared {
				continue
			}
			for _, s := range []*ir.Stmt{outer, loops[q]} {
				if why := prove.InOrder(s); why != "" {
					return prove.Proof{Obstacle: "the loop over " + s.Info.Site.Text + " must stay in order: " + why}
				}
			}
			for _, v := range ir.Carried(outer.Body) {
				if !prove.OrderFree(outer.Body, v) {
					return prove.Proof{Obstacle: "the value of " + v.Name + " depends on the order of the iterations"}
				}
			}
			same := slices.Clone(a.At(loop).Loops)
			for r := range p {
				if !swapped(r, p) && !swapped(r, q) {
					same = append(same, loops[r])
				}
			}
			one := prove.ThroughMemory(a, analysis.Query{Same: same, Carrier: outer, Opposed: loops[q]}, false)
			if one.Obstacle != "" {
				return one
			}
			all.Tests, all.Distinct = append(all.Tests, one.Tests...), all.Distinct || one.Distinct
		}
	}
	return all
}

// A request is a tile or permute directive on a loop that runs in order.
type request struct {
	site    *ir.Site
	name    string
	depth   int
	swapped func(p, q int) bool
}

func requests(info *ir.LoopInfo) (list []request) {
	if info == nil || info.Marked {
		return nil
	}
	if order := info.Permute; order != nil {
		list = append(list, request{info.PermuteAt, "permute", len(order), func(p, q int) bool { return slices.Index(order, p) > slices.Index(order, q) }})
	}
	if info.Tile != nil {
		list = append(list, request{info.TileAt, "tile", len(info.Tile), func(_, q int) bool { return info.Tile[q] > 0 }})
	}
	return list
}

// delegatePermute hands what a permute directive on the marked loop says about the
// loops inside it to the first of those. The marked loop's own place concerns only the grid.
func delegatePermute(loop *ir.Stmt) *ir.Stmt {
	var order []int
	for _, depth := range loop.Info.Permute {
		if depth > 0 {
			order = append(order, depth-1)
		}
	}
	inner := innerLoop(loop.Body)
	if inner == nil || slices.IsSorted(order) {
		return loop
	}
	return loop.WithBody(ir.Descend(loop.Body, func(b *ir.Builder, s *ir.Stmt) bool {
		if s == inner {
			c := s.Copy()
			c.Info = new(*s.Info)
			c.Info.Permute, c.Info.PermuteAt = order, loop.Info.PermuteAt
			b.Add(c)
		}
		return s == inner
	}))
}

// reorderErrors reports the directives that might change a result.
func reorderErrors(a *analysis.Analysis, list []*ir.Stmt) (errs diag.List) {
	ir.Walk(list, func(s *ir.Stmt) {
		for _, r := range requests(s.Info) {
			if p := reordering(a, s, r.depth, r.swapped); p.Obstacle != "" {
				errs = append(errs, r.site.Error("//nu:"+r.name+" could change the result: "+p.Obstacle, "remove the directive"))
			}
		}
		if i := s.Info; i != nil && i.Dmine > 1 && !i.Declared && !i.InMarkedNest {
			if p := reordering(a, s, 2, func(int, int) bool { return true }); p.Certain {
				errs = append(errs, i.DmineAt.Error("//nu:dmine would change the result: "+p.Obstacle, "use //nu:unroll, which keeps the order"))
			}
		}
	})
	return errs
}

// reorderBody carries out //nu:permute and //nu:tile on loops that run in order.
//
//	for i { for j { B } }  =>  for j { for i { B } }, or for I { for J { for i in I { for j in J { B } } } }
func reorderBody(n Nest) Nest {
	list := reshape.Nested(n.Grid, n.Body)
	for ir.Contains(list, func(s *ir.Stmt) bool { return requests(s.Info) != nil }) {
		a := analysis.Analyze(n.Graph, list)
		list = ir.Descend(list, func(b *ir.Builder, s *ir.Stmt) bool {
			all := requests(s.Info)
			if all == nil {
				return false
			}
			info, depth, safe := *s.Info, 0, true
			for _, r := range all {
				depth, safe = max(depth, r.depth), safe && n.Affords(reordering(a, s, r.depth, r.swapped))
			}
			loops, sinking := perfect(a, s, depth)
			plain := s.Copy()
			plain.Info = new(info)
			plain.Info.Permute, plain.Info.Tile = nil, nil
			why := ""
			switch {
			case loops == nil || s.Do != ir.For:
				why = "the nest has statements between its loops, or bounds that depend on each other"
			case ir.Does(s.Body, ir.Check) || prove.Selects(s.Body):
				why = "another iteration might be the first to fault or to win"
			case !safe || !n.Accept(sinking):
				why = "it needs a test at launch"
			}
			if why != "" {
				n.Note("//nu:%s at %s is not applied: %s", all[0].name, all[0].site.Where, why)
				b.Add(plain)
				return true
			}
			for _, r := range all {
				n.Accept(reordering(a, s, r.depth, r.swapped))
				n.Note("//nu:%s at %s is applied", r.name, r.site.Where)
			}
			loops[0] = plain
			b.Add(rearranged(loops, info.Permute, info.Tile)...)
			return true
		})
	}
	n.Body = BodyOf(list, n.Grid)
	return n
}

// rearranged builds a perfect nest in a new order and with tiles; both are given by the original depths.
func rearranged(loops []*ir.Stmt, order, tile []int) []*ir.Stmt {
	order = slices.Clone(order)
	for len(order) < len(loops) {
		order = append(order, len(order))
	}
	var tiles, points []*ir.Stmt
	for _, d := range order {
		s := loops[d].Copy()
		if d < len(tile) && tile[d] > 0 {
			lo, hi, size, t := s.Args[0], s.Args[1], ir.Long(tile[d]), ir.NewVar("tile", ir.Scalar(ir.I64))
			count := ir.To(ir.I64, ir.Binary(ir.Div, ir.Plus(reshape.Span(lo, hi), ir.Int(ir.U64, int64(tile[d]-1))), ir.To(ir.U64, size)))
			tiles = append(tiles, &ir.Stmt{Do: ir.For, Var: t, Args: []*ir.Expr{ir.Long(0), count}})
			s.Args[0] = ir.Plus(lo, ir.Times(t.Ref(), size))
			s.Args[1] = ir.Plus(s.Args[0], ir.Binary(ir.Min, size, ir.Minus(hi, s.Args[0])))
		}
		points = append(points, s)
	}
	return reshape.Nested(append(tiles, points...), loops[len(loops)-1].Body)
}
