package source

import (
	"go/ast"
	"go/types"
)

// Mentions is what a package's code suggests that its interfaces and function values may hold, in the order of the source.
type Mentions struct {
	// Types are the named types of its expressions, and the pointers to such.
	Types []types.Type
	// Asserted are the types in its assertions and type switches.
	Asserted []types.Type
	// Funcs are the literals, functions and method values that are not just called.
	Funcs []ast.Expr
}

// Mentions returns the package's mentions, finding them on first use.
func (p *Package) Mentions() *Mentions {
	p.mentioned.Do(func() {
		var nodes []ast.Node
		for _, file := range p.Files {
			nodes = append(nodes, file)
		}
		p.mentions = p.MentionsIn(nodes...)
	})
	return p.mentions
}

// MentionsIn returns the mentions of a part of the package.
func (p *Package) MentionsIn(nodes ...ast.Node) *Mentions {
	m, seen := &Mentions{}, map[[2]any]bool{}
	called, onlyCalled := map[ast.Expr]bool{}, map[*types.Var]bool{}
	for _, node := range nodes {
		for n := range ast.Preorder(node) {
			switch n := n.(type) {
			case *ast.CallExpr:
				called[ast.Unparen(n.Fun)] = true
			case *ast.SelectorExpr:
				called[n.Sel] = true // the selector as a whole is the mention
			case *ast.TypeAssertExpr:
				if n.Type != nil {
					m.Asserted = append(m.Asserted, p.Info.TypeOf(n.Type))
				}
			case *ast.TypeSwitchStmt:
				for _, c := range n.Body.List {
					for _, e := range c.(*ast.CaseClause).List {
						m.Asserted = append(m.Asserted, p.Info.TypeOf(e))
					}
				}
			}
			e, ok := n.(ast.Expr)
			if !ok {
				continue
			}
			if id, ok := e.(*ast.Ident); ok {
				if v, ok := p.Info.Defs[id].(*types.Var); ok && v.Kind() == types.LocalVar && p.Facts().Fixed(v) {
					onlyCalled[v] = true
				} else if v, ok := p.Info.Uses[id].(*types.Var); ok && !called[e] {
					delete(onlyCalled, v)
				}
			}
			if _, isLiteral := e.(*ast.FuncLit); !called[e] && (isLiteral || p.FuncNamed(e) != nil) {
				m.Funcs = append(m.Funcs, e)
			}
			m.addType(p.Info.TypeOf(e), seen)
		}
	}
	helpers, all := map[ast.Expr]bool{}, m.Funcs
	for v := range onlyCalled {
		helpers[p.Facts().Init[v]] = true
	}
	m.Funcs = nil
	for _, e := range all {
		if !helpers[e] {
			m.Funcs = append(m.Funcs, e)
		}
	}
	return m
}

func (m *Mentions) addType(t types.Type, seen map[[2]any]bool) {
	named, _ := types.Unalias(t).(*types.Named)
	pointer, isPointer := types.Unalias(t).(*types.Pointer)
	if isPointer {
		named, _ = types.Unalias(pointer.Elem()).(*types.Named)
	}
	if key := [2]any{named, isPointer}; named != nil && !seen[key] && named.TypeArgs().Len() == named.TypeParams().Len() {
		seen[key], m.Types = true, append(m.Types, t)
	}
}

// FuncNamed returns the function that e names, or the method of a method value; otherwise nil.
func (p *Package) FuncNamed(e ast.Expr) *types.Func {
	if sel, ok := e.(*ast.SelectorExpr); ok {
		if s := p.Info.Selections[sel]; s != nil && s.Kind() != types.MethodVal {
			return nil
		}
		e = sel.Sel
	}
	id, _ := e.(*ast.Ident)
	fn, _ := p.Info.Uses[id].(*types.Func)
	return fn
}

// Declaration returns the top-level declaration that holds a node.
func (p *Package) Declaration(n ast.Node) ast.Decl {
	for _, file := range p.Files {
		if file.FileStart <= n.Pos() && n.Pos() < file.FileEnd {
			for _, decl := range file.Decls {
				if Within(n.Pos(), decl) {
					return decl
				}
			}
		}
	}
	return nil
}
