package lift

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/nugo-gpu/nugo/annotate"
	"github.com/nugo-gpu/nugo/internal/front/source"
	"github.com/nugo-gpu/nugo/internal/ir"
	"github.com/nugo-gpu/nugo/internal/plan"
)

// iteration returns the code of one iteration of the marked loop, or of one thread.
func (l *lifter) iteration(body func(next *ir.Label)) []*ir.Stmt {
	list := l.scope(func() {
		l.block("next", body)
	})
	for _, m := range l.Func.Operands {
		o := m.Operand
		o.Cap = (o.Cap || l.anyCapacity) && (o.Kind == plan.Slice || o.Kind == plan.Rows) && (!m.Immutable || o.Table)
	}
	return append(l.prologue, list...)
}

// marked lifts the loop under //nu:work. The host evaluates its header; the body sees the iteration's number.
func (l *lifter) marked(loop *annotate.Loop) {
	f := l.Func
	f.FMA, f.FastMath = loop.Work.FMA, loop.Work.FastMath
	f.First, f.Count = ir.NewInput("first", ir.I64), ir.NewInput("count", ir.I64)
	l.current, l.frame = loop.Stmt.Pos(), newFrame(l.pkg, nil, l.outer.types)
	l.spread(loop.Stmt, &loop.Work.Sizes, func(info *ir.LoopInfo, n int) { info.Declared, info.Group = true, n })
	l.spread(loop.Stmt, loop.Dmine, func(info *ir.LoopInfo, _ int) { info.InMarkedNest = true })
	l.spread(loop.Stmt, loop.Tile, func(info *ir.LoopInfo, n int) { info.TileSize = n })
	info := l.loopInfo(loop.Stmt)
	info.Marked = true
	info.Declared = true
	if info.Inline != nil {
		l.fail(info.Inline.Pos, "//nu:inline cannot unroll the parallel loop", "use //nu:dmine to give each work-item several iterations")
	}
	counter := ir.NewVar(info.Site.Text, ir.Scalar(ir.I64))
	body := l.iteration(func(next *ir.Label) {
		ok := l.try(func() {
			if s, isRange := loop.Stmt.(*ast.RangeStmt); isRange {
				l.markedRange(s, counter.Ref())
			} else {
				l.markedCount(loop.Stmt.(*ast.ForStmt), counter.Ref())
			}
		})
		if !ok {
			l.abandon(loop.Stmt)
		}
		b := breakable{next: next}
		if loop.Label != nil {
			b.name = loop.Label.Label.Name
		}
		defer l.enter(b)()
		l.stmts(bodyOf(loop.Stmt).List)
	})
	if loop.Pack != nil && len(l.errs) == 0 {
		info.Pack, info.PackAt = l.packed(loop.Pack), l.site(loop.Pack.Pos, "")
	}
	f.Body = []*ir.Stmt{{Do: ir.For, Var: counter, Info: info, Body: body,
		Args: []*ir.Expr{f.First.Ref(), ir.Plus(f.First.Ref(), f.Count.Ref())}}}
}

// headerRoot returns a part of the header, as launch code has evaluated it.
func (l *lifter) headerRoot(kind source.RootKind, e ast.Expr, t types.Type) place {
	return place{t: t, host: &hostRef{plan.Path{Root: l.root(source.Root{Kind: kind, Expr: e})}, types.ExprString(e)}}
}

// headerInt evaluates a part of the header to a constant or a param.
func (l *lifter) headerInt(kind source.RootKind, e ast.Expr, t types.Type) *ir.Expr {
	c := l.info().Types[e].Value
	if c != nil && kind == source.Range {
		return l.constant(c, t).num()
	}
	p := l.headerRoot(kind, e, t) // even for a constant, since launch code gets the index's type from the first
	if c != nil {
		return l.constant(c, t).num()
	}
	p.host.name = map[source.RootKind]string{source.Low: "low", source.High: "high", source.Step: "step", source.Range: "high"}[kind]
	return l.load(p).num()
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
	if low.Op == ir.Const && high.Op == ir.Const && step.Op == ir.Const {
		l.Func.Trips, _ = l.Header.Trips(low.Bits, high.Bits, step.Bits)
	}
}

func (l *lifter) markedCount(s *ast.ForStmt, counter *ir.Expr) {
	c, ok := l.countedHeader(s)
	if !ok {
		l.fail(s.Pos(), "the iterations of this loop cannot be counted before it starts",
			"write it as for i := a; i < b; i += c, with an integer i, or as a range loop")
	}
	if pos := l.changesIndex(s, c.index); pos.IsValid() {
		l.fail(pos, "the body may change the index "+c.index.Name()+" of the parallel loop", "work on a copy of it")
	}
	t := l.concrete(c.index.Type())
	low, high, step := l.headerInt(source.Low, c.low, t), l.headerInt(source.High, c.high, t), ir.Int(kindOf(t), 1)
	if c.step != nil {
		step = l.headerInt(source.Step, c.step, t)
		l.unit.Roots[l.root(source.Root{Kind: source.Step})].Op = c.cmp
	}
	l.setHeader(low, high, step, c.cmp, c.down)
	offset := ir.Times(counter, ir.To(ir.I64, step))
	if c.down {
		offset = ir.Unary(ir.Neg, offset)
	}
	index := l.Let(c.index.Name(), ir.Cast(ir.Exact, kindOf(t), ir.Plus(ir.To(ir.I64, low), offset)))
	l.frame.vars[c.index] = holding(scalar(t, index))

	// Go evaluates the bound and the step at every iteration, so they must not change.
	l.Func.HeaderOnly = ir.NewInput("header", ir.Bool)
	l.branch(l.Func.HeaderOnly.Ref(), func() {
		for _, e := range []ast.Expr{c.high, c.step} {
			if e != nil {
				l.attempt(func() { l.watch(e, c.index) })
			}
		}
	}, func() {})
}

