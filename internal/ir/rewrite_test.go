package ir_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/nugo-gpu/nugo/internal/ir"
)

// sample returns a loop that adds to a variable, and may leave a block, that are both outside it.
func sample() (list []*ir.Stmt, loop *ir.Stmt, sum *ir.Var, done *ir.Label) {
	var b ir.Builder
	sum = b.Decl("sum", ir.Long(0))
	b.Block("done", func(l *ir.Label) {
		done = l
		b.For("i", ir.Long(0), ir.Long(4), func(i *ir.Expr) {
			own := &ir.Mem{Name: "own", Size: 8}
			b.Add(&ir.Stmt{Do: ir.Alloc, Mem: own})
			b.Block("next", func(next *ir.Label) {
				x := b.Decl("x", ir.Times(i, ir.Long(3)))
				b.IfElse(ir.Binary(ir.Lt, sum.Ref(), i), func() { b.Exit(next) }, func() { b.Assign(x, i) })
				b.If(ir.Binary(ir.Eq, x.Ref(), sum.Ref()), func() { b.Exit(done) })
				b.Store(own, ir.Long(0), x.Ref())
				b.Assign(sum, ir.Plus(sum.Ref(), b.Load("t", i.Type, own, ir.Long(0))))
			})
		})
	})
	return b.List, b.List[1].Body[0], sum, done
}

func TestClonesShareOnlyWhatIsOutside(t *testing.T) {
	list, loop, sum, done := sample()
	before := ir.Format(list)
	unrolled := ir.Rewrite(list, func(b *ir.Builder, s *ir.Stmt) {
		if s.Do != ir.For {
			b.Add(s)
			return
		}
		for i := range 2 {
			b.Add(ir.Clone(s.Body, s.Var, ir.Long(i+1))...)
		}
	})
	ir.Verify("unroll", unrolled) // nothing is declared twice
	assert.Contains(t, ir.Format(unrolled), "var x_2 = 6", "replacing folds")
	for _, body := range [][]*ir.Stmt{loop.Body, unrolled[1].Body} {
		assert.Equal(t, []*ir.Var{sum}, ir.Carried(body))
		assert.Equal(t, []*ir.Label{done}, ir.Escapes(body))
	}
	assert.Equal(t, before, ir.Format(list), "the original is immutable")
}

func TestOrderOfVisits(t *testing.T) {
	list, _, _, _ := sample()
	var up, down []ir.Do
	nests := func(s *ir.Stmt) bool { return s.Do == ir.Block || s.Do == ir.For || s.Do == ir.If }
	same := ir.Rewrite(list, func(b *ir.Builder, s *ir.Stmt) {
		if b.Add(s); nests(s) {
			up = append(up, s.Do)
		}
	})
	cut := ir.Descend(list, func(_ *ir.Builder, s *ir.Stmt) bool {
		if nests(s) {
			down = append(down, s.Do)
		}
		return s.Do == ir.If
	})
	assert.Equal(t, []ir.Do{ir.If, ir.If, ir.Block, ir.For, ir.Block}, up)
	assert.Equal(t, []ir.Do{ir.Block, ir.For, ir.Block, ir.If, ir.If}, down)
	assert.Equal(t, ir.Format(list), ir.Format(same))
	assert.False(t, ir.Does(cut, ir.If, ir.Exit))
}

func TestTerminates(t *testing.T) {
	inner, outer := &ir.Label{}, &ir.Label{}
	exit := func(l *ir.Label) []*ir.Stmt { return []*ir.Stmt{{Do: ir.Exit, Label: l}} }
	terminates := func(s ir.Stmt) bool { return ir.Terminates([]*ir.Stmt{&s}) }
	assert.True(t, terminates(ir.Stmt{Do: ir.If, Body: exit(inner), Else: exit(outer)}))
	assert.False(t, terminates(ir.Stmt{Do: ir.If, Body: exit(inner)}))
	assert.True(t, terminates(ir.Stmt{Do: ir.Block, Label: inner, Body: exit(outer)}))
	assert.False(t, terminates(ir.Stmt{Do: ir.Block, Label: inner, Body: exit(inner)}))
	assert.False(t, terminates(ir.Stmt{Do: ir.For, Body: exit(outer)}), "it may have no iterations")
}

func TestReplaceShiftsAVariableByItself(t *testing.T) {
	x := ir.NewInput("x", ir.I64)
	shifted := ir.Minus(x.Ref(), ir.Long(2)).Replace(map[*ir.Var]*ir.Expr{x: ir.Plus(x.Ref(), ir.Long(2))})
	assert.True(t, ir.Same(x.Ref(), shifted))
}
