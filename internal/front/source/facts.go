package source

import (
	"go/ast"
	"go/token"
	"go/types"
	"maps"
	"slices"
)

// Facts is what the syntax of a package says about its variables and functions.
type Facts struct {
	// Writes has the position of each assignment to a variable or a part of it, after its declaration.
	Writes map[*types.Var][]token.Pos
	// Addressed holds the variables of which a pointer or a slice is taken.
	Addressed map[*types.Var]bool
	// Init has the expression with which a variable is declared, or nil if that is with the zero value.
	Init map[*types.Var]ast.Expr
	// Late has the f in var f func(); f = g. That assignment counts as f's Init, and not as a write.
	Late map[*ast.Ident]*types.Var
	// Funcs has the declarations, by FuncKey.
	Funcs map[string]*ast.FuncDecl
	// Linked says that assembly or go:linkname may give variables their values.
	Linked bool
}

// Fixed reports whether v keeps the value that it is declared with.
func (f *Facts) Fixed(v *types.Var) bool { return len(f.Writes[v]) == 0 && !f.Addressed[v] }

// IsLate reports whether v gets its first value from an assignment; see Late.
func (f *Facts) IsLate(v *types.Var) bool {
	return slices.Contains(slices.Collect(maps.Values(f.Late)), v)
}

// FuncKey names a function within its package: "F", or "T.M" for a method.
func FuncKey(fn *types.Func) string {
	recv := fn.Signature().Recv()
	if recv == nil {
		return fn.Name()
	}
	t := types.Unalias(recv.Type())
	if p, ok := t.(*types.Pointer); ok {
		t = types.Unalias(p.Elem())
	}
	if named, ok := t.(*types.Named); ok {
		return named.Obj().Name() + "." + fn.Name()
	}
	return "." + fn.Name()
}

// Facts returns the package's facts, finding them on first use.
func (p *Package) Facts() *Facts {
	p.once.Do(func() {
		p.facts = &Facts{
			Writes: map[*types.Var][]token.Pos{}, Addressed: map[*types.Var]bool{},
			Init: map[*types.Var]ast.Expr{}, Late: map[*ast.Ident]*types.Var{}, Funcs: map[string]*ast.FuncDecl{},
		}
		for _, file := range p.Files {
			for n := range ast.Preorder(file) {
				p.note(n)
			}
		}
		for id, v := range p.facts.Late {
			if len(p.facts.Writes[v]) == 1 && !p.facts.Addressed[v] {
				delete(p.facts.Writes, v)
			} else {
				delete(p.facts.Late, id)
				delete(p.facts.Init, v)
			}
		}
	})
	return p.facts
}

func (p *Package) note(n ast.Node) {
	f := p.facts
	write := func(e ast.Expr) {
		if v := p.holder(e); v != nil {
			f.Writes[v] = append(f.Writes[v], e.Pos())
		}
	}
	define := func(lhs ast.Expr, value ast.Expr) {
		if id, ok := lhs.(*ast.Ident); ok {
			if v, ok := p.Info.Defs[id].(*types.Var); ok {
				f.Init[v] = value
			}
		}
	}
	switch n := n.(type) {
	case *ast.FuncDecl:
		if fn, ok := p.Info.Defs[n.Name].(*types.Func); ok {
			f.Funcs[FuncKey(fn)] = n
		}
		f.Linked = f.Linked || n.Body == nil
	case *ast.ImportSpec:
		f.Linked = f.Linked || n.Path.Value == `"unsafe"`
	case *ast.BlockStmt:
		p.noteLate(n.List)
	case *ast.CaseClause:
		p.noteLate(n.Body)
	case *ast.AssignStmt:
		for i, lhs := range n.Lhs {
			write(lhs)
			if len(n.Lhs) == len(n.Rhs) {
				define(lhs, n.Rhs[i])
			}
		}
	case *ast.ValueSpec:
		for i, name := range n.Names {
			if v, _ := p.Info.Defs[name].(*types.Var); len(n.Values) == 0 && f.Init[v] == nil { // noteLate has come first
				define(name, nil)
			} else if len(n.Values) == len(n.Names) {
				define(name, n.Values[i])
			}
		}
	case *ast.IncDecStmt:
		write(n.X)
	case *ast.RangeStmt:
		write(n.Key)
		write(n.Value)
	case *ast.UnaryExpr:
		if n.Op == token.AND {
			f.Addressed[p.holder(n.X)] = true
		}
	case *ast.SliceExpr:
		if p.mayBeArray(n.X) {
			f.Addressed[p.holder(n.X)] = true
		}
	case *ast.SelectorExpr:
		if sel := p.Info.Selections[n]; sel != nil && sel.Kind() == types.MethodVal && !throughPointer(sel) {
			if _, ok := sel.Obj().(*types.Func).Signature().Recv().Type().Underlying().(*types.Pointer); ok {
				f.Addressed[p.holder(n.X)] = true
			}
		}
	}
}

