package host

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/nugo-gpu/nugo/codegen/host/effects"
)

// A flow walks one function. Each method takes the state before a statement, and returns the state after it.
type flow struct {
	*File
	program *effects.Program
	fn      *effects.Func
	marked  map[ast.Stmt]Loop

	launches   map[ast.Node]bool // it contains a marked loop, or a call that may reach one
	comesRound map[ast.Stmt]bool // for a host loop: it can come round with slices on the device, if it starts without
	known      map[ast.Node]effects.Effects

	pays       bool           // some launch can find slices on the device
	calls      []effects.Call // those that are made with the scope open
	joins      bool           // it may be called with its caller's scope open
	dispatched bool           // and that through an interface

	lateness *lateness // of the walk under way

	out   *residency
	loops []*hostLoop
}

// A hostLoop is an unmarked loop around the statement being walked.
type hostLoop struct {
	labels   []string
	turn     effects.Effects // of its header, each time round
	over     *ast.RangeStmt  // if that reads an element of a slice
	resident bool            // some path comes round with slices on the device
}

// eachLaunch calls visit for each marked loop, with neither fn nor method, and for each call whose target is known.
func (f *flow) eachLaunch(visit func(stack []ast.Node, fn *effects.Func, method string)) {
	ast.PreorderStack(f.fn.Body, nil, func(n ast.Node, stack []ast.Node) bool {
		switch n := n.(type) {
		case *ast.FuncLit:
			return false
		case *ast.CallExpr:
			if fn, method := f.program.Callee(f.Package, n); fn != nil || method != "" {
				visit(append(stack, n), fn, method)
			}
		case ast.Stmt:
			if _, ok := f.marked[n]; ok {
				visit(stack, nil, "")
				return false
			}
		}
		return true
	})
}

// method returns the function's name, if it is a method whose receiver's type can be named.
func (f *flow) method() string {
	if decl, ok := f.fn.Node.(*ast.FuncDecl); ok && decl.Recv != nil && f.fn.Signature.RecvTypeParams().Len() == 0 {
		return decl.Name.Name
	}
	return ""
}

// try walks the function as if called with nothing on the device, to set pays and calls.
func (f *flow) try() {
	f.launches, f.comesRound, f.known = map[ast.Node]bool{}, map[ast.Stmt]bool{}, map[ast.Node]effects.Effects{}
	f.eachLaunch(func(stack []ast.Node, fn *effects.Func, method string) {
		if fn == nil && (method == "" || f.program.Methods[method]) || fn != nil && fn.Launches {
			for _, n := range stack {
				f.launches[n] = true
			}
		}
	})
	f.out, f.lateness = &residency{loops: map[ast.Stmt]loopResidency{}}, newLateness(f)
	f.block(f.fn.Body.List, false)
}

// plan adds the function to its file's residency.
func (f *flow) plan() {
	f.out, f.lateness = &f.residency, newLateness(f)
	ranges := len(f.out.ranges)
	f.block(f.fn.Body.List, f.joins)
	fn := function{body: f.fn.Body, shares: f.joins || len(f.calls) > 0, ranges: f.out.ranges[ranges:], lateness: f.lateness}
	for v := range f.fn.Signature.Results().Variables() {
		fn.syncsResults = fn.syncsResults || f.joins && f.program.MayReside(f.Package, v)
	}
	if f.dispatched {
		fn.receiver, fn.method = f.fn.Signature.Recv().Type(), f.method()
	}
	f.out.functions = append(f.out.functions, fn)
	ast.Inspect(f.fn.Body, func(n ast.Node) bool {
		if stmt, ok := n.(*ast.DeferStmt); ok {
			f.out.defers = append(f.out.defers, stmt)
		}
		_, isFunc := n.(*ast.FuncLit)
		return !isFunc
	})
}

func (f *flow) block(list []ast.Stmt, resident bool) bool {
	for _, stmt := range list {
		resident = f.stmt(stmt, resident)
	}
	return resident
}

