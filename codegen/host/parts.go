package host

import (
	"go/ast"
	"go/parser"
	"go/types"
	"slices"
	"strconv"

	"github.com/nugo-gpu/nugo/codegen/host/effects"
	"github.com/nugo-gpu/nugo/internal/front/source"
)

// This file finds the effects of those parts of statements that are guarded together.

var opaque = effects.Effects{Opaque: true}

// of returns the effects of n, which may be nil.
func (f *flow) of(n ast.Node) effects.Effects {
	if n == nil {
		return effects.Effects{}
	}
	return f.ofParts(n, n)
}

func (f *flow) ofParts(whole ast.Node, parts ...ast.Node) effects.Effects {
	e, ok := f.known[whole]
	if !ok {
		e = f.program.Of(f.fn, nil, whole, slices.DeleteFunc(parts, func(n ast.Node) bool { return n == nil })...)
		f.known[whole] = e
	}
	return e
}

func (f *flow) ofSwitch(stmt *ast.SwitchStmt) effects.Effects {
	parts := []ast.Node{stmt.Init, stmt.Tag}
	for _, clause := range stmt.Body.List {
		for _, e := range clause.(*ast.CaseClause).List {
			if f.Package.Info.Types[e].Value == nil {
				parts = append(parts, e)
			}
		}
	}
	return f.ofParts(stmt, parts...)
}

func (f *flow) ofTypeSwitch(stmt *ast.TypeSwitchStmt) effects.Effects {
	var x ast.Expr
	switch assign := stmt.Assign.(type) {
	case *ast.AssignStmt:
		x = assign.Rhs[0]
	case *ast.ExprStmt:
		x = assign.X
	}
	return f.ofParts(stmt, stmt.Init, ast.Unparen(x).(*ast.TypeAssertExpr).X)
}

// move returns the statement's call, if it is a copy or clear of numbers.
func (f *flow) move(stmt ast.Stmt) *ast.CallExpr {
	s, _ := stmt.(*ast.ExprStmt)
	if s == nil {
		return nil
	}
	call, _ := s.X.(*ast.CallExpr)
	if call == nil {
		return nil
	}
	id, _ := call.Fun.(*ast.Ident)
	builtin, _ := f.Package.Info.Uses[id].(*types.Builtin)
	if builtin == nil || builtin.Name() != "copy" && builtin.Name() != "clear" ||
		slices.ContainsFunc(call.Args, func(arg ast.Expr) bool { return !effects.IsFlatSlice(f.Package.Info.TypeOf(arg)) }) {
		return nil
	}
	return call
}

func (f *flow) ofArguments(stmt ast.Stmt, call *ast.CallExpr) effects.Effects {
	var parts []ast.Node
	for _, arg := range call.Args {
		parts = append(parts, arg)
	}
	return f.ofParts(stmt, parts...)
}

// ofPost returns the effects of going round a for loop, which are guarded at the end of its body.
func (f *flow) ofPost(stmt *ast.ForStmt) effects.Effects {
	e := f.of(stmt.Post)
	indexes := slices.ContainsFunc(e.Accesses, func(a effects.Access) bool { return a.Indices != "" }) // their names may be hidden there
	if init, ok := stmt.Init.(*ast.AssignStmt); indexes || len(e.Calls) > 0 || ok && slices.ContainsFunc(init.Lhs, f.mayReside) {
		return opaque
	}
	return e
}

func (f *flow) mayReside(e ast.Expr) bool {
	id, _ := e.(*ast.Ident)
	v, ok := f.Package.Info.ObjectOf(id).(*types.Var)
	return ok && f.program.MayReside(f.Package, v)
}

// What each turn of a range loop touches.
const (
	noMemory = iota
	anElement
	anyMemory
)

func (f *flow) turns(stmt *ast.RangeStmt) int {
	for _, e := range []ast.Expr{stmt.Key, stmt.Value} {
		if _, isName := e.(*ast.Ident); e != nil && (!isName || f.mayReside(e)) {
			return anyMemory
		}
	}
	t := f.Package.Info.TypeOf(stmt.X)
	switch t.Underlying().(type) {
	case *types.Basic, *types.Array, *types.Map:
		return noMemory
	case *types.Chan:
		return anyMemory
	}
	slice, isSlice := effects.Core(t).(*types.Slice)
	_, isChan := effects.Core(t).(*types.Chan)
	switch {
	case isChan:
		return anyMemory
	case stmt.Value == nil || isSlice && !effects.HoldsNumbers(slice.Elem()):
		return noMemory
	case isSlice:
		return anElement
	}
	return anyMemory
}

// ofRoots returns the effects of working out a launch's roots and clauses.
func (f *flow) ofRoots(loop Loop) effects.Effects {
	var parts []ast.Node
	var variables effects.Effects
	for _, root := range loop.Unit.Roots {
		variables.Lasts = variables.Lasts || root.Kind == source.Last // even an empty loop assigns it
		if parts = append(parts, root.Expr); root.Var != nil && root.Kind != source.Shared {
			variables.Join(f.program.OfVariable(f.fn, root.Var, effects.Read))
		}
	}
	e := f.ofParts(loop.Stmt, parts...)
	e.Join(variables)
	e.Join(f.ofClause(loop, loop.Work.On))
	e.Join(f.ofClause(loop, loop.Work.Split))
	if len(e.Calls) > 0 {
		return opaque
	}
	return e
}

// storesResident reports whether one of the variables that a launch assigns may be on the device.
func (f *flow) storesResident(loop Loop) bool {
	return slices.ContainsFunc(loop.Unit.Roots, func(root source.Root) bool {
		return (root.Kind == source.Result || root.Kind == source.Last) && f.program.MayReside(f.Package, root.Var)
	})
}

// ofClause returns the effects of the text of an on= or split= clause.
func (f *flow) ofClause(loop Loop, text string) effects.Effects {
	if _, err := strconv.Atoi(text); text == "" || err == nil {
		return effects.Effects{}
	}
	info := &types.Info{
		Types:      map[ast.Expr]types.TypeAndValue{},
		Uses:       map[*ast.Ident]types.Object{},
		Selections: map[*ast.SelectorExpr]*types.Selection{},
	}
	e, err := parser.ParseExprFrom(f.Fset, "", text, parser.SkipObjectResolution)
	if err != nil || types.CheckExpr(f.Fset, f.Package.Types, loop.Work.Pos, e, info) != nil {
		return opaque
	}
	return f.program.Of(f.fn, info, e, e)
}
