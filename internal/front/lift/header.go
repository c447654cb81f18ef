package lift

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/nugo-gpu/nugo/internal/front/source"
	"github.com/nugo-gpu/nugo/internal/ir"
	"github.com/nugo-gpu/nugo/internal/plan"
)

// A header is that of a marked loop with three clauses: for vars = first; index shiftOp shift cmp high; vars += step.
type header struct {
	vars         []*headerVar
	index        *headerVar
	shift, high  ast.Expr
	shiftOp, cmp token.Token
}

// A headerVar is a variable that the header sets or steps.
type headerVar struct {
	*types.Var
	first, step ast.Expr // step is nil for ++ and --
	steps, down bool
	// earlier says that it is declared before the loop, and so needs its last value.
	earlier bool
}

func (l *lifter) variableNamed(e ast.Expr) *types.Var {
	id, _ := ast.Unparen(e).(*ast.Ident)
	v, _ := l.info().ObjectOf(id).(*types.Var)
	return v
}

// parseHeader reports false if the iterations cannot be counted.
func (l *lifter) parseHeader(s *ast.ForStmt) (h header, ok bool) {
	find := func(e ast.Expr) *headerVar {
		v := l.variableNamed(e)
		if i := slices.IndexFunc(h.vars, func(o *headerVar) bool { return o.Var == v }); i >= 0 {
			return h.vars[i]
		}
		return nil
	}
	add := func(e ast.Expr) *headerVar {
		v := l.variableNamed(e)
		if ok = ok && v != nil; find(e) == nil {
			h.vars = append(h.vars, &headerVar{Var: v, earlier: v != nil && !source.Within(v.Pos(), s)})
		}
		return find(e)
	}
	step := func(e, by ast.Expr, op token.Token) {
		v := add(e)
		ok = ok && !v.steps && (op == token.ADD || op == token.SUB) && isInteger(l.concrete(v.Type()))
		v.step, v.steps, v.down = by, true, op == token.SUB
	}
	init, _ := s.Init.(*ast.AssignStmt)
	if ok = s.Init == nil || init != nil && len(init.Lhs) == len(init.Rhs) && (init.Tok == token.DEFINE || init.Tok == token.ASSIGN); ok && init != nil {
		for i, e := range init.Lhs {
			ok = ok && find(e) == nil
			add(e).first = init.Rhs[i]
		}
	}
	switch post := s.Post.(type) {
	case *ast.IncDecStmt:
		step(post.X, nil, token.ADD+(post.Tok-token.INC))
	case *ast.AssignStmt:
		if post.Tok != token.ASSIGN {
			step(post.Lhs[0], post.Rhs[0], token.ADD+(post.Tok-token.ADD_ASSIGN))
			break
		}
		for i, e := range post.Lhs {
			sum, _ := ast.Unparen(post.Rhs[min(i, len(post.Rhs)-1)]).(*ast.BinaryExpr)
			switch {
			case sum != nil && l.variableNamed(sum.X) == l.variableNamed(e):
				step(e, sum.Y, sum.Op)
			case sum != nil && l.variableNamed(sum.Y) == l.variableNamed(e) && sum.Op == token.ADD:
				step(e, sum.X, sum.Op)
			default:
				ok = false
			}
		}
	}
	cond, _ := ast.Unparen(s.Cond).(*ast.BinaryExpr)
	if !ok || cond == nil || mirrored[cond.Op] == 0 && cond.Op != token.NEQ {
		return h, false
	}
	tests := func(e ast.Expr) bool {
		h.index, h.shift = find(e), nil
		if sum, isSum := ast.Unparen(e).(*ast.BinaryExpr); isSum && (sum.Op == token.ADD || sum.Op == token.SUB) {
			if h.index, h.shift, h.shiftOp = find(sum.X), sum.Y, sum.Op; (h.index == nil || !h.index.steps) && sum.Op == token.ADD {
				h.index, h.shift = find(sum.Y), sum.X
			}
		}
		return h.index != nil && h.index.steps
	}
	if h.high, h.cmp = cond.Y, cond.Op; !tests(cond.X) {
		if h.high, ok = cond.X, tests(cond.Y); h.cmp != token.NEQ {
			h.cmp = mirrored[h.cmp]
		}
	}
	// As in for i, n := 0, len(a); i < n; i++.
	if v := find(h.high); v != nil && !v.steps && v.first != nil {
		h.high = v.first
	}
	return h, ok
}

