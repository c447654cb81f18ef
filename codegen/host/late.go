package host

import (
	"cmp"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/nugo-gpu/nugo/codegen/host/effects"
	"github.com/nugo-gpu/nugo/internal/front/source"
	"github.com/nugo-gpu/nugo/internal/offload"
)

// Note [Late floats]
//
// A loop's float sum may stay on the device, and with it what the host computes from it: launch.Number has the code.
// This file finds the variables, parameters and results that such a value can reach, and shadows.go rewrites their uses.
// A variable qualifies only if every read and every assignment of it is in sight. Any other use of a late value waits for it.

// lateness is what may be late in one function.
type lateness struct {
	*flow
	all map[*effects.Func]*lateness

	fit    map[*types.Var]bool      // the variables that qualify
	opened map[*ast.CallExpr]*guard // the calls that are made with the scope open
	late   []*types.Var             // in the order of the source
	params int                      // how many of them are parameters
	gives  bool                     // its result
	grew   bool
}

func newLateness(f *flow) *lateness { return &lateness{flow: f, opened: map[*ast.CallExpr]*guard{}} }

// findLate fills in the lateness of these functions, which have been planned.
func findLate(flows []*flow) {
	all := map[*effects.Func]*lateness{}
	for _, f := range flows {
		f.lateness.all, all[f.fn] = all, f.lateness
		f.lateness.findFit()
	}
	for grew := true; grew; {
		for _, f := range flows {
			f.lateness.spread()
		}
		grew = false
		for _, l := range all {
			grew, l.grew = grew || l.grew, false
		}
	}
}

func (l *lateness) variable(e ast.Expr) *types.Var {
	id, _ := ast.Unparen(e).(*ast.Ident)
	v, _ := l.Package.Info.ObjectOf(id).(*types.Var)
	return v
}

// walk visits the function's own code, but not the insides of marked loops.
func (l *lateness) walk(visit func(n, parent ast.Node) bool) {
	ast.PreorderStack(l.fn.Body, nil, func(n ast.Node, stack []ast.Node) bool {
		if _, isFunc := n.(*ast.FuncLit); isFunc || len(stack) == 0 {
			return !isFunc
		}
		stmt, _ := n.(ast.Stmt)
		_, isMarked := l.marked[stmt]
		return visit(n, stack[len(stack)-1]) && !isMarked
	})
}

// An assigning is a statement that gives variables values.
type assigning struct {
	left, right []ast.Expr
	op          token.Token // ASSIGN for any that ignores the old value
}

func assigningOf(n ast.Node) (a assigning, ok bool) {
	switch n := n.(type) {
	case *ast.AssignStmt:
		if a = (assigning{n.Lhs, n.Rhs, n.Tok}); n.Tok == token.DEFINE {
			a.op = token.ASSIGN
		}
		return a, true
	case *ast.DeclStmt:
		if specs := n.Decl.(*ast.GenDecl).Specs; len(specs) == 1 {
			if spec, ok := specs[0].(*ast.ValueSpec); ok {
				for _, id := range spec.Names {
					a.left = append(a.left, id)
				}
				return assigning{a.left, spec.Values, token.ASSIGN}, true
			}
		}
	}
	return a, false
}

func (a assigning) isSingle() bool { return len(a.left) == 1 && len(a.right) == 1 }

// standsAlone reports whether another statement may be put after one, which has this parent.
func standsAlone(n, parent ast.Node) bool {
	switch parent := parent.(type) {
	case *ast.BlockStmt, *ast.CaseClause, *ast.LabeledStmt:
		return true
	case *ast.CommClause:
		return parent.Comm != n
	}
	return false
}

