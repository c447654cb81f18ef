package transforms

import (
	"fmt"
	"slices"

	"github.com/nugo-gpu/nugo/internal/diag"
	"github.com/nugo-gpu/nugo/internal/ir"
	"github.com/nugo-gpu/nugo/internal/ir/analysis"
	"github.com/nugo-gpu/nugo/internal/plan"
)

// A nest is a marked loop on its way to a schedule: the loops that run in parallel, and one iteration of them.
type nest struct {
	f *ir.Func
	g *analysis.Graph
	// grid has the headers of the parallel loops, outermost first. Their bounds are inputs.
	grid []*ir.Stmt
	body []*ir.Stmt

	level basis
	requirements
	distinct bool
	shared   map[*ir.Mem]bool // several iterations may update one element
	uses     map[*ir.Mem]analysis.Footprint
	trips    []*analysis.Node
	notes    []string
	errs     diag.List
}

// fork returns a nest that can be changed without changing n.
func (n *nest) fork() *nest {
	c := *n
	c.list, c.notes = slices.Clone(n.list), slices.Clone(n.notes)
	return &c
}

func (n *nest) note(format string, args ...any) {
	if text := fmt.Sprintf(format, args...); !slices.Contains(n.notes, text) {
		n.notes = append(n.notes, text)
	}
}

// where names a loop in a note.
func where(loop *ir.Stmt) string {
	if loop.Info == nil {
		return "a copy or clear"
	}
	return loop.Info.Site.Where
}

// analyze returns an analysis of the whole nest, and the parallel loops as it knows them.
func (n *nest) analyze() (*analysis.Analysis, []*ir.Stmt) {
	list := nested(n.grid, n.body)
	a := analysis.Analyze(n.g, list)
	var loops []*ir.Stmt
	for range n.grid {
		loops, list = append(loops, list[0]), list[0].Body
	}
	return a, loops
}

// preparation takes a nest from one parallel loop to the point where devices differ.
var preparation = []struct {
	name string
	run  func(*nest)
}{
	{"share", (*nest).findShared},           // first, since an Update commutes with itself in every later test
	{"reorder", (*nest).reorderBody},        // before the grid, which follows the order that the user asks for
	{"grid", (*nest).growGrid},              //
	{"collisions", (*nest).ruleOutMeetings}, // while accesses are as the user wrote them
	{"speculate", (*nest).speculateLoads},   // before the footprints, which it may widen
	{"footprints", (*nest).findFootprints},  // before unrolling multiplies the accesses
	{"registers", (*nest).keepInRegisters},  // after the grid has moved the summing loop inside
	{"unroll", (*nest).unrollBody},          // last, so that the grid keeps its short loops
}

// prepare makes the nest of a marked loop whose checks have been hoisted, relying on r.
func prepare(f *ir.Func, g *analysis.Graph, loop *ir.Stmt, r []Requirement, level basis) *nest {
	n := &nest{f: f, g: g, grid: []*ir.Stmt{loop.WithBody(nil)}, body: loop.Body, distinct: f.Distinct,
		requirements: requirements{list: slices.Clone(r), test: level == tested}, level: level}
	for _, p := range preparation {
		p.run(n)
		ir.Verify(p.name, nested(n.grid, n.body))
	}
	return n
}

// findShared marks the updates of memory in which two iterations of the marked loop may meet.
func (n *nest) findShared() {
	n.shared = map[*ir.Mem]bool{}
	all := markUpdates(n.g, nested(n.grid, n.body), func(u *ir.Stmt) bool { return u.Mem.Space == ir.Global })
	if !ir.Does(all, ir.Update) {
		return
	}
	a := analysis.Analyze(n.g, all)
	conflicts := slices.DeleteFunc(a.Conflicts(analysis.Query{Carrier: all[0]}, true), func(c analysis.Conflict) bool {
		return c.From.Do != ir.Update || c.To.Do != ir.Update
	})
	for _, c := range conflicts {
		n.shared[c.From.Mem] = n.shared[c.From.Mem] || !c.Testable || n.level == checked
	}
	for _, c := range conflicts {
		if !n.shared[c.From.Mem] {
			n.demand(n.g.Not(c.Cond), "no two iterations update the same "+describe(c.From.Stmt))
		}
	}
	if list := markUpdates(n.g, nested(n.grid, n.body), func(u *ir.Stmt) bool { return n.shared[u.Mem] }); len(list) > 0 {
		n.body = list[0].Body
	}
}

func (n *nest) reorderBody() { n.body = n.reorder(nested(n.grid, n.body))[0].Body }

// growGrid adds the directly nested loops that are independent.
func (n *nest) growGrid() {
	for len(n.grid) < 3 {
		a, loops := n.analyze()
		original, sunk := peel(a, n.body, loops, n.test)
		if sunk == nil {
			if inner := innerLoop(n.body); inner != nil && inner.Info.Declared {
				n.note("the loop at %s runs within each work-item: its bounds vary, or other statements stand beside it", where(inner))
			}
			return
		}
		if why := n.admit(sunk); why != "" && !n.interchange(a, loops, original, sunk) {
			n.note("the loop at %s runs in order: %s", where(sunk), why)
			return
		}
	}
}

