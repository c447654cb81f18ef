package normalize_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nugo-gpu/nugo/internal/check/passtest"
	"github.com/nugo-gpu/nugo/internal/ir"
	"github.com/nugo-gpu/nugo/transforms/normalize"
)

func TestAPointerBecomesABranchForEachTarget(t *testing.T) {
	c := passtest.NewCode()
	cond := ir.Binary(ir.Lt, c.N, c.M)
	c.IfElse(cond, func() { c.Set(c.A, c.N, c.M) }, func() { c.Set(c.B, c.N, c.M) })
	c.Func.Tags = []*ir.Mem{c.A, c.B}
	c.Func.Body = []*ir.Stmt{{Do: ir.Store, Tag: ir.Choose(cond, ir.Int(ir.Tag, 1), ir.Int(ir.Tag, 2)), Args: []*ir.Expr{ir.Times(c.N, ir.Long(8)), c.M}}}
	require.Empty(t, normalize.Func(c.Func, nil))
	c.Becomes(t, c.Func.Body, `if (select((n < m), 1, 2) == 1) { a[(n * 8)] = m } else { b[(n * 8)] = m }`)
}

func TestTooManyOperationsAreRefused(t *testing.T) {
	c := passtest.NewCode()
	sum := c.N
	for range 20 {
		sum = ir.Plus(sum, sum)
	}
	c.Set(c.A, c.N, sum)
	c.Func.Body, c.Func.Site = c.List, &ir.Site{}
	errs := normalize.Func(c.Func, nil)
	require.Len(t, errs, 1)
	assert.Contains(t, errs[0].Cause, "over 1000000 operations")
}
