package lift

import (
	"go/ast"
	"go/types"
	"slices"

	"github.com/nugo-gpu/nugo/internal/ir"
)

// is returns whether a settled interface holds a t, or something that implements it.
func (l *lifter) is(v value, t types.Type) *ir.Expr {
	l.exactly(t)
	suits := func(held types.Type) bool {
		if l.exactly(held); shapeOf(t) == interfaceShape {
			return implements(held, t)
		}
		return sameType(held, t)
	}
	if v.isStatic() {
		return ir.Truth(v.dyn != nil && suits(v.dyn.t))
	}
	cond := ir.Truth(false)
	if l.anyType {
		cond = ir.NewInput("holds", ir.Bool).Ref()
	}
	for _, k := range l.possible(v) {
		if suits(k.t) {
			cond = l.Let("is", ir.Binary(ir.Or, cond, l.holds(v, k)))
		}
	}
	return cond
}

// asserted returns v.(t), where that is known to succeed.
func (l *lifter) asserted(v value, t types.Type, site *ir.Site) value {
	switch {
	case shapeOf(t) == interfaceShape:
		if v.cases != nil {
			v.cases = slices.DeleteFunc(slices.Clone(v.cases), func(k *target) bool { return !k.fits(t) })
		}
		return l.as(v, t)
	case v.dyn != nil:
		return l.as(*v.dyn, t)
	case l.anyType:
		return l.unknown(t)
	}
	return l.unboxed(v, &target{key: typeKey(t), t: t}, site)
}

func (l *lifter) assertion(e *ast.TypeAssertExpr) value {
	v, t, site := l.pin("x", l.settle(l.expr(e.X))), l.typeOf(e.Type), l.at(e)
	ok := l.Let("ok", l.is(v, t))
	_, commaOK := l.info().TypeOf(e).(*types.Tuple)
	if !commaOK {
		l.retry(ok, site, "") // Go's panic names the type that it found
	}
	var result value
	switch {
	case ok.Is(0):
		result = l.zero(t)
	case ok.Is(1) || !commaOK:
		result = l.asserted(v, t, site)
	default:
		result = l.merged([]types.Type{t}, func(give func(value)) { l.branch(ok, func() { give(l.asserted(v, t, site)) }, func() {}) })
	}
	if commaOK {
		return value{fields: []value{result, scalar(boolType, ok)}}
	}
	return result
}

func (l *lifter) typeSwitch(s *ast.TypeSwitchStmt, name string) {
	l.simple(s.Init)
	var x ast.Expr
	if a, ok := s.Assign.(*ast.AssignStmt); ok {
		x = a.Rhs[0]
	} else {
		x = s.Assign.(*ast.ExprStmt).X
	}
	x = ast.Unparen(x).(*ast.TypeAssertExpr).X
	v, site, clauses := l.pin("x", l.settle(l.eval(x))), l.at(x), clausesOf(s.Body)
	l.block("switch", func(exit *ir.Label) {
		defer l.enter(breakable{name: name, exit: exit})()
		l.firstMatch(clauses, func(i int) *ir.Expr {
			cond := ir.Truth(false)
			for _, e := range clauses[i].List {
				if l.info().Types[e].IsNil() {
					cond = ir.Binary(ir.Or, cond, l.isNilValue(v, site))
				} else {
					cond = ir.Binary(ir.Or, cond, l.is(v, l.typeOf(e)))
				}
			}
			return cond
		}, func(i int) {
			if symbol, _ := l.info().Implicits[clauses[i]].(*types.Var); symbol != nil {
				bound := v
				if list := clauses[i].List; len(list) == 1 && !l.info().Types[list[0]].IsNil() {
					bound = l.asserted(v, l.typeOf(list[0]), site)
				}
				l.declare(symbol, &bound)
			}
			l.stmts(clauses[i].Body)
		})
	})
}

// sameContent returns whether two interfaces are equal.
func (l *lifter) sameContent(x, y value, site *ir.Site) *ir.Expr {
	same := func(a, b value) *ir.Expr {
		const deepest = 2
		if !types.Comparable(a.t) || l.comparing == deepest {
			l.retry(ir.Truth(false), site, "interfaces hold values that are nested too deeply, or cannot be compared")
			return ir.Truth(false)
		}
		l.comparing++
		defer func() { l.comparing-- }()
		return l.equal(a, b, site)
	}
	if x, y = l.settle(x), l.settle(y); x.isStatic() && y.isStatic() {
		if x.dyn == nil || y.dyn == nil {
			return ir.Truth(x.dyn == y.dyn)
		}
		if l.exactly(x.dyn.t, y.dyn.t); !sameType(x.dyn.t, y.dyn.t) {
			return ir.Truth(false)
		}
		return same(*x.dyn, *y.dyn)
	}
	x, y = l.pin("x", l.boxed(x)), l.pin("y", l.boxed(y))
	if x.cases == nil {
		x, y = y, x
	}
	r := l.Decl("same", ir.Binary(ir.Eq, x.id(), y.id()))
	l.branch(l.Let("c", r.Ref()), func() {
		targets := l.possible(x)
		l.chain(len(targets), func(i int) *ir.Expr { return l.holds(x, targets[i]) }, func(i int) {
			l.arm(targets[i], func() { l.Assign(r, same(l.unboxed(x, targets[i], site), l.unboxed(y, targets[i], site))) })
		}, func() {})
	}, func() {})
	return l.Let("same", r.Ref())
}
