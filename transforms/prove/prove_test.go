package prove_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/nugo-gpu/nugo/internal/check/passtest"
	"github.com/nugo-gpu/nugo/internal/ir"
	"github.com/nugo-gpu/nugo/internal/ir/analysis"
	"github.com/nugo-gpu/nugo/transforms/prove"
)

var zero, one = ir.Long(0), ir.Long(1)

func TestOnlyAProvedCheckGoesWithoutATest(t *testing.T) {
	c := passtest.NewCode()
	c.For("i", zero, c.N, func(i *ir.Expr) {
		c.Check(i, ir.Lt, c.M)
		c.Set(c.A, i, one)
	})
	c.Becomes(t, prove.HoistChecks(c.Graph, c.List, &prove.Terms{}), `for i in 0..n { check (i < m) a[(i * 8)] = 1 }`)
	tested := prove.Terms{Test: true}
	assert.False(t, ir.Does(prove.HoistChecks(c.Graph, c.List, &tested), ir.Check))
	assert.Len(t, tested.Requires, 1)
}

func TestIndicesAreWidenedOnlyWithATest(t *testing.T) {
	c := passtest.NewCode()
	c.For("i", zero, c.N, func(i *ir.Expr) {
		at := c.Let("at", ir.To(ir.I64, ir.Times(ir.To(ir.I32, i), ir.Int(ir.I32, 3))))
		c.Check(at, ir.Lt, ir.Long(100))
		c.Set(c.A, at, one)
	})
	assert.Contains(t, ir.Format(prove.HoistChecks(c.Graph, c.List, &prove.Terms{})), "int32(i)")
	c.Becomes(t, prove.HoistChecks(c.Graph, c.List, &prove.Terms{Test: true}), `for i in 0..n { at := (i * 3) a[(at * 8)] = 1 }`)
}

func TestUpdates(t *testing.T) {
	for name, u := range map[string]struct {
		between  func(c *passtest.Code)
		want     string
		distinct bool
	}{
		"nothing":           {func(*passtest.Code) {}, `a[(n * 8)] += m`, false},
		"the next element":  {func(c *passtest.Code) { c.Set(c.A, ir.Plus(c.N, one), zero) }, `a[((n + 1) * 8)] = 0 a[(n * 8)] += m`, false},
		"another operand":   {func(c *passtest.Code) { c.Set(c.B, c.N, zero) }, `b[(n * 8)] = 0 a[(n * 8)] += m`, true},
		"perhaps the same":  {func(c *passtest.Code) { c.Set(c.A, c.M, zero) }, `t := a[(n * 8)] a[(m * 8)] = 0 a[(n * 8)] = (t + m)`, false},
		"the other threads": {func(c *passtest.Code) { c.Add(&ir.Stmt{Do: ir.Barrier}) }, `t := a[(n * 8)] barrier a[(n * 8)] = (t + m)`, false},
	} {
		t.Run(name, func(t *testing.T) {
			c := passtest.NewCode()
			old := c.Get(c.A, c.N)
			u.between(c)
			c.Set(c.A, c.N, ir.Plus(old, c.M))
			after, distinct := prove.MarkUpdates(c.Graph, c.List, func(*ir.Stmt) bool { return true })
			c.Becomes(t, after, u.want)
			assert.Equal(t, u.distinct, distinct)
		})
	}
}

func TestAConditionalStoreOfAnExtremeIsAnUpdate(t *testing.T) {
	c := passtest.NewCode()
	c.If(ir.Both(ir.Binary(ir.Ne, c.N, one), ir.Binary(ir.Lt, c.M, c.Get(c.A, c.N))), func() { c.Set(c.A, c.N, c.M) })
	c.If(ir.Binary(ir.Lt, c.Get(c.B, c.N), c.M), func() { c.Set(c.B, c.N, c.N) }) // stores something else
	after, _ := prove.MarkUpdates(c.Graph, c.List, func(*ir.Stmt) bool { return true })
	c.Becomes(t, after, `if (n != 1) { a[(n * 8)] min= m } t := b[(n * 8)] if (t < m) { b[(n * 8)] = n }`)
}

func TestIndependent(t *testing.T) {
	for distance, independent := range map[int]bool{0: true, 1: false} {
		c := passtest.NewCode()
		c.For("i", zero, c.N, func(i *ir.Expr) { c.Set(c.A, ir.Plus(i, ir.Long(distance)), c.Get(c.A, i)) })
		p := prove.Independent(analysis.Analyze(c.Graph, c.List), c.List[0], nil)
		assert.Equal(t, independent, p.Obstacle == "", distance)
	}
}

func TestACopyOfTermsIsItsOwn(t *testing.T) {
	g := passtest.NewCode().Graph
	at := func(units int64) *analysis.Node { return g.LE(g.Const(units), g.Units) }
	var first prove.Terms
	for units := range int64(3) {
		first.Demand(at(2+units), "both")
	}
	second := first
	first.Demand(at(8), "first")
	second.Demand(at(9), "second")
	second.Demand(at(8), "second")
	second.Demand(at(2), "again")
	assert.Equal(t, []prove.Requirement{{Node: at(8), Why: "first"}}, first.Requires[3:])
	assert.Equal(t, []prove.Requirement{{Node: at(9), Why: "second"}, {Node: at(8), Why: "second"}}, second.Requires[3:])
}
