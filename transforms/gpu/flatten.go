package gpu

import (
	"github.com/nugo-gpu/nugo/internal/ir"
	"github.com/nugo-gpu/nugo/transforms/draft"
)

// These are shared with the CPU.
var (
	Flatten   = draft.Flatten
	Unguard   = draft.Unguard
	countable = draft.Countable
)

func (g group) reached() *ir.Expr {
	return g.Reached(func(x draft.Axis) (*ir.Expr, int) { return g.Places[x.Depth].Origin.Ref(), extent(x) })
}
