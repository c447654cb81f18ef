package lift

import (
	"fmt"
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"

	"github.com/nugo-gpu/nugo/internal/front/source"
	"github.com/nugo-gpu/nugo/internal/ir"
)

var constantOne = constant.MakeInt64(1)

// A counted is the header of a loop of the form: for index := low; index cmp high; index += step.
type counted struct {
	index           *types.Var
	low, high, step ast.Expr // step is nil for ++ and --
	cmp             token.Token
	down            bool
}

var mirrored = map[token.Token]token.Token{token.LSS: token.GTR, token.GTR: token.LSS, token.LEQ: token.GEQ, token.GEQ: token.LEQ}

// countedHeader recognises a counted loop by its header alone.
func (l *lifter) countedHeader(s *ast.ForStmt) (c counted, ok bool) {
	init, _ := s.Init.(*ast.AssignStmt)
	cond, _ := ast.Unparen(s.Cond).(*ast.BinaryExpr)
	if init == nil || init.Tok != token.DEFINE || len(init.Lhs) != 1 || cond == nil || mirrored[cond.Op] == 0 {
		return c, false
	}
	c = counted{index: l.defined(init.Lhs[0]), low: init.Rhs[0], high: cond.Y, cmp: cond.Op}
	isIndex := func(e ast.Expr) bool {
		id, ok := ast.Unparen(e).(*ast.Ident)
		return ok && l.info().Uses[id] == c.index
	}
	if isIndex(cond.Y) {
		c.high, c.cmp = cond.X, mirrored[cond.Op]
	} else if !isIndex(cond.X) {
		return c, false
	}
	switch post := s.Post.(type) {
	case *ast.IncDecStmt:
		c.down, ok = post.Tok == token.DEC, isIndex(post.X)
	case *ast.AssignStmt:
		c.step, c.down = post.Rhs[0], post.Tok == token.SUB_ASSIGN
		ok = c.down || post.Tok == token.ADD_ASSIGN
		if sum, isSum := c.step.(*ast.BinaryExpr); isSum && post.Tok == token.ASSIGN && len(post.Lhs) == 1 && isIndex(sum.X) {
			c.step, c.down = sum.Y, sum.Op == token.SUB
			ok = c.down || sum.Op == token.ADD
		}
		ok = ok && isIndex(post.Lhs[0])
	}
	return c, ok && isInteger(l.concrete(c.index.Type()))
}

// changesIndex returns where the body of a counted loop may change its index, or NoPos.
func (l *lifter) changesIndex(s *ast.ForStmt, index *types.Var) token.Pos {
	facts := l.frame.pkg.Facts()
	for _, pos := range facts.Writes[index] {
		if pos < s.Post.Pos() || pos >= s.Post.End() {
			return pos
		}
	}
	if facts.Addressed[index] {
		return index.Pos()
	}
	return token.NoPos
}

// loop lifts a loop that runs in order.
func (l *lifter) loop(s ast.Stmt, name string) {
	if l.loops++; l.loops > maxNesting {
		l.fail(s.Pos(), fmt.Sprintf("loops are nested over %d deep", maxNesting), "flatten them")
	}
	info := l.loopInfo(s)
	l.block("break", func(exit *ir.Label) {
		body := func() {
			l.block("continue", func(next *ir.Label) {
				defer l.enter(breakable{name, exit, next})()
				l.stmts(bodyOf(s).List)
			})
		}
		switch s := s.(type) {
		case *ast.RangeStmt:
			l.rangeLoop(s, info, exit, body)
		case *ast.ForStmt:
			if c, ok := l.countedHeader(s); ok && !l.changesIndex(s, c.index).IsValid() {
				l.countedLoop(c, info, exit, body)
			} else {
				l.generalLoop(s, info, exit, body)
			}
		}
	})
	l.loops--
}

func bodyOf(loop ast.Stmt) *ast.BlockStmt { return source.Body(loop) }

func (l *lifter) sharesVariables(pos token.Pos) bool { return l.frame.pkg.SharesLoopVariables(pos) }

