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
	l.loopStmt, l.counter = loop.Stmt, counter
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
		var after []func()
		l.try(func() { after = l.ownBuffers() })
		body := func(next *ir.Label) {
			b := breakable{next: next}
			if loop.Label != nil {
				b.name = loop.Label.Label.Name
			}
			defer l.enter(b)()
			l.stmts(bodyOf(loop.Stmt).List)
		}
		if after == nil {
			body(next)
			return
		}
		l.block("next", body)
		for i := 0; ok && i < len(after); i++ {
			l.try(after[i])
		}
	})
	if s, ok := loop.Stmt.(*ast.RangeStmt); ok && source.IsChannel(l.info().TypeOf(s.X)) {
		for id := range f.Leaves {
			l.errs.Add(l.Panics[id].Pos, "this leaves a parallel loop over a channel, which has already received later values",
				"note the failure in a variable, continue, and look at it after the loop")
		}
	}
	if loop.Pack != nil && len(l.errs) == 0 {
		info.Pack, info.PackAt = l.packed(loop.Pack), l.site(loop.Pack.Pos, "")
	}
	f.Body = []*ir.Stmt{{Do: ir.For, Var: counter, Info: info, Body: body,
		Args: []*ir.Expr{f.First.Ref(), ir.Plus(f.First.Ref(), f.Count.Ref())}}}
}

// watch adds the reads that the bound or step of the marked loop makes.
func (l *lifter) watch(e ast.Expr, stepping []*headerVar) {
	for n := range ast.Preorder(e) {
		if id, ok := n.(*ast.Ident); ok && slices.ContainsFunc(stepping, func(v *headerVar) bool { return l.info().Uses[id] == v.Var }) {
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
				l.watch(part, stepping)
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

const ownVariables = "the iterations of a parallel loop need their own variables"

// ownValue gives the iteration its own v for range's i, v = ..., if nothing else names that.
func (l *lifter) ownValue(s *ast.RangeStmt) {
	v := l.variableNamed(s.Value)
	own := v != nil && v.Kind() == types.LocalVar && !l.pkg.Facts().Addressed[v]
	for n := range ast.Preorder(l.pkg.Declaration(l.loopStmt)) {
		id, ok := n.(*ast.Ident)
		own = own && (!ok || l.info().Uses[id] != v || n == s.Value || source.Within(id.Pos(), s.Body))
	}
	if !own {
		l.fail(s.Pos(), ownVariables, "declare them with :=")
	}
	l.declare(v, nil)
}

func (l *lifter) markedRange(s *ast.RangeStmt, counter *ir.Expr) {
	t, site := l.typeOf(s.X), l.at(s.X)
	if source.IsChannel(t) { // launch code passes a batch of its values
		values := *s
		values.Key, values.Value = nil, s.Key
		s, t = &values, types.NewSlice(elemOf(t))
	}
	if s.Tok == token.ASSIGN && !isBlank(s.Value) {
		l.ownValue(s)
	}
	earlier := l.variableNamed(s.Key)
	if s.Tok != token.ASSIGN || isBlank(s.Key) {
		earlier = nil
	} else if earlier == nil {
		l.fail(s.Pos(), ownVariables, "declare them with :=")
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
		x = scalar(t, l.headerValue(source.Root{Kind: source.Range, Expr: s.X}, t).num())
	case shapeOf(t) == stringShape || shapeOf(t) == opaqueShape || isFunc(t):
		l.fail(s.X.Pos(), "a parallel loop cannot range over a value of type "+l.typeName(t), "range over an integer, a slice, an array or a channel")
	case array != nil:
		l.root(source.Root{Kind: source.RangeLen, Expr: array})
		quietly(func() { x = l.eval(s.X) })
	case shapeOf(t) != sliceShape && isBlank(s.Value):
		if l.hasCalls(s.X) { // otherwise Go does not evaluate it
			l.headerRoot(source.Root{Kind: source.Range, Expr: s.X}, t)
		}
		x = indices(t)
	default:
		// Under its own name, the slice is the same operand as in the body. An array is copied, as in Go.
		p := l.headerRoot(source.Root{Kind: source.Range, Expr: s.X}, t)
		if l.isPath(s.X) && shapeOf(t) != arrayShape && !source.IsChannel(l.typeOf(s.X)) {
			quietly(func() { p = l.place(s.X) })
		}
		x = l.sequence(p, site)
	}
	n := x.parts[0]
	if !isInteger(t) {
		n = x.length()
	}
	l.setHeader(ir.Number(n.Type, 0), n, ir.Number(n.Type, 1), token.LSS, false)
	if earlier == nil {
		l.rangeVariables(s, x, counter, site)
	} else { // the first iteration takes it from what it was to 0
		before := l.firstValue(&headerVar{Var: earlier, earlier: true}, source.Start)
		k := kindOf(before.t)
		l.advance(earlier, ir.Choose(ir.Binary(ir.Eq, counter, ir.Long(0)), ir.Unary(ir.Neg, before.num()), ir.Int(k, 1)))
		l.frame.vars[earlier] = holding(scalar(before.t, l.Let(earlier.Name(), ir.Cast(ir.Exact, k, counter))))
		if !isBlank(s.Value) {
			l.assign([]ast.Expr{s.Value}, []value{l.load(x.element(counter, site))})
		}
	}
	if index := l.variableNamed(s.Key); index != nil && (earlier != nil || l.pkg.Facts().Fixed(index)) {
		l.findRows(index)
	}
}
