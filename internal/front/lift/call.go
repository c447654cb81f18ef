package lift

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/nugo-gpu/nugo/internal/front/source"
	"github.com/nugo-gpu/nugo/internal/ir"
)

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
	l.hoist(e.Fun)
	hoisted := l.tryHoist(e.Args)
	callee := l.expr(e.Fun)
	if callee.fn == nil || callee.fn.isNil {
		l.refuseType(e.Pos(), callee.t)
	}
	sig := l.typeOf(e.Fun).Underlying().(*types.Signature)
	var args []value
	if !hoisted || !l.attempt(func() { args = l.values(e.Args) }) {
		l.inspect(callee.fn, sig, e)
	}
	if n := sig.Params().Len() - 1; sig.Variadic() && !e.Ellipsis.IsValid() {
		args = append(args[:n:n], l.variadic(args[n:], sig.Params().At(n).Type()))
	}
	for i := range args {
		args[i] = l.as(args[i], sig.Params().At(i).Type())
	}
	return l.apply(callee.fn, args, e)
}

// inspect reports what else is wrong in a call with an argument that has been refused, and abandons it.
func (l *lifter) inspect(c *closure, sig *types.Signature, e *ast.CallExpr) {
	if c.native == nil && !c.unbound && (c.lit != nil || c.fn.Pkg() != nil && isOwn(c.fn.Pkg(), l.pkg.Types)) && len(e.Args) == sig.Params().Len() && !sig.Variadic() {
		args := make([]value, len(e.Args))
		for i, arg := range e.Args {
			if t := sig.Params().At(i).Type(); !l.attempt(func() { args[i] = l.as(l.eval(arg), t) }) {
				args[i] = value{t: t, broken: true}
			}
		}
		l.apply(c, args, e)
	}
	panic(bailout{})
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
		bound := l.method(holding(args[0]), c.fn, l.at(at))
		bound.typeArgs = append(bound.typeArgs, c.typeArgs...)
		return l.apply(bound, args[1:], at)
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
	f := newFrame(pkg, nil, map[*types.TypeParam]types.Type{})
	for i, param := range slices.AppendSeq(slices.Collect(sig.RecvTypeParams().TypeParams()), sig.TypeParams().TypeParams()) {
		f.types[param] = c.typeArgs[i]
	}
	return l.inline(f, name, sig, decl.Body, args, at.Pos())
}
