package nest

import (
	"slices"

	"github.com/nugo-gpu/nugo/internal/ir"
	"github.com/nugo-gpu/nugo/internal/ir/analysis"
	"github.com/nugo-gpu/nugo/transforms/prove"
	"github.com/nugo-gpu/nugo/transforms/simplify"
)

// gather makes one parallel loop of an iteration's sweeps over a row, and moves the loops that sum into the row inside it.
// It reports false if the iteration does anything else, or if the row's elements are not independent.
//
//	for j { c[j] = 0 }; for k { for j { c[j] += f(k, j) } }  =>  for j { c[j] = 0; for k { c[j] += f(k, j) } }
func gather(n *Nest, a *analysis.Analysis) bool {
	if !n.Test || ir.Does(n.Body, ir.Check) || prove.Selects(n.Body) {
		return false
	}
	g := gatherer{a: a, written: ir.Written(n.Body), counter: ir.NewVar("j", ir.Scalar(ir.I64))}
	body, ok := g.list(n.Body)
	named := slices.IndexFunc(g.sweeps, func(s *ir.Stmt) bool { return s.Info != nil })
	if !ok || named < 0 || len(g.sweeps)+len(g.sums) < 2 {
		return false
	}
	first := g.sweeps[named]
	g.counter.Name = first.Var.Name
	loop := &ir.Stmt{Do: ir.For, Var: g.counter, Args: []*ir.Expr{a.Expand(first.Args[0]), a.Expand(first.Args[1])}, Info: new(*first.Info), Body: simplify.List(body)}
	loop.Info.Declared = false // the user vouched for one sweep at a time
	// Sweeps that meet only at some sizes mostly do, as when one goes backwards, and the launch would then lose every tested variant.
	if slices.Contains(loop.Args, nil) || admit(n, loop, len(g.sweeps) == 1) != "" {
		return false
	}
	n.Distinct = n.Distinct || g.moved
	for _, s := range g.sums {
		n.Note("the loop at %s moves outside the one at %s", prove.Where(first), prove.Where(s))
	}
	if len(g.sweeps) > 1 {
		n.Note("the loop at %s runs as one with the others over its range", prove.Where(first))
	}
	return true
}

type gatherer struct {
	a       *analysis.Analysis
	written map[*ir.Mem]bool
	counter *ir.Var
	// sweeps has the loops that become one, and sums those that move inside it.
	sweeps, sums []*ir.Stmt
	// moved says that accesses change places which are in order only if operands do not overlap.
	moved bool
}

// list returns what a list does for one element of the row.
func (g *gatherer) list(list []*ir.Stmt) (out []*ir.Stmt, ok bool) {
	for _, s := range list {
		switch {
		case s.Do == ir.Let:
			out = append(out, s)
		case s.Do == ir.Load && !g.written[s.Mem]:
			out, g.moved = append(out, s), g.moved || !s.Mem.Immutable
		case prove.InOrder(s) != "" || len(ir.Carried(s.Body)) > 0:
			return nil, false
		case ir.Contains(s.Body, func(x *ir.Stmt) bool {
			return x.Do == ir.Store && x.Mem.Space == ir.Global && !g.a.VariesWith(x.Args[0], s)
		}):
			body, ok := g.list(s.Body)
			if !ok || simplify.Directed(s) {
				return nil, false
			}
			out, g.sums = append(out, s.WithBody(body)), append(g.sums, s)
		case g.isSweep(s):
			out, g.moved = append(out, ir.Clone(s.Body, s.Var, g.counter.Ref())...), g.moved || g.sweeps != nil
			g.sweeps = append(g.sweeps, s)
		default:
			return nil, false
		}
	}
	return out, true
}

// isSweep reports whether a loop has the range of the sweeps so far, which is the same throughout a launch.
func (g *gatherer) isSweep(s *ir.Stmt) bool {
	if !g.a.Rectangular(s) || s.Info != nil && s.Info.PermuteAt != nil {
		return false
	}
	return !slices.ContainsFunc(g.sweeps, func(other *ir.Stmt) bool {
		lo, same := g.a.Distance(s.Args[0], other.Args[0])
		hi, alike := g.a.Distance(s.Args[1], other.Args[1])
		return !same || !alike || lo != 0 || hi != 0 || simplify.Directed(s) || simplify.Directed(other)
	})
}
