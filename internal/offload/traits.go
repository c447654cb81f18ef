package offload

import (
	"slices"

	"github.com/nugo-gpu/nugo/codegen/polynomial"
	"github.com/nugo-gpu/nugo/internal/ir"
	"github.com/nugo-gpu/nugo/internal/ir/analysis"
	"github.com/nugo-gpu/nugo/internal/plan"
)

// addTraits tells the runtime what decides where a launch may run, whatever the schedule.
func (a *assembler) addTraits(ftz bool) {
	p := a.Plan
	if p.Header != nil {
		var approximate, foreign bool
		ir.VisitExprs(a.f.Body, func(e *ir.Expr) {
			approximate, foreign = approximate || e.IsApproximate(), foreign || e.IsApproximate() && !polynomial.IsShared(e.Name)
		})
		steady := !ftz && a.keepsOrder()
		p.Exact, p.ExactOnCPU = steady && !approximate && !a.rounds, steady && (approximate || a.rounds) && !foreign
		p.ChecksRestOn = a.checksRestOn()
		p.Guessed = a.hasUnknownTurns()
		p.Sums = p.Record > 0 && !slices.ContainsFunc(a.f.Reductions, func(r *ir.Reduction) bool {
			return r.Op != ir.Add || len(r.Targets) > 1 || !r.Targets[0].Var.Type.IsFloat()
		})
	}
	for k, m := range a.operands {
		p.Operands[k].Atomic = atomicUse(a.f.Body, m)
	}
	var private int64
	_, mems := ir.Declared(a.f.Body)
	for m := range mems {
		private += m.Size
	}
	for i := range p.Variants {
		v := &p.Variants[i]
		if p.Header == nil { // a loop's schedule chooses groups that fit
			v.Needs.Private = private
		}
		if ftz && v.Needs.Denormals {
			v.Needs.Denormals = false
			for k := range v.Uses {
				v.Uses[k].Rounded = v.Uses[k].Write != 0
			}
		}
	}
}

// keepsOrder reports whether every variant combines floats with the same operations, in the same order.
func (a *assembler) keepsOrder() bool {
	keeps := !a.f.FMA && !a.f.FastMath
	for _, r := range a.f.Reductions {
		keeps = keeps && (r.Selects() || r.Op != ir.Add && r.Op != ir.Mul || !r.Targets[0].Var.Type.IsFloat())
	}
	isFloat := func(f plan.Field) bool { return f.Type == "float32" || f.Type == "float64" }
	for _, v := range a.kept {
		for m, shared := range v.Shared {
			keeps = keeps && (!shared || !slices.ContainsFunc(m.Fields, isFloat))
		}
	}
	return keeps
}

// hasUnknownTurns reports whether the number of turns of some loop depends on data.
func (a *assembler) hasUnknownTurns() bool {
	facts := analysis.Analyze(a.g, a.f.Body)
	return ir.Contains(a.f.Body, func(s *ir.Stmt) bool { return s.Do == ir.Loop || s.Do == ir.For && !facts.Trips(s).Tame() })
}

// atomicUse sums up a list's atomic operations on m.
func atomicUse(list []*ir.Stmt, m *ir.Mem) (use plan.Atomic) {
	var writes []*ir.Stmt
	ir.Walk(list, func(s *ir.Stmt) {
		if s.Mem != m || !s.Writes() {
			return
		}
		if writes = append(writes, s); s.Do == ir.Atomic {
			use.Size = max(use.Size, s.Moved().Size())
		}
	})
	if use.Size == 0 {
		return use
	}
	reads, op := ir.Reads(list), writes[0].Op
	if !slices.ContainsFunc(writes, func(s *ir.Stmt) bool {
		return s.Do != ir.Atomic || s.Op != op || s.Moved().IsFloat() || s.Moved().Size() != use.Size || reads[s.Var] > 0
	}) {
		use.Op = map[ir.Op]string{ir.Add: "+", ir.Or: "|", ir.And: "&"}[op]
	}
	return use
}
