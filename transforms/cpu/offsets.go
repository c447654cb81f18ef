package cpu

import (
	"github.com/nugo-gpu/nugo/internal/ir"
	"github.com/nugo-gpu/nugo/internal/ir/analysis"
	"github.com/nugo-gpu/nugo/transforms/draft"
	"github.com/nugo-gpu/nugo/transforms/simplify"
)

// ShareOffsets writes an offset as an earlier one plus a constant, which a processor adds for nothing.
// Drivers often miss that, and then run out of registers for the addresses of a block.
//
//	m[4*(r + x)]; m[4*(r + (x+8))]  =>  at := 4*(r + x); m[at]; m[at + 32]
func ShareOffsets(d draft.Draft) draft.Draft {
	return d.InSteps(func(list []*ir.Stmt) []*ir.Stmt { return shareOffsets(d.Graph, list, false) })
}

// shareOffsets leaves scalar accesses alone unless scalars is set.
func shareOffsets(g *analysis.Graph, list []*ir.Stmt, scalars bool) []*ir.Stmt {
	a := analysis.Skim(g, list)
	type base struct {
		at    *ir.Expr
		fixed int64
	}
	var walk func(list []*ir.Stmt) []*ir.Stmt
	walk = func(list []*ir.Stmt) []*ir.Stmt {
		var b ir.Builder
		bases := map[string]base{}
		for _, s := range list {
			if !s.IsAccess() || s.Moved().Lanes == 0 && !scalars || s.Args[0].Type.Lanes > 0 && s.Args[0].Op != ir.Ramp {
				b.Add(s.Inside(walk))
				continue
			}
			s = s.Copy()
			offset := s.Args[0]
			if offset.Op == ir.Ramp {
				offset = offset.Args[0]
			}
			key, fixed := a.Apart(offset)
			if _, ok := bases[key]; !ok {
				bases[key] = base{b.Let("at", offset), fixed}
			}
			if offset = ir.Plus(bases[key].at, ir.Long(fixed-bases[key].fixed)); s.Args[0].Op == ir.Ramp {
				offset = s.Args[0].With(offset, s.Args[0].Args[1])
			}
			s.Args[0] = offset
			b.Add(s)
		}
		return b.List
	}
	return simplify.Dead(walk(list))
}
