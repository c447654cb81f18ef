package lift

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/nugo-gpu/nugo/annotate"
	"github.com/nugo-gpu/nugo/internal/diag"
	"github.com/nugo-gpu/nugo/internal/front/source"
	"github.com/nugo-gpu/nugo/internal/ir"
	"github.com/nugo-gpu/nugo/internal/plan"
)

// A captured number that the loop assigns, other than by a reduction that nothing reads, is a running value. An iteration
// keeps it in a variable, and hands that on at its end; so is the length of a captured slice that the loop appends to.
// Package order decides whether that can run in parallel. Code that leaves the loop is not lifted: the host will run it.

// ordering is what a lifter knows of a loop whose order may matter. The zero value, as for a kernel, allows none of it.
type ordering struct {
	loop *annotate.Loop
	// running has the names of the params that are running values. A run that adds to it must be repeated.
	running map[string]bool
	held    []*runningValue
	inBody  bool // the header has been lifted
}

type runningValue struct {
	param *ir.Param
	v     *ir.Var
	site  *ir.Site // of its first assignment
}

// InOrder is Loop for one whose order may matter. running names params that are known to be running values, and is added to.
func InOrder(prog source.Program, pkg *source.Package, loop *annotate.Loop, running map[string]bool) (*Unit, diag.List) {
	for {
		known := len(running)
		unit, errs := liftAll(prog, pkg, loop.Stmt.Pos(), func(l *lifter) {
			l.ordering = ordering{loop: loop, running: running}
			l.marked(loop)
			l.handOn()
		})
		if len(running) == known {
			return unit, errs
		}
	}
}

// handOn puts an iteration between the declarations of the running values and their hand-over.
func (l *lifter) handOn() {
	var before, after []*ir.Stmt
	for _, r := range l.ordering.held {
		before = append(before, &ir.Stmt{Do: ir.Decl, Var: r.v, Args: one(r.param.Var.Ref())})
		if r.site != nil {
			carry := &ir.Reduction{Op: ir.Const, Targets: []*ir.Param{r.param}}
			l.Func.Reductions = append(l.Func.Reductions, carry)
			after = append(after, &ir.Stmt{Do: ir.Reduce, Reduction: carry, Args: one(r.v.Ref()), Site: r.site})
		}
	}
	loop := l.Func.Body[0]
	l.Func.Body[0] = loop.WithBody(slices.Concat(before, loop.Body, after))
}

func (l *lifter) runningValue(p *ir.Param) *runningValue {
	i := slices.IndexFunc(l.ordering.held, func(r *runningValue) bool { return r.param == p })
	if i < 0 {
		i, l.ordering.held = len(l.ordering.held), append(l.ordering.held, &runningValue{param: p, v: ir.NewMutable(p.Name, p.Var.Type)})
	}
	return l.ordering.held[i]
}

// present returns the value that a param's variable has now.
func (l *lifter) present(p *ir.Param) *ir.Expr {
	if !l.ordering.inBody || !l.ordering.running[p.Name] {
		return p.Var.Ref()
	}
	if l.mirrors > 0 {
		l.fail(l.current, "the loop changes "+p.Name+", and may reach it through a pointer that is chosen at run time", "keep the pointer in a variable that is assigned once")
	}
	return l.Let(p.Name, l.runningValue(p).v.Ref())
}

// runs reports whether p is a captured number that is a running value, or a struct of such.
func (l *lifter) runs(p place) bool {
	if len(l.ordering.running) == 0 || !l.ordering.inBody {
		return false
	}
	numbers := numbersIn(p)
	return len(numbers) > 0 && !slices.ContainsFunc(numbers, func(n place) bool { return !l.ordering.running[l.scalarsAt(n)[0].Name] })
}

// letRun has the next run take some places for running values, as far as they are numbers. The caller goes on to fail.
func (l *lifter) letRun(places ...place) {
	for _, p := range places {
		for _, n := range numbersIn(p) {
			for _, param := range l.scalarsAt(n) {
				if l.ordering.inBody {
					l.ordering.running[param.Name] = true
				}
			}
		}
	}
}

