package lift

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/nugo-gpu/nugo/internal/diag"
	"github.com/nugo-gpu/nugo/internal/ir"
	"github.com/nugo-gpu/nugo/internal/source"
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

// call evaluates a call, a conversion or a built-in. Several results come as the fields of one value.
func (l *lifter) call(e *ast.CallExpr) value {
	fun := l.info().Types[e.Fun]
	if fun.IsType() {
		return l.convert(e.Args[0], l.typeOf(e))
	}
	if fun.IsBuiltin() {
		return l.builtin(e)
	}
	l.refuseLibrary(e)
	l.hoist(append([]ast.Expr{e.Fun}, e.Args...)...)
	callee := l.expr(e.Fun)
	if callee.fn == nil || callee.fn.isNil {
		l.refuseType(e.Pos(), callee.t)
	}
	args := l.values(e.Args)
	sig := l.typeOf(e.Fun).Underlying().(*types.Signature)
	if n := sig.Params().Len() - 1; sig.Variadic() && !e.Ellipsis.IsValid() {
		args = append(args[:n:n], l.variadic(args[n:], l.concrete(sig.Params().At(n).Type())))
	}
	for i := range args {
		args[i] = l.as(args[i], l.concrete(sig.Params().At(i).Type()))
	}
	return l.apply(callee.fn, args, e)
}

// values evaluates a list of expressions, or one call with several results.
func (l *lifter) values(exprs []ast.Expr) (values []value) {
	for _, e := range exprs {
		v := l.expr(e)
		if v.t == nil {
			return v.fields
		}
		values = append(values, v)
	}
	return values
}

func (l *lifter) variadic(args []value, t types.Type) value {
	if len(args) == 0 {
		return l.zero(t)
	}
	n := ir.Long(len(args))
	s := slice(t, l.allocate("args", types.NewArray(elemOf(t), int64(len(args)))), n, n)
	for i, a := range args {
		l.store(s.element(ir.Long(i), nil), a)
	}
	return s
}

// hostOnly gives, for packages that can never run on a device, a better reason than their source would.
var hostOnly = map[string]string{
	"fmt": "formats or prints", "log": "prints", "log/slog": "prints", "os": "does input or output", "io": "does input or output",
	"bufio": "does input or output", "net": "does input or output", "net/http": "does input or output", "syscall": "calls the system",
	"sync": "makes goroutines wait", "reflect": "uses reflection", "runtime": "needs Go's runtime", "testing": "reports to the test",
}

func (l *lifter) refuseLibrary(e *ast.CallExpr) {
	sel, ok := ast.Unparen(e.Fun).(*ast.SelectorExpr)
	if !ok {
		return
	}
	if fn, ok := l.info().Uses[sel.Sel].(*types.Func); ok && fn.Pkg() != nil && hostOnly[fn.Pkg().Path()] != "" {
		l.fail(e.Pos(), fmt.Sprintf("%s %s, which a device cannot do", types.ExprString(sel), hostOnly[fn.Pkg().Path()]),
			"store the values in a slice and do this after the loop, or use println to debug")
	}
}

// source returns the source of a package.
func (l *lifter) source(pos token.Pos, p *types.Package) *source.Package {
	if p == nil || p.Path() == l.pkg.Types.Path() {
		return l.pkg
	}
	return l.sourceAt(pos, p.Path())
}

func (l *lifter) sourceAt(pos token.Pos, path string) *source.Package {
	pkg, err := l.prog.Package(path)
	if err != nil {
		l.fail(pos, "the source of package "+path+" cannot be read: "+strings.SplitN(err.Error(), "\n", 2)[0], "call it outside the loop")
	}
	return pkg
}

// apply calls a function. at is the call, or what stands for it.
func (l *lifter) apply(c *closure, args []value, at ast.Expr) value {
	switch {
	case c.native != nil:
		return c.native(args)
	case c.lit != nil:
		f := newFrame(c.frame.pkg, c.frame, c.frame.types)
		return l.inline(f, "a function literal", f.pkg.Info.TypeOf(c.lit).(*types.Signature), c.lit.Body, args, at.Pos())
	case c.unbound:
		return l.apply(l.method(holding(args[0]), c.fn, l.at(at)), args[1:], at)
	case c.receiver != nil:
		args = append([]value{*c.receiver}, args...)
	}
	key := source.FuncKey(c.fn)
	if v, ok := l.intrinsic(c, key, args, at); ok {
		return v
	}
	pkg, name := l.source(at.Pos(), c.fn.Pkg()), key
	if pkg != l.pkg {
		name = pkg.Types.Name() + "." + key
	}
	decl := pkg.Facts().Funcs[key]
	if decl == nil || decl.Body == nil {
		l.fail(at.Pos(), name+" has no Go source, so it cannot be translated", "call it outside the loop, or write it in Go")
	}
	sig := pkg.Info.Defs[decl.Name].Type().(*types.Signature)
	f, params := newFrame(pkg, nil, map[*types.TypeParam]types.Type{}), sig.TypeParams()
	if sig.Recv() != nil {
		params = sig.RecvTypeParams()
	}
	for i := range params.Len() {
		f.types[params.At(i)] = c.typeArgs[i]
	}
	return l.inline(f, name, sig, decl.Body, args, at.Pos())
}

