package effects

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"
)

// A summary is what a function that does not launch may do, from its parameters and the variables around it.
type summary struct {
	Effects
	results, stored origins
	stores          bool
}

func (p *Program) summary(f *Func) *summary {
	if f.summary != nil {
		return f.summary
	}
	f.summary = &summary{Effects: Effects{Opaque: true}} // as recursion finds it
	w := p.newWalker(f, f.Body)
	w.summing = true
	w.untilStable(func() { w.stmt(f.Body) })
	w.Opaque = w.Opaque || len(w.Calls) > 0
	f.summary = &summary{w.Effects, w.results, w.stored, w.stores}
	return f.summary
}

// call records a call, and returns the origins of its results.
func (w *walker) call(e *ast.CallExpr) origins {
	if w.info.Types[e.Fun].IsType() {
		return w.convert(e.Args[0], w.info.TypeOf(e))
	}
	obj := object(w.info, e)
	if builtin, ok := obj.(*types.Builtin); ok {
		return w.builtin(builtin.Name(), e)
	}
	f, method := w.Callee(w.fn.Package, e)
	fn, _ := obj.(*types.Func)
	signature, ok := Core(w.info.TypeOf(e.Fun)).(*types.Signature)
	if !ok || f == nil && fn == nil {
		w.Opaque = true
		return nil
	}
	receiver, args := w.receiver(e), w.arguments(e, signature)
	if f == nil && method == "" && !isTrusted(fn) {
		f = w.load(w.fn.Package, fn)
	}
	switch {
	case f != nil && f.Launches || w.Methods[method]:
		if method != "" {
			w.Opaque = w.Opaque || len(receiver) == 0 || !isPath(e.Fun)
			w.access(receiver, Dispatch, method, e.Pos())
		}
		w.Calls = union(w.Calls, []Call{{Expr: e, Func: f, Method: method}})
		return unknown
	case f != nil:
		return w.inline(f, receiver, args, e)
	case method == "" && isTrusted(fn):
		return w.trusted(fn, receiver, args, e)
	}
	w.Opaque = true
	return nil
}

// receiver returns the origins of a method's receiver, as the method gets it.
func (w *walker) receiver(call *ast.CallExpr) origins {
	e, _ := function(w.info, call).(*ast.SelectorExpr)
	sel := w.info.Selections[e]
	if sel == nil {
		return nil
	}
	if sel.Kind() != types.MethodVal {
		w.Opaque = true
		return nil
	}
	fields := sel.Index()[:len(sel.Index())-1]
	wanted := sel.Obj().(*types.Func).Signature().Recv().Type()
	_, wantsPointer := wanted.Underlying().(*types.Pointer)
	_, isPointer := w.info.TypeOf(e.X).Underlying().(*types.Pointer)
	if len(fields) == 0 && isPointer == wantsPointer {
		return w.read(e.X)
	}
	place, t := w.selected(e.X, fields)
	if _, isPointer = t.Underlying().(*types.Pointer); isPointer {
		place, t = step(union(place, w.stored), pointee, ""), t.Underlying().(*types.Pointer).Elem()
	}
	if wantsPointer {
		return as(address, place)
	}
	if HoldsNumbers(t) {
		w.access(place, Read, "", e.Pos())
	}
	if !refers(t) {
		return nil
	}
	return union(place, w.stored)
}

// arguments returns the origins of each parameter.
func (w *walker) arguments(e *ast.CallExpr, signature *types.Signature) []origins {
	args := make([]origins, signature.Params().Len())
	for i, arg := range e.Args {
		value := w.read(arg)
		if _, spread := w.info.TypeOf(arg).(*types.Tuple); spread {
			for k := range args {
				args[k] = as(reached, value)
			}
		} else if last := len(args) - 1; i >= last && signature.Variadic() && !e.Ellipsis.IsValid() {
			args[last] = union(args[last], as(reached, value))
		} else {
			args[i] = value
		}
	}
	return args
}