func (l *lifter) generalLoop(s *ast.ForStmt, info *ir.LoopInfo, exit *ir.Label, body func()) {
	l.simple(s.Init)
	// Each iteration has its own copy of a variable that the header declares, which shows only through a pointer.
	var renewed []*types.Var
	if init, ok := s.Init.(*ast.AssignStmt); ok && !l.sharesVariables(s.Pos()) {
		for _, e := range init.Lhs {
			if v := l.defined(e); v != nil && l.frame.pkg.Facts().Addressed[v] && !l.frame.vars[v].broken {
				renewed = append(renewed, v)
			}
		}
	}
	l.Add(&ir.Stmt{Do: ir.Loop, Info: info, Body: l.scope(func() {
		carriers := make([]place, len(renewed))
		for i, v := range renewed {
			carriers[i] = l.frame.vars[v]
			init := l.load(carriers[i])
			l.declare(v, &init)
		}
		if s.Cond != nil {
			l.exitUnless(s.Cond, exit)
		}
		body()
		for i, v := range renewed {
			l.store(carriers[i], l.load(l.frame.vars[v]))
			l.frame.vars[v] = carriers[i]
		}
		l.simple(s.Post)
	})})
}

// exitUnless leaves a loop unless a condition holds. An operand of && that needs a branch gets a test of its own, and no flag.
func (l *lifter) exitUnless(cond ast.Expr, exit *ir.Label) {
	holds := ir.Truth(true)
	leave := func() { l.If(ir.Negate(holds), func() { l.Exit(exit) }) }
	for _, t := range joined(cond, token.LAND) {
		if holds.Is(0) {
			break
		}
		var next *ir.Expr
		list := l.nested(func() { next = l.condition(t.e) })
		if ir.Contains(list, func(s *ir.Stmt) bool { return s.Do != ir.Let }) {
			leave()
			holds = ir.Truth(true)
		}
		l.Add(list...)
		holds = ir.Both(holds, next)
	}
	leave()
}

// countedLoop gives a For if the bound and the step turn out not to change, and otherwise a Loop.
func (l *lifter) countedLoop(c counted, info *ir.LoopInfo, exit *ir.Label, body func()) {
	t := l.concrete(c.index.Type())
	k := kindOf(t)
	low, high, step := ir.Int(k, 0), ir.Int(k, 0), ir.Int(k, 1)
	l.attempt(func() { low = l.Let(c.index.Name(), l.eval(c.low).num()) })
	index := ir.NewVar(c.index.Name(), ir.Scalar(k))
	l.frame.vars[c.index] = holding(scalar(t, index.Ref()))
	part := func(e ast.Expr, to **ir.Expr) []*ir.Stmt {
		return l.scope(func() {
			if e != nil {
				l.attempt(func() { *to = l.Let("n", l.eval(e).num()) })
			}
		})
	}
	bounding, list, stepping := part(c.high, &high), l.scope(body), part(c.step, &step)
	if c.down {
		step = ir.Unary(ir.Neg, step)
	}
	isIndex := map[*ir.Var]bool{index: true}
	if !high.Uses(isIndex) && !step.Uses(isIndex) && l.invariant(bounding, list, index) && l.invariant(stepping, list, index) &&
		!ir.Does(stepping, ir.Load, ir.Check) {
		l.Add(bounding...)
		l.Add(stepping...)
		l.Add(l.counting(index, low, high, step, c.cmp, list, info))
		return
	}
	next := l.Decl(index.Name, low)
	l.Add(&ir.Stmt{Do: ir.Loop, Info: info, Body: l.Nested(func() {
		l.Add(&ir.Stmt{Do: ir.Let, Var: index, Args: one(next.Ref())})
		l.Add(bounding...)
		l.If(ir.Negate(compare(c.cmp, index.Ref(), high)), func() { l.Exit(exit) })
		l.Add(list...)
		l.Add(stepping...)
		l.Assign(next, ir.Plus(index.Ref(), step))
	})})
}

