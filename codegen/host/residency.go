package host

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/nugo-gpu/nugo/internal/offload"
)

// Note [Residency]
//
// A function whose marked loops can follow one another, with nothing between
// them that may touch their slices, gets a launch.Scope. Its statements are
// walked with one bit of state: whether the device may hold slices. A launch sets
// the bit; a statement that may touch such memory (see footprint) gets a Sync
// before it, which clears the bit.
//
// Returns and panics need no analysis. The function defers a Sync at its start,
// and another after each defer of the user's, so a Sync always runs first.

// A residency is where a file's functions keep slices on the device, and where they bring them back.
type residency struct {
	scope string // the variable's name
	loops map[ast.Stmt]loopResidency

	functions []*ast.BlockStmt
	before    []token.Pos // of statements
	ends      []token.Pos // of statements and blocks, where a Sync follows
	defers    []*ast.DeferStmt
	operands  []ast.Expr // of conditions
}

type loopResidency struct {
	scoped      bool
	syncBefore  bool // evaluating the roots may touch resident memory
	syncResults bool // so may storing the results
}

func (w *writer) planResidency() *residency {
	r := &residency{scope: w.names.fresh("scope", nil), loops: map[ast.Stmt]loopResidency{}}
	marked := map[ast.Node]Loop{}
	for _, loop := range w.Loops {
		marked[loop.Stmt] = loop
	}
	var flows []*flow
	byBody := map[*ast.BlockStmt]*flow{}
	ast.PreorderStack(w.Syntax, nil, func(n ast.Node, stack []ast.Node) bool {
		loop, ok := marked[n]
		if !ok {
			return true
		}
		body, around := enclosing(w.Package.Info, stack)
		if body == nil {
			return false
		}
		if byBody[body] == nil {
			byBody[body] = &flow{
				footprint: newFootprint(w, stack[1]), body: body,
				marked: map[ast.Stmt]Loop{}, launches: map[ast.Node]bool{}, returns: map[ast.Stmt]bool{},
			}
			flows = append(flows, byBody[body])
		}
		f := byBody[body]
		f.marked[loop.Stmt] = loop
		f.add(loop.Unit)
		for _, n := range around {
			f.launches[n] = true
		}
		return false
	})
	for _, f := range flows {
		f.plan(r)
	}
	return r
}

// enclosing returns the body of the function at the top of stack, and the nodes
// inside it. It returns nil in the body of a range over a function, which is
// itself a function that the iterator calls.
func enclosing(info *types.Info, stack []ast.Node) (*ast.BlockStmt, []ast.Node) {
	for i, n := range slices.Backward(stack) {
		switch n := n.(type) {
		case *ast.FuncDecl:
			return n.Body, stack[i+1:]
		case *ast.FuncLit:
			return n.Body, stack[i+1:]
		case *ast.RangeStmt:
			switch info.TypeOf(n.X).Underlying().(type) {
			case *types.Signature, *types.Interface: // the latter is a type parameter, which may be a function
				if !isSequence(info.TypeOf(n.X)) {
					return nil, nil
				}
			}
		}
	}
	return nil, nil
}

func (r *residency) splice(w *writer) {
	sync := r.scope + ".Sync()"
	for _, body := range r.functions {
		w.edits.insert(body.Lbrace+1, "\nvar "+r.scope+" "+w.imports.launch("Scope")+"; "+w.mark(body.Rbrace)+"defer "+sync+";")
	}
	for _, stmt := range r.defers {
		w.edits.insert(stmt.End(), "; defer "+sync)
	}
	for _, pos := range r.ends {
		w.edits.insert(pos, "; "+sync+";")
	}
	for _, pos := range r.before {
		w.edits.insert(pos, sync+"; ")
	}
	for _, e := range r.operands {
		// A comparison, since its result suits any boolean type.
		synced := w.helper("sync", "func %s(s *"+w.imports.launch("Scope")+") int { s.Sync(); return 0 }")
		w.edits.insert(e.Pos(), "("+synced+"(&"+r.scope+") == 0 && (")
		w.edits.insert(e.End(), "))")
	}
}

// A flow walks one function. Each method takes the state before a statement, and returns the state after it.
type flow struct {
	*footprint
	body     *ast.BlockStmt
	marked   map[ast.Stmt]Loop
	launches map[ast.Node]bool // it contains a marked loop
	returns  map[ast.Stmt]bool // for a host loop: it can come round with slices on the device, if it starts without

	out   *residency
	pays  bool // some launch can find slices on the device
	loops []*hostLoop
}

// A hostLoop is an unmarked loop around the statement being walked.
type hostLoop struct {
	labels   []string
	mustSync bool // its header touches memory each time round
	resident bool // some path comes round with slices on the device
}