// admit makes a loop, which is the whole body, parallel; or says why not.
func (n *nest) admit(loop *ir.Stmt) (obstacle string) {
	c := n.fork()
	c.body = []*ir.Stmt{loop}
	a, loops := c.analyze()
	declared := loop.Info != nil && loop.Info.Declared
	if trips, ok := loop.Trips(); loop.Info == nil || loop.Info.Inline != nil || ok && trips < 8 && !declared && loop.Info.Dmine == 0 {
		return "it is short"
	}
	if !a.Rectangular(loop) || !a.Trips(loop).Tame() {
		return "the host cannot count its iterations"
	}
	p := independent(a, loop, loops)
	p.distinct = false // the runtime tests overlaps along every loop of the grid
	// The user's word is enough, but for updates, which are exact and faster if they stay in order.
	if declared && inOrder(loop) == "" && len(ir.Carried(loop.Body)) == 0 && len(findUpdates(a, loop.Body)) == 0 {
		p = proof{}
	}
	total := a.Trips(loop)
	for _, outer := range loops {
		total = n.g.Mul(total, a.Trips(outer))
	}
	const far = 1 << 61
	if p.obstacle != "" {
		return p.obstacle
	} else if !n.accept(p) {
		return "it needs a test at launch"
	}
	n.demand(n.g.Min(n.g.Within(total, 0, plan.MaxIterations),
		n.g.Min(n.g.Within(a.Range(loop.Args[0]), -far, far), n.g.Within(a.Range(loop.Args[1]), -far, far))), "the iterations can be numbered")
	n.grid, n.body = append(slices.Clip(n.grid), loop.WithBody(nil)), loop.Body
	return ""
}

// interchange moves a loop that sums into memory inside the independent loop that it holds.
//
//	for k { for j { c[j] += f(k, j) } }  =>  for j { for k { c[j] += f(k, j) } }
func (n *nest) interchange(a *analysis.Analysis, loops []*ir.Stmt, original, outer *ir.Stmt) bool {
	if directed(outer) || inOrder(outer) != "" || len(ir.Carried(outer.Body)) > 0 || ir.Does(outer.Body, ir.Check) || selects(outer.Body) || !n.test {
		return false
	}
	_, inner := peel(a, outer.Body, append(slices.Clip(loops), original), true)
	if inner == nil || inner.Info != nil && inner.Info.PermuteAt != nil || !slices.ContainsFunc(inner.Body, func(s *ir.Stmt) bool {
		return s.Do == ir.Store && s.Mem.Space == ir.Global && !a.VariesWith(s.Args[0], original)
	}) {
		return false
	}
	swapped := nested([]*ir.Stmt{inner, outer}, inner.Body)[0]
	swapped.Info = new(*inner.Info)
	swapped.Info.Declared = false // the user vouched for it only within one iteration of outer
	if n.admit(swapped) != "" {
		return false
	}
	n.note("the loop at %s moves outside the one at %s", where(inner), where(outer))
	return true
}

// ruleOutMeetings sends a launch to the original loop if its sizes make two iterations meet for certain.
func (n *nest) ruleOutMeetings() {
	a, loops := n.analyze()
	for d, loop := range loops {
		for _, c := range a.Conflicts(analysis.Query{Same: loops[:d], Carrier: loop}, false) {
			apart := n.g.Not(c.Cond)
			if c.Exact && c.Cond.Dynamic && c.From.Do != ir.Atomic && c.To.Do != ir.Atomic &&
				!slices.ContainsFunc(n.list, func(r Requirement) bool { return r.Node == apart }) {
				n.demand(n.g.High(apart), apartness(c))
			}
			if unprotected(c) { // as in z[i%3] *= w
				g, bytes := n.g, c.From.Bytes()
				others := g.Div(g.Sub(g.High(bytes), g.Op(plan.OpLow, bytes, bytes)), g.Const(2*c.From.Moved().Size()))
				n.demand(g.LE(g.Sub(a.Trips(loop), g.Const(1)), others), describe(c.From.Stmt)+" has an element for each iteration")
			}
		}
	}
}

func (n *nest) findFootprints() {
	a, loops := n.analyze()
	n.uses, n.trips = map[*ir.Mem]analysis.Footprint{}, nil
	for _, m := range n.f.Operands {
		n.uses[m] = a.Footprint(m, loops)
	}
	for _, loop := range loops {
		n.trips = append(n.trips, a.Trips(loop))
	}
}

func (n *nest) unrollBody() {
	n.body = unrollShort(n.body, &n.errs)
	if privateBytes(n.body) > 0 {
		n.body, _ = promote(n.f, n.body)
	}
	if list := nested(n.grid, simplify(n.body)); ir.Does(list, ir.Check) {
		n.body = bodyOf(hoistChecks(n.g, list, &requirements{}), n.grid)
	} else {
		n.body = bodyOf(list, n.grid)
	}
}

// bodyOf returns what is inside the loops of a grid, after a pass that may have dropped them as empty.
func bodyOf(list []*ir.Stmt, grid []*ir.Stmt) []*ir.Stmt {
	for _, loop := range grid {
		if len(list) == 0 {
			return nil
		}
		if len(list) != 1 || list[0].Var != loop.Var {
			panic("a pass has changed the parallel loops:\n" + ir.Format(list))
		}
		list = list[0].Body
	}
	return list
}

// iteration returns the number of the current iteration of the grid, in the order that Go runs them.
func (n *nest) iteration() *ir.Expr {
	key := n.grid[0].Var.Ref()
	for _, s := range n.grid[1:] {
		key = ir.Plus(ir.Times(key, ir.Minus(s.Args[1], s.Args[0])), ir.Minus(s.Var.Ref(), s.Args[0]))
	}
	return key
}
