package lift

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"strings"

	"github.com/nugo-gpu/nugo/internal/ir"
	"github.com/nugo-gpu/nugo/internal/plan"
)

// hoist evaluates the calls, slicings and && and || in some expressions, from
// left to right, and keeps the values for expr. The Go compiler does those first
// and reads variables afterwards, which shows when a call changes a variable
// and in which of two panics is raised.
func (l *lifter) hoist(exprs ...ast.Expr) {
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
			if _, done := l.frame.early[x]; !done {
				l.frame.early[x] = l.expr(x)
			}
			return false
		})
	}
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
		return value{t: tv.Type, fn: fn}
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
		x := l.expr(e.X)
		return l.binary(e.Op, x, l.expr(e.Y), l.typeOf(e), l.site(e.OpPos, types.ExprString(e)))
	case *ast.TypeAssertExpr:
		l.refuseType(e.Pos(), l.typeOf(e.X))
	}
	l.fail(e.Pos(), "this kind of expression cannot run on a device", "compute it outside the loop")
	return value{}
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

// index returns an index or a bound as an int64, and whether it was unsigned.
func (l *lifter) index(v value) (i *ir.Expr, unsigned bool) {
	return l.Let("i", ir.To(ir.I64, v.num())), !v.num().Type.IsSigned()
}

// checkBound requires 0 <= x < y, or x <= y if op is Le.
func (l *lifter) checkBound(op ir.Op, x value, y *ir.Expr, site *ir.Site, text, negative string) *ir.Expr {
	i, unsigned := l.index(x)
	l.check(ir.Both(ir.Binary(ir.Le, ir.Long(0), i), ir.Binary(op, i, y)), site,
		plan.Check{Text: text, Negative: negative, Unsigned: unsigned}, i, y)
	return i
}

func (l *lifter) checkIndex(x value, length *ir.Expr, site *ir.Site) *ir.Expr {
	return l.checkBound(ir.Lt, x, length, site, "index out of range [%x] with length %y", "index out of range [%x]")
}

// sequence evaluates what is indexed, sliced or ranged over, as a slice or string.
func (l *lifter) sequence(p place, site *ir.Site) value {
	switch shapeOf(p.t) {
	case pointerShape:
		return l.sequence(l.deref(l.load(p), site), site)
	case arrayShape:
		n := ir.Long(lengthOf(p.t))
		return slice(types.NewSlice(elemOf(p.t)), l.addressable(p), n, n)
	case opaqueShape:
		l.refuseType(site.Pos, p.t)
	}
	return l.load(p)
}

func (l *lifter) indexing(e *ast.IndexExpr) place {
	site, p := l.at(e), l.place(e.X)
	if c := l.info().Types[e.Index].Value; c != nil && p.host != nil && shapeOf(p.t) == arrayShape && tableDepth(elemOf(p.t), 0) < 0 {
		return place{t: elemOf(p.t), host: p.host.index(int64(number(c, ir.I64).Bits)), site: site}
	}
	s := l.sequence(p, site)
	return s.element(l.checkIndex(l.expr(e.Index), s.length(), site), site)
}

func (l *lifter) slicing(e *ast.SliceExpr) value {
	l.hoist(e.X, e.Low, e.High, e.Max)
	site, p := l.at(e), l.place(e.X)
	s := l.sequence(p, site)
	var bounds [3]*value
	for i, b := range []ast.Expr{e.Low, e.High, e.Max} {
		if b != nil {
			v := l.expr(b)
			bounds[i] = &v
		}
	}
	low, high, capacity, limit := ir.Long(0), s.length(), s.capacity(), "length"
	if shapeOf(p.t) == sliceShape {
		limit = "capacity"
	} else {
		capacity = high
	}
	bound := func(i int, y *ir.Expr, text, negative string) *ir.Expr {
		return l.checkBound(ir.Le, *bounds[i], y, site, "slice bounds out of range "+text, "slice bounds out of range "+negative)
	}
	if e.Slice3 {
		capacity = bound(2, capacity, "[::%x] with "+limit+" %y", "[::%x]")
		high = bound(1, capacity, "[:%x:%y]", "[:%x:]")
	} else if e.High != nil {
		high = bound(1, capacity, "[:%x] with "+limit+" %y", "[:%x]")
	}
	if e.Low != nil && e.Slice3 {
		low = bound(0, high, "[%x:%y:]", "[%x::]")
	} else if e.Low != nil {
		low = bound(0, high, "[%x:%y]", "[%x:]")
	}
	if e.High != nil && limit == "capacity" {
		l.reachesCapacity(s.tag())
	}
	r := slice(l.typeOf(e), s.element(low, site), ir.Minus(high, low), ir.Minus(capacity, low))
	r.parts[4] = s.isNil()
	return l.pin("s", r)
}

// reachesCapacity notes that the memory with this tag may be used beyond its length.
func (l *lifter) reachesCapacity(tag *ir.Expr) {
	if m := l.memOf(tag); m == nil {
		l.anyCapacity = true
	} else if m.Operand != nil {
		m.Operand.Cap = true
	}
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
		return l.expr(e.X).mapParts(func(x *ir.Expr) *ir.Expr { return ir.Unary(ir.Neg, x) })
	}
	return l.expr(e.X).mapParts(ir.Negate)
}

// convert evaluates the conversion T(e).
func (l *lifter) convert(e ast.Expr, t types.Type) value {
	to := shapeOf(t)
	if c := l.info().Types[e].Value; c != nil && (to == scalarShape || to == complexShape) {
		return l.constant(c, t)
	}
	v := l.expr(e)
	switch from := shapeOf(v.t); {
	case from == scalarShape && to == scalarShape:
		return scalar(t, convertNumber(v.num(), kindOf(t)))
	case from == complexShape && to == complexShape:
		return l.as(v.mapParts(func(x *ir.Expr) *ir.Expr { return ir.To(kindOf(t), x) }), t)
	case from == sliceShape && (to == arrayShape || to == pointerShape):
		array, site := t, l.at(e)
		if to == pointerShape {
			array = elemOf(t)
		}
		n := ir.Long(lengthOf(array))
		l.check(ir.Binary(ir.Le, n, v.length()), site,
			plan.Check{Text: "cannot convert slice with length %y to array or pointer to array with length %x"}, n, v.length())
		if to == pointerShape {
			return value{t: t, parts: []*ir.Expr{v.tag(), v.offset()}}
		}
		return l.load(v.memory(t, site))
	case (from == stringShape) != (to == stringShape) && from != opaqueShape && to != opaqueShape:
		l.fail(e.Pos(), "this conversion allocates a new string or slice", "convert before the loop")
	case types.Identical(t.Underlying(), types.Typ[types.UnsafePointer]), types.Identical(v.t.Underlying(), types.Typ[types.UnsafePointer]):
		l.fail(e.Pos(), "unsafe.Pointer cannot be used on a device", "use slices, or math.Float64bits and its relatives")
	}
	return l.as(v, t)
}

// convertNumber takes a float to a narrow integer by way of a wider one, as Go does on amd64.
func convertNumber(x *ir.Expr, k ir.Kind) *ir.Expr {
	if x.Type.IsFloat() && k == ir.U32 {
		x = ir.To(ir.I64, x)
	} else if x.Type.IsFloat() && k.Size() < 4 {
		x = ir.To(ir.I32, x)
	}
	return ir.To(k, x)
}
