package source

import (
	"errors"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
)

// A closure is a word for the code, followed by the captured variables in the order in which the literal first names them.
// The compiler copies a variable that has at most 128 bytes, whose address is not taken, and that is not assigned
// once it has been captured. For any other it keeps a pointer. Its optimisations can change which case applies, by
// dropping dead code or inlining another literal. So Captures answers only where they cannot.

// LargestCopied is the size of the largest variable that a closure holds itself.
const LargestCopied = 128

// A Capture is a variable of a closure.
type Capture struct {
	Var   *types.Var
	ByRef bool
}

// Within reports whether a position is in a node.
func Within(pos token.Pos, n ast.Node) bool { return n.Pos() <= pos && pos < n.End() }

// FreeVars returns the local variables that a literal names but does not declare, in order.
func (p *Package) FreeVars(lit *ast.FuncLit) (vars []*types.Var) {
	ast.Inspect(lit.Body, func(n ast.Node) bool {
		if id, ok := n.(*ast.Ident); ok {
			v, _ := p.Info.Uses[id].(*types.Var)
			if v != nil && !v.IsField() && v.Kind() != types.PackageVar && !Within(v.Pos(), lit) && !slices.Contains(vars, v) {
				vars = append(vars, v)
			}
		}
		e, _ := n.(ast.Expr)
		return p.Info.Types[e].Value == nil && !p.Info.Types[e].IsType()
	})
	return vars
}

// Captures returns how the compiler lays out the closures of a literal, or why that is not certain.
func (p *Package) Captures(lit *ast.FuncLit, sizeOf func(types.Type) int64) (list []Capture, err error) {
	vars, s := p.FreeVars(lit), surroundings{Package: p, lit: lit}
	if err := s.survey(p.Declaration(lit), len(vars) > 0); err != nil {
		return nil, err
	}
	for _, v := range vars {
		byRef, certain := true, true
		if sizeOf(v.Type()) <= LargestCopied {
			byRef, certain = s.byRef(v)
		}
		if !certain || byRef && s.launchMayCopy(v) {
			return nil, fmt.Errorf("it is not certain how the compiler keeps %s; capture a copy that is never assigned", v.Name())
		}
		list = append(list, Capture{v, byRef})
	}
	return list, nil
}

// surroundings are the parts of the declaration around a literal that bear on its closures.
type surroundings struct {
	*Package
	lit           *ast.FuncLit
	literals      []*ast.FuncLit
	loops, marked []ast.Stmt
	// unsure is what the compiler may drop, or moves into a literal of its own.
	unsure []ast.Node
	jumps  bool
}

func (s *surroundings) survey(decl ast.Decl, captures bool) error {
	if fn, ok := decl.(*ast.FuncDecl); ok {
		if sig := s.Info.Defs[fn.Name].Type().(*types.Signature); sig.TypeParams().Len()+sig.RecvTypeParams().Len() > 0 {
			return errors.New("it is in a generic function")
		}
	}
	for n := range ast.Preorder(decl) {
		switch n := n.(type) {
		case *ast.FuncLit:
			s.literals = append(s.literals, n)
		case *ast.BranchStmt:
			s.jumps = s.jumps || n.Tok == token.GOTO
		case *ast.ForStmt, *ast.RangeStmt:
			s.loops = append(s.loops, n.(ast.Stmt))
			if d := s.Directives.Loops[n.(ast.Stmt)]; d != nil && d.Work != nil {
				s.marked = append(s.marked, d.Stmt)
			}
		}
		s.unsure = append(s.unsure, s.unsureIn(n)...)
	}
	for _, n := range s.marked {
		if Within(n.Pos(), s.lit) {
			return errors.New("it holds a marked loop")
		}
	}
	for _, n := range s.unsure {
		if captures && Within(n.Pos(), s.lit) && slices.ContainsFunc(s.FreeVars(s.lit), func(v *types.Var) bool { return s.names(n, v) }) {
			return errors.New("it names a captured variable in dead code, or in a loop over a function")
		}
	}
	return nil
}

// unsureIn returns n, or the statements of it, if the compiler may drop or rearrange them.
func (s *surroundings) unsureIn(n ast.Node) (nodes []ast.Node) {
	var list []ast.Stmt
	unsure := false
	switch n := n.(type) {
	case *ast.IfStmt:
		unsure = s.mayFold(n.Cond)
	case *ast.ForStmt:
		unsure = s.mayFold(n.Cond)
	case *ast.BinaryExpr:
		unsure = (n.Op == token.LAND || n.Op == token.LOR) && s.mayFold(n)
	case *ast.SwitchStmt:
		unsure = s.mayFold(n.Tag) || n.Tag == nil && slices.ContainsFunc(n.Body.List, func(c ast.Stmt) bool {
			return slices.ContainsFunc(c.(*ast.CaseClause).List, s.mayFold)
		})
	case *ast.RangeStmt:
		unsure = s.isFunc(n.X) || n.Tok == token.ASSIGN
	case *ast.SelectStmt:
		unsure = true
	case *ast.BlockStmt:
		list = n.List
	case *ast.CaseClause:
		list = n.Body
	}
	if unsure {
		return []ast.Node{n}
	}
	if i := slices.IndexFunc(list, s.ends); i >= 0 {
		for _, dead := range list[i+1:] {
			nodes = append(nodes, dead)
		}
	}
	return nodes
}

