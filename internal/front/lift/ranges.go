package lift

import (
	"go/ast"
	"go/token"
	"go/types"

	"github.com/nugo-gpu/nugo/internal/ir"
)

func (l *lifter) rangeLoop(s *ast.RangeStmt, info *ir.LoopInfo, exit *ir.Label, body func()) {
	t, site := l.typeOf(s.X), l.at(s.X)
	if s.Tok == token.DEFINE && l.sharesVariables(s.Pos()) {
		l.declare(l.defined(s.Key), nil)
		l.declare(l.defined(s.Value), nil)
	}
	var x value
	if !l.attempt(func() { x = l.rangeOperand(s, t, site) }) {
		l.abandon(s)
		l.nested(body)
		return
	}
	counter := ir.NewVar(info.Site.Text, ir.Scalar(ir.I64))
	loop := &ir.Stmt{Do: ir.For, Var: counter, Info: info}
	switch shapeOf(x.t) {
	case funcShape:
		l.rangeFunc(s, l.callee(x, site), body)
		return
	case opaqueShape:
		l.rangeMap(s, x, loop, site, body)
		return
	case stringShape:
		l.rangeString(s, x, info, exit, body)
		return
	case scalarShape:
		n := x.num()
		if n.Type.Kind == ir.U64 { // no loop gets as far as 2^63
			n = ir.Binary(ir.Min, n, ir.Int(ir.U64, 1<<63-1))
		}
		loop.Args = []*ir.Expr{ir.Long(0), l.Let("n", ir.To(ir.I64, n))}
	default:
		loop.Args = []*ir.Expr{ir.Long(0), x.length()}
	}
	loop.Body = l.scope(func() {
		l.rangeVariables(s, x, counter.Ref(), site)
		body()
	})
	l.Add(loop)
}

// rangeOperand returns an integer, a function, a map, a string, or a slice that stands for any other sequence.
func (l *lifter) rangeOperand(s *ast.RangeStmt, t types.Type, site *ir.Site) value {
	if shapeOf(pointee(t)) == arrayShape && isBlank(s.Value) {
		if l.hasCalls(s.X) { // otherwise Go does not evaluate it
			l.eval(s.X)
		}
		return indices(t)
	}
	l.hoist(s.X)
	var x value
	if shapeOf(t) == sliceShape {
		x = l.uncopied(s.X)
	} else {
		x = l.expr(s.X)
	}
	if isInteger(t) || isFunc(t) || isMap(t) {
		return x
	}
	return l.sequence(holding(x), site)
}

// indices returns a slice, with no memory, that is as long as an array or as what a pointer points to.
func indices(t types.Type) value {
	n := ir.Long(lengthOf(pointee(t)))
	return slice(types.NewSlice(elemOf(pointee(t))), place{tag: noTag(), offset: ir.Long(0)}, n, n)
}

// rangeVariables sets the variables of iteration i over an integer or a slice.
func (l *lifter) rangeVariables(s *ast.RangeStmt, x value, i *ir.Expr, site *ir.Site) {
	values := []value{scalar(intType, i), {}}
	if shapeOf(x.t) == scalarShape {
		values[0] = scalar(x.t, ir.Cast(ir.Exact, kindOf(x.t), i))
	} else if !isBlank(s.Value) && !l.attempt(func() { values[1] = l.load(x.element(i, site)) }) {
		l.abandon(s)
		return
	}
	l.bindRange(s, values)
}

func (l *lifter) bindRange(s *ast.RangeStmt, values []value) {
	lhs := []ast.Expr{s.Key, s.Value}[:len(values)]
	if s.Tok == token.DEFINE && l.sharesVariables(s.Pos()) {
		for i, e := range lhs {
			if p := l.frame.vars[l.defined(e)]; p.tag != nil {
				l.store(p, values[i])
				lhs[i] = nil
			}
		}
	}
	l.hoist(lhs...)
	l.assign(lhs, values)
}

func (l *lifter) rangeString(s *ast.RangeStmt, x value, info *ir.LoopInfo, exit *ir.Label, body func()) {
	next := l.Decl("at", ir.Long(0))
	l.Add(&ir.Stmt{Do: ir.Loop, Info: info, Body: l.scope(func() {
		at := l.Let("at", next.Ref())
		l.If(ir.Binary(ir.Le, x.length(), at), func() { l.Exit(exit) })
		rest := ir.Minus(x.length(), at)
		r, width := l.decodeRune(slice(types.Typ[types.String], x.element(at, nil), rest, rest), s.X)
		l.Assign(next, ir.Plus(at, width.num()))
		l.bindRange(s, []value{scalar(intType, at), r})
		body()
	})})
}
