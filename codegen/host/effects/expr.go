package effects

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"slices"
)

func (w *walker) readAll(list []ast.Expr) (all origins) {
	for _, e := range list {
		all = union(all, w.read(e))
	}
	return all
}

// read records the evaluation of e, which may be nil, and returns the origins of the pointers in its value.
func (w *walker) read(e ast.Expr) origins {
	if tv := w.info.Types[e]; e == nil || w.Opaque || tv.Value != nil || tv.IsType() || tv.IsNil() {
		return nil
	}
	t := w.info.TypeOf(e)
	value := w.place(e)
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		if v, ok := w.info.Uses[e].(*types.Var); ok {
			if value = w.loaded(v); HoldsNumbers(t) && w.isOuter(v) {
				w.access(origins{{root: v}}, Read, "", e.Pos())
			}
		}
	case *ast.SelectorExpr, *ast.IndexExpr, *ast.StarExpr:
		if t != nil && HoldsNumbers(t) && !w.isEntry(e) {
			w.access(value, Read, "", e.Pos())
		}
		value = union(value, w.stored)
	}
	if t == nil || !refers(t) {
		return nil
	}
	return value
}

// loaded returns the origins of a variable's value.
func (w *walker) loaded(v *types.Var) origins {
	if w.isLoose(v) {
		return union(w.variable(v), w.stored)
	}
	return w.variable(v)
}

// isEntry reports whether e is an entry of a map or a part of one, which is never on a device.
func (w *walker) isEntry(e ast.Expr) bool {
	switch e := ast.Unparen(e).(type) {
	case *ast.IndexExpr:
		_, isMap := Core(w.info.TypeOf(e.X)).(*types.Map)
		return isMap
	case *ast.SelectorExpr:
		sel := w.info.Selections[e]
		return sel != nil && !sel.Indirect() && w.isEntry(e.X)
	}
	return false
}

// place returns the origins of the memory that e names, without using it; or, if e names none, of its value.
func (w *walker) place(e ast.Expr) origins {
	switch e := e.(type) {
	case *ast.ParenExpr:
		return w.place(e.X)
	case *ast.Ident:
		if v, ok := w.info.Uses[e].(*types.Var); ok {
			return w.variable(v)
		}
	case *ast.SelectorExpr:
		sel := w.info.Selections[e]
		if sel == nil { // of a package
			return w.place(e.Sel)
		}
		if sel.Kind() == types.FieldVal {
			place, _ := w.selected(e.X, sel.Index())
			return place
		}
		w.Opaque = true
	case *ast.StarExpr:
		return step(w.read(e.X), pointee, "")
	case *ast.IndexExpr:
		return w.element(e)
	case *ast.SliceExpr:
		w.readAll([]ast.Expr{e.Low, e.High, e.Max})
		switch Core(w.info.TypeOf(e.X)).(type) {
		case *types.Array:
			return as(address, w.place(e.X))
		case *types.Pointer:
			return as(address, step(w.read(e.X), pointee, ""))
		}
		return as(resliced, w.read(e.X))
	case *ast.UnaryExpr:
		w.Opaque = w.Opaque || e.Op == token.ARROW
		if e.Op == token.AND {
			return as(address, w.place(e.X))
		}
		w.read(e.X)
	case *ast.BinaryExpr:
		w.readAll([]ast.Expr{e.X, e.Y})
	case *ast.KeyValueExpr:
		id, _ := e.Key.(*ast.Ident)
		if v, ok := w.info.Uses[id].(*types.Var); ok && v.IsField() {
			return w.read(e.Value)
		}
		return w.readAll([]ast.Expr{e.Key, e.Value})
	case *ast.CompositeLit:
		var all origins
		for _, elt := range e.Elts {
			if pair, ok := elt.(*ast.KeyValueExpr); ok {
				all = union(all, w.place(pair))
			} else {
				all = union(all, w.read(elt))
			}
		}
		return as(reached, all)
	case *ast.TypeAssertExpr:
		return as(reached, w.read(e.X))
	case *ast.CallExpr:
		return w.call(e)
	}
	return nil
}

// selected returns the place and the type of a field of x, which may be embedded.
func (w *walker) selected(x ast.Expr, fields []int) (place origins, t types.Type) {
	t = w.info.TypeOf(x)
	if _, ok := t.Underlying().(*types.Pointer); ok && len(fields) > 0 {
		place = w.read(x)
	} else {
		place = w.place(x)
	}
	for n, i := range fields {
		if p, ok := t.Underlying().(*types.Pointer); ok {
			if n > 0 {
				place = union(place, w.stored)
			}
			place, t = step(place, pointee, ""), p.Elem()
		}
		field := t.Underlying().(*types.Struct).Field(i)
		place, t = step(place, "."+field.Name(), ""), field.Type()
	}
	return place, t
}

func (w *walker) element(e *ast.IndexExpr) origins {
	key, t := w.read(e.Index), w.info.TypeOf(e.X)
	switch Core(t).(type) {
	case *types.Slice:
		if !w.summing && w.isCalm(e.Index, true) {
			return step(w.read(e.X), exactly, types.ExprString(e.Index))
		}
		return step(w.read(e.X), elements, "")
	case *types.Array:
		return step(w.place(e.X), inArray, "")
	case *types.Pointer:
		return step(step(w.read(e.X), pointee, ""), inArray, "")
	case *types.Map:
		if key != nil {
			w.store(key)
		}
		return as(reached, w.read(e.X))
	case *types.Basic, *types.Signature:
		w.read(e.X)
	default:
		w.Opaque = true
	}
	return nil
}

// isCalm reports whether e is arithmetic that cannot panic and, if early, has the same value when the code starts.
func (w *walker) isCalm(e ast.Expr, early bool) bool {
	switch e := ast.Unparen(e).(type) {
	case *ast.BasicLit:
		return true
	case *ast.Ident:
		obj := w.info.Uses[e]
		v, ok := obj.(*types.Var)
		if !ok {
			_, ok = obj.(*types.Const)
			return ok && (!early || obj.Parent() == types.Universe || obj.Parent() == obj.Pkg().Scope() || !within(w.whole, obj.Pos()))
		}
		changed := slices.ContainsFunc(w.fn.Package.Facts().Writes[v], func(pos token.Pos) bool { return within(w.whole, pos) })
		// A float may be late, and a guard would then see a NaN.
		return !early || !IsFloat(v.Type()) && w.isOuter(v) && !w.isLoose(v) && !changed && !w.MayReside(w.fn.Package, v)
	case *ast.UnaryExpr:
		return e.Op == token.SUB && w.isCalm(e.X, early)
	case *ast.BinaryExpr:
		switch divisor := w.info.Types[e.Y].Value; e.Op {
		case token.ADD, token.SUB, token.MUL, token.AND:
		case token.QUO, token.REM, token.SHR:
			if divisor == nil || constant.Sign(divisor) == 0 {
				return false
			}
		default:
			return false
		}
		return w.isCalm(e.X, early) && w.isCalm(e.Y, early)
	case *ast.CallExpr:
		id, _ := e.Fun.(*ast.Ident)
		if obj := w.info.Uses[id]; obj == nil || obj.Parent() != types.Universe || len(e.Args) != 1 {
			return false
		}
		t := w.info.TypeOf(e.Args[0])
		return (id.Name == "len" && is[*types.Slice](t) || w.info.Types[id].IsType() && isNumber(t)) && w.isCalm(e.Args[0], early)
	}
	return false
}
