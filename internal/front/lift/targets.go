package lift

import (
	"fmt"
	"go/ast"
	"go/types"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/nugo-gpu/nugo/internal/diag"
	"github.com/nugo-gpu/nugo/internal/front/source"
	"github.com/nugo-gpu/nugo/internal/ir"
	"github.com/nugo-gpu/nugo/internal/plan"
)

// Which types and functions can reach a loop from outside is only guessed, from the code around it. That is safe,
// since a launch sees what there is, and leaves to the original loop anything that was not guessed.

// A target is a type that an interface may hold, or a function.
type target struct {
	key, name string
	t         types.Type // the type, or the function's
	// fn is the function without what its closure holds. A function that a variable cannot hold has only lost set.
	fn   *closure
	lost bool
	// env is the type of the closure, if it holds anything: a word, then a receiver or vars.
	env  types.Type
	vars []source.Capture

	dynamic plan.Dynamic // how the runtime knows it, if it may come from outside
	why     diag.List    // it cannot
	made    bool         // by the loop itself
}

// A hint is the expression that a captured variable was declared with.
type hint struct {
	pkg  *source.Package
	init ast.Expr
	// deep says that the variable belongs to a package, and that the hint also serves for what it leads to.
	deep bool
}

func (l *lifter) typeTarget(t types.Type) *target {
	l.exactly(t)
	return &target{key: typeKey(t), name: l.typeName(t), t: t, dynamic: plan.Dynamic{Names: l.spellings(t), Size: sizeOf(pointee(t))}}
}

// implements is types.Implements, for types from packages that were checked apart.
func implements(t, iface types.Type) bool {
	for m := range iface.Underlying().(*types.Interface).Methods() {
		found, _, _ := types.LookupFieldOrMethod(t, false, m.Pkg(), m.Name())
		if fn, ok := found.(*types.Func); !ok || fn.Signature().TypeParams().Len() > 0 || !sameType(fn.Type(), m.Type()) {
			return false
		}
	}
	return true
}

// fits reports whether a value of type t, an interface or a function's, may hold k.
func (k *target) fits(t types.Type) bool {
	if isFunc(t) {
		return (k.fn != nil || k.lost) && sameType(k.t.Underlying(), t.Underlying())
	}
	return k.fn == nil && !k.lost && implements(k.t, t)
}

// foreseen returns what a value of type t from outside the loop is likely to hold, and whether that is nearly certain.
// owner, unless nil, is the type of the object that the value is part of.
func (l *lifter) foreseen(t, owner types.Type, h *hint) (list []*target, sure bool) {
	add := func(k *target) {
		if k != nil && k.dynamic.Names != nil && k.fits(t) && !slices.ContainsFunc(list, func(o *target) bool { return o.key == k.key }) {
			list = append(list, k)
		}
	}
	from := func(pkg *source.Package, m *source.Mentions) {
		if !isFunc(t) {
			l.typesIn(pkg, m, t, add)
			return
		}
		for _, e := range m.Funcs {
			if sameType(pkg.Info.TypeOf(e).Underlying(), t.Underlying()) && (l.loopStmt == nil || !source.Within(e.Pos(), l.loopStmt)) {
				add(l.funcTarget(pkg, e))
			}
		}
	}
	switch {
	case h == nil:
	case h.deep:
		from(h.pkg, h.pkg.MentionsIn(h.reach()...))
	case isFunc(t):
		add(l.funcTarget(h.pkg, ast.Unparen(h.init)))
	case !types.IsInterface(h.pkg.Info.TypeOf(h.init)) && shapeOf(h.pkg.Info.TypeOf(h.init)) != opaqueShape:
		add(l.typeTarget(types.Default(h.pkg.Info.TypeOf(h.init))))
	}
	if len(list) > 0 {
		return list, true
	}
	for _, pkg := range l.neighbours(t, owner) {
		from(pkg, pkg.Mentions())
	}
	return list[:min(len(list), maxTargets)], false
}

// reach returns a hint's expression, and the functions of its package that it calls.
func (h *hint) reach() []ast.Node {
	nodes := []ast.Node{h.init}
	for i := 0; i < len(nodes); i++ {
		for n := range ast.Preorder(nodes[i]) {
			if call, ok := n.(*ast.CallExpr); ok {
				if fn := h.pkg.FuncNamed(call.Fun); fn != nil && fn.Pkg() == h.pkg.Types {
					if decl := h.pkg.Facts().Funcs[source.FuncKey(fn)]; decl != nil && !slices.Contains(nodes, ast.Node(decl)) {
						nodes = append(nodes, decl)
					}
				}
			}
		}
	}
	return nodes
}