// headerRoot returns a part of the header, as launch code has evaluated it.
func (l *lifter) headerRoot(r source.Root, t types.Type) place {
	name := map[source.RootKind]string{source.Low: "low", source.High: "high", source.Step: "step", source.Shifted: "tested", source.Start: "start"}[r.Kind]
	if r.Kind == source.Last {
		name = r.Var.Name()
	} else if r.Kind == source.Range && isInteger(t) {
		name = "high"
	} else if r.Kind == source.Range {
		name = types.ExprString(r.Expr)
	}
	return place{t: t, host: &hostRef{Path: plan.Path{Root: l.root(r)}, name: name}}
}

// headerValue evaluates a part of the header to a constant or to params.
func (l *lifter) headerValue(r source.Root, t types.Type) value {
	c := l.info().Types[r.Expr].Value
	if c != nil && r.Kind == source.Range {
		return l.constant(c, t)
	}
	p := l.headerRoot(r, t) // even for a constant, since launch code gets the index's type from the first
	if c != nil && r.Kind != source.Shifted {
		return l.constant(c, t)
	}
	return l.load(p)
}

func (l *lifter) bound(e *ir.Expr) plan.Bound {
	if c, ok := e.Int(); ok {
		return plan.Bound{Param: -1, Const: c}
	}
	return plan.Bound{Param: slices.IndexFunc(l.Func.Params, func(p *ir.Param) bool { return p.Var == e.Var })}
}

func (l *lifter) setHeader(low, high, step *ir.Expr, cmp token.Token, down bool) {
	l.Header = &plan.Header{Low: l.bound(low), High: l.bound(high), Step: l.bound(step),
		Cmp: cmp.String(), Down: down, Bits: low.Type.Bits(), Signed: low.Type.IsSigned()}
	by := ir.Times(ir.Plus(l.counter.Ref(), ir.Long(1)), ir.To(ir.I64, step))
	if down {
		by = ir.Unary(ir.Neg, by)
	}
	next := scalar(intType, ir.To(low.Type.Kind, ir.Plus(ir.To(ir.I64, low), by)))
	l.isLast = ir.Negate(l.binary(cmp, next, scalar(intType, high), boolType, nil).num())
	if low.Op == ir.Const && high.Op == ir.Const && step.Op == ir.Const {
		l.Func.Trips, _ = l.Header.Trips(low.Bits, high.Bits, step.Bits)
	}
}

// firstValue returns what a variable of the header starts as, and refuses one that anything but the header may change or see.
func (l *lifter) firstValue(v *headerVar, kind source.RootKind) value {
	facts, t, r := l.pkg.Facts(), l.concrete(v.Type()), source.Root{Kind: kind, Expr: v.first}
	if i := slices.IndexFunc(facts.Writes[v.Var], func(pos token.Pos) bool { return source.Within(pos, bodyOf(l.loopStmt)) }); i >= 0 {
		l.fail(facts.Writes[v.Var][i], "the body may change the index "+v.Name()+" of the parallel loop", "work on a copy of it")
	} else if facts.Addressed[v.Var] {
		l.fail(v.Pos(), "the body may change the index "+v.Name()+" of the parallel loop", "work on a copy of it")
	} else if shape := shapeOf(t); shape != scalarShape && (v.earlier || shape != sliceShape && shape != stringShape && shape != pointerShape) {
		l.fail(v.first.Pos(), "the header of a parallel loop cannot set a variable of type "+l.typeName(t), "set it before the loop")
	}
	if v.earlier {
		seen := isGlobal(v.Var)
		for n := range ast.Preorder(l.pkg.Declaration(l.loopStmt)) {
			lit, ok := n.(*ast.FuncLit)
			seen = seen || ok && !source.Within(lit.Pos(), l.loopStmt) && !source.Within(l.loopStmt.Pos(), lit) && slices.Contains(l.pkg.FreeVars(lit), v.Var)
		}
		if r.Var = v.Var; seen {
			l.fail(l.loopStmt.Pos(), "other functions can see "+v.Name()+", which the iterations of a parallel loop each need their own of", "declare it with :=")
		}
	}
	return l.headerValue(r, t)
}