// inline records what f's summary says, for these arguments.
func (w *walker) inline(f *Func, receiver origins, args []origins, call *ast.CallExpr) origins {
	s := w.summary(f)
	w.Opaque, w.Prints, w.Lasts = w.Opaque || s.Opaque, w.Prints || s.Prints, w.Lasts || s.Lasts
	if w.Opaque {
		return nil
	}
	params := slices.Collect(f.Signature.Params().Variables())
	here := func(root *types.Var, path string) (list origins) {
		switch i := slices.Index(params, root); {
		case i >= 0:
			list = args[i]
		case root == f.Signature.Recv():
			list = receiver
		case within(f.Node, root.Pos()): // a named result
		default:
			list = w.loaded(root)
		}
		for n, s := range steps(path) {
			if n > 0 && follows(s) {
				list = union(list, w.stored)
			}
			if s == anything {
				list = as(reached, union(list, w.stored))
			} else {
				list = step(list, s, "")
			}
		}
		return list
	}
	values := func(list origins) (all origins) {
		for _, o := range list {
			value := here(o.root, o.path)
			if o.path != "" && o.kind != address || o.kind == reached {
				value = union(value, w.stored)
			}
			if o.kind != held {
				value = as(o.kind, value)
			}
			all = union(all, value)
		}
		return all
	}
	for _, a := range s.Accesses {
		if hops(a.Path) == 0 && a.Mode != Dispatch && a.Root.Pkg() != w.fn.Package.Types {
			w.Opaque = true // only its own package knows whether the variable may be on a device
		}
		w.access(here(a.Root, a.Path), a.Mode, a.Method, call.Pos())
	}
	if s.stores {
		w.store(values(s.stored))
		w.calleeStores = true
	}
	return values(s.results)
}

func (w *walker) convert(arg ast.Expr, to types.Type) origins {
	value, from := w.read(arg), w.info.TypeOf(arg)
	_, fromSlice := Core(from).(*types.Slice)
	switch {
	case isUnsafe(from) || isUnsafe(to):
		w.Opaque = true
	case types.Identical(from.Underlying(), to.Underlying()):
		return value
	case fromSlice && !is[*types.Pointer](to) && !is[*types.Slice](to): // string(bytes) and [4]int(slice)
		w.access(step(value, elements, ""), Read, "", arg.Pos())
	case Core(from) == nil:
		w.access(as(reached, value), Read, "", arg.Pos())
	}
	return as(reached, union(value, w.stored))
}

func isUnsafe(t types.Type) bool {
	return types.Identical(t.Underlying(), types.Typ[types.UnsafePointer])
}

func (w *walker) builtin(name string, e *ast.CallExpr) origins {
	var args []origins
	for _, arg := range e.Args {
		args = append(args, w.read(arg))
		if _, spread := w.info.TypeOf(arg).(*types.Tuple); spread {
			w.Opaque = true
			return nil
		}
	}
	// use records an access to the elements of the ith argument, and returns the origins of the pointers in them.
	use := func(i int, s string, mode Mode) origins {
		switch t := Core(w.info.TypeOf(e.Args[i])).(type) {
		case nil:
			w.Opaque = true
		case *types.Slice:
			if HoldsNumbers(t.Elem()) {
				w.access(step(args[i], s, ""), mode, "", e.Pos())
			}
			if refers(t.Elem()) {
				return step(args[i], s, "")
			}
		}
		return nil
	}
	w.Lasts = w.Lasts || slices.Contains([]string{"append", "clear", "copy", "delete", "panic"}, name)
	switch name {
	case "len", "cap":
		_, isChannel := Core(w.info.TypeOf(e.Args[0])).(*types.Chan)
		w.Opaque = w.Opaque || isChannel || Core(w.info.TypeOf(e.Args[0])) == nil
	case "min", "max", "real", "imag", "complex", "make", "delete", "panic":
	case "new":
		return as(reached, args[0])
	case "clear":
		use(0, elements, Update)
	case "copy":
		use(0, elements, Update)
		if moved := use(1, elements, Read); !IsFlatSlice(w.info.TypeOf(e.Args[0])) {
			w.store(moved)
		}
	case "append":
		use(0, capacity, Update)
		for i := 1; i < len(args); i++ {
			if e.Ellipsis.IsValid() {
				args[i] = use(i, elements, Read)
			}
			if !IsFlatSlice(w.info.TypeOf(e.Args[0])) {
				w.store(args[i])
			}
		}
		return as(resliced, args[0])
	default:
		w.Opaque = true
	}
	return nil
}

