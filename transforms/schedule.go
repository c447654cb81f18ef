package transforms

import (
	"slices"

	"github.com/nugo-gpu/nugo/internal/diag"
	"github.com/nugo-gpu/nugo/internal/ir"
	"github.com/nugo-gpu/nugo/internal/ir/analysis"
	"github.com/nugo-gpu/nugo/internal/plan"
)

// A Variant is a plan.Variant before printing.
type Variant struct {
	Name   string
	Target plan.Target
	Trial  bool
	// Schedule is the directives that would ask for it; Notes say what was done and what stood in the way.
	Schedule, Notes []string
	// Parallel names the loops that run in parallel.
	Parallel []string

	Steps    []Step
	Require  []Requirement
	Uses     map[*ir.Mem]analysis.Footprint
	Trips    []*analysis.Node
	Distinct bool
	// Shared has the operands whose elements several iterations may update.
	Shared  map[*ir.Mem]bool
	Scratch []Buffer
	Records Buffer // its Size counts records
}

// A Step is a kernel and its grid, dimension 0 first.
type Step struct {
	ir.Kernel
	Global []*analysis.Node
	Local  []int
	Fixed  bool
}

// A Buffer is memory that a variant needs besides the operands.
type Buffer struct {
	Mem  *ir.Mem
	Size *analysis.Node
}

// A recipe says how to make one variant.
type recipe struct {
	name   string
	target plan.Target
	basis  basis
	trial  bool
	// private keeps shared updates in a copy for each work-item or group; pack stages operands unasked.
	// A recipe with either gives nothing if there is nothing to do so with.
	private, pack bool

	scalar    bool // no vector lanes
	registers int  // vector registers for each value; 0 leaves it to the cost model
	jam       int  // iterations of another loop that run as one; likewise
	items     int  // work-items for each compute unit; likewise
}

// A basis is how much a variant relies on tests at launch.
type basis int

const (
	tested  basis = iota // checks, dependences and sizes are all tested on the host
	hoisted              // only what rarely fails: checks that do not depend on data, overflow, colliding updates
	checked              // only that iterations can be numbered: the variant that always applies
)

// recipes lists the variants in order of preference. One that applies only where an earlier one does is dropped later.
var recipes = []recipe{
	{name: "cpu-packed", target: plan.CPU, basis: tested, pack: true},
	{name: "cpu-private", target: plan.CPU, basis: tested, private: true},
	{name: "cpu", target: plan.CPU, basis: tested},
	{name: "cpu-plain-private", target: plan.CPU, basis: hoisted, private: true},
	{name: "cpu-plain", target: plan.CPU, basis: hoisted},
	{name: "cpu-checked", target: plan.CPU, basis: checked, scalar: true},

	{name: "gpu-tiled", target: plan.GPU, basis: tested, pack: true},
	{name: "gpu-private", target: plan.GPU, basis: tested, private: true},
	{name: "gpu", target: plan.GPU, basis: tested},
	{name: "gpu-plain-private", target: plan.GPU, basis: hoisted, private: true},
	{name: "gpu-checked", target: plan.GPU, basis: checked},

	{name: "host-private", target: plan.Host, basis: hoisted, private: true, scalar: true},
	{name: "host", target: plan.Host, basis: hoisted, scalar: true},
	{name: "host-checked", target: plan.Host, basis: checked, scalar: true},
}