func (l *lifter) typesIn(pkg *source.Package, m *source.Mentions, iface types.Type, add func(*target)) {
	list := m.Types
	if iface.Underlying().(*types.Interface).Empty() { // only an assertion can tell what it holds
		if list = nil; !pkg.Standard {
			list = slices.Clone(m.Asserted)
		}
		for _, t := range m.Types {
			if slices.ContainsFunc(list, func(a types.Type) bool {
				u, ok := a.Underlying().(*types.Interface)
				return ok && !u.Empty() && implements(t, a)
			}) {
				list = append(list, t)
			}
		}
	}
	for _, t := range list {
		if !types.IsInterface(pointee(t)) && !isUntypedNil(value{t: t}) && l.spellings(t) != nil && implements(t, iface) && !isShadowed(t, m) {
			add(l.typeTarget(t))
		}
	}
}

// isShadowed reports whether a function declares a type with the name of one in t, since a name has no mark of that.
func isShadowed(t types.Type, m *source.Mentions) bool {
	switch t := types.Unalias(t).(type) {
	case *types.Named:
		return slices.ContainsFunc(m.Types, func(o types.Type) bool {
			local, _ := types.Unalias(o).(*types.Named)
			return local != nil && local.Obj().Name() == t.Obj().Name() && local.Obj().Pkg() != nil && !isGlobal(local.Obj()) &&
				t.Obj().Pkg() != nil && local.Obj().Pkg().Path() == t.Obj().Pkg().Path()
		}) || slices.ContainsFunc(slices.Collect(t.TypeArgs().Types()), func(arg types.Type) bool { return isShadowed(arg, m) })
	case interface{ Elem() types.Type }:
		return isShadowed(t.Elem(), m)
	}
	return false
}

// neighbours returns the packages from which values of type t are likely to come.
func (l *lifter) neighbours(t, owner types.Type) []*source.Package {
	list, home := []*source.Package{l.pkg}, ""
	add := func(path string) {
		if pkg, err := l.prog.Package(path); err == nil && !slices.Contains(list, pkg) {
			list = append(list, pkg)
		}
	}
	add(l.frame.pkg.Types.Path())
	if named, ok := types.Unalias(owner).(*types.Named); ok && named.Obj().Pkg() != nil {
		add(named.Obj().Pkg().Path())
	}
	if named, ok := types.Unalias(t).(*types.Named); ok && named.Obj().Pkg() != nil {
		home = named.Obj().Pkg().Path()
		add(home)
	}
	for _, p := range l.pkg.Types.Imports() {
		first, _, _ := strings.Cut(p.Path(), "/")
		knowsIt := strings.Contains(first, ".") && slices.ContainsFunc(p.Imports(), func(q *types.Package) bool { return q.Path() == home })
		if knowsIt || isOwn(p, l.pkg.Types) {
			add(p.Path())
		}
	}
	for _, importer := range l.pkg.Importers {
		list = append(list, importer.Package)
	}
	return list
}

// funcTarget returns the target for a literal, a function or a method value outside the loop, or nil.
func (l *lifter) funcTarget(pkg *source.Package, e ast.Expr) *target {
	if lit, ok := e.(*ast.FuncLit); ok {
		return l.literalTarget(pkg, lit)
	}
	fn := pkg.FuncNamed(e)
	if fn == nil || fn.Pkg() == nil || fn.Origin().Signature().TypeParams().Len()+fn.Origin().Signature().RecvTypeParams().Len() > 0 {
		return nil
	}
	k, symbol := &target{t: pkg.Info.TypeOf(e), name: fn.Pkg().Name() + "." + source.FuncKey(fn), fn: &closure{fn: fn}}, fn.Name()
	if recv := fn.Signature().Recv(); recv != nil {
		named, ok := types.Unalias(pointee(recv.Type())).(*types.Named)
		if !ok || types.IsInterface(named) {
			return nil
		}
		if symbol = named.Obj().Name(); hasPointerReceiver(fn) {
			symbol = "(*" + symbol + ")"
		}
		symbol, k.env = symbol+"."+fn.Name()+"-fm", closureType(recv.Type())
	}
	k.dynamic.Names = l.symbols(fn.Pkg(), symbol)
	k.key = fmt.Sprint(k.dynamic.Names)
	return k
}

