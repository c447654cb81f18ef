package cpu

import (
	"github.com/nugo-gpu/nugo/internal/ir"
	"github.com/nugo-gpu/nugo/internal/ir/analysis"
	"github.com/nugo-gpu/nugo/internal/plan"
	"github.com/nugo-gpu/nugo/transforms/draft"
	"github.com/nugo-gpu/nugo/transforms/lower"
	"github.com/nugo-gpu/nugo/transforms/pass"
	"github.com/nugo-gpu/nugo/transforms/simplify"
	"github.com/nugo-gpu/nugo/transforms/vector"
)

// Reductions keeps a work-item's share of each reduction in variables, and writes them to its record at the end.
func Reductions(d draft.Draft) draft.Draft {
	var b ir.Builder
	d.Records = pass.Buffer{Mem: &ir.Mem{Name: "records", Space: ir.Global}, Size: d.Main.Global[0]}
	lower.WriteRecord(&b, d.Func, d.Records.Mem, d.Item, lower.Accumulate(&b, d.Func, d.Main.Body), d.InnerCount())
	d.Main.Body = b.List
	return d
}

// Updates makes those of a work-item's own copies plain, and the others atomic.
func Updates(d draft.Draft) draft.Draft {
	return d.InMain(func(list []*ir.Stmt) []*ir.Stmt {
		own := func(m *ir.Mem) bool { return m.Operand == nil }
		if d.Schedule.Target == plan.Host {
			return lower.Updates(list, own)
		}
		return lower.Atomics(list, own)
	})
}

// Narrow computes integer vectors in the narrowest type that holds their values.
func Narrow(d draft.Draft) draft.Draft {
	return d.InMain(func(list []*ir.Stmt) []*ir.Stmt { return vector.NarrowLanes(d.Graph, simplify.List(list)) })
}

// Interleave joins the stores that fill neighbouring fields.
func Interleave(d draft.Draft) draft.Draft {
	distinct := d.Distinct
	d = d.InSteps(func(list []*ir.Stmt) []*ir.Stmt {
		list, crossed := vector.Interleave(d.Graph, list, d.Test)
		distinct = distinct || crossed
		return list
	})
	d.Distinct = distinct
	return d
}

// Claim launches a work-item for each compute unit, and has them share out the tiles.
func Claim(d draft.Draft) draft.Draft {
	claim := func(s pass.Step) pass.Step {
		g, tiles := d.Graph, s.Global[0]
		s.Body, s.Global = lower.Claim(s.Body, g.Word("tiles", tiles)), []*analysis.Node{g.Min(tiles, g.Min(g.Units, g.Const(plan.MaxClaimers)))}
		s.Tiles = tiles
		return s
	}
	d.Main = claim(d.Main)
	return d.Around(claim)
}
