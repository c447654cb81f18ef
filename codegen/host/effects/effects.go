// Package effects finds what host code does that matters to slices left on a device:
// which numbers in memory it reads and writes, and which functions with marked loops it calls.
//
// It names memory by paths from variables, as they are when the code starts, and never asks
// whether two paths meet: the runtime follows them, and settles that by address. Only numbers
// are ever on a device, so loading or storing a pointer, a slice or a map's entry is no access.
// When in doubt, code is opaque.
package effects

import (
	"go/ast"
	"go/token"
	"go/types"

	"github.com/nugo-gpu/nugo/internal/front/source"
)

// Effects are what a statement, or a part of one, may do.
type Effects struct {
	// Opaque says that it may touch anything, or let another goroutine do so. The rest then means nothing.
	Opaque bool
	Prints bool
	// Lasts says that what it does could be seen after an earlier loop's panic, which Go would have raised instead of running it.
	Lasts    bool
	Accesses []Access
	Calls    []Call
}

// IsNone reports whether the code can run whatever the device holds.
func (e *Effects) IsNone() bool {
	return !e.Opaque && !e.Prints && !e.Lasts && len(e.Accesses)+len(e.Calls) == 0
}

// An Access is a use of what is at the ends of a path, whose steps are those of launch.Scope.Reads.
type Access struct {
	Root    *types.Var
	Path    string
	Indices string // an expression for each [#], each after a comma
	Mode    Mode
	Method  string // for Dispatch
}

// A Mode is a kind of Access.
type Mode int

// The modes.
const (
	Read     Mode = iota
	Update        // read, or perhaps written
	Set           // certain to be overwritten
	Dispatch      // a method is called on it, which the runtime must recognise
)

// A Call is a call of a function that launches, or else of an interface's method that may.
type Call struct {
	Expr   *ast.CallExpr
	Func   *Func
	Method string
	// Followed says that the accesses may come after the call, which has one result.
	Followed bool
}

// A Func is a function or a function literal.
type Func struct {
	Package   *source.Package
	Node      ast.Node
	Signature *types.Signature
	Body      *ast.BlockStmt
	// Launches says that it has a marked loop, or calls a function that does. The user of this package sets it.
	Launches bool

	summary   *summary
	deferring *bool
}

// A Program is the functions whose bodies may be looked into.
type Program struct {
	// Load, if not nil, returns a package that from imports, or nil if it must not be looked into.
	Load func(from *source.Package, path string) *source.Package
	// Methods has the names of the methods that launch.
	Methods map[string]bool

	declared map[string]*Func
	byBody   map[*ast.BlockStmt]*Func
	added    map[string]bool // by path
	captured map[*types.Var]bool
	lent     map[*types.Var]bool
}

// NewProgram returns a program without functions.
func NewProgram() *Program {
	return &Program{
		Methods: map[string]bool{}, declared: map[string]*Func{}, byBody: map[*ast.BlockStmt]*Func{},
		added: map[string]bool{}, captured: map[*types.Var]bool{}, lent: map[*types.Var]bool{},
	}
}

// Add adds a file's functions, and returns them.
func (p *Program) Add(pkg *source.Package, file *ast.File) (funcs []*Func) {
	p.added[pkg.Types.Path()] = true
	for n := range ast.Preorder(file) {
		switch n := n.(type) {
		case *ast.FuncDecl:
			if fn, ok := pkg.Info.Defs[n.Name].(*types.Func); ok && n.Body != nil {
				f := &Func{Package: pkg, Node: n, Signature: fn.Signature(), Body: n.Body}
				funcs, p.declared[key(fn)], p.byBody[n.Body] = append(funcs, f), f, f
			}
		case *ast.FuncLit:
			f := &Func{Package: pkg, Node: n, Signature: pkg.Info.TypeOf(n).(*types.Signature), Body: n.Body}
			funcs, p.byBody[n.Body] = append(funcs, f), f
			for inner := range ast.Preorder(n.Body) {
				id, _ := inner.(*ast.Ident)
				if v, ok := pkg.Info.Uses[id].(*types.Var); ok && !within(n, v.Pos()) {
					p.captured[v] = true
				}
			}
		}
	}
	return funcs
}

// key names a function in every variant of its package.
func key(fn *types.Func) string { return fn.Pkg().Path() + " " + source.FuncKey(fn.Origin()) }

func within(n ast.Node, pos token.Pos) bool { return n.Pos() <= pos && pos < n.End() }

func isGlobal(v *types.Var) bool { return v.Pkg() != nil && v.Parent() == v.Pkg().Scope() }

// Lend says that a loop uses the variable's own memory.
func (p *Program) Lend(v *types.Var) { p.lent[v] = true }