// advance has each iteration add its step to a variable that is declared before the loop.
func (l *lifter) advance(v *types.Var, step *ir.Expr) {
	p := l.headerRoot(source.Root{Kind: source.Last, Var: v}, l.concrete(v.Type()))
	if p.site = l.site(l.loopStmt.Pos(), v.Name()); step != nil {
		l.reduce(ir.Add, false, []place{p}, one(step))
	}
}

func (l *lifter) markedCount(s *ast.ForStmt, counter *ir.Expr) {
	h, ok := l.parseHeader(s)
	if !ok {
		l.fail(s.Pos(), "the iterations of this loop cannot be counted before it starts",
			"write it as for i := a; i < b; i += c, with an integer i, or as a range loop")
	}
	first := map[*headerVar]value{}
	for _, v := range h.vars {
		if first[v] = l.firstValue(v, map[bool]source.RootKind{true: source.Low, false: source.Start}[v == h.index]); !v.steps {
			l.frame.vars[v.Var] = holding(first[v])
		}
	}
	t := first[h.index].t
	tested, step := first[h.index].num(), ir.Int(kindOf(t), 1)
	if h.shift != nil {
		tested = l.headerValue(source.Root{Kind: source.Shifted, Expr: h.shift, Op: h.shiftOp}, t).num()
	}
	high := l.headerValue(source.Root{Kind: source.High, Expr: h.high}, t).num()
	if h.index.step != nil {
		step = l.headerValue(source.Root{Kind: source.Step, Expr: h.index.step, Op: h.cmp}, t).num()
	}
	l.setHeader(tested, high, step, h.cmp, h.index.down)

	// Go evaluates the bound and the steps at every iteration, so they must not change.
	stepping := slices.DeleteFunc(slices.Clone(h.vars), func(v *headerVar) bool { return !v.steps })
	watched := []ast.Expr{h.shift, h.high}
	for _, v := range stepping {
		watched = append(watched, v.step)
	}
	l.Func.HeaderOnly = ir.NewInput("header", ir.Bool)
	l.branch(l.Func.HeaderOnly.Ref(), func() {
		for _, e := range watched {
			if e != nil {
				l.attempt(func() { l.watch(e, stepping) })
			}
		}
	}, func() {})
	if len(l.errs) > 0 {
		panic(bailout{})
	}
	for _, v := range h.vars {
		if !v.steps && v.earlier {
			l.advance(v.Var, nil)
		} else if v.steps {
			l.stepVariable(v, first[v], step, v == h.index, h.shift == nil, counter)
		}
	}
	if first[h.index].num().Is(0) && step.Is(1) && !h.index.down {
		l.findRows(h.index.Var)
	}
}

// stepVariable gives a variable its value in an iteration. The launch has made sure that what is tested does not wrap.
func (l *lifter) stepVariable(v *headerVar, first value, step *ir.Expr, isIndex, isTested bool, counter *ir.Expr) {
	k, cast := kindOf(first.t), ir.Convert
	if !isIndex {
		if step = ir.Int(k, 1); v.step != nil {
			step = l.Let("step", l.eval(v.step).num())
		}
	} else if isTested {
		cast = ir.Exact
	}
	offset := ir.Times(counter, ir.To(ir.I64, step))
	if v.down {
		offset, step = ir.Unary(ir.Neg, offset), ir.Unary(ir.Neg, step)
	}
	l.frame.vars[v.Var] = holding(scalar(first.t, l.Let(v.Name(), ir.Cast(cast, k, ir.Plus(ir.To(ir.I64, first.num()), offset)))))
	if v.earlier {
		l.advance(v.Var, step)
	}
}