// trials lists the further candidates that tuning tries.
var trials = []recipe{
	{name: "cpu-scalar", target: plan.CPU, scalar: true},
	{name: "cpu-r1", target: plan.CPU, registers: 1},
	{name: "cpu-r2", target: plan.CPU, registers: 2},
	{name: "cpu-r4", target: plan.CPU, registers: 4},
	{name: "cpu-r8", target: plan.CPU, registers: 8},
	{name: "cpu-r2-j2", target: plan.CPU, registers: 2, jam: 2},
	{name: "cpu-scalar-j4", target: plan.CPU, scalar: true, jam: 4},
	{name: "cpu-few", target: plan.CPU, items: 1},
	{name: "cpu-private-scalar", target: plan.CPU, private: true, scalar: true, items: 1},
	{name: "cpu-packed-r2-j4", target: plan.CPU, pack: true, registers: 2, jam: 4},
	{name: "cpu-packed-r3-j4", target: plan.CPU, pack: true, registers: 3, jam: 4},
	{name: "cpu-packed-r4-j6", target: plan.CPU, pack: true, registers: 4, jam: 6},
	{name: "cpu-packed-r4-j12", target: plan.CPU, pack: true, registers: 4, jam: 12},
	{name: "gpu-j2", target: plan.GPU, jam: 2},
	{name: "gpu-j4", target: plan.GPU, jam: 4},
	{name: "gpu-tiled-j2", target: plan.GPU, pack: true, jam: 2},
	{name: "gpu-tiled-j4", target: plan.GPU, pack: true, jam: 4},
	{name: "gpu-tiled-j8", target: plan.GPU, pack: true, jam: 8},
}

// A Schedule is all the ways to run a marked loop.
type Schedule struct {
	Variants []*Variant
	Cost     *analysis.Node
}

// ScheduleLoop makes the variants of a normalized marked loop.
func ScheduleLoop(f *ir.Func, g *analysis.Graph, withTrials bool) (*Schedule, diag.List) {
	f.Body = cancel(g, f.Body)
	loop, header := withoutHeader(f)
	var errs diag.List
	if factorErrors([]*ir.Stmt{loop}, &errs); len(errs) > 0 {
		return nil, errs
	}
	loop = delegatePermute(loop)
	hoist := func(r *requirements) *ir.Stmt {
		return loop.WithBody(bodyOf(hoistChecks(g, []*ir.Stmt{loop}, r), []*ir.Stmt{loop}))
	}
	bounds := requirements{test: true}
	fast := hoist(&bounds)
	if errs = slices.Concat(loopErrors(f, g, fast), headerErrors(header, fast)); len(errs) > 0 {
		return nil, errs
	}
	nests := map[basis]*nest{tested: prepare(f, g, fast, bounds.list, tested)}
	if errs = nests[tested].errs; len(errs) > 0 {
		return nil, errs
	}
	sizes := requirements{test: true, sizesOnly: len(f.Guesses) == 0}
	middle := hoist(&sizes)
	nests[hoisted] = prepare(f, g, middle, sizes.list, hoisted)
	if rewrites(fast.Body) && len(f.Guesses) > 0 && ir.Contains(loop.Body, func(s *ir.Stmt) bool { return isGuess(f, s) }) {
		nests[checked] = nests[hoisted] // a guess cannot be taken back, so the host must prove it
	} else {
		nests[checked] = prepare(f, g, hoist(&requirements{}), nil, checked)
	}

	all := recipes
	if withTrials {
		all = slices.Concat(recipes, trials)
	}
	s := &Schedule{Cost: analysis.Analyze(g, []*ir.Stmt{fast}).Cost([]*ir.Stmt{fast})}
	outside := analysis.Analyze(g, header)
	for i, r := range all {
		r.trial = i >= len(recipes)
		n := nests[r.basis].fork()
		v := n.schedule(r)
		if v == nil || impossible(n.list) {
			continue
		}
		v.Uses = map[*ir.Mem]analysis.Footprint{}
		for m, use := range n.uses {
			v.Uses[m] = outside.Join(use, outside.Footprint(m, nil))
		}
		v.Distinct = n.distinct || ir.Contains(n.body, func(s *ir.Stmt) bool { return isGuess(f, s) })
		v.Require, v.Trips, v.Notes, v.Shared = n.list, n.trips, n.notes, n.shared
		s.Variants = append(s.Variants, v)
	}
	return s, nil
}

// schedule returns nil if the recipe does not apply.
func (n *nest) schedule(r recipe) *Variant {
	v := &Variant{Name: r.name, Target: r.target, Trial: r.trial}
	if len(n.f.Reductions) > 0 {
		v.Records.Mem = &ir.Mem{Name: "records", Space: ir.Global}
	}
	if r.private && len(n.privatizable()) == 0 || r.pack && len(n.stageable()) == 0 {
		return nil
	}
	for _, loop := range n.grid {
		v.Parallel = append(v.Parallel, loop.Info.Site.Text)
	}
	if n.f.FastMath && r.target != plan.Host {
		n.body = approximate(n.g, n.body)
	}
	n.body = numbered(n.body, n.iteration())
	if r.target == plan.GPU {
		return n.forGPU(v, r)
	}
	return n.forCPU(v, r)
}