func (s *surroundings) mayFold(e ast.Expr) bool {
	switch x := ast.Unparen(e).(type) {
	case *ast.BinaryExpr:
		if (x.Op == token.LAND || x.Op == token.LOR) && (s.mayFold(x.X) || s.mayFold(x.Y)) {
			return true
		}
	case *ast.UnaryExpr:
		return s.mayFold(x.X)
	}
	return s.Info.Types[e].Value != nil
}

// ends reports whether the compiler may take what follows a statement to be dead.
func (s *surroundings) ends(stmt ast.Stmt) bool {
	switch stmt := stmt.(type) {
	case *ast.ReturnStmt, *ast.BranchStmt:
		return true
	case *ast.ExprStmt:
		call, _ := ast.Unparen(stmt.X).(*ast.CallExpr)
		return call != nil && types.ExprString(ast.Unparen(call.Fun)) == "panic"
	case *ast.BlockStmt:
		return slices.ContainsFunc(stmt.List, s.ends)
	case *ast.LabeledStmt:
		return s.ends(stmt.Stmt)
	case *ast.IfStmt:
		then, otherwise := s.ends(stmt.Body), s.ends(stmt.Else)
		return then && otherwise || (then || otherwise) && s.mayFold(stmt.Cond)
	}
	return false
}

func (s *surroundings) names(n ast.Node, v *types.Var) bool {
	for n := range ast.Preorder(n) {
		if id, ok := n.(*ast.Ident); ok && s.Info.Uses[id] == v {
			return true
		}
	}
	return false
}

// launchMayCopy reports whether a marked loop of the same declaration may use v, in which case launch code names it too.
func (s *surroundings) launchMayCopy(v *types.Var) bool {
	return slices.ContainsFunc(s.marked, func(loop ast.Stmt) bool { return s.names(loop, v) }) ||
		len(s.marked) > 0 && slices.ContainsFunc(s.literals, func(lit *ast.FuncLit) bool { return !Within(lit.Pos(), s.lit) && s.names(lit, v) })
}

// byRef says how a small variable is captured.
func (s *surroundings) byRef(v *types.Var) (byRef, certain bool) {
	facts := s.Facts()
	_, declared := facts.Init[v]
	switch v.Type().Underlying().(type) {
	case *types.Struct, *types.Array, *types.Interface, *types.Signature: // launch code may take the address of these
		if _, isLiteral := facts.Init[v].(*ast.FuncLit); !isLiteral && s.launchMayCopy(v) {
			return false, false
		}
	}
	inLoopHeader := slices.ContainsFunc(s.loops, func(loop ast.Stmt) bool { return Within(v.Pos(), loop) && !Within(v.Pos(), Body(loop)) })
	switch writes := facts.Writes[v]; {
	case facts.Addressed[v], v.Kind() == types.ResultVar, declared && facts.IsLate(v), inLoopHeader && s.SharesLoopVariables(v.Pos()):
		return false, false
	case len(writes) == 0 && !inLoopHeader:
		return false, true
	case s.jumps || slices.ContainsFunc(s.unsure, func(n ast.Node) bool { return s.names(n, v) || Within(v.Pos(), n) }):
		return false, false
	case slices.ContainsFunc(s.literals, func(lit *ast.FuncLit) bool {
		return !Within(lit.Pos(), s.lit) && !Within(v.Pos(), lit) && lit.Pos() < s.lit.Pos() && s.names(lit, v)
	}):
		return false, false // another literal captures it first, unless that is inlined
	case slices.ContainsFunc(writes, func(pos token.Pos) bool { return pos > s.lit.Pos() && s.sameFunction(pos, v) }):
		return true, true
	case slices.ContainsFunc(writes, func(pos token.Pos) bool { return pos > s.lit.Pos() || s.assignsLiteral(pos) }):
		return false, false
	}
	// Assignments that come before count only if the literal is in a loop that the declaration is not in.
	deeper := slices.ContainsFunc(s.loops, func(loop ast.Stmt) bool {
		return Within(s.lit.Pos(), loop) && !Within(v.Pos(), Body(loop)) && !Within(v.Pos(), loop)
	})
	inHeader := slices.ContainsFunc(s.loops, func(loop ast.Stmt) bool { return Within(s.lit.Pos(), loop) && !Within(s.lit.Pos(), Body(loop)) })
	return false, !deeper && !inHeader
}

// sameFunction reports whether a position is directly in the literal, or in the function that declares v.
func (s *surroundings) sameFunction(pos token.Pos, v *types.Var) bool {
	return !slices.ContainsFunc(s.literals, func(lit *ast.FuncLit) bool { return lit != s.lit && Within(pos, lit) && !Within(v.Pos(), lit) })
}

// assignsLiteral reports whether the write at pos is part of the statement that evaluates the literal, and so follows it.
func (s *surroundings) assignsLiteral(pos token.Pos) bool {
	for n := range ast.Preorder(s.Declaration(s.lit)) {
		if a, ok := n.(*ast.AssignStmt); ok && Within(pos, a) && Within(s.lit.Pos(), a) && !slices.ContainsFunc(s.literals, func(lit *ast.FuncLit) bool {
			return Within(lit.Pos(), a) && Within(pos, lit)
		}) {
			return true
		}
	}
	return false
}

// Body returns the body of a for statement of either kind.
func Body(loop ast.Stmt) *ast.BlockStmt {
	if s, ok := loop.(*ast.ForStmt); ok {
		return s.Body
	}
	return loop.(*ast.RangeStmt).Body
}