// A result is how the call in progress returns.
type result struct {
	sig   *types.Signature
	label *ir.Label
	depth int // of the function's own statements
	// The values of the only return, at the function's end; or else variables that each return assigns.
	direct []value
	slots  []place
	decls  []*ir.Stmt
	allocs *[]*ir.Stmt
}

func (l *lifter) inline(f *frame, name string, sig *types.Signature, body *ast.BlockStmt, args []value, pos token.Pos) value {
	// With a function among its arguments, a function may be in progress twice without recursion.
	higher := slices.ContainsFunc(args, func(v value) bool { return v.fn != nil })
	if repeated := slices.ContainsFunc(l.calls, func(c call) bool { return c.body == body }); repeated && (!higher || len(l.calls) > 16) {
		l.fail(pos, name+" calls itself, and a device has no stack for recursion", "write it as a loop")
	}
	if len(l.calls) >= maxCallDepth {
		l.fail(pos, fmt.Sprintf("calls are nested over %d deep", maxCallDepth), "flatten them")
	}
	caller, calls, current := l.frame, l.calls, l.current
	l.frame, l.calls = f, append(slices.Clip(l.calls), call{diag.Call{Pos: pos, Name: name}, body})
	v := l.activate(sig, body, args)
	l.frame, l.calls, l.current = caller, calls, current
	return v
}

// activate runs a function's body in the current frame.
func (l *lifter) activate(sig *types.Signature, body *ast.BlockStmt, args []value) value {
	if sig.Recv() != nil {
		l.declare(sig.Recv(), &args[0])
		args = args[1:]
	}
	for i := range args {
		l.declare(sig.Params().At(i), &args[i])
	}
	for v := range sig.Results().Variables() {
		l.declare(v, nil)
	}
	r := &result{sig: sig, label: l.label("ret"), depth: l.depth, allocs: l.allocs}
	l.frame.result = r
	list := l.Nested(func() { l.stmts(body.List) })
	values := r.direct
	if r.slots == nil {
		l.Add(list...)
	} else {
		l.Add(r.decls...)
		l.Add(&ir.Stmt{Do: ir.Block, Label: r.label, Body: list})
		for _, p := range r.slots {
			values = append(values, l.load(p))
		}
	}
	for i := len(values); i < sig.Results().Len(); i++ { // the function never returns
		values = append(values, l.zero(l.concrete(sig.Results().At(i).Type())))
	}
	if len(values) == 1 {
		return values[0]
	}
	return value{fields: values}
}

func (l *lifter) returning(s *ast.ReturnStmt) {
	r := l.frame.result
	if r == nil {
		l.fail(s.Pos(), "return would leave the parallel loop, whose iterations have no order",
			"set a flag such as found = true, or keep the first index with at = min(at, i)")
	}
	l.hoist(s.Results...)
	values := append([]value{}, l.values(s.Results)...)
	for i := range r.sig.Results().Len() {
		v := r.sig.Results().At(i)
		t := l.concrete(v.Type())
		if p, named := l.frame.vars[v]; named && len(s.Results) == 0 {
			values = append(values, l.load(p))
		} else if len(s.Results) == 0 {
			values = append(values, l.zero(t))
		}
		values[i] = l.as(values[i], t)
	}
	if r.slots == nil && l.depth == r.depth {
		r.direct = values
		return
	}
	if r.slots == nil {
		inner := l.allocs
		r.slots, l.allocs = []place{}, r.allocs
		r.decls = l.Nested(func() {
			for i, v := range values {
				// An iterator that is told to stop may still change a named result.
				p, named := l.frame.vars[r.sig.Results().At(i)]
				if !named {
					p = l.variable("r", v.t, nil, true, false)
				}
				r.slots = append(r.slots, p)
			}
		})
		l.allocs = inner
	}
	for i, v := range values {
		l.store(r.slots[i], v)
	}
	l.exit(r.label)
}