// noteLate finds the function variables that a list declares without a value, and then assigns before any use.
func (p *Package) noteLate(list []ast.Stmt) {
	unset := map[types.Object]bool{}
	for _, s := range list {
		if a, ok := s.(*ast.AssignStmt); ok && len(a.Lhs) == 1 {
			id, _ := a.Lhs[0].(*ast.Ident)
			if _, isLiteral := a.Rhs[0].(*ast.FuncLit); !isLiteral { // a literal that calls itself is refused as such
				p.forget(unset, a.Rhs[0])
			}
			if v, _ := p.Info.Uses[id].(*types.Var); unset[v] {
				p.facts.Late[id], p.facts.Init[v] = v, a.Rhs[0]
			}
		}
		p.forget(unset, s)
		if d, ok := s.(*ast.DeclStmt); ok {
			for _, spec := range d.Decl.(*ast.GenDecl).Specs {
				if spec, ok := spec.(*ast.ValueSpec); ok && len(spec.Values) == 0 && p.isFunc(spec.Type) {
					for _, name := range spec.Names {
						unset[p.Info.Defs[name]] = true
					}
				}
			}
		}
	}
}

// forget takes from a set the variables that n mentions, and all of them if n may jump.
func (p *Package) forget(set map[types.Object]bool, n ast.Node) {
	ast.Inspect(n, func(n ast.Node) bool {
		if id, ok := n.(*ast.Ident); ok {
			delete(set, p.Info.Uses[id])
		} else if b, ok := n.(*ast.BranchStmt); ok && b.Tok == token.GOTO {
			clear(set)
		}
		return len(set) > 0
	})
}

func (p *Package) isFunc(e ast.Expr) bool {
	t := p.Info.TypeOf(e)
	if t == nil {
		return false
	}
	_, ok := t.Underlying().(*types.Signature)
	return ok
}

// throughPointer reports whether a selection follows a pointer on the way to its field or receiver.
func throughPointer(sel *types.Selection) bool {
	t, index := sel.Recv(), sel.Index()
	for _, i := range index[:len(index)-1] {
		s, ok := t.Underlying().(*types.Struct)
		if !ok {
			return true
		}
		t = s.Field(i).Type()
	}
	_, ok := t.Underlying().(*types.Pointer)
	return ok
}

func (p *Package) mayBeArray(e ast.Expr) bool {
	t := p.Info.TypeOf(e)
	if t == nil {
		return false
	}
	if param, ok := types.Unalias(t).(*types.TypeParam); ok {
		terms, _ := Terms(param)
		for _, term := range terms {
			if _, ok := term.Underlying().(*types.Array); ok {
				return true
			}
		}
	}
	_, ok := t.Underlying().(*types.Array)
	return ok
}

// holder returns the variable whose own memory e names, or nil.
func (p *Package) holder(e ast.Expr) *types.Var {
	switch e := e.(type) {
	case *ast.Ident:
		v, _ := p.Info.Uses[e].(*types.Var)
		return v
	case *ast.ParenExpr:
		return p.holder(e.X)
	case *ast.SelectorExpr:
		if sel := p.Info.Selections[e]; sel != nil && !throughPointer(sel) {
			return p.holder(e.X)
		}
	case *ast.IndexExpr:
		if p.mayBeArray(e.X) {
			return p.holder(e.X)
		}
	}
	return nil
}
