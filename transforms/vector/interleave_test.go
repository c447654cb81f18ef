package vector

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/nugo-gpu/nugo/internal/ir"
	"github.com/nugo-gpu/nugo/internal/ir/analysis"
)

// Whole programs seldom show a store that has moved too far, since they would have to read it back at once.
func TestInterleavePassesOnlyWhatIsElsewhere(t *testing.T) {
	z, other := &ir.Mem{Name: "z", Space: ir.Global}, &ir.Mem{Name: "other", Space: ir.Global}
	at, elsewhere := ir.NewInput("at", ir.I64).Ref(), ir.NewInput("elsewhere", ir.I64).Ref()
	floats := ir.Type{Kind: ir.F32, Lanes: 4}
	field := func(base *ir.Expr, offset int) *ir.Expr {
		return ir.Stairs(ir.Plus(base, ir.Long(offset)), ir.Long(8), 4)
	}
	for name, c := range map[string]struct {
		mem      *ir.Mem
		offset   *ir.Expr
		distinct bool
		joins    bool
	}{
		"the other field":                 {z, field(at, 4), false, true},
		"the next block":                  {z, field(at, 32), false, true},
		"the same field":                  {z, field(at, 0), true, false},
		"the same field of a later lane":  {z, field(at, 24), true, false},
		"an unknown place":                {z, field(elsewhere, 4), true, false},
		"an operand that is distinct":     {other, field(at, 0), true, true},
		"an operand that may be the same": {other, field(at, 0), false, false},
	} {
		var b ir.Builder
		b.Store(z, field(at, 0), ir.Number(floats, 1))
		b.Store(z, field(at, 4), b.Load("between", floats, c.mem, c.offset))
		list, needsDistinct := Interleave(analysis.NewGraph(&ir.Func{}), b.List, c.distinct)
		assert.Equal(t, c.joins, len(list) == 2, name)
		assert.Equal(t, c.joins && c.mem == other, needsDistinct, name)
	}
}
