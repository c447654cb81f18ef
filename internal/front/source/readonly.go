package source

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/types/typeutil"
)

// ReadOnly reports whether nothing can change the unexported variable v of p, or what it refers to:
// every mention leads to a plain read, perhaps by way of locals, parameters and results.
func ReadOnly(prog Program, p *Package, v *types.Var) bool {
	r := reader{Package: p, prog: prog, seen: map[types.Object]bool{}}
	if table, ok := v.Type().Underlying().(interface{ Elem() types.Type }); ok {
		r.flat = !HasPointers(table.Elem())
	}
	return len(p.Facts().Writes[v]) == 0 && r.onlyRead(v)
}

// A reader follows a table through one package.
type reader struct {
	*Package
	prog Program
	seen map[types.Object]bool
	flat bool // the table's elements hold no pointers, whatever generic code calls their type
}

// onlyRead reports whether no mention of a variable, or call of a function, can lead to a write.
func (r reader) onlyRead(obj types.Object) bool {
	if r.seen[obj] {
		return true
	}
	r.seen[obj] = true
	ok := true
	for _, file := range r.Files {
		if obj.Parent() != r.Types.Scope() && (obj.Pos() < file.FileStart || obj.Pos() > file.FileEnd) {
			continue
		}
		ast.PreorderStack(file, nil, func(n ast.Node, stack []ast.Node) bool {
			if id, isName := n.(*ast.Ident); isName && r.Info.Uses[id] == obj {
				if _, isFunc := obj.(*types.Func); !isFunc {
					ok = ok && r.reads(id, stack)
				} else {
					call, _ := stack[len(stack)-1].(*ast.CallExpr)
					ok = ok && call != nil && call.Fun == id && r.reads(call, stack[:len(stack)-1])
				}
			}
			return ok
		})
	}
	return ok
}

// reads reports whether the expression e, under the nodes of stack, cannot lead to a write.
func (r reader) reads(e ast.Expr, stack []ast.Node) bool {
	up := stack[:len(stack)-1]
	switch parent := stack[len(stack)-1].(type) {
	case *ast.ParenExpr, *ast.StarExpr:
		return r.reads(parent.(ast.Expr), up)
	case *ast.IndexExpr:
		return parent.X != e || r.reads(parent, up)
	case *ast.SliceExpr:
		return parent.X != e || r.reads(parent, up)
	case *ast.SelectorExpr:
		if fn, ok := r.Info.Uses[parent.Sel].(*types.Func); ok {
			return !HasPointers(fn.Signature().Recv().Type()) || r.parameter(fn, (*types.Signature).Recv)
		}
		return r.reads(parent, up)
	case *ast.UnaryExpr:
		return parent.Op != token.AND || r.reads(parent, up)
	case *ast.BinaryExpr:
		return true
	case *ast.IncDecStmt:
		return false
	case *ast.RangeStmt:
		return parent.X == e && (parent.Value == nil || r.flat || r.plain(parent.Value) || r.local(parent.Value))
	case *ast.AssignStmt:
		if slices.Contains(parent.Lhs, e) {
			_, whole := e.(*ast.Ident) // a local is given another table
			return whole
		}
		return r.plain(e) || len(parent.Lhs) == len(parent.Rhs) && r.local(parent.Lhs[slices.Index(parent.Rhs, e)])
	case *ast.ValueSpec:
		return r.plain(e) || len(parent.Names) == len(parent.Values) && r.local(parent.Names[slices.Index(parent.Values, e)])
	case *ast.CallExpr:
		return r.plain(e) || r.passes(parent, e)
	case *ast.ReturnStmt:
		return r.plain(e) || r.returns(stack)
	}
	return r.plain(e)
}

// plain reports whether a copy of e gives no way to the table.
func (r reader) plain(e ast.Expr) bool {
	t := r.Info.TypeOf(e)
	_, isElement := e.(*ast.IndexExpr)
	if t == nil || isElement && r.flat {
		return true
	}
	_, basic := t.Underlying().(*types.Basic)
	return basic && t.Underlying() != types.Typ[types.UnsafePointer] || !HasPointers(t)
}

// local reports whether target is a local variable that is only read.
func (r reader) local(target ast.Expr) bool {
	id, _ := target.(*ast.Ident)
	v, _ := r.Info.ObjectOf(id).(*types.Var)
	return v != nil && (v.Kind() == types.LocalVar || v.Kind() == types.ParamVar) && r.onlyRead(v)
}

// returns reports whether the callers of the function around a return statement only read its result.
func (r reader) returns(stack []ast.Node) bool {
	for _, n := range slices.Backward(stack) {
		switch n := n.(type) {
		case *ast.FuncLit:
			return false
		case *ast.FuncDecl:
			results := n.Type.Results.List
			return n.Recv == nil && !n.Name.IsExported() && len(results) == 1 && results[0].Names == nil && r.onlyRead(r.Info.Defs[n.Name])
		}
	}
	return false
}

// passes reports whether a call only reads what its argument e refers to.
func (r reader) passes(call *ast.CallExpr, e ast.Expr) bool {
	i := slices.Index(call.Args, e)
	switch fn := typeutil.Callee(r.Info, call).(type) {
	case *types.Builtin:
		return fn.Name() == "len" || fn.Name() == "cap" || fn.Name() == "copy" && i == 1 && r.flat
	case *types.Func:
		sig := fn.Signature()
		gathered := sig.Variadic() && !call.Ellipsis.IsValid() && i >= sig.Params().Len()-1
		sel, _ := ast.Unparen(call.Fun).(*ast.SelectorExpr)
		if s := r.Info.Selections[sel]; i < 0 || gathered || s != nil && s.Kind() == types.MethodExpr {
			return false
		}
		return r.parameter(fn, func(sig *types.Signature) *types.Var { return sig.Params().At(i) })
	}
	return false
}

// parameter reports whether a function, of any package, only reads the parameter or receiver that pick chooses.
func (r reader) parameter(fn *types.Func, pick func(*types.Signature) *types.Var) bool {
	if fn.Pkg() == nil {
		return false
	}
	if fn.Pkg().Path() != r.Types.Path() {
		var err error
		if r.Package, err = r.prog.Package(fn.Pkg().Path()); err != nil {
			return false
		}
	}
	decl := r.Facts().Funcs[FuncKey(fn)]
	return decl != nil && decl.Body != nil && r.onlyRead(pick(r.Info.Defs[decl.Name].(*types.Func).Signature()))
}
