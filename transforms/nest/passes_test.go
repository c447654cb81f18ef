package nest_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nugo-gpu/nugo/internal/check/passtest"
	"github.com/nugo-gpu/nugo/internal/ir"
	"github.com/nugo-gpu/nugo/internal/ir/analysis"
	"github.com/nugo-gpu/nugo/internal/ir/interp"
	"github.com/nugo-gpu/nugo/internal/plan"
	"github.com/nugo-gpu/nugo/transforms/nest"
	"github.com/nugo-gpu/nugo/transforms/pass"
	"github.com/nugo-gpu/nugo/transforms/schedule"
)

var zero, one = ir.Long(0), ir.Long(1)

type code = *passtest.Code

// marked returns a marked loop with a body, as lift would. Its operands have n elements.
func marked(body func(c code, i *ir.Expr)) code {
	c := passtest.NewCode()
	f := c.Func
	f.First, f.Count, f.Operands = ir.NewInput("first", ir.I64), ir.NewInput("count", ir.I64), []*ir.Mem{c.A, c.B}
	for _, m := range f.Operands {
		m.Operand, m.Len = &plan.Operand{Kind: plan.Slice}, c.N
	}
	c.For("i", f.First.Ref(), ir.Plus(f.First.Ref(), f.Count.Ref()), func(i *ir.Expr) { body(c, i) })
	ir.Walk(c.List, func(s *ir.Stmt) {
		if s.Site = (&ir.Site{}); s.Do == ir.For && s.Info == nil {
			s.Info = &ir.LoopInfo{Site: s.Site}
		}
	})
	c.List[0].Info.Marked, c.List[0].Info.Declared, f.Body = true, true, c.List
	c.Graph = analysis.NewGraph(f)
	return c
}

// changes checks that a pass makes a part of the code appear, and keeps the results. It returns the nest that has had all passes.
func changes(t *testing.T, c code, name, part string) nest.Nest {
	t.Helper()
	var stages []pass.Stage
	loop, errs := nest.Describe(c.Func, c.Graph, func(s pass.Stage) { stages = append(stages, s) })
	require.Empty(t, errs)
	for i, s := range stages {
		if s.Variant == "tested" && s.Pass == name {
			text := func(s pass.Stage) string { return strings.Join(strings.Fields(ir.Format(s.Steps[0].Body)), " ") }
			assert.NotContains(t, text(stages[i-1]), part)
			assert.Contains(t, text(s), part)
			assert.NoError(t, interp.Agree(c.List, s.Steps[0].Body, interp.Case{Inputs: map[*ir.Var]int64{c.Func.First: 0, c.Func.Count: 5, c.N.Var: 7, c.M.Var: 3}}))
			return loop.At(schedule.Tested)
		}
	}
	require.Fail(t, "the pass does not run")
	return nest.Nest{}
}

func TestShare(t *testing.T) {
	c := marked(func(c code, i *ir.Expr) {
		key := c.Let("key", ir.Binary(ir.And, c.Get(c.B, i), ir.Long(3)))
		c.Set(c.A, key, ir.Plus(c.Get(c.A, key), one))
	})
	assert.True(t, changes(t, c, "share", "+= 1").Shared[c.A])
}

func TestReorderMovesALoadPastAnotherOperandOnlyIfThatIsDistinct(t *testing.T) {
	c := marked(func(c code, i *ir.Expr) {
		c.For("j", zero, c.M, func(j *ir.Expr) {
			t := c.Get(c.B, j)
			c.For("k", zero, ir.Long(2), func(k *ir.Expr) { c.Set(c.A, ir.Plus(ir.Times(i, ir.Long(2)), k), t) })
		})
		c.List[0].Info = &ir.LoopInfo{Site: &ir.Site{}, Permute: []int{0, 1}, PermuteAt: &ir.Site{}}
	})
	assert.True(t, changes(t, c, "reorder", "for k in 0..2 { t := b[").Distinct)
}

func TestTheGridTakesALoopFromInsideASum(t *testing.T) {
	c := marked(func(c code, i *ir.Expr) {
		c.For("k", zero, c.N, func(k *ir.Expr) {
			c.For("j", zero, c.M, func(j *ir.Expr) {
				at := ir.Plus(ir.Times(i, c.M), j)
				c.Set(c.A, at, ir.Plus(ir.Times(c.Get(c.A, at), ir.Long(3)), k))
			})
		})
	})
	assert.Len(t, changes(t, c, "grid", "for j in 0..m { for k").Grid, 2)
}

func TestTheGridTakesSeveralSweepsAsOne(t *testing.T) {
	sweeps := func(second func(c code, j *ir.Expr) *ir.Expr) code {
		return marked(func(c code, i *ir.Expr) {
			at := func(j *ir.Expr) *ir.Expr { return ir.Plus(ir.Times(i, c.M), j) }
			c.For("j", zero, c.M, func(j *ir.Expr) { c.Set(c.A, at(j), j) })
			c.For("l", zero, c.M, func(l *ir.Expr) { c.Set(c.A, at(l), ir.Plus(c.Get(c.A, at(second(c, l))), one)) })
		})
	}
	assert.Len(t, changes(t, sweeps(func(_ code, j *ir.Expr) *ir.Expr { return j }), "grid", "] = j t := ").Grid, 2)
	assert.Len(t, tested(t, sweeps(func(c code, j *ir.Expr) *ir.Expr { return ir.Minus(ir.Minus(c.M, one), j) })).Grid, 1)
}

