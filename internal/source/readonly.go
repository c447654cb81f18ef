package source

import (
	"go/ast"
	"go/token"
	"go/types"
)

// ReadOnly reports whether nothing in the package can change the unexported
// variable v, or what it refers to: every mention leads to a plain read, perhaps
// by way of locals and of the package's own functions.
func (p *Package) ReadOnly(v *types.Var) bool {
	return len(p.Facts().Writes[v]) == 0 && p.onlyRead(v, map[*types.Var]bool{})
}

func (p *Package) onlyRead(v *types.Var, seen map[*types.Var]bool) bool {
	if seen[v] {
		return true
	}
	seen[v] = true
	ok := true
	for _, file := range p.Files {
		if v.Kind() != types.PackageVar && (v.Pos() < file.FileStart || v.Pos() > file.FileEnd) {
			continue
		}
		ast.PreorderStack(file, nil, func(n ast.Node, stack []ast.Node) bool {
			if id, isName := n.(*ast.Ident); isName && p.Info.Uses[id] == v {
				ok = ok && p.reads(id, stack, seen)
			}
			return ok
		})
	}
	return ok
}

// reads reports whether the expression e, under the nodes of stack, cannot lead to a write.
func (p *Package) reads(e ast.Expr, stack []ast.Node, seen map[*types.Var]bool) bool {
	local := func(target ast.Expr) bool {
		id, _ := target.(*ast.Ident)
		v, _ := p.Info.ObjectOf(id).(*types.Var)
		return v != nil && v.Kind() == types.LocalVar && p.onlyRead(v, seen)
	}
	up := stack[:len(stack)-1]
	switch parent := stack[len(stack)-1].(type) {
	case *ast.ParenExpr, *ast.StarExpr:
		return p.reads(parent.(ast.Expr), up, seen)
	case *ast.IndexExpr:
		return parent.X != e || p.reads(parent, up, seen)
	case *ast.SliceExpr:
		return parent.X != e || p.reads(parent, up, seen)
	case *ast.SelectorExpr:
		if fn, ok := p.Info.Uses[parent.Sel].(*types.Func); ok {
			return !HasPointers(fn.Signature().Recv().Type())
		}
		return p.reads(parent, up, seen)
	case *ast.UnaryExpr:
		return parent.Op != token.AND || p.reads(parent, up, seen)
	case *ast.BinaryExpr:
		return true
	case *ast.IncDecStmt:
		return false
	case *ast.RangeStmt:
		return parent.X == e && (parent.Value == nil || p.plain(parent.Value) || local(parent.Value))
	case *ast.AssignStmt:
		for i, lhs := range parent.Lhs {
			if lhs == e {
				_, whole := e.(*ast.Ident) // a local is given another table
				return whole
			}
			if len(parent.Lhs) == len(parent.Rhs) && parent.Rhs[i] == e && !p.plain(e) {
				return local(lhs)
			}
		}
	case *ast.CallExpr:
		return p.plain(e) || p.passes(parent, e, seen)
	}
	return p.plain(e)
}

func (p *Package) plain(e ast.Expr) bool {
	t := p.Info.TypeOf(e)
	if t == nil {
		return true
	}
	_, basic := t.Underlying().(*types.Basic)
	return basic || !HasPointers(t)
}

// passes reports whether a call only reads what its argument e refers to.
func (p *Package) passes(call *ast.CallExpr, e ast.Expr, seen map[*types.Var]bool) bool {
	id, _ := call.Fun.(*ast.Ident)
	switch fn := p.Info.Uses[id].(type) {
	case *types.Builtin:
		return fn.Name() == "len" || fn.Name() == "cap" || fn.Name() == "copy" && call.Args[0] != e
	case *types.Func:
		sig := fn.Signature()
		for i, arg := range call.Args {
			if decl := p.Facts().Funcs[fn.Name()]; arg == e && fn.Pkg() == p.Types && decl.Body != nil && !sig.Variadic() {
				return p.onlyRead(sig.Params().At(i), seen)
			}
		}
	}
	return false
}

// HasPointers reports whether a value of type t is more than numbers and bools.
func HasPointers(t types.Type) bool {
	switch u := t.Underlying().(type) {
	case *types.Basic:
		return u.Info()&(types.IsBoolean|types.IsNumeric) == 0
	case *types.Array:
		return u.Len() > 0 && HasPointers(u.Elem())
	case *types.Struct:
		for f := range u.Fields() {
			if HasPointers(f.Type()) {
				return true
			}
		}
		return false
	}
	return true
}