func (l *lifter) literalTarget(pkg *source.Package, lit *ast.FuncLit) *target {
	at, around := l.prog.FileSet().Position(lit.Pos()), "init"
	k := &target{key: at.String(), name: "the function at " + l.where(lit.Pos()), t: pkg.Info.TypeOf(lit),
		fn: &closure{lit: lit, frame: newFrame(pkg, nil, nil)}}
	decl := pkg.Declaration(lit)
	if fn, ok := decl.(*ast.FuncDecl); ok {
		around = source.FuncKey(pkg.Info.Defs[fn.Name].(*types.Func))
	}
	k.dynamic = plan.Dynamic{Names: l.symbols(pkg.Types, ""), Around: around, File: path.Join(pkg.Folder, filepath.Base(at.Filename)), Line: at.Line,
		Program: pkg.Types.Name() == "main"}
	var err error
	if k.vars, err = pkg.Captures(lit, sizeOf); err != nil {
		k.why.Add(lit.Pos(), "this function cannot be read from its closure: "+err.Error(), "pass what it needs in a struct with a method")
	}
	for n := range ast.Preorder(decl) {
		if other, ok := n.(*ast.FuncLit); ok && other != lit && l.prog.FileSet().Position(other.Pos()).Line == at.Line && sameType(pkg.Info.TypeOf(other), k.t) {
			k.why.Add(lit.Pos(), "a launch cannot tell this function from another on the same line", "give each a line of its own")
		}
	}
	k.env = l.environment(k.vars)
	return k
}

// environment returns the type of a closure with some variables, or nil if there are none.
func (l *lifter) environment(vars []source.Capture) types.Type {
	var fields []types.Type
	for _, c := range vars {
		if t := l.concrete(c.Var.Type()); c.ByRef {
			fields = append(fields, types.NewPointer(t))
		} else {
			fields = append(fields, t)
		}
	}
	if fields == nil {
		return nil
	}
	return closureType(fields...)
}

func closureType(held ...types.Type) types.Type {
	fields := []*types.Var{types.NewField(0, nil, "Code", types.Typ[types.Uintptr], false)}
	for i, t := range held {
		fields = append(fields, types.NewField(0, nil, fmt.Sprint("X", i), t, false))
	}
	return types.NewStruct(fields, nil)
}

// enrol returns the number of a target, from 1, and the target as the run knows it.
func (l *lifter) enrol(k *target) (int, *target) {
	i := slices.IndexFunc(l.targets, func(o *target) bool { return o.key == k.key })
	if i < 0 {
		i, l.targets = len(l.targets), append(l.targets, k)
	} else if k.made && !l.targets[i].made {
		l.targets[i] = k
	}
	return i + 1, l.targets[i]
}

// A question is a use of everything that a value of some type may hold.
type question struct {
	t       types.Type
	id      *ir.Expr
	answers int
}

// possible returns what a dynamic value may hold.
func (l *lifter) possible(v value) []*target {
	if v.cases != nil {
		return v.cases
	}
	list := l.fitting(v.t)
	l.questions = append(l.questions, question{v.t, v.id(), len(list)})
	return list
}

func (l *lifter) fitting(t types.Type) []*target {
	return slices.DeleteFunc(slices.Clone(l.targets), func(k *target) bool { return !k.fits(t) || !k.made && l.excluded[k.key] != nil })
}

// matters reports whether the loop may look at what a value of type t holds, beyond whether that is nil.
func (l *lifter) matters(t types.Type) bool {
	return slices.ContainsFunc(l.questions, func(q question) bool {
		return sameType(q.t.Underlying(), t.Underlying()) || l.converted[typeKey(t.Underlying())]
	})
}

// noteNewTargets asks for another run if a target turned up after it was needed.
func (l *lifter) noteNewTargets() {
	l.again = l.again || slices.ContainsFunc(l.questions, func(q question) bool { return len(l.fitting(q.t)) != q.answers })
}

// exclude keeps a target out of the graph, because of some errors. It reports false if that does not help.
func (l *lifter) exclude(k *target, errs diag.List) bool {
	if k == nil || k.dynamic.Names == nil || l.excluded[k.key] != nil || len(errs) == 0 {
		return false
	}
	l.excluded[k.key], l.again = slices.Clone(errs), true
	return true
}
