package order

import (
	"slices"

	"github.com/nugo-gpu/nugo/internal/ir"
	"github.com/nugo-gpu/nugo/internal/ir/analysis"
	"github.com/nugo-gpu/nugo/transforms/machine"
)

// What the first pass computes at some cost, it keeps for the later ones.
//
//	x := f(a[i]); sum += x; b[i] = sum  =>  x := f(a[i]); kept[i] = x; sum += x  and  x := kept[i]; sum += x; b[i] = sum

// A kept value is one that an iteration computes at most once, whatever it starts with.
type kept struct {
	*ir.Var
	mem    *ir.Mem
	offset *ir.Expr
}

const (
	// keptCost is about what storing a value and loading it again costs, in the units of package machine.
	keptCost = 12
	// maxKept bounds the values, and maxKeptTries those that are considered.
	maxKept, maxKeptTries = 4, 32
)

// keep chooses the values to keep among those that first, a slice of the iteration, computes. It returns the iteration that loads them.
func (s *splitter) keep(first []*ir.Stmt) []*ir.Stmt {
	if machine.ListCost(first) < keptCost {
		return s.body
	}
	mem, span := s.scratch("kept", "Kept"), s.progress("Span").Var.Ref()
	body, candidates, bytes := s.body, s.keepable(first), int64(0)
	for _, v := range slices.Backward(candidates[max(len(candidates)-maxKeptTries, 0):]) {
		defines := func(x *ir.Stmt) bool { return x.Do == ir.Let && x.Var == v }
		if len(s.kept) == maxKept || !ir.Contains(body, defines) || machine.ListCost(s.slice(body, defines)) < keptCost {
			continue
		}
		k := kept{v, mem, ir.Plus(ir.Times(span, ir.Long(bytes)), ir.Times(ir.Minus(s.loop.Var.Ref(), s.from), ir.Long(v.Type.Size())))}
		s.kept, bytes = append(s.kept, k), bytes+v.Type.Size()
		body = s.slice(ir.Descend(body, func(b *ir.Builder, x *ir.Stmt) bool {
			if defines(x) {
				b.Add(&ir.Stmt{Do: ir.Load, Var: v, Mem: mem, Args: []*ir.Expr{k.offset}})
			}
			return defines(x)
		}), func(x *ir.Stmt) bool { return hasEffect(x) || x.Do == ir.Check })
	}
	if machine.ListCost(s.body)-machine.ListCost(body) < keptCost/2*float64(len(s.kept)) { // something else needs what they are made from
		s.kept = nil
		return s.body
	}
	s.KeptBytes = bytes
	return body
}

// keepable returns, in order, the variables of a slice that are outside inner loops, and depend on nothing that iterations hand on.
func (s *splitter) keepable(first []*ir.Stmt) (vars []*ir.Var) {
	inBuckets := map[*ir.Var]bool{}
	ir.Walk(s.body, func(x *ir.Stmt) {
		if x.Do == ir.Load && s.bucketsOf(x.Mem) != nil {
			inBuckets[x.Var] = true
		}
	})
	dependent := analysis.FindDependent(s.body, func(e *ir.Expr) bool { return inBuckets[e.Var] || s.isStart(e.Var) })
	computed, _ := ir.Declared(first)
	ir.Descend(s.body, func(_ *ir.Builder, x *ir.Stmt) bool {
		if x.Do == ir.Let && computed[x.Var] && x.Var.Type.Kind != ir.Tag && !dependent.Stmt(x) && !dependent.Divergent[x] {
			vars = append(vars, x.Var)
		}
		return x.IsLoop()
	})
	return vars
}

// keeping has the slice that keep was given store the values.
func (s *splitter) keeping(first []*ir.Stmt) []*ir.Stmt {
	return ir.Rewrite(first, func(b *ir.Builder, x *ir.Stmt) {
		b.Add(x)
		for _, k := range s.kept {
			if x.Var == k.Var {
				b.Store(k.mem, k.offset, k.Ref())
			}
		}
	})
}
