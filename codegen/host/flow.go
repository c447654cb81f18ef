package host

import (
	"go/ast"
	"go/token"
	"slices"

	"github.com/nugo-gpu/nugo/internal/front/source"
)

// A flow walks one function. Each method takes the state before a statement, and returns the state after it.
type flow struct {
	*footprint
	results    *ast.FieldList // may be nil
	body       *ast.BlockStmt
	marked     map[ast.Stmt]Loop
	launches   map[ast.Node]bool // it contains a marked loop
	comesRound map[ast.Stmt]bool // for a host loop: it can come round with slices on the device, if it starts without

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

// plan adds the function to r, if a trial walk shows that a scope would save a copy.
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
		f.loop(stmt, stmt.Cond, stmt.Body, &hostLoop{labels: labels, mustSync: f.touches(stmt.Post) || f.declares(stmt.Init)}, resident)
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
	case *ast.ReturnStmt:
		if stmt.Results != nil && f.declares(f.results) {
			return true
		}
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
		r.syncResults = r.syncResults || root.Kind == source.Result && f.variable(root.Var, root.Var.Type())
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
	if _, known := f.comesRound[stmt]; !known && f.launches[stmt] && !l.mustSync {
		// A trial walk, whose Syncs are thrown away.
		out := f.out
		f.out = &residency{loops: map[ast.Stmt]loopResidency{}}
		f.comesRound[stmt] = f.block(body.List, false) || l.resident
		f.out = out
	}
	if f.block(body.List, f.condition(cond, resident || f.comesRound[stmt])) && l.mustSync {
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