func (f *flow) stmt(labelled ast.Stmt, resident bool) bool {
	var labels []string
	stmt, start := labelled, labelled.Pos()
	for l, ok := stmt.(*ast.LabeledStmt); ok; l, ok = stmt.(*ast.LabeledStmt) {
		labels, stmt = append(labels, l.Label.Name), l.Stmt
	}
	if loop, ok := f.marked[stmt]; ok {
		return f.launch(loop, resident)
	}
	if !resident && !f.launches[stmt] {
		return false
	}
	switch stmt := stmt.(type) {
	case *ast.BlockStmt:
		return f.block(stmt.List, resident)
	case *ast.IfStmt:
		return f.branches(stmt, f.before(start, f.of(stmt.Init), resident))
	case *ast.SwitchStmt:
		resident = f.before(start, f.ofSwitch(stmt), resident)
		f.clauses(stmt.Body, resident)
	case *ast.TypeSwitchStmt:
		resident = f.before(start, f.ofTypeSwitch(stmt), resident)
		f.clauses(stmt.Body, resident)
	case *ast.SelectStmt:
		resident = f.before(start, opaque, resident)
		f.clauses(stmt.Body, false)
	case *ast.ForStmt:
		if !f.launches[stmt] { // one guard before it, and none to slow it down
			return f.before(start, f.of(stmt), resident)
		}
		f.loop(stmt, stmt.Cond, stmt.Body, &hostLoop{labels: labels, turn: f.ofPost(stmt)}, f.before(start, f.of(stmt.Init), resident))
	case *ast.RangeStmt:
		if !f.launches[stmt] || effects.CallsBody(f.Package.Info.TypeOf(stmt.X)) {
			return f.before(start, f.of(stmt), resident)
		}
		f.ranges(stmt, labels, start, resident)
	case *ast.ReturnStmt:
		f.before(start, f.of(stmt), resident)
		return false
	case *ast.BranchStmt:
		f.jump(stmt, start, resident)
		return resident && stmt.Tok == token.FALLTHROUGH
	default:
		return f.simple(stmt, start, resident)
	}
	return resident || f.launches[stmt] // which covers every break
}

// before guards the statement at start.
func (f *flow) before(start token.Pos, e effects.Effects, resident bool) bool {
	g, resident := f.guard(start, e, resident)
	if g != nil {
		f.out.before = append(f.out.before, g)
	}
	return resident
}

// simple guards a statement that holds no others. A copy or clear is left to the runtime, which may do it on the device.
func (f *flow) simple(stmt ast.Stmt, start token.Pos, resident bool) bool {
	call := f.move(stmt)
	if call == nil {
		return f.before(start, f.of(stmt), resident)
	}
	if resident = f.before(start, f.ofArguments(stmt, call), resident); resident {
		f.out.moves = append(f.out.moves, call)
	}
	return resident
}

func (f *flow) launch(loop Loop, resident bool) bool {
	if loop.receives(f.Package.Info) { // other goroutines may look at each turn
		before, _ := f.guard(loop.Stmt.Pos(), opaque, resident)
		f.out.loops[loop.Stmt] = loopResidency{before: before}
		return false
	}
	r := loopResidency{scoped: true, syncResults: f.storesResident(loop)}
	r.before, resident = f.guard(loop.Stmt.Pos(), f.ofRoots(loop), resident)
	f.out.loops[loop.Stmt] = r
	f.pays = f.pays || resident
	return !r.syncResults
}

func (f *flow) branches(stmt *ast.IfStmt, resident bool) bool {
	resident = f.condition(stmt.Cond, resident)
	after := f.block(stmt.Body.List, resident)
	switch other := stmt.Else.(type) {
	case *ast.IfStmt:
		var g *guard
		if g, resident = f.guard(other.Pos(), f.of(other.Init), resident); g != nil {
			g.end = other.End()
			f.out.elses = append(f.out.elses, g)
		}
		resident = f.branches(other, resident)
	case *ast.BlockStmt:
		resident = f.block(other.List, resident)
	}
	return after || resident
}

// condition guards each operand by itself, so that "t%100 == 0 && done(a)" leaves the slices alone 99 times in 100.
func (f *flow) condition(cond ast.Expr, resident bool) bool {
	if cond == nil {
		return resident
	}
	if e, ok := ast.Unparen(cond).(*ast.BinaryExpr); ok && (e.Op == token.LAND || e.Op == token.LOR) {
		resident = f.condition(e.X, resident)
		return f.condition(e.Y, resident) || resident
	}
	g, resident := f.guard(cond.Pos(), f.of(cond), resident)
	if g != nil {
		g.end = cond.End()
		f.out.operands = append(f.out.operands, g)
	}
	return resident
}

