package vector_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nugo-gpu/nugo/internal/check/passtest"
	"github.com/nugo-gpu/nugo/internal/ir"
	"github.com/nugo-gpu/nugo/internal/ir/analysis"
	"github.com/nugo-gpu/nugo/transforms/simplify"
	"github.com/nugo-gpu/nugo/transforms/vector"
)

func TestALoadPassesTheCheckOfAnIndexButNotOfABound(t *testing.T) {
	for op, passes := range map[ir.Op]bool{ir.Lt: true, ir.Le: false} {
		c := passtest.NewCode()
		c.A.Immutable = true
		c.For("k", c.M, c.N, func(k *ir.Expr) {
			c.Check(k, op, ir.Long(9))
			c.Set(c.B, k, c.Get(c.A, c.M))
		})
		before, _ := vector.InvariantPart(c.List[0])
		assert.Equal(t, passes, ir.Does(before, ir.Load), op)
	}
}

func TestASumBecomesAReduction(t *testing.T) {
	for op, isSum := range map[ir.Op]bool{ir.Add: true, ir.Shl: false} {
		c := passtest.NewCode()
		s := c.Decl("s", c.M)
		c.For("k", ir.Long(0), c.N, func(k *ir.Expr) { c.Assign(s, ir.Binary(op, s.Ref(), c.Get(c.A, k))) })
		c.Set(c.B, c.N, s.Ref())
		list := simplify.List(c.List)
		_, body, ok := vector.FindSums(analysis.Analyze(c.Graph, list), list[1].Body, false)
		require.Equal(t, isSum, ok)
		assert.Equal(t, isSum, ir.Does(body, ir.Reduce) && !ir.Does(body, ir.Assign))
	}
}

func TestASegmentHasNoClamp(t *testing.T) {
	c := passtest.NewCode()
	c.For("k", ir.Long(0), ir.Long(500), func(k *ir.Expr) {
		c.Set(c.B, k, c.Get(c.A, ir.Binary(ir.Max, ir.Minus(k, ir.Long(1)), ir.Long(0))))
	})
	segment := vector.FindSegment(analysis.Analyze(c.Graph, c.List), c.List[0], c.List[0].Body, false)
	assert.Equal(t, "t := a[((k + -1) * 8)]\nb[(k * 8)] = t\n", ir.Format(segment.Body))
	assert.NotEmpty(t, segment.Setup)
}