func (f *flow) plan(r *residency) {
	f.out = &residency{loops: map[ast.Stmt]loopResidency{}}
	if f.block(f.body.List, false); !f.pays || !f.plain {
		return
	}
	f.out = r
	f.block(f.body.List, false)
	r.functions = append(r.functions, f.body)
	ast.Inspect(f.body, func(n ast.Node) bool {
		if stmt, ok := n.(*ast.DeferStmt); ok {
			r.defers = append(r.defers, stmt)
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
	stmt := labelled
	for l, ok := stmt.(*ast.LabeledStmt); ok; l, ok = stmt.(*ast.LabeledStmt) {
		labels, stmt = append(labels, l.Label.Name), l.Stmt
	}
	if loop, ok := f.marked[stmt]; ok {
		return f.launch(loop, resident)
	}
	if resident && f.needsSync(stmt) {
		f.out.before, resident = append(f.out.before, labelled.Pos()), false
	}
	switch stmt := stmt.(type) {
	case *ast.BlockStmt:
		return f.block(stmt.List, resident)
	case *ast.IfStmt:
		return f.branches(stmt, resident)
	case *ast.SwitchStmt:
		f.clauses(stmt.Body, resident)
	case *ast.TypeSwitchStmt:
		f.clauses(stmt.Body, resident)
	case *ast.SelectStmt:
		f.clauses(stmt.Body, resident)
	case *ast.ForStmt:
		f.loop(stmt, stmt.Cond, stmt.Body, &hostLoop{labels: labels, mustSync: f.touches(stmt.Post)}, resident)
	case *ast.RangeStmt:
		f.loop(stmt, nil, stmt.Body, &hostLoop{labels: labels, mustSync: f.iterates(stmt)}, resident)
	case *ast.ReturnStmt:
		return false
	case *ast.BranchStmt:
		f.jump(stmt, labelled.Pos(), resident)
		return resident && stmt.Tok == token.FALLTHROUGH
	}
	return resident || f.launches[stmt] // which covers every break
}

// needsSync reports whether the device's slices must come back before a statement starts.
func (f *flow) needsSync(stmt ast.Stmt) bool {
	switch stmt := stmt.(type) {
	case *ast.BlockStmt:
		return false
	case *ast.IfStmt:
		return f.touches(stmt.Init) || stmt.Else != nil && f.needsSync(stmt.Else)
	case *ast.SwitchStmt:
		return f.touches(stmt.Init) || f.touches(stmt.Tag) || slices.ContainsFunc(stmt.Body.List, func(clause ast.Stmt) bool {
			return slices.ContainsFunc(clause.(*ast.CaseClause).List, func(e ast.Expr) bool { return f.touches(e) })
		})
	case *ast.TypeSwitchStmt:
		return f.touches(stmt.Init) || f.touches(stmt.Assign)
	case *ast.BranchStmt:
		return stmt.Tok == token.GOTO // so that a label has the state of the statement before it
	case *ast.ForStmt:
		if f.launches[stmt] {
			return f.touches(stmt.Init)
		}
	case *ast.RangeStmt:
		if f.launches[stmt] {
			return f.touches(stmt.X) || f.iterates(stmt)
		}
	}
	// For a loop without launches this is one Sync before it, and none to slow it down.
	return f.touches(stmt)
}

func (f *flow) launch(loop Loop, resident bool) bool {
	r := loopResidency{scoped: true, syncBefore: resident && f.evaluates(loop)}
	for _, root := range loop.Unit.Roots {
		r.syncResults = r.syncResults || root.Kind == offload.Result && f.variable(root.Var, root.Var.Type())
	}
	f.out.loops[loop.Stmt] = r
	f.pays = f.pays || resident && !r.syncBefore
	return !r.syncResults
}

func (f *flow) branches(stmt *ast.IfStmt, resident bool) bool {
	resident = f.condition(stmt.Cond, resident)
	after := f.block(stmt.Body.List, resident)
	switch other := stmt.Else.(type) {
	case *ast.IfStmt:
		resident = f.branches(other, resident)
	case *ast.BlockStmt:
		resident = f.block(other.List, resident)
	}
	return after || resident
}

// condition puts a Sync before the operands that need one, so that
// "t%100 == 0 && a[0] > 1" leaves the slices alone 99 times in 100.
func (f *flow) condition(cond ast.Expr, resident bool) bool {
	if !resident || !f.touches(cond) {
		return resident
	}
	if e, ok := ast.Unparen(cond).(*ast.BinaryExpr); ok && (e.Op == token.LAND || e.Op == token.LOR) {
		resident = f.condition(e.X, true)
		f.condition(e.Y, resident)
		return resident
	}
	f.out.operands = append(f.out.operands, cond)
	return false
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

func (f *flow) loop(stmt ast.Stmt, cond ast.Expr, body *ast.BlockStmt, l *hostLoop, resident bool) {
	f.loops = append(f.loops, l)
	defer func() { f.loops = f.loops[:len(f.loops)-1] }()
	if _, known := f.returns[stmt]; !known && f.launches[stmt] && !l.mustSync {
		out := f.out
		f.out = &residency{loops: map[ast.Stmt]loopResidency{}}
		f.returns[stmt] = f.block(body.List, false) || l.resident
		f.out = out
	}
	if f.block(body.List, f.condition(cond, resident || f.returns[stmt])) && l.mustSync {
		f.out.ends = append(f.out.ends, body.Rbrace)
	}
}

func (f *flow) jump(stmt *ast.BranchStmt, start token.Pos, resident bool) {
	if stmt.Tok != token.CONTINUE || !resident {
		return
	}
	for _, l := range slices.Backward(f.loops) {
		if stmt.Label == nil || slices.Contains(l.labels, stmt.Label.Name) {
			if l.resident = true; l.mustSync {
				f.out.before = append(f.out.before, start)
			}
			return
		}
	}
}