func (l *lateness) findFit() {
	l.fit = map[*types.Var]bool{}
	unfit := map[*types.Var]bool{}
	consider := func(v *types.Var) {
		if v != nil && v.Name() != "" && v.Name() != "_" && effects.IsFloat(v.Type()) && l.program.IsPrivate(l.fn, v) {
			l.fit[v] = true
		}
	}
	for v := range l.fn.Signature.Params().Variables() {
		consider(v)
	}
	result := l.result()
	consider(result)
	l.walk(func(n, parent ast.Node) bool {
		if a, ok := assigningOf(n); ok {
			for _, e := range a.left {
				v := l.variable(e)
				if id, _ := e.(*ast.Ident); v != nil && l.Package.Info.Defs[id] == v {
					consider(v)
				}
				_, isName := e.(*ast.Ident)
				unfit[v] = unfit[v] || !isName || !standsAlone(n, parent) || a.op != token.ASSIGN && !l.isArithmetic(binaryOf[a.op], e, a.right[0])
			}
		}
		switch n := n.(type) {
		case *ast.IncDecStmt:
			unfit[l.variable(n.X)] = true
		case *ast.RangeStmt:
			unfit[l.variable(n.Key)], unfit[l.variable(n.Value)] = true, true
		}
		if stmt, ok := n.(ast.Stmt); ok && l.marked[stmt].Loop != nil {
			l.findUnfitIn(l.marked[stmt], result, unfit)
		}
		return true
	})
	for v, is := range unfit {
		if is {
			delete(l.fit, v)
		}
	}
}

// result returns the function's only result, or nil.
func (l *lateness) result() *types.Var {
	if results := l.fn.Signature.Results(); results.Len() == 1 {
		return results.At(0)
	}
	return nil
}

// findUnfitIn notes the variables that a marked loop uses other than by name in its body.
func (l *lateness) findUnfitIn(loop Loop, result *types.Var, unfit map[*types.Var]bool) {
	var body *ast.BlockStmt
	switch stmt := loop.Stmt.(type) {
	case *ast.ForStmt:
		body = stmt.Body
	case *ast.RangeStmt:
		body = stmt.Body
	}
	for n := range ast.Preorder(loop.Stmt) {
		if id, ok := n.(*ast.Ident); ok && id.Pos() < body.Pos() {
			unfit[l.variable(id)] = true
		} else if r, ok := n.(*ast.ReturnStmt); ok && r.Results == nil {
			unfit[result] = true
		}
	}
	named := l.namedIn(loop)
	for _, root := range loop.Unit.Roots {
		unfit[root.Var] = unfit[root.Var] || !slices.Contains(named, root.Var) || root.Kind != source.Copied && root.Kind != source.Result
	}
	for v := range l.fit {
		unfit[v] = unfit[v] || strings.Contains(loop.Work.On+" "+loop.Work.Split, v.Name())
	}
}

// namedIn returns the variables from outside a marked loop that it names.
func (l *lateness) namedIn(loop Loop) (list []*types.Var) {
	for n := range ast.Preorder(loop.Stmt) {
		if id, ok := n.(*ast.Ident); ok {
			if v := l.variable(id); v != nil && !contains(loop.Stmt, v.Pos()) && !slices.Contains(list, v) {
				list = append(list, v)
			}
		}
	}
	return list
}

var binaryOf = map[token.Token]token.Token{token.ADD_ASSIGN: token.ADD, token.SUB_ASSIGN: token.SUB, token.MUL_ASSIGN: token.MUL, token.QUO_ASSIGN: token.QUO}

// isArithmetic reports whether launch.Both gives what x op y does. A sum of a product may be fused, which it would not be.
func (l *lateness) isArithmetic(op token.Token, x, y ast.Expr) bool {
	isProduct := func(e ast.Expr) bool {
		if minus, ok := ast.Unparen(e).(*ast.UnaryExpr); ok {
			e = minus.X
		}
		b, ok := ast.Unparen(e).(*ast.BinaryExpr)
		return ok && b.Op == token.MUL && l.Package.Info.Types[b].Value == nil
	}
	return op == token.MUL || op == token.QUO || (op == token.ADD || op == token.SUB) && !isProduct(x) && !isProduct(y)
}

func (l *lateness) mark(v *types.Var) {
	if l.fit[v] && !slices.Contains(l.late, v) {
		l.late, l.grew = append(l.late, v), true
		slices.SortFunc(l.late, func(a, b *types.Var) int { return cmp.Compare(a.Pos(), b.Pos()) })
		if v.Kind() == types.ParamVar {
			l.params++
		}
	}
}