func tested(t *testing.T, c code) nest.Nest {
	t.Helper()
	loop, errs := nest.Describe(c.Func, c.Graph, nil)
	require.Empty(t, errs)
	return loop.At(schedule.Tested)
}

func TestFollow(t *testing.T) {
	changes(t, marked(func(c code, i *ir.Expr) {
		best := c.Decl("best", zero)
		c.For("j", zero, c.M, func(j *ir.Expr) {
			old := c.Let("old", best.Ref())
			c.Assign(best, ir.Choose(ir.Binary(ir.Lt, c.Get(c.B, ir.Plus(i, old)), c.Get(c.B, ir.Plus(i, j))), j, old))
		})
		c.Set(c.A, i, c.Let("best", best.Ref()))
	}), "follow", "b := b_2[(i * 8)]")
}

// at evaluates what the host knows of a nest, for five iterations, operands of 100 elements and a value of m.
func at(c code, node *analysis.Node, m uint64) plan.Interval {
	compiler := analysis.Compiler{Param: func(p *ir.Param) int { return slices.Index(c.Func.Params, p) }}
	number := compiler.Node(node)
	values := make([]plan.Interval, len(compiler.Program)+1)
	compiler.Program.Eval(values, &plan.Inputs{Params: []uint64{100, m}, Count: 5})
	return values[number]
}

func TestCollisionsAreRuledOutAtLaunch(t *testing.T) {
	c := marked(func(c code, i *ir.Expr) { c.Set(c.A, ir.Times(i, c.M), i) })
	n := tested(t, c)
	require.Len(t, n.Requires, 1)
	assert.True(t, at(c, n.Requires[0].Node, 1).Holds())
	assert.False(t, at(c, n.Requires[0].Node, 0).Holds())
}

func TestFootprints(t *testing.T) {
	c := marked(func(c code, i *ir.Expr) { c.Set(c.A, i, c.Get(c.B, ir.Plus(i, c.M))) })
	uses := tested(t, c).Uses
	assert.Equal(t, plan.Interval{Lo: 0, Hi: 39}, at(c, uses[c.A].Write, 3))
	assert.Equal(t, plan.Interval{Lo: 24, Hi: 63}, at(c, uses[c.B].Read, 3))
	assert.True(t, at(c, uses[c.A].Read, 3).IsEmpty())
}

func branching(c code, i *ir.Expr) {
	v := c.Decl("v", c.Get(c.A, i))
	c.If(ir.Binary(ir.Lt, c.Let("v", v.Ref()), ir.Long(2)), func() { c.Assign(v, c.Get(c.B, i)) })
	c.Set(c.A, i, c.Let("v", v.Ref()))
}

func TestSpeculate(t *testing.T) {
	assert.NotEmpty(t, changes(t, marked(branching), "speculate", "select(").Requires)
}

func TestNoSpeculationBehindAPointer(t *testing.T) {
	c := marked(branching)
	c.B.Operand = &plan.Operand{Kind: plan.InPlace, Path: plan.Path{Steps: []string{"*"}}}
	loop, errs := nest.Describe(c.Func, c.Graph, nil)
	require.Empty(t, errs)
	assert.True(t, ir.Does(loop.At(schedule.Tested).Body, ir.If))
}

func TestRegisters(t *testing.T) {
	c := marked(func(c code, i *ir.Expr) {
		c.For("j", zero, c.M, func(j *ir.Expr) { c.Set(c.A, i, ir.Plus(ir.Times(c.Get(c.A, i), ir.Long(3)), c.Get(c.B, j))) })
	})
	assert.True(t, changes(t, c, "registers", "var a").Distinct)
}

func TestInline(t *testing.T) {
	changes(t, marked(func(c code, i *ir.Expr) {
		c.For("j", zero, ir.Long(3), func(j *ir.Expr) { c.Set(c.A, ir.Plus(ir.Times(i, ir.Long(3)), j), j) })
	}), "inline", "] = 2")
}

func TestWhatIsCertainIsRefusedAndWhatIsNotIsListed(t *testing.T) {
	scratch := marked(func(c code, i *ir.Expr) {
		lo := c.Get(c.B, i)
		c.For("k", lo, ir.Plus(lo, c.M), func(k *ir.Expr) { c.Set(c.A, ir.Minus(k, lo), i) })
	})
	_, errs := nest.Describe(scratch.Func, scratch.Graph, nil)
	require.NotEmpty(t, errs)
	assert.Contains(t, errs[0].Cause, "several iterations write the same element")

	scatter := marked(func(c code, i *ir.Expr) { c.Set(c.A, c.Get(c.B, i), i) })
	loop, errs := nest.Describe(scatter.Func, scatter.Graph, nil)
	require.Empty(t, errs)
	require.Len(t, loop.Trusted, 1)
	assert.Equal(t, scatter.A, loop.Trusted[0].Write.Mem)
}
