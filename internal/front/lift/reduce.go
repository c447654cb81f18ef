package lift

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/nugo-gpu/nugo/internal/front/source"
	"github.com/nugo-gpu/nugo/internal/ir"
)

// shared returns the place of e if that is a variable or a field, and otherwise nothing. It adds no statement.
func (l *lifter) shared(e ast.Expr) (p place) {
	if !l.isKernel && !isBlank(e) && l.defined(e) == nil && l.isPath(e) {
		l.Nested(func() { p = l.place(e) })
	}
	return p
}

// captured returns the place of e, if it is a number or bool that all iterations share.
func (l *lifter) captured(e ast.Expr) (place, bool) {
	p := l.shared(e)
	return p, p.host != nil && (shapeOf(p.t) == scalarShape || shapeOf(p.t) == complexShape) && !l.runs(p)
}

// names reports whether e is the captured variable at p.
func (l *lifter) names(e ast.Expr, p place) bool {
	q, ok := l.captured(e)
	return ok && q.host.key() == p.host.key()
}

// reduce contributes values to the reduction of the variables at some places.
func (l *lifter) reduce(op ir.Op, greatest bool, places []place, values []*ir.Expr) {
	want := &ir.Reduction{Op: op, Greatest: greatest}
	for _, p := range places {
		want.Targets = append(want.Targets, l.scalarsAt(p)...)
		if h := p.host; len(h.Steps) > 0 {
			l.share(h)
		} else if h.Root >= 0 && l.unit.Roots[h.Root].Kind == source.Copied {
			l.unit.Roots[h.Root].Kind = source.Result
		}
	}
	for _, t := range want.Targets {
		if read := l.watched[t.Var]; read != nil {
			const remedy = "count in another variable"
			l.errs = append(l.errs, read.Error("the body changes "+t.Name+", which this bound or step reads", remedy))
			l.fail(places[0].site.Pos, "this changes "+t.Name+", which the bound or step of the parallel loop reads", remedy)
		}
	}
	parts := []*ir.Reduction{want}
	if op == ir.Add && len(values) == 2 { // a complex sum is two sums
		parts = []*ir.Reduction{{Op: op, Targets: want.Targets[:1]}, {Op: op, Targets: want.Targets[1:]}}
	}
	for i, r := range parts {
		known := l.reduced[r.Targets[0]]
		args := values[i : i+len(r.Targets)]
		if known != nil && known.Op == op && known.Greatest == greatest && known.Targets[0] == r.Targets[0] {
			args = inOrderOf(known.Targets, r.Targets, args)
		} else if slices.ContainsFunc(r.Targets, func(t *ir.Param) bool { return l.reduced[t] != nil }) {
			args = nil
		} else {
			known, l.Func.Reductions = r, append(l.Func.Reductions, r)
			for _, t := range r.Targets {
				l.reduced[t] = r
			}
		}
		if args == nil {
			l.letRun(places...)
			l.fail(places[0].site.Pos, "the loop updates "+places[0].host.name+" in two different ways, so the result depends on the order of iterations",
				"use a variable for each")
		}
		l.Add(&ir.Stmt{Do: ir.Reduce, Reduction: known, Args: args, Site: places[0].site})
	}
}

// inOrderOf returns the values of the targets have, in the order of want, or nil if those are other targets.
func inOrderOf(want, have []*ir.Param, values []*ir.Expr) (sorted []*ir.Expr) {
	for _, t := range want {
		i := slices.Index(have, t)
		if i < 0 || len(want) != len(have) {
			return nil
		}
		sorted = append(sorted, values[i])
	}
	return sorted
}

// accumulate lifts p op= v for a captured p.
func (l *lifter) accumulate(p place, op token.Token, v value) {
	fold, ok := arithmetic[op]
	if !ok || fold == ir.Div || fold == ir.Rem || shapeOf(p.t) == stringShape || l.isKernel {
		l.refuseWrite(p)
	}
	if op == token.SUB {
		fold = ir.Add
	}
	l.reduce(fold, false, []place{p}, inverse(v, fold, op == token.SUB || op == token.AND_NOT).parts)
}

