package lift

import (
	"go/ast"
	"go/types"
	"strings"

	"github.com/nugo-gpu/nugo/annotate"
	"github.com/nugo-gpu/nugo/internal/ir"
	"github.com/nugo-gpu/nugo/internal/plan"
	"github.com/nugo-gpu/nugo/internal/source"
)

const nuPath = "github.com/nugo-gpu/nugo/runtime/nu"

// nuType returns the name of a type of package nu, or "".
func nuType(t types.Type) string {
	if named, ok := types.Unalias(t).(*types.Named); ok && named.Obj().Pkg() != nil && named.Obj().Pkg().Path() == nuPath {
		return named.Obj().Name()
	}
	return ""
}

// arrayRank returns the dimensions of a nu.Array, nu.Array2 or nu.Array3, and 0 for any other type.
func arrayRank(t types.Type) int {
	return map[string]int{"Array": 1, "Array2": 2, "Array3": 3}[nuType(t)]
}

var positions = map[string]ir.Op{
	"Thread.Global": ir.GlobalID, "Thread.Local": ir.LocalID, "Thread.Group": ir.GroupID,
	"Thread.GlobalSize": ir.GlobalSize, "Thread.LocalSize": ir.LocalSize,
}

// nuCall evaluates a call into package nu.
func (l *lifter) nuCall(c *closure, key string, args []value, at ast.Expr) value {
	site := l.at(at)
	if (strings.HasPrefix(key, "Thread.") || key == "Local") && !l.isKernel && !l.anyType {
		l.fail(site.Pos, "nu."+key+" is for explicit kernels", "call it from a function marked //nu:kernel")
	}
	if op, ok := positions[key]; ok {
		dim := l.checkIndex(args[1], ir.Long(3), site)
		is := func(d int) *ir.Expr { return ir.Binary(ir.Eq, dim, ir.Long(d)) }
		return scalar(intType, ir.Choose(is(0), ir.Position(op, 0), ir.Choose(is(1), ir.Position(op, 1), ir.Position(op, 2))))
	}
	switch {
	case key == "Thread.Barrier":
		l.Add(&ir.Stmt{Do: ir.Barrier, Site: site})
		return value{}
	case key == "Local":
		return l.localMemory(c.typeArgs[0], args[1].num(), site)
	case key == "AtomicAdd":
		x := l.Let("x", args[1].num())
		sum := scalar(args[1].t, ir.Plus(l.atomic(ir.Add, args[0], site, x), x))
		if c.fn.Signature().Results().Len() == 0 {
			return value{}
		}
		return sum
	case c.receiver != nil && shapeOf(args[0].t) == pointerShape && arrayRank(elemOf(args[0].t)) > 0:
		return l.arrayCall(c.fn, args[0], args[1:], site)
	}
	l.fail(site.Pos, "nu."+key+" cannot be called on a device", "call it outside the loop")
	return value{}
}

func (l *lifter) localMemory(elem types.Type, length *ir.Expr, site *ir.Site) value {
	n, ok := length.Int()
	if !ok && l.anyType {
		n, ok = 1, true
	}
	switch {
	case !ok || n < 0:
		l.fail(site.Pos, "nu.Local needs a constant size", "use the largest size that a group needs")
	case source.HasPointers(elem):
		l.fail(site.Pos, "the elements of local memory cannot hold pointers", "store indices instead")
	case l.loops > 0:
		l.fail(site.Pos, "nu.Local cannot be called in a loop", "call it once, before the loop")
	}
	return slice(types.NewSlice(elem), l.newMem(&ir.Mem{Name: "local", Space: ir.Local, Size: n * sizeOf(elem)}, elem), ir.Long(n), ir.Long(n))
}

// arrayView returns the elements of the *nu.Array at h, or of its relatives, as a slice.
func (l *lifter) arrayView(h *hostRef, elem types.Type) value {
	t, n := types.NewSlice(elem), l.param(h, plan.Len, ir.I64).Var.Ref()
	return slice(t, l.operand(h, plan.Array, t), n, n)
}

func (l *lifter) arrayCall(fn *types.Func, array value, args []value, site *ir.Site) value {
	if l.anyType {
		array = value{t: array.t, host: &hostRef{plan.Path{Root: -1, Steps: []string{array.t.String(), "*"}}, "array"}, parts: one(ir.Truth(false))}
	}
	if array.host == nil || len(array.host.Steps) == 0 || array.host.Steps[len(array.host.Steps)-1] != "*" {
		l.fail(site.Pos, "which nu array this is must be known when the loop starts", "keep the pointer in a variable that is assigned once, outside the loop")
	}
	l.deref(array, site)
	named := types.Unalias(elemOf(array.t)).(*types.Named)
	h := &hostRef{plan.Path{Root: array.host.Root, Steps: array.host.Steps[:len(array.host.Steps)-1]}, array.host.name}
	flat, rank := l.arrayView(h, named.TypeArgs().At(0)), arrayRank(named)
	dims := []value{scalar(intType, flat.length())}
	if rank > 1 {
		dims = nil
		for _, part := range []plan.Part{plan.Dim0, plan.Dim1, plan.Dim2}[:rank] {
			dims = append(dims, scalar(intType, l.param(h, part, ir.I64).Var.Ref()))
		}
	}
	element := func() place {
		i := ir.Long(0)
		for d, dim := range dims {
			i = ir.Plus(ir.Times(i, dim.num()), l.checkIndex(args[d], dim.num(), site))
		}
		return flat.element(i, site)
	}
	switch fn.Name() {
	case "Len":
		return scalar(intType, flat.length())
	case "Dims":
		return value{fields: dims}
	case "Read", "Write":
		return flat
	case "Flat":
		return l.as(array, fn.Signature().Results().At(0).Type())
	case "At":
		return l.load(element())
	case "Set":
		l.store(element(), args[rank])
		return value{}
	}
	l.fail(site.Pos, fn.Name()+" of a nu array cannot be called on a device", "call it outside the loop")
	return value{}
}

