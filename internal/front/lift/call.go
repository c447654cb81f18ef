package lift

import (
	"cmp"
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
	if fn := l.frame.pkg.FuncNamed(e.Fun); fn != nil && fn.FullName() == "fmt.Errorf" && l.leftToGo(e, "an iteration formats an error") {
		return l.zero(l.typeOf(e))
	}
	l.refuseLibrary(e)
	l.hoist(e.Fun)
	hoisted := l.tryHoist(e.Args)
	callee := l.expr(e.Fun)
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
	return l.apply(l.callee(callee, l.at(e)), args, e)
}

// leftToGo hands the launch back where an iteration gives up, in a way that only Go can. It does so in the code of one
// target, which would otherwise be left out altogether, and reports whether it has.
func (l *lifter) leftToGo(e ast.Expr, why string) bool {
	if len(l.known) == 0 && l.inArm == nil || len(l.calls) == 0 || l.isKernel {
		return false
	}
	l.retry(ir.Truth(false), l.at(e), why)
	return true
}

// inspect reports what else is wrong in a call with an argument that has been refused, and abandons it.
func (l *lifter) inspect(c *closure, sig *types.Signature, e *ast.CallExpr) {
	if c != nil && c.native == nil && !c.unbound && !c.isNil && c.through == nil && (c.lit != nil || c.fn.Pkg() != nil && isOwn(c.fn.Pkg(), l.pkg.Types)) && len(e.Args) == sig.Params().Len() && !sig.Variadic() {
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
var hostOnly = func() map[string]ir.Refusal {
	const later = "store the values in a slice and do this after the loop"
	prints := ir.Refusal{Cause: "formats or prints", Remedy: later + ", or use println to debug"}
	io := ir.Refusal{Cause: "does input or output", Remedy: "read before the loop, and write after it"}
	return map[string]ir.Refusal{
		"fmt": prints, "log": prints, "log/slog": prints, "os": io, "io": io, "bufio": io, "net": io, "net/http": io,
		"syscall":   {Cause: "calls the system", Remedy: "do this outside the loop"},
		"reflect":   {Cause: "uses reflection", Remedy: "use a type switch, or a type parameter"},
		"runtime":   {Cause: "needs Go's runtime", Remedy: "call it before the loop, and keep the result in a variable"},
		"testing":   {Cause: "reports to the test", Remedy: later},
		"sync":      {Cause: "makes goroutines wait", Remedy: "remove it: the loop ends only when all its iterations have"},
		"sync.Once": {Cause: "makes goroutines wait", Remedy: "call it once before the loop, and in the loop use only what it has set up"},
		"sync.Pool": {Cause: "needs Go's runtime", Remedy: "make the buffer in the loop, which costs no allocation on a device"},
		"sync.Map":  {Cause: "needs Go's runtime", Remedy: "copy it into a plain map before the loop"},
		"sync.Mutex": {Cause: "makes goroutines wait",
			Remedy: "lock around the whole loop; in it, sums, minima and counts such as s += e or h[k]++ need no lock"},
	}
}()

const ownGenerator = "give each iteration its own, with rng := rand.New(rand.NewPCG(seed, uint64(i))) from math/rand/v2"

func isRandom(path string) bool { return path == "math/rand" || path == "math/rand/v2" }

// refuseSharedGenerator refuses a method of a generator that all iterations capture, whose state is too involved for a dependence to show.
func (l *lifter) refuseSharedGenerator(c *closure, at ast.Expr) {
	if r := c.receiver; r != nil && r.host != nil && c.fn.Pkg() != nil && isRandom(c.fn.Pkg().Path()) {
		l.fail(at.Pos(), "iterations share the generator "+r.host.name+", so what each draws depends on their order", ownGenerator)
	}
}

func (l *lifter) refuseLibrary(e *ast.CallExpr) {
	fn := l.frame.pkg.FuncNamed(ast.Unparen(e.Fun))
	if fn == nil || fn.Pkg() == nil || fn.Signature().Recv() != nil && types.IsInterface(fn.Signature().Recv().Type()) {
		return
	}
	l.refuseHostOnly(fn, types.ExprString(e.Fun), e.Pos())
}

func (l *lifter) refuseHostOnly(fn *types.Func, name string, pos token.Pos) {
	receiver, _, _ := strings.Cut(strings.TrimPrefix(source.FuncKey(fn), "RW"), ".")
	if path := fn.Pkg().Path(); isRandom(path) && fn.Signature().Recv() == nil && fn.Exported() && !strings.HasPrefix(fn.Name(), "New") {
		l.fail(pos, name+" draws from one generator for the whole program, which a device cannot reach", ownGenerator)
	}
	if r := cmp.Or(hostOnly[fn.Pkg().Path()+"."+receiver], hostOnly[fn.Pkg().Path()]); r.Cause != "" {
		l.fail(pos, fmt.Sprintf("%s %s, which a device cannot do", name, r.Cause), r.Remedy)
	}
}

// source returns the source of a package.
func (l *lifter) source(pos token.Pos, p *types.Package) *source.Package {
	if p != nil && p.Path() == l.frame.pkg.Types.Path() {
		return l.frame.pkg
	} else if p == nil || p.Path() == l.pkg.Types.Path() {
		return l.pkg
	}
	return l.sourceAt(pos, p.Path())
}

func (l *lifter) sourceAt(pos token.Pos, path string) *source.Package {
	pkg, err := l.prog.Package(path)
	for i := 0; err != nil && i < len(l.pkg.Importers); i++ {
		pkg, err = l.pkg.Importers[i].Program.Package(path)
	}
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
	case c.through != nil:
		return l.applyDynamic(*c.through, c.fn, args, at)
	case c.lit != nil:
		f := newFrame(c.frame.pkg, c.frame, c.frame.types)
		return l.inline(f, "a function literal", f.pkg.Info.TypeOf(c.lit).(*types.Signature), c.lit.Body, args, at.Pos())
	case c.unbound:
		bound := l.method(holding(args[0]), c.fn, l.at(at))
		bound.typeArgs = append(bound.typeArgs, c.typeArgs...)
		return l.apply(bound, args[1:], at)
	case c.receiver != nil:
		l.refuseSharedGenerator(c, at)
		args = append([]value{*c.receiver}, args...)
	}
	key := source.FuncKey(c.fn)
	if v, ok := l.intrinsic(c, key, args, at); ok {
		return v
	}
	l.refuseHostOnly(c.fn, c.fn.Pkg().Name()+"."+key, at.Pos())
	pkg, name := l.source(at.Pos(), c.fn.Pkg()), key
	if pkg.Types.Path() != l.pkg.Types.Path() {
		name = pkg.Types.Name() + "." + key
	}
	decl := pkg.Facts().Funcs[key]
	if porter, ok := l.prog.(source.Porter); ok && (decl == nil || needsAssembly(pkg, decl)) {
		if portable, err := porter.Portable(pkg.Types.Path()); err == nil && portable.Facts().Funcs[key] != nil {
			pkg, decl, l.Rounds = portable, portable.Facts().Funcs[key], true
			l.unit.note(name + " is translated from its version in Go, which may round differently from the assembly")
		}
	}
	if decl == nil || decl.Body == nil {
		l.fail(at.Pos(), name+" has no Go source, under the build tags noasm and purego either, so it cannot be translated",
			"call it outside the loop, or write it in Go")
	}
	sig := pkg.Info.Defs[decl.Name].Type().(*types.Signature)
	f := newFrame(pkg, nil, map[*types.TypeParam]types.Type{})
	for i, param := range slices.AppendSeq(slices.Collect(sig.RecvTypeParams().TypeParams()), sig.TypeParams().TypeParams()) {
		f.types[param] = c.typeArgs[i]
	}
	return l.inline(f, name, sig, decl.Body, args, at.Pos())
}

// needsAssembly reports whether a function has no body, or calls one of its package that has none.
func needsAssembly(pkg *source.Package, decl *ast.FuncDecl) bool {
	if decl.Body == nil || !pkg.Facts().Linked || pkg.Standard {
		return decl.Body == nil
	}
	for n := range ast.Preorder(decl.Body) {
		if call, ok := n.(*ast.CallExpr); ok {
			if fn := pkg.FuncNamed(call.Fun); fn != nil && fn.Pkg() == pkg.Types {
				if callee := pkg.Facts().Funcs[source.FuncKey(fn)]; callee != nil && callee.Body == nil {
					return true
				}
			}
		}
	}
	return false
}