// reduction lifts the calls in x = e, for a captured x. The function that it returns lifts the rest.
func (l *lifter) reduction(x, e ast.Expr) (finish func()) {
	p, _ := l.captured(x)
	if c := l.info().Types[e].Value; c != nil && kindOf(p.t) == ir.Bool {
		v, op := number(c, ir.Bool), ir.And
		if v.Is(1) {
			op = ir.Or
		}
		return func() { l.reduce(op, false, []place{l.place(x)}, one(v)) }
	}
	op, _ := l.operator(e)
	terms, self := l.around(term{e: e}, op, p)
	if len(terms) < 2 {
		l.refuseWrite(p)
	}
	if kindOf(p.t) == ir.Bool {
		v := l.conditions(op, terms, self)
		return func() { l.reduce(op, false, []place{l.place(x)}, one(v)) }
	}
	for _, t := range terms {
		l.hoist(t.e)
	}
	return func() {
		for i, t := range terms {
			if i == self {
				l.place(x) // Go reads it here, perhaps through a nil pointer
			} else {
				l.reduce(op, false, []place{p}, inverse(l.expr(t.e), op, t.negated).parts)
			}
		}
	}
}

// inverse returns, if negated is set, the operand that makes a - of a + and an &^ of an &.
func inverse(v value, op ir.Op, negated bool) value {
	switch {
	case !negated:
		return v
	case op == ir.Add:
		return v.mapParts(func(e *ir.Expr) *ir.Expr { return ir.Unary(ir.Neg, e) })
	}
	return v.mapParts(ir.Negate)
}

// conditions returns the terms of a chain of && or ||, but for term self, which is the reduction's variable.
func (l *lifter) conditions(op ir.Op, terms []term, self int) *ir.Expr {
	r := ir.Identity(op, ir.Bool)
	for i, t := range terms {
		if i != self {
			r = l.shortCircuit(op, r, func() (e *ir.Expr) {
				l.guess(i > self, t.e, func() { e = l.eval(t.e).num() })
				return e
			})
		}
	}
	return r
}

// guess evaluates what, if guessing is set, Go evaluates only for some values of a reduction's variable.
func (l *lifter) guess(guessing bool, at ast.Node, f func()) {
	before, older := l.guessing, len(l.Func.Tags)
	l.guessing = before || guessing
	list := l.Nested(f)
	l.guessing = before
	if guessing && (len(ir.Carried(list)) > 0 || ir.Contains(list, func(s *ir.Stmt) bool {
		fresh := s.Writes() && slices.Contains(l.Func.Tags[older:], l.memOf(s.Tag)) && l.memOf(s.Tag).Space == ir.Private
		return s.Writes() && !fresh || s.Do == ir.Reduce || s.Do == ir.Print
	})) {
		l.fail(at.Pos(), "this has side effects, and whether it is evaluated depends on earlier iterations", "evaluate it in a statement of its own")
	}
	l.Add(list...)
}

// A term is an operand of a chain such as a + b - c.
type term struct {
	e       ast.Expr
	negated bool
}

// around takes a chain of op apart, as far as it must to make the variable at p a term of its
// own, which is terms[self]. The rest stays whole, since s + (a - b) does not round as s + a - b does.
func (l *lifter) around(whole term, op ir.Op, p place) (terms []term, self int) {
	if !whole.negated && l.names(whole.e, p) {
		return []term{whole}, 0
	}
	inner, operands := l.operator(whole.e)
	if inner != op || whole.negated && op != ir.Add {
		return nil, 0
	}
	for i := range operands {
		operands[i].negated = operands[i].negated != whole.negated
	}
	for i, operand := range operands {
		if terms, self := l.around(operand, op, p); terms != nil {
			return slices.Concat(operands[:i], terms, operands[i+1:]), i + self
		}
	}
	return nil, 0
}

// operator returns the commutative operator at the top of e, and its operands, if it has one.
func (l *lifter) operator(e ast.Expr) (ir.Op, []term) {
	if l.info().Types[e].Value != nil {
		return 0, nil
	}
	var op ir.Op
	var terms []term
	switch e := ast.Unparen(e).(type) {
	case *ast.BinaryExpr:
		op = map[token.Token]ir.Op{token.ADD: ir.Add, token.SUB: ir.Add, token.MUL: ir.Mul, token.AND: ir.And, token.AND_NOT: ir.And,
			token.OR: ir.Or, token.XOR: ir.Xor, token.LAND: ir.And, token.LOR: ir.Or}[e.Op]
		terms = []term{{e.X, false}, {e.Y, e.Op == token.SUB || e.Op == token.AND_NOT}}
	case *ast.CallExpr:
		name := l.builtinName(e)
		if sel, ok := e.Fun.(*ast.SelectorExpr); ok {
			if fn, ok := l.info().Uses[sel.Sel].(*types.Func); ok && fn.Pkg() != nil && fn.Pkg().Path() == "math" {
				name = fn.Name()
			}
		}
		op = map[string]ir.Op{"min": ir.Min, "max": ir.Max, "Min": ir.MathMin, "Max": ir.MathMax}[name]
		for _, arg := range e.Args {
			terms = append(terms, term{e: arg})
		}
	}
	if op == 0 {
		return 0, nil
	}
	return op, terms
}
