package offload

import (
	"slices"
	"strings"

	"github.com/nugo-gpu/nugo/codegen/golang"
	"github.com/nugo-gpu/nugo/codegen/opencl"
	"github.com/nugo-gpu/nugo/internal/front/lift"
	"github.com/nugo-gpu/nugo/internal/ir"
	"github.com/nugo-gpu/nugo/internal/ir/analysis"
	"github.com/nugo-gpu/nugo/internal/plan"
	"github.com/nugo-gpu/nugo/transforms"
	"github.com/nugo-gpu/nugo/transforms/lower"
)

// An assembler numbers what the variants use, drops the rest, and prints them.
type assembler struct {
	*Instance
	f        *ir.Func
	g        *analysis.Graph
	rounds   bool // the original loop may round differently
	params   []*ir.Param
	operands []*ir.Mem
	checks   map[int]int           // from the function's numbers to the plan's
	kept     []*transforms.Variant // those of the plan
}

// Assemble prints variants, and returns the plan that runs them.
func Assemble(in *lift.Instance, g *analysis.Graph, s *transforms.Schedule) *Instance {
	return assemble(newInstance(in), in, g, s, false).Instance
}

func newInstance(in *lift.Instance) *Instance {
	p := &plan.Plan{Version: plan.Version, Name: in.Func.Name, Pos: in.Func.Site.Where}
	return &Instance{Plan: p, Imports: map[string]string{}, Report: slices.Clone(in.Notes)}
}

// assemble fills in a new instance.
func assemble(out *Instance, in *lift.Instance, g *analysis.Graph, s *transforms.Schedule, ftz bool) *assembler {
	f, p := in.Func, out.Plan
	p.When, p.Values, p.Prints, p.Record = in.When, in.Values, f.Prints, lower.RecordWords(f)
	a := &assembler{Instance: out, f: f, g: g, rounds: in.Rounds, checks: map[int]int{}}
	a.collect(in, s)
	if in.Header != nil {
		p.Header = new(*in.Header)
		for _, b := range []*plan.Bound{&p.Header.Low, &p.Header.High, &p.Header.Step} {
			if b.Param >= 0 {
				b.Param = slices.Index(a.params, f.Params[b.Param])
			}
		}
		c := a.compiler()
		c.Node(s.Cost)
		p.Cost = c.Program
	}
	for _, r := range f.Reductions {
		for _, t := range r.Targets {
			p.Results = append(p.Results, t.Param)
		}
	}
	if p.Record > 0 {
		a.Merge = golang.Merge(lower.Merge(f), a.Imports)
	}
	for _, v := range s.Variants {
		if a.add(v) {
			a.kept = append(a.kept, v)
		}
	}
	a.addTraits(ftz)
	a.addChecking(s.Trusted)
	return a
}

// collect finds the params, operands and checks that are used.
func (a *assembler) collect(in *lift.Instance, s *transforms.Schedule) {
	reads, touched, faults := ir.Reads(a.f.Body), map[*ir.Mem]bool{}, map[int]bool{}
	ir.Walk(a.f.Body, func(s *ir.Stmt) {
		faults[s.ID] = faults[s.ID] || s.Do == ir.Check
		for m := s.Mem; m != nil; m = m.Table {
			for rows := m; rows != nil; rows = rows.Rows {
				touched[rows] = true
			}
		}
	})
	for _, m := range a.f.Operands {
		if touched[m] {
			a.operands, a.Plan.Operands = append(a.operands, m), append(a.Plan.Operands, *m.Operand)
			if m.Len != nil {
				reads[m.Len.Var]++
			}
		}
	}
	for i, p := range a.f.Params {
		if h := in.Header; reads[p.Var] > 0 || h != nil && (h.Low.Param == i || h.High.Param == i || h.Step.Param == i) {
			a.params, a.Plan.Params = append(a.params, p), append(a.Plan.Params, p.Param)
		}
	}
	left := map[int]bool{}
	for _, v := range s.Variants {
		for _, step := range v.Steps {
			ir.Walk(step.Body, func(s *ir.Stmt) { left[s.ID] = left[s.ID] || s.Do == ir.Fault })
		}
	}
	for id, c := range a.f.Checks {
		if faults[id] && left[id] {
			a.checks[id] = len(a.Plan.Checks)
			a.Plan.Checks, a.Panics = append(a.Plan.Checks, c), append(a.Panics, in.Panics[id])
		}
	}
}

func (a *assembler) compiler() *analysis.Compiler {
	return &analysis.Compiler{Param: func(p *ir.Param) int {
		i := slices.Index(a.params, p)
		if i < 0 {
			panic("offload: the host needs " + p.Name + ", which the loop does not read")
		}
		return i
	}}
}