// storeRunning assigns v to p, and reports whether p holds running values.
func (l *lifter) storeRunning(p place, v value) bool {
	if !l.runs(p) {
		return false
	}
	parts := l.pin("v", l.as(v, p.t)).flat()
	for _, n := range numbersIn(p) {
		for _, param := range l.scalarsAt(n) {
			l.change(n, param, parts[0])
			parts = parts[1:]
		}
	}
	return true
}

// change assigns to the running value of a param, which belongs to the variable at p.
func (l *lifter) change(p place, param *ir.Param, e *ir.Expr) {
	r := l.runningValue(param)
	if r.site == nil {
		r.site = l.site(l.current, p.host.name)
	}
	l.changes(p, param, r.site)
	l.Assign(r.v, e)
}

// changes has the launch hand back the variable at p, and refuses that if the loop's header reads it.
func (l *lifter) changes(p place, param *ir.Param, site *ir.Site) {
	if h := p.host; len(h.Steps) > 0 {
		l.share(h)
	} else if h.Root >= 0 && l.unit.Roots[h.Root].Kind == source.Copied {
		l.unit.Roots[h.Root].Kind = source.Result
	}
	if read := l.watched[param.Var]; read != nil {
		const remedy = "count in another variable"
		l.errs = append(l.errs, read.Error("the body changes "+param.Name+", which this bound or step reads", remedy))
		l.failAt(site, "this changes "+param.Name+", which the bound or step of the parallel loop reads", remedy)
	}
}

// appendShared lifts x = append(x, ...) for a captured x, and reports whether the assignment is of that kind.
// The runtime has made room by the time that the stores run.
func (l *lifter) appendShared(x, e ast.Expr) bool {
	call, _ := ast.Unparen(e).(*ast.CallExpr)
	if call == nil || !l.ordering.inBody || l.builtinName(call) != "append" {
		return false
	}
	p, first := l.shared(x), l.shared(call.Args[0])
	if p.host == nil || first.host == nil || p.host.key() != first.host.key() || source.HasPointers(elemOf(p.t)) || sizeOf(elemOf(p.t)) == 0 {
		return false
	}
	length := l.param(p.host, plan.Len, ir.I64)
	l.ordering.running[length.Name] = true
	l.hoist(call.Args[1:]...)
	p = l.place(x)
	args, site := l.values(call.Args[1:]), l.at(x)
	site.Appends = true
	list := l.load(p)
	end, count := list.length(), ir.Long(len(args))
	if call.Ellipsis.IsValid() {
		count = args[0].length()
		l.repeat(count, func(i *ir.Expr) { l.move(list.element(ir.Plus(end, i), site), args[0].element(i, l.at(call.Args[1]))) })
	} else {
		for i, v := range args {
			l.store(list.element(ir.Plus(end, ir.Long(i)), site), v)
		}
	}
	l.change(p, length, ir.Plus(end, count))
	return true
}

// untilLeaving returns the statements of a list that a device is to run, and a function that then hands the iteration to the
// host. That takes over from the last place where control might still stay in the loop.
func (l *lifter) untilLeaving(list []ast.Stmt) (_ []ast.Stmt, leave func()) {
	if l.ordering.loop == nil {
		return list, func() {}
	}
	if len(list) > 0 && source.Within(list[0].Pos(), bodyOf(l.ordering.loop.Stmt)) {
		l.ordering.inBody = true
	}
	at := slices.IndexFunc(list, l.leaves)
	if at < 0 || !l.ordering.inBody {
		return list, func() {}
	}
	site := l.site(list[at].Pos(), "")
	for at > 0 && !l.mayJump(list[at-1]) {
		at--
	}
	return list[:at], func() {
		if l.unreachable() {
			return
		}
		if l.Func.Leaves == nil {
			l.Func.Leaves = map[int]bool{}
		}
		l.Func.Leaves[len(l.Func.Checks)] = true
		l.require(ir.Truth(false), site, "the loop is left")
	}
}

