package simplify_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/nugo-gpu/nugo/internal/check/passtest"
	"github.com/nugo-gpu/nugo/internal/diag"
	"github.com/nugo-gpu/nugo/internal/ir"
	"github.com/nugo-gpu/nugo/transforms/simplify"
)

var zero, one = ir.Long(0), ir.Long(1)

func TestCopiesArePropagatedAndLoadsShared(t *testing.T) {
	c := passtest.NewCode()
	x := c.Decl("x", c.Get(c.A, c.N))
	c.Assign(x, ir.Plus(x.Ref(), c.Get(c.A, c.N)))
	c.Set(c.B, zero, x.Ref())
	c.Set(c.B, one, c.Get(c.A, c.N)) // b may be a
	c.Becomes(t, simplify.List(c.List), `t := a[(n * 8)] x := (t + t) b[0] = x t_2 := a[(n * 8)] b[8] = t_2`)
}

func TestASmallBranchBecomesASelect(t *testing.T) {
	c := passtest.NewCode()
	x := c.Decl("x", one)
	c.If(ir.Binary(ir.Eq, c.N, c.M), func() { c.Assign(x, c.N) })
	c.Set(c.A, zero, x.Ref())
	c.Becomes(t, simplify.List(c.List), `x := select((n == m), n, 1) a[0] = x`)
}

func TestWhatALoopAssignsIsForgotten(t *testing.T) {
	c := passtest.NewCode()
	x := c.Decl("x", one)
	c.For("i", zero, c.N, func(i *ir.Expr) { c.Assign(x, i) })
	c.Set(c.A, zero, x.Ref())
	c.Becomes(t, simplify.List(c.List), `var x = 1 for i in 0..n { x = i } x_2 := x a[0] = x_2`)
}

func exits(count int) *passtest.Code {
	c := passtest.NewCode()
	c.Block("next", func(next *ir.Label) {
		for k := range count {
			c.If(ir.Binary(ir.Eq, c.N, ir.Long(k)), func() { c.Set(c.A, zero, one); c.Exit(next) })
		}
		c.Set(c.B, zero, one)
	})
	return c
}

func TestFewExitsBecomeBranches(t *testing.T) {
	c := exits(1)
	c.Becomes(t, simplify.List(c.List), `if (n == 0) { a[0] = 1 } else { b[0] = 1 }`)
	assert.True(t, ir.Does(simplify.List(exits(300).List), ir.Exit), "300 branches would nest deeper than compilers allow")
}

func TestDead(t *testing.T) {
	c := passtest.NewCode()
	unused, used := c.Decl("unused", zero), c.Get(c.A, zero)
	c.For("i", zero, c.N, func(i *ir.Expr) { c.Assign(unused, ir.Plus(unused.Ref(), c.Get(c.A, i))) })
	c.Set(c.B, zero, used)
	c.Becomes(t, simplify.Dead(c.List), `t := a[0] b[0] = t`)
}

func TestCancelOnlyWhatCannotWrap(t *testing.T) {
	c := passtest.NewCode()
	c.For("i", zero, c.N, func(i *ir.Expr) {
		c.Set(c.A, i, ir.Minus(ir.Times(ir.Plus(i, one), c.M), ir.Times(i, c.M)))
		j := ir.To(ir.U8, ir.Times(i, ir.Long(50)))
		c.Set(c.B, i, ir.Minus(ir.To(ir.I64, ir.Plus(j, ir.Int(ir.U8, 9))), ir.To(ir.I64, j)))
	})
	c.Becomes(t, simplify.Cancel(c.Graph, c.List),
		`for i in 0..n { a[(i * 8)] = m b[(i * 8)] = (int64((uint8((i * 50)) + 9)) - int64(uint8((i * 50)))) }`)
}

func TestPromote(t *testing.T) {
	c, own := passtest.NewCode(), &ir.Mem{Name: "own", Size: 16}
	c.Add(&ir.Stmt{Do: ir.Alloc, Mem: own})
	c.Set(own, one, c.N)
	c.Set(c.A, zero, c.Get(own, one))
	after, _ := simplify.Promote(c.Func, c.List)
	c.Becomes(t, after, `var own = 0 own = n t := own a[0] = t`)
}

func TestShortLoopsAreUnrolled(t *testing.T) {
	c := passtest.NewCode()
	c.For("i", zero, ir.Long(2), func(i *ir.Expr) { c.Set(c.A, i, c.N) })
	c.Becomes(t, simplify.Short(c.List, new(diag.List)), `a[0] = n a[8] = n`)
}

func TestUnrolledCopiesShareLargeArrays(t *testing.T) {
	c, own := passtest.NewCode(), &ir.Mem{Name: "own", Size: 200_000}
	c.For("i", zero, ir.Long(2), func(i *ir.Expr) {
		c.Add(&ir.Stmt{Do: ir.Alloc, Mem: own})
		c.Set(own, c.N, i)
		c.Set(c.A, i, c.Get(own, c.N))
	})
	c.Becomes(t, simplify.Short(c.List, new(diag.List)),
		`alloc own own[(n * 8)] = 0 t := own[(n * 8)] a[0] = t own[(n * 8)] = 1 t_2 := own[(n * 8)] a[8] = t_2`)
}