func (f *flow) clauses(body *ast.BlockStmt, resident bool) {
	fallen := false
	for _, clause := range body.List {
		switch clause := clause.(type) {
		case *ast.CommClause:
			f.block(clause.Body, resident)
		case *ast.CaseClause:
			fallen = f.block(clause.Body, resident || fallen)
		}
	}
}

func (f *flow) ranges(stmt *ast.RangeStmt, labels []string, start token.Pos, resident bool) {
	l, first := &hostLoop{labels: labels}, f.of(stmt.X)
	l.turn.Lasts = stmt.Tok == token.ASSIGN
	first.Lasts = first.Lasts || l.turn.Lasts
	switch f.turns(stmt) {
	case anyMemory:
		l.turn, first = opaque, opaque
	case anElement:
		l.over, f.out.ranges = stmt, append(f.out.ranges, stmt)
	}
	f.loop(stmt, nil, stmt.Body, l, f.before(start, first, resident))
}

func (f *flow) loop(stmt ast.Stmt, cond ast.Expr, body *ast.BlockStmt, l *hostLoop, resident bool) {
	f.loops = append(f.loops, l)
	defer func() { f.loops = f.loops[:len(f.loops)-1] }()
	if _, known := f.comesRound[stmt]; !known && !l.turn.Opaque {
		// A trial walk, whose guards are thrown away.
		out := f.out
		f.out = &residency{loops: map[ast.Stmt]loopResidency{}}
		f.comesRound[stmt] = f.block(body.List, f.condition(cond, false)) || l.resident
		f.out = out
	}
	if f.block(body.List, f.condition(cond, resident || f.comesRound[stmt])) {
		if g := f.turn(l, body.Rbrace); g != nil {
			f.out.ends = append(f.out.ends, g)
		}
	}
}

// turn returns the guard for going round l from pos, with slices on the device.
func (f *flow) turn(l *hostLoop, pos token.Pos) *guard {
	if l.over != nil {
		return &guard{pos: pos, over: l.over, Effects: l.turn}
	}
	g, _ := f.guard(pos, l.turn, true)
	return g
}

func (f *flow) jump(stmt *ast.BranchStmt, start token.Pos, resident bool) {
	if stmt.Tok == token.GOTO { // so that a label has the state of the statement before it
		f.before(start, opaque, resident)
	}
	if stmt.Tok != token.CONTINUE || !resident {
		return
	}
	for _, l := range slices.Backward(f.loops) {
		if stmt.Label == nil || slices.Contains(l.labels, stmt.Label.Name) {
			l.resident = true
			if g := f.turn(l, start); g != nil {
				f.out.before = append(f.out.before, g)
			}
			return
		}
	}
}

// guard returns what must be done at pos, if anything, before code with these effects.
func (f *flow) guard(pos token.Pos, e effects.Effects, resident bool) (_ *guard, after bool) {
	if e.Opaque || slices.ContainsFunc(e.Accesses, func(a effects.Access) bool { return !f.canName(a.Root, pos) }) {
		if resident {
			return &guard{pos: pos, Effects: opaque}, false
		}
		return nil, false
	}
	if e.IsNone() || !resident && len(e.Calls) == 0 {
		return nil, resident
	}
	f.pays = f.pays || len(e.Calls) > 1 || len(e.Calls) > 0 && resident
	for _, call := range e.Calls {
		if !slices.Contains(f.calls, call) {
			f.calls = append(f.calls, call)
		}
	}
	g := &guard{pos: pos, Effects: e, addressed: map[*types.Var]bool{}}
	for _, call := range e.Calls {
		f.lateness.opened[call.Expr] = g
	}
	for _, a := range e.Accesses {
		g.addressed[a.Root] = f.program.MayReside(f.Package, a.Root)
	}
	return g, true
}

// canName reports whether generated code at pos can use v, without a function literal capturing more than it does.
func (f *flow) canName(v *types.Var, pos token.Pos) bool {
	if f.lookup(v.Name(), pos) != v {
		return false
	}
	if !f.isLocal(v) || contains(f.fn.Node, v.Pos()) {
		return true
	}
	for n := range ast.Preorder(f.fn.Body) {
		if id, ok := n.(*ast.Ident); ok && f.Package.Info.Uses[id] == v {
			return true
		}
	}
	return false
}
