package lift

import (
	"go/ast"
	"go/types"

	"github.com/nugo-gpu/nugo/internal/ir"
)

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
	case opaqueShape, interfaceShape:
		return l.dynamic(l.zero(t)).mapParts(func(e *ir.Expr) *ir.Expr { return ir.NewInput("arg", e.Type.Kind).Ref() })
	}
	return l.zero(t).mapParts(func(e *ir.Expr) *ir.Expr { return ir.NewInput("arg", e.Type.Kind).Ref() })
}
