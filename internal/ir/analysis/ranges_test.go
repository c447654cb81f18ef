package analysis

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/nugo-gpu/nugo/internal/ir"
	"github.com/nugo-gpu/nugo/internal/plan"
)

// A generator makes random integer expressions over two params and a counter.
type generator struct {
	*rand.Rand
	leaves []*ir.Expr
}

func (g generator) number() int64 {
	if g.IntN(5) > 0 {
		return g.Int64N(13) - 4
	}
	return []int64{127, 255, 1 << 31, 1 << 62, math.MaxInt64, math.MinInt64}[g.IntN(6)] - g.Int64N(3)
}

func (g generator) expr(k ir.Kind, depth int) *ir.Expr {
	switch choice := g.IntN(12); {
	case choice == 0:
		return ir.Int(k, g.number())
	case depth == 0 || choice == 1:
		return ir.To(k, g.leaves[g.IntN(len(g.leaves))])
	case choice == 2:
		return ir.To(k, g.expr(ir.I8+ir.Kind(g.IntN(8)), depth-1))
	case choice == 3:
		return ir.Choose(g.cond(depth-1), g.expr(k, depth-1), g.expr(k, depth-1))
	case choice == 4:
		return ir.Binary(ir.Shl+ir.Op(g.IntN(2)), g.expr(k, depth-1), ir.Int(k, g.Int64N(8)))
	}
	ops := []ir.Op{ir.Add, ir.Add, ir.Add, ir.Sub, ir.Sub, ir.Mul, ir.Div, ir.Rem, ir.And, ir.Or, ir.Xor, ir.Min, ir.Max}
	return ir.Binary(ops[g.IntN(len(ops))], g.expr(k, depth-1), g.expr(k, depth-1))
}

func (g generator) kind() ir.Kind {
	return []ir.Kind{ir.I64, ir.I64, ir.I64, ir.U64, ir.I32, ir.U8}[g.IntN(6)]
}

func (g generator) cond(depth int) *ir.Expr {
	k := g.kind()
	return ir.Binary(ir.Eq+ir.Op(g.IntN(4)), g.expr(k, depth), g.expr(k, depth))
}

// Every removed check rests on this: under a guard, an expression stays in the range that the host computes for it.
func TestRangesHoldEveryValue(t *testing.T) {
	r := rand.New(rand.NewPCG(7, 7))
	reached := 0
	for range 4000 {
		f := &ir.Func{}
		for range 2 {
			f.Params = append(f.Params, &ir.Param{Var: ir.NewInput("p", ir.I64)})
		}
		p, q, i := f.Params[0].Var, f.Params[1].Var, ir.NewVar("i", ir.Scalar(ir.I64))
		g := generator{r, []*ir.Expr{p.Ref(), q.Ref(), i.Ref(), i.Ref()}}
		guard, value := ir.Both(g.cond(1), g.cond(1)), g.expr(g.kind(), 3)
		use := &ir.Stmt{Do: ir.Print, Args: []*ir.Expr{value}}
		loop := &ir.Stmt{Do: ir.For, Var: i, Args: []*ir.Expr{p.Ref(), ir.Plus(p.Ref(), ir.Long(6))},
			Body: []*ir.Stmt{{Do: ir.If, Args: []*ir.Expr{guard}, Body: []*ir.Stmt{use}}}}
		at := Analyze(NewGraph(f), []*ir.Stmt{loop}).At(use)
		node := at.Guarded(at.Range(value))
		c := Compiler{Param: func(x *ir.Param) int { return map[*ir.Var]int{q: 1}[x.Var] }}
		result := c.Node(node)
		vals := make([]plan.Interval, len(c.Program)+1)
		for range 6 {
			x, y := g.number(), g.number()
			c.Program.Eval(vals, &plan.Inputs{Params: []uint64{uint64(x), uint64(y)}})
			for k := x; k < x+6; k++ {
				with := map[*ir.Var]*ir.Expr{p: ir.Long(x), q: ir.Long(y), i: ir.Long(k)}
				if got, _ := value.Replace(with).Int(); guard.Replace(with).Is(1) {
					reached++
					if !plan.Point(got).Within(vals[result].Meet(node.Static)) {
						t.Fatalf("for p=%d, p_2=%d, i=%d the value is %d, outside %v or %v:\n%s", x, y, k, got, vals[result], node.Static, ir.Format([]*ir.Stmt{loop}))
					}
				}
			}
		}
	}
	require.Greater(t, reached, 10_000)
}

// Each select looks at the earlier ones under its own condition, which must not take exponential work.
func TestALongChainOfSelects(t *testing.T) {
	var b ir.Builder
	x := ir.To(ir.I64, b.Load("x", ir.Scalar(ir.U8), &ir.Mem{}, ir.Long(0)))
	for k := range 100 {
		x = b.Let("x", ir.Choose(ir.Binary(ir.Lt, x, ir.Long(k+1)), ir.Long(k+1), x))
	}
	require.Equal(t, plan.Interval{Lo: 100, Hi: 255}, Analyze(NewGraph(&ir.Func{}), b.List).Range(x).Static)
}