// withoutHeader separates the marked loop from what its bound and step read.
func withoutHeader(f *ir.Func) (loop *ir.Stmt, header []*ir.Stmt) {
	if len(f.Body) == 0 { // the loop does nothing
		info := &ir.LoopInfo{Site: f.Site, Marked: true, Declared: true}
		return &ir.Stmt{Do: ir.For, Var: ir.NewVar("i", ir.Scalar(ir.I64)), Info: info,
			Args: []*ir.Expr{f.First.Ref(), ir.Plus(f.First.Ref(), f.Count.Ref())}}, nil
	}
	loop = f.Body[0]
	if f.HeaderOnly == nil {
		return loop, nil
	}
	body := ir.Descend(loop.Body, func(_ *ir.Builder, s *ir.Stmt) bool {
		found := s.Do == ir.If && s.Args[0].Var == f.HeaderOnly
		if found {
			header = s.Body
		}
		return found
	})
	return loop.WithBody(simplify(body)), header
}

func headerErrors(header []*ir.Stmt, loop *ir.Stmt) (errs diag.List) {
	ir.Walk(header, func(read *ir.Stmt) {
		ir.Walk(loop.Body, func(s *ir.Stmt) {
			if read.Do == ir.Load && s.Writes() && s.Mem == read.Mem && s.Moved() == read.Moved() {
				errs = append(errs, s.Site.Error("this may change "+read.Site.Text+", which the loop's bound or step reads",
					"store that in a variable before the loop"))
			}
		})
	})
	return errs
}

// loopErrors reports what is wrong with a loop's dependences and directives.
func loopErrors(f *ir.Func, g *analysis.Graph, loop *ir.Stmt) diag.List {
	list := markUpdates(g, []*ir.Stmt{loop}, func(*ir.Stmt) bool { return true })
	errs := dependenceErrors(analysis.Analyze(g, list), list)
	// Updates that iterations share are reordered anyway.
	n := &nest{f: f, g: g, grid: []*ir.Stmt{loop.WithBody(nil)}, body: loop.Body}
	n.findShared()
	errs = append(errs, orderErrors(g, nested(n.grid, n.body))...)
	written := ir.Written(loop.Body)
	for _, m := range loop.Info.Pack {
		if written[m] {
			errs = append(errs, loop.Info.PackAt.Error("//nu:pack stages only what the loop does not write, and it writes "+m.Name,
				"take "+m.Name+" off the list"))
		}
	}
	ir.Walk(loop.Body, func(s *ir.Stmt) {
		if isGuess(f, s) && rewrites(loop.Body) {
			errs = append(errs, s.Site.Error("this may panic, and whether Go evaluates it depends on earlier iterations",
				"evaluate it in a statement of its own, or keep the index and look it up after the loop"))
		}
	})
	return errs
}

func orderErrors(g *analysis.Graph, list []*ir.Stmt) diag.List {
	if !ir.Contains(list, func(s *ir.Stmt) bool { return requests(s.Info) != nil || s.Info != nil && s.Info.Dmine > 1 }) {
		return nil
	}
	// Floats that are rounded in another order would change.
	list = markUpdates(g, list, func(u *ir.Stmt) bool { return !u.Moved().IsFloat() })
	return reorderErrors(analysis.Analyze(g, list), list)
}

func isGuess(f *ir.Func, s *ir.Stmt) bool { return s.Do == ir.Check && f.Guesses[s.ID] != nil }

// rewrites reports whether a list reads global memory that it writes, so that it cannot be run twice.
func rewrites(list []*ir.Stmt) bool {
	written := ir.Written(list)
	return ir.Contains(list, func(s *ir.Stmt) bool {
		return s.IsAccess() && s.Do != ir.Store && s.Mem.Space == ir.Global && written[s.Mem]
	})
}