// MayReside reports whether a variable of pkg, or one that pkg names, may itself be on a device.
func (p *Program) MayReside(pkg *source.Package, v *types.Var) bool {
	// Loops that are not part of the program may use a package's variable, unless it is a number that never changes.
	shared := isGlobal(v) && (v.Exported() || !isNumber(v.Type()) || !pkg.Facts().Fixed(v))
	return (shared || pkg.Facts().Addressed[v] || p.lent[v]) && HoldsNumbers(v.Type())
}

// IsPrivate reports whether v is a variable that only f's own statements can reach, by name, and that a panic in f ends.
func (p *Program) IsPrivate(f *Func, v *types.Var) bool {
	return v != nil && within(f.Node, v.Pos()) && v.Pkg() == f.Package.Types && !v.IsField() && !f.Package.Facts().Addressed[v] && !p.captured[v] && !p.lent[v] &&
		(v.Kind() != types.ResultVar || !f.defers())
}

// defers reports whether f has a defer statement, and so may recover from a panic.
func (f *Func) defers() bool {
	if f.deferring == nil {
		f.deferring = new(bool)
		ast.Inspect(f.Body, func(n ast.Node) bool {
			_, isDefer := n.(*ast.DeferStmt)
			_, isFunc := n.(*ast.FuncLit)
			*f.deferring = *f.deferring || isDefer
			return !isFunc
		})
	}
	return *f.deferring
}

// Callee returns the function that a call is known to reach, or the name of the interface's method that it calls.
func (p *Program) Callee(pkg *source.Package, call *ast.CallExpr) (f *Func, method string) {
	switch obj := object(pkg.Info, call).(type) {
	case *types.Var:
		if lit, ok := ast.Unparen(pkg.Facts().Init[obj]).(*ast.FuncLit); ok && pkg.Facts().Fixed(obj) && !isGlobal(obj) && !obj.IsField() {
			return p.byBody[lit.Body], ""
		}
	case *types.Func:
		if recv := obj.Signature().Recv(); recv != nil && types.IsInterface(recv.Type()) {
			return nil, obj.Name()
		}
		return p.declared[key(obj)], ""
	}
	if lit, ok := ast.Unparen(call.Fun).(*ast.FuncLit); ok {
		return p.byBody[lit.Body], ""
	}
	return nil, ""
}

// load is Callee for a package that has not been added yet. No function in such a package launches.
func (p *Program) load(from *source.Package, fn *types.Func) *Func {
	if path := fn.Pkg().Path(); p.Load != nil && !p.added[path] {
		p.added[path] = true
		if pkg := p.Load(from, path); pkg != nil {
			for _, file := range pkg.Files {
				p.Add(pkg, file)
			}
		}
	}
	return p.declared[key(fn)]
}

// function returns what a call calls, without type arguments.
func function(info *types.Info, call *ast.CallExpr) ast.Expr {
	switch fun := ast.Unparen(call.Fun).(type) {
	case *ast.IndexExpr:
		if info.Types[fun.Index].IsType() {
			return ast.Unparen(fun.X)
		}
	case *ast.IndexListExpr:
		return ast.Unparen(fun.X)
	}
	return ast.Unparen(call.Fun)
}

func object(info *types.Info, call *ast.CallExpr) types.Object {
	switch fun := function(info, call).(type) {
	case *ast.Ident:
		return info.Uses[fun]
	case *ast.SelectorExpr:
		return info.Uses[fun.Sel]
	}
	return nil
}

// Of returns the effects of some parts of a statement or expression of f. Variables that whole declares
// do not exist yet when it starts. A nil part is skipped. info, if not nil, has the types of the parts.
func (p *Program) Of(f *Func, info *types.Info, whole ast.Node, parts ...ast.Node) Effects {
	w := p.newWalker(f, whole)
	if info != nil {
		w.info = info
	}
	w.untilStable(func() {
		for _, part := range parts {
			w.node(part)
		}
	})
	return w.finish(parts)
}

// OfVariable returns the effects of reading or writing all of a variable.
func (p *Program) OfVariable(f *Func, v *types.Var, mode Mode) (e Effects) {
	if p.MayReside(f.Package, v) {
		e.Accesses = []Access{{Root: v, Mode: mode}}
	}
	return e
}

// Join adds the effects of other.
func (e *Effects) Join(other Effects) {
	e.Opaque, e.Prints, e.Lasts = e.Opaque || other.Opaque, e.Prints || other.Prints, e.Lasts || other.Lasts
	e.Accesses, e.Calls = union(e.Accesses, other.Accesses), union(e.Calls, other.Calls)
}