// mayJump reports whether a statement may do anything but go on to the next or leave the marked loop.
func (l *lifter) mayJump(s ast.Stmt) (found bool) {
	ast.Inspect(s, func(n ast.Node) bool {
		switch n.(type) {
		case *ast.BranchStmt, *ast.LabeledStmt:
			found = true
		case *ast.ReturnStmt:
			found = found || l.frame.result != nil
		}
		_, isLiteral := n.(*ast.FuncLit)
		return !isLiteral
	})
	return found
}

// leaves reports whether a statement leaves the marked loop, or takes a path that only the host can and that ends it.
func (l *lifter) leaves(s ast.Stmt) bool {
	loop := l.ordering.loop
	switch s := s.(type) {
	case *ast.LabeledStmt:
		return l.leaves(s.Stmt)
	case *ast.BranchStmt:
		if l.frame.result != nil || s.Tok == token.FALLTHROUGH {
			return false
		} else if s.Label == nil {
			return s.Tok == token.BREAK && l.frame.inside[len(l.frame.inside)-1].exit == nil
		}
		target := l.info().Uses[s.Label].Pos()
		return !source.Within(target, loop.Stmt) && (s.Tok != token.CONTINUE || loop.Label == nil || loop.Label.Pos() != target)
	case *ast.ReturnStmt:
		return l.frame.result == nil || l.makesError(s.Results)
	case *ast.AssignStmt:
		return l.makesError(s.Rhs)
	case *ast.ExprStmt:
		call, _ := ast.Unparen(s.X).(*ast.CallExpr)
		return call != nil && l.endsProgram(call)
	}
	return false
}

// makesError reports whether one of some expressions formats an error, in a loop that has a way to end on it.
// In any other, the host would be left with all the later iterations.
func (l *lifter) makesError(list []ast.Expr) bool {
	return slices.ContainsFunc(list, func(e ast.Expr) bool {
		call, _ := ast.Unparen(e).(*ast.CallExpr)
		if call == nil {
			return false
		}
		name := calleeName(l.info(), call)
		return name == "fmt.Errorf" || name == "strconv.toError" || name == "errors.New" && l.info().Types[call.Args[0]].Value == nil
	}) && mayEnd(l.pkg.Info, bodyOf(l.ordering.loop.Stmt))
}

var fatalCalls = []string{"os.Exit", "log.Fatal", "log.Fatalf", "log.Fatalln", "log.Panic", "log.Panicf", "log.Panicln",
	"(*testing.common).Fatal", "(*testing.common).Fatalf"}

func calleeName(info *types.Info, call *ast.CallExpr) string {
	id, _ := ast.Unparen(call.Fun).(*ast.Ident)
	if sel, ok := ast.Unparen(call.Fun).(*ast.SelectorExpr); ok {
		id = sel.Sel
	}
	switch fn := info.Uses[id].(type) {
	case *types.Func:
		return fn.FullName()
	case *types.Builtin:
		return fn.Name()
	}
	return ""
}

// mayEnd reports whether the marked loop's own body has a statement that may end it.
func mayEnd(info *types.Info, body *ast.BlockStmt) (found bool) {
	ast.Inspect(body, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.ReturnStmt:
			found = true
		case *ast.BranchStmt:
			found = found || n.Tok == token.BREAK || n.Tok == token.GOTO
		case *ast.CallExpr:
			name := calleeName(info, n)
			found = found || name == "panic" || slices.Contains(fatalCalls, name)
		}
		_, isLiteral := n.(*ast.FuncLit)
		return !isLiteral
	})
	return found
}

// endsProgram reports whether a call never returns, and is not a panic that a device can raise.
func (l *lifter) endsProgram(call *ast.CallExpr) bool {
	if name := calleeName(l.info(), call); name != "panic" {
		return slices.Contains(fatalCalls, name)
	}
	errs := len(l.errs)
	raised := runtimePanics[types.ExprString(call.Args[0])] != "" || l.try(func() { l.panicValue(l.info(), ast.Unparen(call.Args[0])) })
	l.errs = l.errs[:errs]
	return !raised
}
