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
	typeArgs []types.Type
	receiver *value
	// unbound marks a method expression, whose first argument leads to the receiver.
	unbound bool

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
			c := &closure{fn: fn}
			for t := range l.info().Instances[e].TypeArgs.Types() {
				c.typeArgs = append(c.typeArgs, l.concrete(t))
			}
			return c
		}
	case *ast.SelectorExpr:
		switch sel := l.info().Selections[e]; {
		case sel == nil:
			return l.function(e.Sel)
		case sel.Kind() == types.MethodVal:
			return l.method(l.place(e.X), sel.Obj().(*types.Func), l.at(e))
		case sel.Kind() == types.MethodExpr:
			return &closure{fn: sel.Obj().(*types.Func), unbound: true}
		}
	}
	return nil
}

// method binds a method to the value at p. It looks the method up afresh, since p's type may have been a type parameter.
func (l *lifter) method(p place, named *types.Func, site *ir.Site) *closure {
	obj, path, _ := types.LookupFieldOrMethod(p.t, true, named.Pkg(), named.Name())
	fn, ok := obj.(*types.Func)
	if !ok {
		l.fail(site.Pos, "the method "+named.Name()+" depends on a type argument that is known only by its kind",
			"move the loop to a function that is not generic")
	}
	p = l.follow(p, path[:len(path)-1], site)
	if types.IsInterface(p.t) {
		l.fail(site.Pos, "a call through the interface "+l.typeName(p.t)+" cannot run on a device", "use the concrete type, or a type parameter")
	}
	var receiver value
	switch wants, has := shapeOf(fn.Signature().Recv().Type()) == pointerShape, shapeOf(p.t) == pointerShape; {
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
	facts := l.pkg.Facts()
	if !facts.Fixed(v) || v.Exported() && v.Parent() == v.Pkg().Scope() {
		return nil
	}
	init := ast.Unparen(facts.Init[v])
	if sel, ok := init.(*ast.SelectorExpr); ok && l.pkg.Info.Selections[sel] != nil {
		return nil // a method value, bound to a receiver that is gone
	}
	switch init.(type) {
	case *ast.FuncLit, *ast.Ident, *ast.SelectorExpr:
		saved := l.frame
		l.frame = l.outer
		defer func() { l.frame = saved }()
		return l.expr(init).fn
	}
	return nil
}