// spread marks what late values are given to.
func (l *lateness) spread() {
	l.walk(func(n, _ ast.Node) bool {
		if a, ok := assigningOf(n); ok && a.isSingle() && l.isLate(a.right[0]) {
			l.mark(l.variable(a.left[0]))
		}
		switch n := n.(type) {
		case *ast.ReturnStmt:
			late := len(n.Results) == 1 && l.isLate(n.Results[0]) || n.Results == nil && slices.Contains(l.late, l.result())
			if late && !l.gives && l.joins && !l.dispatched && l.program.IsPrivate(l.fn, l.result()) && effects.IsFloat(l.result().Type()) {
				l.gives, l.grew = true, true
			}
		case *ast.CallExpr:
			for i, arg := range n.Args {
				if callee, param := l.parameter(n, i); callee != nil && l.isLate(arg) {
					callee.mark(param)
				}
			}
		case ast.Stmt:
			if loop := l.marked[n]; loop.Loop != nil && l.out.loops[n].scoped && !loop.Unit.InOrder() &&
				slices.ContainsFunc(loop.Unit.Instances, func(in *offload.Instance) bool { return in.Plan.Sums }) {
				for _, root := range loop.Unit.Roots {
					if root.Kind == source.Result {
						l.mark(root.Var)
					}
				}
			}
		}
		return true
	})
}

// callee returns the function that a call is known to reach with the scope open, and the call's guard.
func (l *lateness) callee(call *ast.CallExpr) (*lateness, *guard) {
	g := l.opened[call]
	if g == nil {
		return nil, nil
	}
	return l.all[g.Calls[slices.IndexFunc(g.Calls, func(c effects.Call) bool { return c.Expr == call })].Func], g
}

// parameter returns what a call's ith argument is given to, if it can be passed late.
func (l *lateness) parameter(call *ast.CallExpr, i int) (*lateness, *types.Var) {
	callee, _ := l.callee(call)
	if callee == nil || i >= callee.fn.Signature.Params().Len() || slices.ContainsFunc(call.Args[i+1:], l.mayCall) {
		return nil, nil
	}
	return callee, callee.fn.Signature.Params().At(i)
}

// mayCall reports whether e calls a function of the user's.
func (l *lateness) mayCall(e ast.Expr) bool {
	for n := range ast.Preorder(e) {
		if call, ok := n.(*ast.CallExpr); ok && !l.Package.Info.Types[call.Fun].IsType() && !l.Package.Info.Types[call.Fun].IsBuiltin() && !l.isSqrt(call) {
			return true
		}
	}
	return false
}

func (l *lateness) isSqrt(call *ast.CallExpr) bool {
	sel, _ := call.Fun.(*ast.SelectorExpr)
	if sel == nil {
		return false
	}
	fn, ok := l.Package.Info.Uses[sel.Sel].(*types.Func)
	return ok && fn.FullName() == "math.Sqrt"
}

// isLate reports whether e can be computed as a launch.Number, of which some part may be late.
func (l *lateness) isLate(e ast.Expr) bool {
	if t := l.Package.Info.TypeOf(e); t == nil || !effects.IsFloat(t) {
		return false
	}
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		return slices.Contains(l.late, l.variable(e))
	case *ast.UnaryExpr:
		return e.Op == token.SUB && l.isLate(e.X)
	case *ast.BinaryExpr:
		// Go reads memory after a statement's calls, and launch.Both would have it read before the later ones.
		keepsOrder := !l.mayCall(e) || !l.readsMemory(e)
		return l.isArithmetic(e.Op, e.X, e.Y) && keepsOrder && (l.isLate(e.X) || l.isLate(e.Y))
	case *ast.CallExpr:
		if l.Package.Info.Types[e.Fun].IsType() || l.isSqrt(e) {
			return l.isLate(e.Args[0])
		}
		callee, g := l.callee(e)
		return callee != nil && callee.gives && g.isAhead()
	}
	return false
}

// readsMemory reports whether e, outside its calls, reads anything that a call could change.
func (l *lateness) readsMemory(e ast.Expr) bool {
	if l.Package.Info.Types[e].Value != nil {
		return false
	}
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		return !l.program.IsPrivate(l.fn, l.variable(e))
	case *ast.UnaryExpr:
		return l.readsMemory(e.X)
	case *ast.BinaryExpr:
		return l.readsMemory(e.X) || l.readsMemory(e.Y)
	case *ast.CallExpr:
		if tv := l.Package.Info.Types[e.Fun]; tv.IsType() || tv.IsBuiltin() || l.isSqrt(e) {
			return slices.ContainsFunc(e.Args, l.readsMemory)
		}
		return false
	}
	return true
}
