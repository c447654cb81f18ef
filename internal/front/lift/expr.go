package lift

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"strings"

	"github.com/nugo-gpu/nugo/internal/ir"
)

// hoist evaluates the calls, slicings and && and || in some expressions, from
// left to right, and keeps the values for expr. The Go compiler does those first
// and reads variables afterwards, which shows when a call changes a variable
// and in which of two panics is raised.
// After an error it goes on, so that the other calls' errors are reported too.
func (l *lifter) hoist(exprs ...ast.Expr) {
	if !l.tryHoist(exprs) {
		panic(bailout{})
	}
}

func (l *lifter) tryHoist(exprs []ast.Expr) (ok bool) {
	ok = true
	for _, e := range exprs {
		if e == nil {
			continue
		}
		ast.Inspect(e, func(n ast.Node) bool {
			x, _ := n.(ast.Expr)
			if tv := l.info().Types[x]; tv.Value != nil || tv.IsType() {
				return false
			}
			switch n := n.(type) {
			case *ast.FuncLit:
				return false
			case *ast.CallExpr:
				if l.info().Types[n.Fun].IsType() {
					return true
				}
			case *ast.BinaryExpr:
				if n.Op != token.LAND && n.Op != token.LOR {
					return true
				}
			case *ast.SliceExpr:
			default:
				return true
			}
			if _, done := l.frame.early[x]; !done && (l.frame.refused[x] || !l.attempt(func() { l.frame.early[x] = l.expr(x) })) {
				ok, l.frame.refused[x] = false, true
			}
			return false
		})
	}
	return ok
}

// eval evaluates a whole expression.
func (l *lifter) eval(e ast.Expr) value {
	l.hoist(e)
	return l.expr(e)
}

// expr evaluates a part of an expression that has been through hoist.
func (l *lifter) expr(e ast.Expr) value {
	if v, ok := l.frame.early[e]; ok {
		delete(l.frame.early, e)
		return v
	}
	tv := l.info().Types[e]
	if tv.Value != nil {
		// Package math chooses its assembly by such constants. Its Go is what runs here.
		if id, ok := e.(*ast.Ident); ok && strings.HasPrefix(id.Name, "haveArch") && l.frame.pkg.Types.Path() == "math" {
			tv.Value = constant.MakeBool(false)
		}
		return l.constant(tv.Value, l.concrete(tv.Type))
	}
	if tv.IsNil() {
		return value{t: types.Typ[types.UntypedNil]}
	}
	if fn := l.function(e); fn != nil {
		return value{t: l.typeOf(e), fn: fn}
	}
	if index, ok := e.(*ast.IndexExpr); ok && l.isMapElement(e) {
		return l.lookUp(index)
	}
	switch e := e.(type) {
	case *ast.ParenExpr:
		return l.expr(e.X)
	case *ast.Ident, *ast.SelectorExpr, *ast.IndexExpr, *ast.StarExpr:
		return l.load(l.place(e))
	case *ast.CompositeLit:
		return l.literal(e, l.typeOf(e))
	case *ast.SliceExpr:
		return l.slicing(e)
	case *ast.CallExpr:
		return l.call(e)
	case *ast.UnaryExpr:
		return l.unary(e)
	case *ast.BinaryExpr:
		if e.Op == token.LAND || e.Op == token.LOR {
			return l.logical(e)
		}
		return l.operation(e)
	case *ast.TypeAssertExpr:
		return l.assertion(e)
	}
	l.fail(e.Pos(), "this kind of expression cannot run on a device", "compute it outside the loop")
	return value{}
}

// operation evaluates a binary operator other than && and ||.
func (l *lifter) operation(e *ast.BinaryExpr) value {
	t := l.typeOf(e)
	operand := func(x ast.Expr) value {
		if c := l.info().Types[x]; c.Value != nil && isUntypedNumber(c.Type) && isUntypedNumber(l.info().TypeOf(e)) {
			return l.constant(c.Value, t)
		}
		return l.uncopied(x) // joining strings is refused, so a conversion here is compared
	}
	x, y, text := operand(e.X), operand(e.Y), ""
	if !isDeep(e) {
		text = types.ExprString(e)
	}
	v := l.binary(e.Op, x, y, t, l.site(e.OpPos, text))
	if len(v.parts) == 1 && depthOver(v.num(), deepest) {
		return l.pin("t", v)
	}
	return v
}