// watch adds the reads that the bound or step of the marked loop makes.
func (l *lifter) watch(e ast.Expr, index *types.Var) {
	for n := range ast.Preorder(e) {
		if id, ok := n.(*ast.Ident); ok && l.info().Uses[id] == index {
			l.fail(n.Pos(), "the bound and step of a parallel loop cannot depend on its index", "compute them before the loop")
		}
	}
	errs := len(l.errs)
	var list []*ir.Stmt
	ok := l.try(func() {
		list = l.scope(func() { l.Add(&ir.Stmt{Do: ir.Print, ID: -1, Args: l.eval(e).flat()}) })
	})
	if !ok && !l.hasCalls(e) {
		if parts, split := l.unchangingAround(e); split {
			l.errs = l.errs[:errs]
			for _, part := range parts {
				l.watch(part, index)
			}
			return
		}
	}
	_, own := ir.Declared(list)
	if !ok || len(l.errs) > errs || ir.Contains(list, func(s *ir.Stmt) bool {
		return s.Writes() && !own[l.memOf(s.Tag)] || s.Do == ir.Reduce || s.Do == ir.Print && s.ID >= 0
	}) {
		l.errs = l.errs[:errs]
		l.fail(e.Pos(), "Go evaluates "+types.ExprString(e)+" at every iteration, and it may not always give the same value",
			"store it in a variable before the loop")
	}
	for v := range ir.Reads(list) {
		l.watched[v] = l.at(e)
	}
	l.Add(ir.Rewrite(list, func(b *ir.Builder, s *ir.Stmt) {
		if s.Do != ir.Check {
			b.Add(s)
		}
	})...)
}

// unchangingAround returns the operands of e, if e itself reads nothing that a loop can change: at most a map or a channel.
func (l *lifter) unchangingAround(e ast.Expr) (operands []ast.Expr, ok bool) {
	isOpaque := func(x ast.Expr) bool { return shapeOf(l.typeOf(x)) == opaqueShape && l.isPath(x) }
	switch e := ast.Unparen(e).(type) {
	case *ast.BinaryExpr:
		return []ast.Expr{e.X, e.Y}, true
	case *ast.UnaryExpr:
		return []ast.Expr{e.X}, true
	case *ast.IndexExpr:
		return []ast.Expr{e.Index}, isOpaque(e.X)
	case *ast.CallExpr:
		if name := l.builtinName(e); name == "len" || name == "cap" {
			return nil, isOpaque(e.Args[0])
		}
		return e.Args, true
	}
	return nil, false
}

// viewed returns a, if e is a.Read() or a.Write() for a nu array that a path leads to.
func (l *lifter) viewed(e ast.Expr, methods ...string) ast.Expr {
	call, _ := ast.Unparen(e).(*ast.CallExpr)
	if call == nil {
		return nil
	}
	sel, _ := call.Fun.(*ast.SelectorExpr)
	if sel == nil || !slices.Contains(methods, sel.Sel.Name) || l.info().Selections[sel] == nil {
		return nil
	}
	if t := l.typeOf(sel.X); shapeOf(t) == pointerShape && arrayRank(elemOf(t)) > 0 && (l.isPath(sel.X) || l.viewed(sel.X, "Flat") != nil) {
		return sel.X
	}
	return nil
}

func (l *lifter) markedRange(s *ast.RangeStmt, counter *ir.Expr) {
	t, site := l.typeOf(s.X), l.at(s.X)
	if s.Tok == token.ASSIGN {
		l.fail(s.Pos(), "the iterations of a parallel loop need their own variables", "declare them with :=")
	}
	var x value
	// The host has evaluated the operand, so its checks are not needed here.
	quietly := func(f func()) {
		for _, s := range l.Nested(f) {
			if s.Do != ir.Check {
				l.Add(s)
			}
		}
	}
	switch array := l.viewed(s.X, "Read", "Write"); {
	case isInteger(t):
		x = scalar(t, l.headerInt(source.Range, s.X, t))
	case shapeOf(t) == stringShape || shapeOf(t) == opaqueShape:
		l.fail(s.X.Pos(), "a parallel loop cannot range over a value of type "+l.typeName(t), "range over an integer, a slice or an array")
	case array != nil:
		l.root(source.Root{Kind: source.RangeLen, Expr: array})
		quietly(func() { x = l.eval(s.X) })
	case shapeOf(t) != sliceShape && isBlank(s.Value):
		if l.hasCalls(s.X) { // otherwise Go does not evaluate it
			l.headerRoot(source.Range, s.X, t)
		}
		x = indices(t)
	default:
		// Under its own name, the slice is the same operand as in the body. An array is copied, as in Go.
		p := l.headerRoot(source.Range, s.X, t)
		if l.isPath(s.X) && shapeOf(t) != arrayShape {
			quietly(func() { p = l.place(s.X) })
		}
		x = l.sequence(p, site)
	}
	n := x.parts[0]
	if !isInteger(t) {
		n = x.length()
	}
	l.setHeader(ir.Number(n.Type, 0), n, ir.Number(n.Type, 1), token.LSS, false)
	l.rangeVariables(s, x, counter, site)
}
