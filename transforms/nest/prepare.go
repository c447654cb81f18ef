package nest

import (
	"slices"

	"github.com/nugo-gpu/nugo/internal/diag"
	"github.com/nugo-gpu/nugo/internal/ir"
	"github.com/nugo-gpu/nugo/internal/ir/analysis"
	"github.com/nugo-gpu/nugo/transforms/pass"
	"github.com/nugo-gpu/nugo/transforms/prove"
	"github.com/nugo-gpu/nugo/transforms/reshape"
	"github.com/nugo-gpu/nugo/transforms/schedule"
	"github.com/nugo-gpu/nugo/transforms/simplify"
)

// preparation takes a nest from one parallel loop to the point where devices differ.
var preparation = []pass.Pass[Nest]{
	{Name: "share", Run: findShared},           // first, since an Update commutes with itself in every later test
	{Name: "reorder", Run: reorderBody},        // before the grid, which follows the order that the user asks for
	{Name: "follow", Run: followWinners},       // before the footprints, which it narrows
	{Name: "grid", Run: growGrid},              //
	{Name: "collisions", Run: ruleOutMeetings}, // while accesses are as the user wrote them
	{Name: "speculate", Run: speculateLoads},   // before the footprints, which it may widen
	{Name: "footprints", Run: findFootprints},  // before unrolling multiplies the accesses
	{Name: "registers", Run: keepInRegisters},  // after the grid has moved the summing loop inside
	{Name: "inline", Run: unrollBody},          // last, so that the grid keeps its short loops
}

// A Loop is a marked loop, described once for each basis.
type Loop struct {
	nests map[schedule.Basis]Nest
	// Cost estimates the operations of a launch.
	Cost *analysis.Node
	// Trusted has the writes whose independence rests on the user's word.
	Trusted []analysis.Trust
}

// At returns the nest that relies on so much.
func (l *Loop) At(b schedule.Basis) Nest { return l.nests[b] }

// Describe finds the parallel loops of a normalized marked loop, or says what is wrong with its dependences and directives.
func Describe(f *ir.Func, g *analysis.Graph, watch pass.Watch) (*Loop, diag.List) {
	f.Body = simplify.Cancel(g, f.Body)
	watch.See(pass.Stage{Variant: "normalize", Pass: "cancel", Program: pass.Sequential(f.Body, prove.Terms{Distinct: f.Distinct})})
	loop, header := withoutHeader(f)
	var errs diag.List
	if simplify.FactorErrors([]*ir.Stmt{loop}, &errs); len(errs) > 0 {
		return nil, errs
	}
	loop = delegatePermute(loop)
	hoist := func(name string, t prove.Terms) (*ir.Stmt, prove.Terms) {
		out := loop.WithBody(BodyOf(prove.HoistChecks(g, []*ir.Stmt{loop}, &t), []*ir.Stmt{loop}))
		t.Distinct = f.Distinct
		watch.See(pass.Stage{Variant: name, Pass: "hoist", Program: pass.Sequential([]*ir.Stmt{out}, t)})
		return out, t
	}
	outside := analysis.Analyze(g, header)
	prepare := func(name string, b schedule.Basis, loop *ir.Stmt, t prove.Terms) Nest {
		t.Test, t.SizesOnly = b == schedule.Tested, false
		n := pass.Run(name, Nest{Func: f, Graph: g, Basis: b, Grid: []*ir.Stmt{loop.WithBody(nil)}, Body: loop.Body, Terms: t}, preparation, watch)
		for _, m := range f.Operands {
			n.Uses[m] = outside.Join(n.Uses[m], outside.Footprint(m, nil))
		}
		n.Distinct = n.Distinct || ir.Contains(n.Body, func(s *ir.Stmt) bool { return isGuess(f, s) })
		return n
	}

	fast, bounds := hoist("tested", prove.Terms{Test: true})
	errs, trusted := loopErrors(f, g, fast)
	if errs = append(errs, headerErrors(header, fast)...); len(errs) > 0 {
		return nil, errs
	}
	nests := map[schedule.Basis]Nest{schedule.Tested: prepare("tested", schedule.Tested, fast, bounds)}
	if errs = nests[schedule.Tested].errs; len(errs) > 0 {
		return nil, errs
	}
	middle, sizes := hoist("hoisted", prove.Terms{Test: true, SizesOnly: len(f.Guesses) == 0})
	nests[schedule.Hoisted] = prepare("hoisted", schedule.Hoisted, middle, sizes)
	if prove.Rewrites(fast.Body) && len(f.Guesses) > 0 && ir.Contains(loop.Body, func(s *ir.Stmt) bool { return isGuess(f, s) }) {
		nests[schedule.Checked] = nests[schedule.Hoisted] // a guess cannot be taken back, so the host must prove it
	} else {
		slow, none := hoist("checked", prove.Terms{})
		nests[schedule.Checked] = prepare("checked", schedule.Checked, slow, none)
	}
	return &Loop{nests, analysis.Analyze(g, []*ir.Stmt{fast}).Cost([]*ir.Stmt{fast}), trusted}, nil
}

// DescribeKernel is Describe for an explicit kernel, whose nest has no grid.
func DescribeKernel(f *ir.Func, g *analysis.Graph, watch pass.Watch) (Nest, diag.List) {
	n := Nest{Func: f, Graph: g, Body: prove.HoistChecks(g, f.Body, &prove.Terms{})}
	simplify.FactorErrors(n.Body, &n.errs)
	if errs := slices.Concat(n.errs, orderErrors(g, n.Body)); len(errs) > 0 {
		return n, errs
	}
	n = pass.Run("kernel", n, []pass.Pass[Nest]{{Name: "reorder", Run: reorderBody}, {Name: "footprints", Run: findFootprints}, {Name: "inline", Run: unrollBody}}, watch)
	return n, n.errs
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
	return loop.WithBody(simplify.List(body)), header
}

func findFootprints(n Nest) Nest {
	a, loops := n.Analyze()
	n.Uses, n.Trips = map[*ir.Mem]analysis.Footprint{}, nil
	for _, m := range n.Func.Operands {
		n.Uses[m] = a.Footprint(m, loops)
	}
	for _, loop := range loops {
		n.Trips = append(n.Trips, a.Trips(loop))
	}
	return n
}

func unrollBody(n Nest) Nest {
	n.Body = simplify.Short(n.Body, &n.errs)
	if simplify.PrivateBytes(n.Body) > 0 {
		n.Body, _ = simplify.Promote(n.Func, n.Body)
	}
	if list := reshape.Nested(n.Grid, simplify.List(n.Body)); ir.Does(list, ir.Check) {
		n.Body = BodyOf(prove.HoistChecks(n.Graph, list, &prove.Terms{}), n.Grid)
	} else {
		n.Body = BodyOf(list, n.Grid)
	}
	return n
}
