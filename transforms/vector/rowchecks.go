package vector

import (
	"slices"

	"github.com/nugo-gpu/nugo/internal/ir"
	"github.com/nugo-gpu/nugo/internal/ir/analysis"
	"github.com/nugo-gpu/nugo/transforms/prove"
)

// CheckOnce adds an innermost loop whose checks of the counter are made only for its first
// and last iteration, if it has any such. Should those fail, the loop runs as it was.
// A segment does the same for a loop in lanes, but finding its length would not repay a short scalar row.
//
//	for k in lo..hi { check k < n; B }  =>  if hi-1 < n { for k in lo..hi { B } } else { as before }
func CheckOnce(b *ir.Builder, a *analysis.Analysis, loop *ir.Stmt) bool {
	if loop.Do != ir.For || !ir.Does(loop.Body, ir.Check) || ir.Contains(loop.Body, (*ir.Stmt).IsLoop) {
		return false
	}
	z := newSegmenter(a, loop, loop.Body, false)
	var ends []*ir.Expr
	body := prove.DropChecks(a, loop.Body, func(_ *ir.Stmt, cond *ir.Expr) bool {
		if cond.Op != ir.Lt && cond.Op != ir.Le || cond.Args[0].Type != ir.Scalar(ir.I64) {
			return false
		}
		_, _, step := z.atStart(ir.Minus(cond.Args[0], cond.Args[1]))
		full := a.Expand(cond)
		if step == 0 || full == nil || full.Uses(z.own) || !z.bounded(cond.Args...) {
			return false
		}
		worst := loop.Args[0]
		if step > 0 {
			worst = ir.Minus(loop.Args[1], ir.Long(1))
		}
		if end := full.Replace(map[*ir.Var]*ir.Expr{loop.Var: worst}); !slices.ContainsFunc(ends, func(e *ir.Expr) bool { return ir.Same(e, end) }) {
			ends = append(ends, end)
		}
		return true
	})
	if ends == nil {
		return false
	}
	b.IfElse(ir.Both(ends...), func() { b.Add(ir.Clone([]*ir.Stmt{loop.WithBody(body)}, nil, nil)...) }, func() { b.Add(loop) })
	return true
}
