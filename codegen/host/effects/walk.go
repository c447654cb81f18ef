package effects

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"
)

// A walker follows some code, ignoring the order of its statements, until it learns no more.
type walker struct {
	*Program
	fn    *Func
	info  *types.Info
	whole ast.Node
	// summing says that whole is a function's body, whose callers cannot evaluate its indices.
	summing bool

	assigned map[*types.Var]origins
	stored   origins // of the pointers that are put anywhere but in a variable of fn's alone
	results  origins
	grew     bool
	// A new object has no origin. These say that one may have been stored: at all, and by a callee.
	stores, calleeStores bool

	Effects
	first, last token.Pos // of the accesses
}

// mostOrigins bounds the work, and the generated code, for one statement.
const mostOrigins = 32

func (p *Program) newWalker(f *Func, whole ast.Node) *walker {
	return &walker{Program: p, fn: f, info: f.Package.Info, whole: whole, assigned: map[*types.Var]origins{}, first: whole.End()}
}

func (w *walker) untilStable(walk func()) {
	const mostRounds = 16
	for round := 0; round == 0 || w.grew && !w.Opaque; round++ {
		w.grew, w.Opaque = false, round == mostRounds
		walk()
	}
}

func (w *walker) grow(to, more origins) origins {
	all := union(to, more)
	if len(all) > mostOrigins {
		w.Opaque = true
		return to
	}
	w.grew = w.grew || len(all) > len(to)
	return all
}

func (w *walker) store(list origins) { w.stored, w.stores = w.grow(w.stored, as(reached, list)), true }

// isOuter reports whether v exists when the code starts.
func (w *walker) isOuter(v *types.Var) bool {
	return isGlobal(v) || !within(w.whole, v.Pos())
}

// isLoose reports whether v may change other than by an assignment that names it here.
func (w *walker) isLoose(v *types.Var) bool {
	facts := w.fn.Package.Facts()
	return facts.Addressed[v] || isGlobal(v) || w.captured[v] && !facts.Fixed(v)
}

func (w *walker) variable(v *types.Var) origins {
	if w.isOuter(v) {
		return union(origins{{root: v}}, w.assigned[v])
	}
	return w.assigned[v]
}

// access records a use of the memory that comes from list.
func (w *walker) access(list origins, mode Mode, method string, at token.Pos) {
	for _, o := range list {
		a := Access{Root: o.root, Path: o.path, Indices: o.indices, Mode: mode, Method: method}
		switch {
		case o.root == nil || mode == Dispatch && o.kind != held:
			w.Opaque = true
			continue
		case o.kind == reached:
			a.Path += anything
		case mode != Dispatch && hops(o.path) == 0 && (!w.MayReside(w.fn.Package, o.root) || w.summing && within(w.fn.Node, o.root.Pos())):
			continue
		}
		w.Accesses, w.first, w.last = union(w.Accesses, []Access{a}), min(w.first, at), max(w.last, at)
	}
	w.Opaque = w.Opaque || len(w.Accesses) > mostOrigins
}

func (w *walker) node(n ast.Node) {
	switch n := n.(type) {
	case ast.Stmt:
		w.stmt(n)
	case ast.Expr:
		w.read(n)
	}
}

func (w *walker) stmts(list ...ast.Stmt) {
	for _, s := range list {
		w.stmt(s)
	}
}

func (w *walker) stmt(s ast.Stmt) {
	if w.Opaque {
		return
	}
	switch s := s.(type) {
	case nil, *ast.EmptyStmt:
	case *ast.ExprStmt:
		w.read(s.X)
	case *ast.IncDecStmt:
		w.write(s.X, nil)
	case *ast.AssignStmt:
		w.assign(s.Lhs, s.Rhs)
	case *ast.DeclStmt:
		for _, spec := range s.Decl.(*ast.GenDecl).Specs {
			if spec, ok := spec.(*ast.ValueSpec); ok && spec.Values != nil {
				var names []ast.Expr
				for _, id := range spec.Names {
					names = append(names, id)
				}
				w.assign(names, spec.Values)
			}
		}
	case *ast.ReturnStmt:
		w.returns(s)
	case *ast.BlockStmt:
		w.stmts(s.List...)
	case *ast.LabeledStmt:
		w.stmt(s.Stmt)
	case *ast.BranchStmt:
		// Where it leads, nobody would prepare for what comes next.
		w.Opaque = s.Label != nil && s.Tok != token.BREAK && !within(w.whole, w.info.Uses[s.Label].Pos())
	case *ast.IfStmt:
		w.read(s.Cond)
		w.stmts(s.Init, s.Body, s.Else)
	case *ast.ForStmt:
		w.Lasts = true // it may never end
		w.read(s.Cond)
		w.stmts(s.Init, s.Post, s.Body)
	case *ast.RangeStmt:
		w.ranges(s)
	case *ast.SwitchStmt:
		w.read(s.Tag)
		w.stmts(s.Init, s.Body)
	case *ast.TypeSwitchStmt:
		w.typeSwitch(s)
	case *ast.CaseClause:
		w.readAll(s.List)
		w.stmts(s.Body...)
	default: // go, defer, select and send
		w.Opaque = true
	}
}

func (w *walker) assign(left, right []ast.Expr) {
	if len(left) == len(right) {
		for i := range left {
			w.write(left[i], w.read(right[i]))
		}
		return
	}
	all := as(reached, w.read(right[0]))
	for _, e := range left {
		w.write(e, all)
	}
}