// invariant reports whether statements have no effect and give the same values whenever body has run.
func (l *lifter) invariant(list, body []*ir.Stmt, index *ir.Var) bool {
	changed := map[*ir.Var]bool{index: true}
	for _, v := range ir.Carried(body) {
		changed[v] = true
	}
	_, own := ir.Declared(list)
	if len(l.recursions) > 0 && ir.Does(body, ir.Barrier) { // a call may assign what a function literal has captured
		declared, _ := ir.Declared(list)
		for v := range ir.Reads(list) {
			changed[v] = changed[v] || v.Mutable && !declared[v]
		}
	}
	return len(ir.Carried(list)) == 0 && !ir.Contains(list, func(s *ir.Stmt) bool {
		switch {
		case s.Uses(changed), s.Do == ir.Reduce, s.Do == ir.Print, s.Do == ir.Barrier:
			return true
		case !s.IsAccess() || own[l.memOf(s.Tag)]:
			return false
		}
		from := l.memOf(s.Tag)
		if l.classOf[from] != nil && !s.Writes() && l.uses[s.ID].role != datum { // a loop changes no pointer in the graph
			return false
		}
		return s.Writes() || ir.Contains(body, func(w *ir.Stmt) bool {
			if !w.Writes() {
				return w.Do == ir.Barrier
			}
			to := l.memOf(w.Tag)
			return w.Moved() == s.Moved() &&
				(from == nil || to == nil || from == to || from.Space == ir.Global && to.Space == ir.Global && !from.Immutable)
		})
	})
}

// counting builds the For of a counted loop. step is what is added, in the index's type.
func (l *lifter) counting(index *ir.Var, low, high, step *ir.Expr, cmp token.Token, body []*ir.Stmt, info *ir.LoopInfo) *ir.Stmt {
	k, counter := index.Type.Kind, ir.NewVar(index.Name, ir.Scalar(ir.I64))
	lo, hi := ir.To(ir.I64, low), ir.To(ir.I64, high)
	s := &ir.Stmt{Do: ir.For, Var: counter, Info: info}
	define := func(e *ir.Expr) { s.Body = append([]*ir.Stmt{{Do: ir.Let, Var: index, Args: one(e)}}, body...) }
	if step.Is(1) && cmp == token.LSS && k != ir.U64 {
		s.Args = []*ir.Expr{lo, hi}
		define(ir.Cast(ir.Exact, k, counter.Ref()))
		return s
	}
	le := func(a, b *ir.Expr) *ir.Expr { return ir.Binary(ir.Le, a, b) }
	least, most := k.Limits()
	if k.IsWide() { // stay far from the ends, where the count itself would overflow
		least, most = -1<<61, 1<<61
		if k == ir.U64 {
			least = 0
		}
	}
	// end is the first value that fails the test, and stride the positive distance between two values.
	end, stride, direction := hi, ir.To(ir.I64, step), int64(1)
	if cmp == token.GTR || cmp == token.GEQ {
		stride, direction = ir.To(ir.I64, ir.Unary(ir.Neg, step)), -1
	}
	if cmp == token.LEQ || cmp == token.GEQ {
		end = ir.Plus(hi, ir.Long(direction))
	}
	within := func(e *ir.Expr) *ir.Expr { return ir.Both(le(ir.Long(least), e), le(e, ir.Long(most))) }
	stride = l.Let("stride", stride)
	slack := ir.Minus(stride, ir.Long(1))
	safe := ir.Both(le(ir.Long(1), stride), within(ir.Plus(end, ir.Times(slack, ir.Long(direction)))))
	if k.IsWide() {
		safe = ir.Both(safe, within(lo), within(hi), within(stride))
	}
	value := ir.Plus(lo, ir.Times(counter.Ref(), ir.Times(stride, ir.Long(direction))))
	distance := ir.Minus(end, lo)
	if direction < 0 {
		distance = ir.Minus(lo, end)
	}
	s.Args = []*ir.Expr{ir.Long(0), ir.Binary(ir.Div, ir.Plus(distance, slack), stride)}
	if step.Is(1) && direction > 0 {
		s.Args, value = []*ir.Expr{lo, end}, counter.Ref()
	}
	if safe.Is(1) {
		define(ir.Cast(ir.Exact, k, value))
	} else {
		define(ir.To(k, value))
		s.Args = append(s.Args, safe, compare(cmp, ir.To(k, value), high))
	}
	return s
}
