package offload

import (
	"math"
	"slices"

	"github.com/nugo-gpu/nugo/codegen/golang"
	"github.com/nugo-gpu/nugo/internal/ir"
	"github.com/nugo-gpu/nugo/internal/ir/analysis"
	"github.com/nugo-gpu/nugo/internal/plan"
	"github.com/nugo-gpu/nugo/transforms"
	"github.com/nugo-gpu/nugo/transforms/pass"
	"github.com/nugo-gpu/nugo/transforms/trust"
)

// addChecking adds what NU_CHECK needs to know of a marked loop, beyond how to run it.
func (a *assembler) addChecking(doubts []analysis.Trust) {
	a.Plan.Fusible = a.Plan.Header != nil && addsProduct(a.f.Body)
	if len(doubts) == 0 {
		return
	}
	report := trust.Report
	if a.Plan.Order != nil {
		report = trust.ReportAll
	}
	body, accesses := report(a.f, a.g, doubts, a.index)
	for _, x := range accesses {
		does := map[ir.Do]plan.Does{ir.Load: plan.Reads, ir.Store: plan.Writes, ir.Update: plan.Updates, ir.Atomic: plan.Updates}[x.Do]
		access := plan.Access{Operand: slices.Index(a.operands, x.Mem), Size: x.Moved().Size(), Does: does, Text: x.Describe(), Pos: a.Plan.Pos}
		if x.Site != nil {
			access.Pos = x.Site.Where
		}
		a.Plan.Watched = append(a.Plan.Watched, access)
	}
	v := &transforms.Variant{Target: plan.Host}
	v.Steps = []pass.Step{{Kernel: ir.Kernel{Body: body}}}
	m, words := a.module(v)
	c := a.compiler()
	out := plan.Variant{Name: string(plan.Watch), Target: plan.Watch, Words: c.Nodes(words), Steps: make([]plan.Step, 1)}
	written := ir.Written(a.f.Body)
	for _, mem := range a.operands {
		use := plan.Use{Fields: mem.Fields}
		if a.Plan.Order != nil && written[mem] { // there is no other variant to say so
			use.Write = c.Node(a.g.Span(0, math.MaxInt64))
		}
		out.Uses = append(out.Uses, use)
	}
	out.Program = c.Program
	a.Plan.Variants, a.Steps = append(a.Plan.Variants, out), append(a.Steps, []string{golang.Step(m, 0, a.Imports)})
}

// index returns the marked loop's index in the iteration with a number.
func (a *assembler) index(number *ir.Expr) *ir.Expr {
	value := func(b plan.Bound) *ir.Expr {
		if b.Param < 0 {
			return ir.Long(b.Const)
		}
		return ir.To(ir.I64, a.params[b.Param].Var.Ref())
	}
	h := a.Plan.Header
	if h.Down {
		return ir.Minus(value(h.Low), ir.Times(number, value(h.Step)))
	}
	return ir.Plus(value(h.Low), ir.Times(number, value(h.Step)))
}

// addsProduct reports whether a list both multiplies and adds floats. Go may fuse the two across statements and calls,
// and it turns a division by a power of two into a product.
func addsProduct(list []*ir.Stmt) bool {
	seen := map[ir.Op]bool{}
	ir.VisitExprs(list, func(e *ir.Expr) { seen[e.Op] = seen[e.Op] || e.Type.IsFloat() })
	ir.Walk(list, func(s *ir.Stmt) {
		if s.Do == ir.Reduce && s.Args[0].Type.IsFloat() {
			seen[s.Reduction.Op] = true
		}
	})
	return (seen[ir.Mul] || seen[ir.Div]) && (seen[ir.Add] || seen[ir.Sub])
}