// kernel lifts an explicit kernel.
func (l *lifter) kernel(marked *annotate.Func) {
	decl := marked.Decl
	sig := l.info().Defs[decl.Name].Type().(*types.Signature)
	if sig.Recv() != nil || sig.TypeParams().Len() > 0 || sig.Results().Len() > 0 || sig.Variadic() || decl.Body == nil ||
		sig.Params().Len() == 0 || nuType(sig.Params().At(0).Type()) != "Thread" {
		l.fail(decl.Pos(), "a kernel is a plain function, not generic or variadic, with a nu.Thread first and no results",
			"declare it as func "+decl.Name.Name+"(t nu.Thread, ...)")
	}
	l.isKernel, l.current = true, decl.Pos()
	l.Func.FMA, l.Func.FastMath = marked.Kernel.FMA, marked.Kernel.FastMath
	l.frame = newFrame(l.pkg, nil, nil)
	l.Func.Body = l.iteration(func(*ir.Label) {
		args := []value{l.zero(sig.Params().At(0).Type())}
		for i := 1; i < sig.Params().Len(); i++ {
			v := sig.Params().At(i)
			l.try(func() {
				args = append(args, l.kernelArgument(v, &hostRef{plan.Path{Root: l.root(Root{Kind: Copied, Var: v})}, v.Name()}))
			})
		}
		if len(l.errs) == 0 {
			l.activate(sig, decl.Body, args)
		}
	})
}

func (l *lifter) kernelArgument(v *types.Var, h *hostRef) value {
	const largest = 4096
	switch t := v.Type(); {
	case shapeOf(t) == sliceShape && !source.HasPointers(elemOf(t)):
		return l.arrayView(h, elemOf(t))
	case source.HasPointers(t):
		l.fail(v.Pos(), "the kernel's parameter "+v.Name()+" holds pointers", "pass numbers, arrays and structs of them, or slices of those")
	case sizeOf(t) > largest:
		l.fail(v.Pos(), "the kernel's parameter "+v.Name()+" is larger than 4096 bytes", "pass it as a slice")
	}
	return l.byValue(place{t: v.Type(), host: h})
}

// byValue reads a variable of the host through params alone, so that it may change once the launch has started.
func (l *lifter) byValue(p place) value {
	switch shapeOf(p.t) {
	case structShape:
		return eachField(p.t, func(i int, f *types.Var) value {
			if f.Name() == "_" {
				return l.zero(f.Type())
			}
			return l.byValue(p.field(i))
		})
	case arrayShape:
		m := l.allocate(p.host.name, p.t)
		for i := range lengthOf(p.t) {
			l.store(m.element(ir.Long(i)), l.byValue(place{t: elemOf(p.t), host: p.host.index(i)}))
		}
		return value{t: p.t, parts: []*ir.Expr{m.tag, m.offset}}
	}
	return l.load(p)
}

// code lifts a function for arguments about which nothing is known, only for its errors.
func (l *lifter) code(decl *ast.FuncDecl) {
	sig := l.info().Defs[decl.Name].Type().(*types.Signature)
	if decl.Body == nil {
		l.fail(decl.Pos(), decl.Name.Name+" has no Go source, so it cannot be translated", "write it in Go")
	}
	l.anyType, l.current = true, decl.Pos()
	l.iteration(func(*ir.Label) {
		var args []value
		if sig.Recv() != nil {
			args = append(args, l.unknown(l.concrete(sig.Recv().Type())))
		}
		for v := range sig.Params().Variables() {
			args = append(args, l.unknown(l.concrete(v.Type())))
		}
		l.frame, l.calls = newFrame(l.pkg, nil, nil), nil
		l.activate(sig, decl.Body, args)
	})
}

func (l *lifter) unknown(t types.Type) value {
	if sig, ok := t.Underlying().(*types.Signature); ok {
		return value{t: t, fn: &closure{native: func([]value) value {
			var r value
			for v := range sig.Results().Variables() {
				r.fields = append(r.fields, l.unknown(l.concrete(v.Type())))
			}
			if len(r.fields) == 1 {
				return r.fields[0]
			}
			return r
		}}}
	}
	switch shapeOf(t) {
	case structShape:
		return eachField(t, func(_ int, f *types.Var) value { return l.unknown(f.Type()) })
	case opaqueShape:
		return value{t: t}
	}
	return l.zero(t).mapParts(func(e *ir.Expr) *ir.Expr { return ir.NewInput("arg", e.Type.Kind).Ref() })
}