// deepest bounds the nesting of an expression. Compilers limit it, and passes pay for it.
const deepest = 48

func depthOver(e *ir.Expr, limit int) bool {
	return limit == 0 || len(e.Args) > 0 && depthOver(e.Args[0], limit-1)
}

func isDeep(e *ast.BinaryExpr) bool {
	for range deepest {
		if e, _ = e.X.(*ast.BinaryExpr); e == nil {
			return false
		}
	}
	return true
}

// place evaluates an expression to where its value is.
func (l *lifter) place(e ast.Expr) place {
	var p place
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		v, ok := l.info().ObjectOf(e).(*types.Var)
		if !ok {
			return holding(l.expr(e))
		}
		l.requireEmptied(e, v)
		p = l.lookup(e, v)
	case *ast.SelectorExpr:
		sel := l.info().Selections[e]
		switch {
		case sel == nil && l.info().Types[e].Value == nil && l.function(e) == nil:
			p = l.place(e.Sel)
		case sel != nil && sel.Kind() == types.FieldVal:
			p = l.follow(l.place(e.X), sel.Index(), l.at(e))
		default:
			return holding(l.expr(e))
		}
	case *ast.StarExpr:
		p = l.deref(l.expr(e.X), l.at(e))
	case *ast.IndexExpr:
		return l.indexing(e)
	default:
		return holding(l.expr(e))
	}
	if p.held == nil {
		p.site = l.at(e)
	}
	return p
}

// follow selects nested fields, through any pointers on the way.
func (l *lifter) follow(p place, path []int, site *ir.Site) place {
	for _, i := range path {
		if shapeOf(p.t) == pointerShape {
			p = l.deref(l.load(p), site)
		}
		p = p.field(i)
	}
	return p
}

// logical evaluates && or ||.
func (l *lifter) logical(e *ast.BinaryExpr) value {
	op := ir.And
	if e.Op == token.LOR {
		op = ir.Or
	}
	return scalar(l.typeOf(e), l.shortCircuit(op, l.eval(e.X).num(), func() *ir.Expr { return l.eval(e.Y).num() }))
}

// shortCircuit returns x op y, where y is evaluated only if x does not decide.
func (l *lifter) shortCircuit(op ir.Op, x *ir.Expr, evaluate func() *ir.Expr) *ir.Expr {
	x = l.Let("c", x)
	needed := x
	if op == ir.Or {
		needed = ir.Negate(x)
	}
	if needed.Is(0) {
		return x
	}
	var y *ir.Expr
	right := l.nested(func() { y = evaluate() })
	if needed.Is(1) || !ir.Contains(right, func(s *ir.Stmt) bool { return s.Do != ir.Let }) {
		l.Add(right...)
		return ir.Binary(op, x, y)
	}
	r := l.Decl("c", ir.Truth(false))
	l.If(needed, func() {
		l.Add(right...)
		l.Assign(r, y)
	})
	// x stays in the result, so that what it says about indices is not lost.
	return ir.Binary(op, x, l.Let("c", r.Ref()))
}

func (l *lifter) unary(e *ast.UnaryExpr) value {
	switch e.Op {
	case token.ARROW:
		l.refuseType(e.Pos(), l.typeOf(e.X))
	case token.AND:
		if lit, ok := ast.Unparen(e.X).(*ast.CompositeLit); ok {
			return l.literal(lit, l.typeOf(e))
		}
		return l.addressOf(l.place(e.X))
	case token.ADD:
		return l.expr(e.X)
	case token.SUB:
		return inverse(l.expr(e.X), ir.Add, true)
	}
	return l.expr(e.X).mapParts(ir.Negate)
}