// module returns a variant's kernels with their arguments, and the nodes of the words that are not params.
func (a *assembler) module(v *transforms.Variant) (m *ir.Module, words []*analysis.Node) {
	_, name, _ := strings.Cut(a.f.Name, ".")
	m = &ir.Module{Name: name, Title: a.f.Name + " at " + a.Plan.Pos, Buffers: slices.Clone(a.operands), Offsets: len(a.params),
		Distinct: v.Distinct, Contract: a.f.FMA || a.f.FastMath, FastMath: a.f.FastMath, ForCPU: v.Target == plan.CPU}
	for _, p := range a.params {
		m.Words = append(m.Words, p.Var)
	}
	m.Words = append(m.Words, make([]*ir.Var, len(a.operands))...)
	supply := func(e *ir.Expr) {
		if e.Op == ir.Ref && e.Var.Input && !slices.Contains(m.Words, e.Var) {
			if a.g.Input(e.Var) == nil {
				panic("offload: nothing supplies " + e.Var.Name)
			}
			m.Words, words = append(m.Words, e.Var), append(words, a.g.Input(e.Var))
		}
	}
	for _, step := range v.Steps {
		body := ir.Rewrite(step.Body, func(b *ir.Builder, s *ir.Stmt) {
			if s.Do == ir.Fault {
				s, m.Faults = s.Copy(), true
				s.ID = a.checks[s.ID]
			}
			m.Prints = m.Prints || s.Do == ir.Print
			b.Add(s)
		})
		ir.VisitExprs(body, supply)
		m.Kernels = append(m.Kernels, ir.Kernel{Name: step.Name, Body: body})
	}
	for _, s := range v.Scratch {
		m.Buffers = append(m.Buffers, s.Mem)
	}
	if v.Records.Mem != nil {
		m.Buffers = append(m.Buffers, v.Records.Mem)
	}
	const promised = 1024 // bytes of arguments
	m.Indirect = v.Target != plan.Host && 8*(len(m.Words)+len(m.Buffers)+3) > promised
	return m, words
}

// add appends a variant to the plan, unless that would change nothing.
func (a *assembler) add(v *transforms.Variant) bool {
	m, words := a.module(v)
	c := a.compiler()
	out := plan.Variant{Name: v.Name, Target: v.Target, Trial: v.Trial,
		Distinct: v.Distinct, Indirect: m.Indirect, Faults: m.Faults, Prints: m.Prints, Claims: m.ForCPU}
	if v.Schedule != nil {
		out.Schedule = v.Schedule.String()
	}
	for _, r := range v.Require {
		out.Require = append(out.Require, plan.Requirement{Node: c.Node(r.Node), Why: r.Why})
	}
	rounds := a.rounds || a.f.FMA || a.f.FastMath || a.approximates()
	for _, mem := range a.operands {
		u := v.Uses[mem]
		use := plan.Use{Read: c.Node(u.Read), Write: c.Node(u.Write), Dense: c.Node(u.Dense), Strides: c.Nodes(u.Strides), Rest: c.Node(u.Rest)}
		if use.Write != 0 {
			use.Rounded, use.Fields = rounds || v.Shared[mem], mem.Fields
		}
		out.Uses = append(out.Uses, use)
	}
	out.Trips, out.Words, out.Records = c.Nodes(v.Trips), c.Nodes(words), c.Node(v.Records.Size)
	for _, s := range v.Scratch {
		out.Scratch = append(out.Scratch, c.Node(s.Size))
	}
	var funcs []string
	for k, s := range v.Steps {
		step := plan.Step{Kernel: opencl.KernelName(m, k), Global: c.Nodes(s.Global), Fixed: s.Fixed, Tiles: c.Node(s.Tiles)}
		for _, size := range s.Local {
			step.Local = append(step.Local, c.Node(a.g.Const(int64(size))))
		}
		if out.Steps = append(out.Steps, step); v.Target == plan.Host {
			funcs = append(funcs, golang.Step(m, k, a.Imports))
		}
	}
	if out.Program = c.Program; v.Target != plan.Host {
		out.Source, out.Needs = opencl.Print(m)
	}
	if a.redundant(v, &out) {
		return false
	}
	a.Plan.Variants, a.Steps = append(a.Plan.Variants, out), append(a.Steps, funcs)
	return true
}

// redundant reports whether a variant would never be chosen.
func (a *assembler) redundant(v *transforms.Variant, out *plan.Variant) bool {
	whys := func(v *plan.Variant) (list []string) {
		for _, r := range v.Require {
			list = append(list, r.Why)
		}
		return list
	}
	return !v.Trial && slices.ContainsFunc(a.Plan.Variants, func(earlier plan.Variant) bool {
		if earlier.Target != v.Target {
			return false
		}
		// A variant that needs a large group, or memory of its own, may be passed over for that.
		demanding := len(earlier.Scratch) > 0 || earlier.Target == plan.GPU && earlier.Steps[0].Fixed || earlier.Needs.Local > 0
		return !demanding && (!earlier.Distinct || out.Distinct) && len(earlier.Trips) <= len(out.Trips) && slices.Equal(whys(&earlier), whys(out))
	})
}

func (a *assembler) approximates() (found bool) {
	ir.VisitExprs(a.f.Body, func(e *ir.Expr) { found = found || e.IsApproximate() })
	return found
}
