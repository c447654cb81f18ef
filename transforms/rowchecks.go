package transforms

import (
	"slices"

	"github.com/nugo-gpu/nugo/internal/analysis"
	"github.com/nugo-gpu/nugo/internal/ir"
)

// checkOnce adds an innermost loop whose checks of the counter are made only for its first
// and last iteration, if it has any such. Should those fail, the loop runs as it was.
//
//	for k in lo..hi { check k < n; B }  =>  if hi-1 < n { for k in lo..hi { B } } else { as before }
func checkOnce(b *ir.Builder, a *analysis.Analysis, loop *ir.Stmt) bool {
	if loop.Do != ir.For || !ir.Does(loop.Body, ir.Check) || ir.Contains(loop.Body, (*ir.Stmt).IsLoop) {
		return false
	}
	z := newSegmenter(a, loop, loop.Body, false)
	var ends []*ir.Expr
	var rest func(cond *ir.Expr) *ir.Expr
	rest = func(cond *ir.Expr) *ir.Expr {
		if cond = a.Def(cond); cond.Op == ir.And {
			return ir.Both(rest(cond.Args[0]), rest(cond.Args[1]))
		}
		if cond.Op != ir.Lt && cond.Op != ir.Le || cond.Args[0].Type != ir.Scalar(ir.I64) {
			return cond
		}
		_, _, step := z.atStart(ir.Minus(cond.Args[0], cond.Args[1]))
		full := a.Expand(cond)
		if step == 0 || full == nil || full.Uses(z.own) || !z.bounded(cond.Args...) {
			return cond
		}
		worst := loop.Args[0]
		if step > 0 {
			worst = ir.Minus(loop.Args[1], ir.Long(1))
		}
		if end := full.Replace(map[*ir.Var]*ir.Expr{loop.Var: worst}); !slices.ContainsFunc(ends, func(e *ir.Expr) bool { return ir.Same(e, end) }) {
			ends = append(ends, end)
		}
		return ir.Truth(true)
	}
	body := withChecks(loop.Body, rest)
	if ends == nil {
		return false
	}
	b.IfElse(ir.Both(ends...), func() { b.Add(ir.Clone([]*ir.Stmt{loop.WithBody(body)}, nil, nil)...) }, func() { b.Add(loop) })
	return true
}

// withChecks passes the condition of each check in a list through f.
func withChecks(list []*ir.Stmt, f func(*ir.Expr) *ir.Expr) []*ir.Stmt {
	return ir.Rewrite(list, func(b *ir.Builder, s *ir.Stmt) {
		if s.Do == ir.Check {
			s = s.Copy()
			s.Args[0] = f(s.Args[0])
		}
		b.Add(s)
	})
}