// isTrusted reports whether fn is known to touch only what its arguments reach, and to wake no goroutine.
func isTrusted(fn *types.Func) bool {
	switch fn.Pkg().Path() {
	case "math", "math/bits", "math/cmplx", "math/rand", "math/rand/v2", "cmp", "slices", "sort", "strconv", "strings", "unicode", "unicode/utf8":
		return true
	case "fmt":
		return strings.HasPrefix(fn.Name(), "Print") || strings.HasPrefix(fn.Name(), "Sprint") || fn.Name() == "Errorf"
	case "errors":
		return fn.Name() == "New"
	case "github.com/nugo-gpu/nugo/runtime/nu":
		return fn.Name() == "Len" || fn.Name() == "Dims"
	}
	return false
}

// onlyReads has the functions of slices and sort that change no element.
var onlyReads = strings.Fields("BinarySearch Clone Compare Concat Contains Equal Index IsSorted Max Min Repeat SearchFloat64s SearchInts")

func (w *walker) trusted(fn *types.Func, receiver origins, args []origins, e *ast.CallExpr) origins {
	path, mode := fn.Pkg().Path(), Update
	if path == "fmt" || slices.Contains(onlyReads, fn.Name()) {
		mode = Read
	}
	w.Lasts = w.Lasts || !slices.Contains([]string{"math", "math/bits", "math/cmplx", "cmp"}, path) && !strings.HasSuffix(path, "/nu")
	for _, arg := range e.Args {
		w.Opaque = w.Opaque || !isInert(w.info.TypeOf(arg), path == "fmt", 0)
	}
	w.Prints = w.Prints || path == "fmt" && strings.HasPrefix(fn.Name(), "Print")
	if recv := fn.Signature().Recv(); recv != nil {
		switch recv.Type().String() {
		case "*" + path + ".Rand": // its source may be the user's
			w.Opaque = w.Opaque || len(receiver) == 0
			w.access(step(step(receiver, pointee, ""), ".src", ""), Dispatch, "the source", e.Pos())
			w.access(as(reached, receiver), Update, "", e.Pos())
		default:
			w.Opaque = w.Opaque || !strings.HasSuffix(path, "/nu")
		}
	}
	all := slices.Concat(args...)
	if slices.ContainsFunc(e.Args, func(arg ast.Expr) bool { return refers(w.info.TypeOf(arg)) }) {
		all = as(reached, union(all, w.stored))
		w.access(all, mode, "", e.Pos())
	}
	if !refers(w.info.TypeOf(e)) {
		return nil
	}
	if path == "math/rand" || path == "math/rand/v2" {
		return unknown // a generator that is made here is not at the end of any path
	}
	return all
}

// isInert reports whether a library that is given a t has no way to run the user's code.
func isInert(t types.Type, callsMethods bool, depth int) bool {
	const deepest = 4
	if depth > deepest || callsMethods && types.NewMethodSet(types.NewPointer(t)).Len() > 0 {
		return false
	}
	if _, ok := types.Unalias(t).(*types.TypeParam); ok {
		return !callsMethods && isBasic(t)
	}
	switch u := t.Underlying().(type) {
	case *types.Basic:
		return !isUnsafe(u)
	case *types.Slice:
		return isInert(u.Elem(), callsMethods, depth+1) && (callsMethods || types.NewMethodSet(t).Len() == 0)
	case *types.Array:
		return isInert(u.Elem(), callsMethods, depth+1) && (callsMethods || types.NewMethodSet(t).Len() == 0)
	}
	return false
}
