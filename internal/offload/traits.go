package offload

import (
	"slices"

	"github.com/nugo-gpu/nugo/internal/ir"
	"github.com/nugo-gpu/nugo/internal/plan"
)

// addTraits tells the runtime what decides where a launch may run, whatever the schedule.
func (a *assembler) addTraits(ftz bool) {
	p := a.Plan
	p.Exact = p.Header != nil && !ftz && a.isExact()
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

// isExact reports whether nothing in the loop leaves a device free to round otherwise than goroutines do.
func (a *assembler) isExact() bool {
	exact := !a.f.FMA && !a.f.FastMath
	for _, r := range a.f.Reductions {
		exact = exact && (r.Selects() || r.Op != ir.Add && r.Op != ir.Mul || !r.Targets[0].Var.Type.IsFloat())
	}
	ir.VisitExprs(a.f.Body, func(e *ir.Expr) { exact = exact && !e.IsApproximate() })
	// Floats that several iterations update are added in the schedule's order.
	isFloat := func(f plan.Field) bool { return f.Type == "float32" || f.Type == "float64" }
	for _, v := range a.Plan.Variants {
		for _, use := range v.Uses {
			exact = exact && !(use.Rounded && slices.ContainsFunc(use.Fields, isFloat))
		}
	}
	return exact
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
