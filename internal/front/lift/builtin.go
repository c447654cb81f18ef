package lift

import (
	"fmt"
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"

	"github.com/nugo-gpu/nugo/internal/ir"
	"github.com/nugo-gpu/nugo/internal/plan"
)

// builtinName returns the name of the built-in function that a call calls, if it calls one.
func (l *lifter) builtinName(e *ast.CallExpr) string {
	id, _ := ast.Unparen(e.Fun).(*ast.Ident)
	if b, ok := l.info().Uses[id].(*types.Builtin); ok {
		return b.Name()
	}
	return ""
}

func (l *lifter) builtin(e *ast.CallExpr) value {
	name := l.builtinName(e)
	switch name {
	case "panic":
		l.panicking(e)
		return value{}
	case "delete":
		l.refuseMapWrite(e)
	case "close":
		l.refuseType(e.Pos(), l.typeOf(e.Args[0]))
	case "", "recover", "print":
		l.fail(e.Pos(), types.ExprString(e.Fun)+" cannot run on a device", "do this outside the loop")
	}
	l.hoist(e.Args...)
	switch name {
	case "new":
		t := elemOf(l.typeOf(e))
		if l.info().Types[e.Args[0]].IsType() {
			return l.addressOf(l.variable("new", t, nil, true, true))
		}
		init := l.expr(e.Args[0])
		return l.addressOf(l.variable("new", t, &init, true, true))
	case "append":
		return l.appending(e)
	case "make":
		return l.making(e)
	case "println":
		l.printing(e)
		return value{}
	}
	args, site := l.values(e.Args), l.at(e)
	x := args[0]
	if isMap(x.t) && name == "len" {
		n, _ := l.table(x, site)
		return scalar(intType, n)
	} else if isMap(x.t) {
		l.refuseMapWrite(e)
	} else if shapeOf(x.t) == opaqueShape {
		l.refuseType(e.Pos(), x.t)
	}
	switch name {
	case "len", "cap":
		if shapeOf(pointee(x.t)) == arrayShape {
			x = indices(x.t)
		}
		if name == "cap" {
			return scalar(intType, x.capacity())
		}
		return scalar(intType, x.length())
	case "real":
		return scalar(l.typeOf(e), x.parts[0])
	case "imag":
		return scalar(l.typeOf(e), x.parts[1])
	case "complex":
		return value{t: l.typeOf(e), parts: []*ir.Expr{x.num(), args[1].num()}}
	case "clear":
		l.repeat(x.length(), func(i *ir.Expr) { l.clear(x.element(i, site)) })
		return value{}
	case "copy":
		return l.copying(x, args[1], site)
	}
	return l.extreme(name == "max", args, site)
}

func (l *lifter) extreme(greatest bool, args []value, site *ir.Site) value {
	op, better := ir.Min, token.LSS
	if greatest {
		op, better = ir.Max, token.GTR
	}
	r := args[0]
	for _, v := range args[1:] {
		if shapeOf(r.t) == scalarShape {
			r = scalar(r.t, ir.Binary(op, r.num(), v.num()))
			continue
		}
		take, parts := l.Let("c", l.binary(better, v, r, boolType, site).num()), v.parts
		r = r.mapParts(func(old *ir.Expr) *ir.Expr {
			chosen := l.Let("s", ir.Choose(take, parts[0], old))
			parts = parts[1:]
			return chosen
		})
	}
	return r
}

func (l *lifter) copying(dst, src value, site *ir.Site) value {
	n := l.Let("n", ir.Binary(ir.Min, dst.length(), src.length()))
	mayMeet, a, b := ir.Binary(ir.Eq, dst.tag(), src.tag()), l.memOf(dst.tag()), l.memOf(src.tag())
	switch {
	case a != nil && (a == b || a.Space != ir.Global), b != nil && b.Space != ir.Global:
	case l.isKernel: // two parameters are one whole array or apart, so their offsets can be compared
		mayMeet = ir.Truth(true)
	default:
		l.Func.Distinct = true // two operands give no direction to copy in
	}
	l.moveElements(dst, src, n, mayMeet, site)
	return scalar(intType, n)
}

func (l *lifter) printing(e *ast.CallExpr) {
	var p plan.Print
	var words []*ir.Expr
	for _, arg := range e.Args {
		if c := l.info().Types[arg].Value; c != nil && c.Kind() == constant.String {
			p.Args = append(p.Args, plan.PrintArg{Text: constant.StringVal(c)})
			continue
		}
		for _, v := range l.values([]ast.Expr{arg}) {
			switch shapeOf(v.t) {
			case scalarShape:
				p.Args = append(p.Args, plan.PrintArg{Type: kindOf(v.t).String()})
			case complexShape:
				p.Args = append(p.Args, plan.PrintArg{Type: fmt.Sprint("complex", 2*kindOf(v.t).Bits())})
			default:
				l.fail(arg.Pos(), "on a device, println takes numbers, bools and constant strings", "print its length or its elements")
			}
			for _, part := range v.parts {
				words = append(words, ir.Word(part))
			}
		}
	}
	l.Add(&ir.Stmt{Do: ir.Print, ID: len(l.Func.Prints), Args: words})
	l.Func.Prints = append(l.Func.Prints, p)
}