// write records that a value with these origins is assigned to e.
func (w *walker) write(e ast.Expr, value origins) {
	t := w.info.TypeOf(e)
	if t == nil {
		return
	}
	id, _ := ast.Unparen(e).(*ast.Ident)
	v, isVariable := w.info.ObjectOf(id).(*types.Var)
	w.Lasts = w.Lasts || (id == nil || isVariable && w.isOuter(v)) && !w.IsPrivate(w.fn, v)
	if isVariable && HoldsNumbers(t) && w.isOuter(v) {
		w.access(origins{{root: v}}, Update, "", e.Pos())
	} else if !isVariable && id == nil {
		if place := w.place(e); HoldsNumbers(t) && !w.isEntry(e) {
			w.access(place, Update, "", e.Pos())
		}
	}
	if !refers(t) {
		return
	}
	if isVariable {
		w.assigned[v] = w.grow(w.assigned[v], value)
	}
	if !isVariable || w.isLoose(v) {
		w.store(value)
	}
}

func (w *walker) returns(s *ast.ReturnStmt) {
	value, results := w.readAll(s.Results), w.fn.Signature.Results()
	w.Lasts = w.Lasts || w.fn.defers()
	for v := range results.Variables() {
		if s.Results == nil {
			value = union(value, w.loaded(v))
		} else if !w.summing {
			w.access(origins{{root: v}}, Update, "", s.Pos())
		}
	}
	if results.Len() > 1 {
		value = as(reached, value)
	}
	w.results = w.grow(w.results, value)
}

func (w *walker) ranges(s *ast.RangeStmt) {
	over, t := w.read(s.X), w.info.TypeOf(s.X)
	var key, value origins
	inMemory := false
	switch Core(t).(type) {
	case *types.Slice:
		value, inMemory = step(over, elements, ""), true
	case *types.Pointer:
		value, inMemory = step(step(over, pointee, ""), inArray, ""), true
	case *types.Array:
		value = step(over, inArray, "")
	case *types.Map:
		key, value = as(reached, over), as(reached, over)
	default:
		w.Opaque = w.Opaque || !isBasic(t)
	}
	if s.Key != nil {
		w.write(s.Key, union(key, w.stored))
	}
	if s.Value != nil {
		if elem := w.info.TypeOf(s.Value); inMemory && elem != nil && HoldsNumbers(elem) {
			w.access(value, Read, "", s.X.Pos())
		}
		w.write(s.Value, union(value, w.stored))
	}
	w.stmt(s.Body)
}

func (w *walker) typeSwitch(s *ast.TypeSwitchStmt) {
	w.stmt(s.Init)
	var value origins
	switch assign := s.Assign.(type) {
	case *ast.AssignStmt:
		value = w.read(ast.Unparen(assign.Rhs[0]).(*ast.TypeAssertExpr).X)
	case *ast.ExprStmt:
		w.read(ast.Unparen(assign.X).(*ast.TypeAssertExpr).X)
	}
	for _, clause := range s.Body.List {
		if v, ok := w.info.Implicits[clause].(*types.Var); ok {
			w.assigned[v] = w.grow(w.assigned[v], as(reached, value))
		}
		w.stmts(clause.(*ast.CaseClause).Body...)
	}
}

// finish settles what needs all of the walk.
func (w *walker) finish(parts []ast.Node) Effects {
	for i := range w.Calls {
		c := &w.Calls[i]
		c.Followed = len(w.Accesses) > 0 && (!within(c.Expr, w.first) || !within(c.Expr, w.last))
		w.Opaque = w.Opaque || c.Method != "" && (w.calleeStores || len(parts) > 1) // the receiver may become another
		_, several := w.info.TypeOf(c.Expr).(*types.Tuple)
		// The call may change any pointer in memory, and Go may load it before the call or after.
		w.Opaque = w.Opaque || c.Followed && (several || slices.ContainsFunc(w.Accesses, w.mayMove))
	}
	w.Opaque = w.Opaque || w.Prints && len(w.Calls) > 0
	if w.Opaque {
		return Effects{Opaque: true}
	}
	if s, ok := w.whole.(*ast.AssignStmt); ok && len(parts) == 1 && s.Tok == token.ASSIGN && len(s.Lhs) == 1 && len(w.Accesses) == 1 {
		// Nothing can keep x[i] = v from storing, if the runtime finds the element.
		a := &w.Accesses[0]
		isOne := strings.HasSuffix(a.Path, exactly) && !slices.ContainsFunc(steps(a.Path), func(s string) bool { return s[0] == '[' && s != exactly })
		if a.Mode == Update && isOne && isPath(s.Lhs[0]) && w.isCalm(s.Rhs[0], false) {
			a.Mode = Set
		}
	}
	all := slices.Clone(w.Accesses)
	w.Accesses = slices.DeleteFunc(w.Accesses, func(a Access) bool {
		updated := a
		updated.Mode = Update
		return a.Mode == Read && slices.Contains(all, updated)
	})
	return w.Effects
}

// mayMove reports whether a call could change which memory a path leads to.
func (w *walker) mayMove(a Access) bool {
	n := hops(a.Path)
	if a.Mode == Dispatch {
		n++
	}
	return n > 1 || n == 1 && w.isLoose(a.Root) || strings.HasSuffix(a.Path, anything)
}

// isPath reports whether e only selects, indexes and follows pointers, from a variable.
func isPath(e ast.Expr) bool {
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		return true
	case *ast.SelectorExpr:
		return isPath(e.X)
	case *ast.IndexExpr:
		return isPath(e.X)
	case *ast.StarExpr:
		return isPath(e.X)
	}
	return false
}
