package lift

import (
	"go/types"

	"github.com/nugo-gpu/nugo/annotate"
	"github.com/nugo-gpu/nugo/internal/front/source"
	"github.com/nugo-gpu/nugo/internal/ir"
	"github.com/nugo-gpu/nugo/internal/plan"
)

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
				args = append(args, l.kernelArgument(v, &hostRef{plan.Path{Root: l.root(source.Root{Kind: source.Copied, Var: v})}, v.Name()}))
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
