package lift

import (
	"go/ast"
	"go/types"
	"slices"

	"github.com/nugo-gpu/nugo/internal/ir"
)

// A closure is a function value that is known at translation.
type closure struct {
	lit   *ast.FuncLit
	frame *frame // in which lit was evaluated

	fn       *types.Func
	typeArgs []types.Type // of the receiver, then of fn itself
	receiver *value
	// unbound marks a method expression, whose first argument leads to the receiver.
	unbound bool

	// through is a dynamic function value, or the interface of which fn is a method.
	through *value

	native func(args []value) value
	isNil  bool
}

// function returns the function that e names or spells out, or nil if it does neither.
func (l *lifter) function(e ast.Expr) *closure {
	switch e := e.(type) {
	case *ast.FuncLit:
		return &closure{lit: e, frame: l.frame}
	case *ast.IndexExpr:
		if l.info().Types[e.Index].IsType() {
			return l.function(ast.Unparen(e.X))
		}
	case *ast.IndexListExpr:
		return l.function(ast.Unparen(e.X))
	case *ast.Ident:
		if fn, ok := l.info().Uses[e].(*types.Func); ok {
			return &closure{fn: fn, typeArgs: l.typeArgs(e)}
		}
	case *ast.SelectorExpr:
		switch sel := l.info().Selections[e]; {
		case sel == nil:
			return l.function(e.Sel)
		case sel.Kind() == types.MethodVal:
			c := l.method(l.place(e.X), sel.Obj().(*types.Func), l.at(e))
			c.typeArgs = append(c.typeArgs, l.typeArgs(e.Sel)...)
			return c
		case sel.Kind() == types.MethodExpr:
			return &closure{fn: sel.Obj().(*types.Func), typeArgs: l.typeArgs(e.Sel), unbound: true}
		}
	}
	return nil
}

// typeArgs returns the type arguments of the generic function or method that id names.
func (l *lifter) typeArgs(id *ast.Ident) (args []types.Type) {
	for t := range l.info().Instances[id].TypeArgs.Types() {
		args = append(args, l.concrete(t))
	}
	return args
}

// method binds a method to the value at p. It looks the method up afresh, since p's type may have been a type parameter.
func (l *lifter) method(p place, named *types.Func, site *ir.Site) *closure {
	obj, path, _ := types.LookupFieldOrMethod(p.t, true, named.Pkg(), named.Name())
	fn, ok := obj.(*types.Func)
	if !ok || l.isStandIn(pointee(p.t)) {
		l.fail(site.Pos, "the method "+named.Name()+" depends on a type argument that is known only by its kind",
			"move the loop to a function that is not generic")
	}
	p = l.follow(p, path[:len(path)-1], site)
	if shapeOf(p.t) == interfaceShape {
		v := l.pin("receiver", l.settle(l.load(p)))
		if l.require(ir.Negate(l.isNilValue(v, site)), site, nilDereference); v.dyn != nil {
			return l.dynamicMethod(*v.dyn, fn, site)
		}
		return &closure{fn: fn, through: &v}
	}
	var receiver value
	switch wants, has := hasPointerReceiver(fn), shapeOf(p.t) == pointerShape; {
	case wants && !has:
		receiver = l.addressOf(p)
	case has && !wants:
		receiver = l.load(l.deref(l.load(p), site))
	default:
		receiver = l.load(p)
	}
	c, t := &closure{fn: fn, receiver: &receiver}, types.Unalias(fn.Signature().Recv().Type())
	if pointer, ok := t.(*types.Pointer); ok {
		t = types.Unalias(pointer.Elem())
	}
	if n, ok := t.(*types.Named); ok {
		c.typeArgs = slices.Collect(n.TypeArgs().Types())
	}
	return c
}

// knownFunc returns the function in a variable from outside the loop, if it only ever holds one.
func (l *lifter) knownFunc(v *types.Var) *closure {
	init := l.pkg.Facts().Init[v]
	if !l.settled(v) || !l.timeless(init) {
		return nil
	}
	saved := l.frame
	l.frame = l.outer
	defer func() { l.frame = saved }()
	return l.eval(init).fn
}

// settled reports whether a variable of the loop's package keeps its first value.
func (l *lifter) settled(v *types.Var) bool {
	// A return statement assigns a result, and before Go 1.22 a range loop its variables, without naming them.
	if _, declared := l.pkg.Facts().Init[v]; v.Kind() == types.ResultVar || !declared && v.Kind() == types.LocalVar && l.pkg.SharesLoopVariables(v.Pos()) {
		return false
	}
	return l.pkg.Facts().Fixed(v) && (!isGlobal(v) || v.Pkg() == l.pkg.Types && (!v.Exported() || v.Pkg().Name() == "main"))
}

// timeless reports whether e, from outside the loop, gives the same function in the loop as where it stands.
func (l *lifter) timeless(e ast.Expr) bool {
	info := l.pkg.Info
	switch e := ast.Unparen(e).(type) {
	case *ast.FuncLit, *ast.Ident, *ast.IndexListExpr:
		return true
	case *ast.IndexExpr:
		return info.Types[e.Index].IsType()
	case *ast.CallExpr:
		return info.Types[e.Fun].IsType() && l.timeless(e.Args[0])
	case *ast.SelectorExpr:
		sel := info.Selections[e]
		if sel == nil || sel.Kind() == types.MethodExpr {
			return true
		}
		// A method value holds its receiver: a variable's address, or a copy of the variable.
		id, _ := ast.Unparen(e.X).(*ast.Ident)
		v, _ := info.Uses[id].(*types.Var)
		if sel.Kind() != types.MethodVal || v == nil || len(sel.Index()) > 1 {
			return false
		}
		wants, has := hasPointerReceiver(sel.Obj().(*types.Func)), shapeOf(v.Type()) == pointerShape
		return wants && !has || wants == has && l.settled(v)
	}
	return false
}

func hasPointerReceiver(method *types.Func) bool {
	return shapeOf(method.Signature().Recv().Type()) == pointerShape
}
