package passtest

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/nugo-gpu/nugo/internal/ir"
	"github.com/nugo-gpu/nugo/internal/ir/analysis"
	"github.com/nugo-gpu/nugo/internal/ir/interp"
)

// Code builds IR by hand, for a rewrite that is no row of a table. It has two operands of int64, and the params n and m.
type Code struct {
	ir.Builder
	A, B  *ir.Mem
	N, M  *ir.Expr
	Func  *ir.Func
	Graph *analysis.Graph
}

// NewCode returns an empty list.
func NewCode() *Code {
	n, m := ir.NewInput("n", ir.I64), ir.NewInput("m", ir.I64)
	c := &Code{A: &ir.Mem{Name: "a", Space: ir.Global, Stride: 8}, B: &ir.Mem{Name: "b", Space: ir.Global, Stride: 8}, N: n.Ref(), M: m.Ref(),
		Func: &ir.Func{Params: []*ir.Param{{Var: n}, {Var: m}}}}
	c.Graph = analysis.NewGraph(c.Func)
	return c
}

// Get loads an element.
func (c *Code) Get(m *ir.Mem, i *ir.Expr) *ir.Expr {
	return c.Load("t", ir.Scalar(ir.I64), m, ir.Times(i, ir.Long(8)))
}

// Set stores an element.
func (c *Code) Set(m *ir.Mem, i, value *ir.Expr) { c.Store(m, ir.Times(i, ir.Long(8)), value) }

// Check adds the check of 0 <= x && x op y.
func (c *Code) Check(x *ir.Expr, op ir.Op, y *ir.Expr) {
	c.Add(&ir.Stmt{Do: ir.Check, Site: &ir.Site{}, Args: []*ir.Expr{ir.Both(ir.Binary(ir.Le, ir.Long(0), x), ir.Binary(op, x, y)), x, y}})
}

// Becomes checks that a rewrite of the list is valid, reads as want apart from spacing, and gives the same results.
func (c *Code) Becomes(t *testing.T, after []*ir.Stmt, want string) {
	t.Helper()
	ir.Verify(t.Name(), after)
	assert.Equal(t, strings.Join(strings.Fields(want), " "), strings.Join(strings.Fields(ir.Format(after)), " "))
	for seed := range uint64(20) {
		assert.NoError(t, interp.Agree(c.List, after, interp.Case{Seed: seed}))
	}
}
