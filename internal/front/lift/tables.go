package lift

import (
	"encoding/binary"
	"go/ast"
	"go/types"
	"strings"

	"github.com/nugo-gpu/nugo/internal/front/source"
	"github.com/nugo-gpu/nugo/internal/ir"
	"github.com/nugo-gpu/nugo/internal/plan"
)

// pooled returns the place, as a t, of constant bytes.
func (l *lifter) pooled(data []byte, t types.Type) place {
	if l.pool == nil {
		l.pool = &ir.Mem{Name: "constants", Space: ir.Global, Immutable: true,
			Operand: &plan.Operand{Name: "constants", Kind: plan.Constant, Elem: 1},
			NoWrite: &ir.Refusal{Cause: "this writes to a table of another package", Remedy: "call it outside the loop"}}
		l.newMem(l.pool, t)
		l.Func.Operands = append(l.Func.Operands, l.pool)
	}
	at, ok := l.pooledAt[string(data)]
	if !ok {
		all := &l.pool.Operand.Data
		at, l.pooledAt[string(data)] = len(*all), len(*all)
		*all = append(append(*all, data...), make([]byte, -len(data)&7)...)
	}
	return place{t: t, tag: l.tagOf(l.pool), offset: ir.Long(at)}
}

// constantTable returns a package variable that launch code cannot name, which must therefore never change.
func (l *lifter) constantTable(id *ast.Ident, v *types.Var, t types.Type) place {
	path := v.Pkg().Path()
	if p, ok := l.tables[path+"."+v.Name()]; ok {
		return p
	}
	// Only its own package is searched for writes. The standard library keeps to that for its internal tables too.
	if v.Exported() && !strings.HasPrefix(path, "internal/") && !strings.HasPrefix(path, "vendor/") {
		l.fail(id.Pos(), "the variable "+v.Name()+" may be changed by other packages, and the loop's cannot import "+path, "call this outside the loop")
	}
	pkg := l.source(id.Pos(), v.Pkg())
	own, _ := pkg.Types.Scope().Lookup(v.Name()).(*types.Var)
	init, declared := pkg.Facts().Init[own]
	// What holds pointers may be filled in by go:embed.
	if declared && init == nil && !pkg.Facts().Linked && !source.HasPointers(t) && source.ReadOnly(l.prog, pkg, own) {
		return l.pooled(make([]byte, sizeOf(t)), t)
	}
	if init != nil && source.ReadOnly(l.prog, pkg, own) {
		saved := l.frame
		l.frame = newFrame(pkg, nil, nil)
		defer func() { l.frame = saved }()
		p, ok := l.constantPlace(init, t)
		if !ok {
			p, ok = l.recomputed(v.Name(), init, t)
		}
		if ok {
			l.tables[path+"."+v.Name()] = p
			return p
		}
	}
	l.fail(id.Pos(), "the variable "+v.Name()+" of package "+v.Pkg().Name()+" is not exported, and is not a constant table",
		"call this outside the loop")
	return place{}
}

// recomputed returns a table that is more than plain bytes, such as a []string or math.Inf(1). Each iteration
// makes its own, if that takes no loop and gives exactly what the package got when it was initialised.
func (l *lifter) recomputed(name string, init ast.Expr, t types.Type) (p place, ok bool) {
	errs, reads := len(l.errs), l.globalReads
	var list []*ir.Stmt
	recursions := l.recursions
	l.recursions = nil
	defer func() { l.recursions = recursions }()
	ok = l.try(func() {
		list = l.scope(func() { p = l.variable(name, t, new(l.as(l.eval(init), t)), false, true) })
	})
	ir.VisitExprs(list, func(e *ir.Expr) { ok = ok && !e.IsApproximate() })
	ok = ok && len(l.errs) == errs && l.globalReads == reads &&
		!ir.Contains(list, func(s *ir.Stmt) bool { return s.Info != nil || s.Do == ir.Print })
	if l.errs = l.errs[:errs]; ok {
		l.prologue = append(l.prologue, list...)
	}
	return p, ok
}

func (l *lifter) constantPlace(init ast.Expr, t types.Type) (place, bool) {
	if c := l.info().Types[init].Value; c != nil && shapeOf(t) == stringShape {
		return holding(l.constant(c, t)), true
	}
	lit, isLiteral := init.(*ast.CompositeLit)
	if shapeOf(t) == sliceShape && isLiteral {
		n := l.literalLength(lit)
		p, ok := l.constantPlace(init, types.NewArray(elemOf(t), n))
		if !ok {
			return place{}, false
		}
		return holding(slice(t, p, ir.Long(n), ir.Long(n))), true
	}
	if source.HasPointers(t) || sizeOf(t) > 1<<28 {
		return place{}, false
	}
	data := make([]byte, sizeOf(t))
	if !l.encode(data, init, t) {
		return place{}, false
	}
	return l.pooled(data, t), true
}

// encode writes the bytes of e, if it is a constant or a literal made of constants.
func (l *lifter) encode(data []byte, e ast.Expr, t types.Type) bool {
	if c := l.info().Types[e].Value; c != nil {
		for i, part := range l.constant(c, t).parts {
			size := int(part.Type.Size())
			copy(data[i*size:], binary.LittleEndian.AppendUint64(nil, ir.Word(part).Bits)[:size])
		}
		return true
	}
	lit, ok := ast.Unparen(e).(*ast.CompositeLit)
	if ok {
		whole := place{t: t, tag: noTag(), offset: ir.Long(0)}
		if shapeOf(t) == structShape {
			l.fields(lit, t, func(path []int, e ast.Expr) {
				p := l.follow(whole, path, nil)
				ok = ok && l.encode(data[p.offset.Bits:], e, p.t)
			})
		} else {
			l.elements(lit, func(i int64, e ast.Expr) { ok = ok && l.encode(data[i*sizeOf(elemOf(t)):], e, elemOf(t)) })
		}
	}
	return ok
}

// linkable reports whether another package's unexported variable is a string that the linker's -X may set.
// Launch code reaches it by go:linkname, which the standard library forbids.
func (l *lifter) linkable(id *ast.Ident, v *types.Var) bool {
	pkg := l.source(id.Pos(), v.Pkg())
	if v.Exported() || pkg.Standard || !types.Identical(v.Type(), types.Typ[types.String]) {
		return false
	}
	if v.Pkg().Name() == "main" { // several programs may share the loop's package
		l.fail(id.Pos(), "the linker may set "+v.Name()+", which a loop in another package cannot read", "capture a copy of it")
	}
	if own, _ := pkg.Types.Scope().Lookup(v.Name()).(*types.Var); !pkg.Facts().Fixed(own) {
		l.globalReads++
	}
	return true
}
