package lift

import (
	"cmp"
	"go/ast"
	"go/token"
	"slices"

	"github.com/nugo-gpu/nugo/internal/ir"
)

// longestChain bounds the ifs that are nested in each other's else. Compilers limit nesting, and passes pay for it.
const longestChain = 16

// switching lifts a switch. A short one without fallthrough is a chain of ifs. Otherwise a number first says where to start.
func (l *lifter) switching(s *ast.SwitchStmt, name string) {
	l.simple(s.Init)
	tag := scalar(boolType, ir.Truth(true))
	if s.Tag != nil && !l.attempt(func() { tag = l.pin("tag", l.eval(s.Tag)) }) {
		tag = value{broken: true}
	}
	clauses := clausesOf(s.Body)
	matches := func(i int) *ir.Expr {
		cond := ir.NewInput("refused", ir.Bool).Ref()
		l.attempt(func() { cond = l.matches(tag, clauses[i].List) })
		return cond
	}
	known := s.Tag != nil && len(tag.parts) == 1 && tag.num().Op == ir.Const
	l.block("switch", func(exit *ir.Label) {
		defer l.enter(breakable{name: name, exit: exit})()
		run, falls := func(i int) { l.stmts(clauses[i].Body) }, slices.ContainsFunc(clauses, fallsThrough)
		if !falls && (known || len(clauses) <= longestChain) {
			l.firstMatch(clauses, matches, run)
			return
		}
		next := l.Decl("case", ir.Long(defaultOf(clauses)))
		if !l.searchValues(tag, clauses, next) {
			l.firstMatch(clauses, matches, func(i int) { l.Assign(next, ir.Long(i)) })
		}
		if !falls {
			n := l.Let("case", next.Ref())
			l.branch(ir.Binary(ir.Le, ir.Long(0), n), func() {
				l.bisect(0, len(clauses), func(i int) *ir.Expr { return ir.Binary(ir.Lt, n, ir.Long(i)) }, run)
			}, func() {})
			return
		}
		for i, clause := range clauses {
			l.branch(ir.Binary(ir.Eq, l.Let("case", next.Ref()), ir.Long(i)), func() {
				if run(i); fallsThrough(clause) {
					l.Assign(next, ir.Long(i+1))
				}
			}, func() {})
		}
	})
}

func clausesOf(body *ast.BlockStmt) (clauses []*ast.CaseClause) {
	for _, c := range body.List {
		clauses = append(clauses, c.(*ast.CaseClause))
	}
	return clauses
}

func defaultOf(clauses []*ast.CaseClause) int {
	return slices.IndexFunc(clauses, func(c *ast.CaseClause) bool { return c.List == nil })
}

// firstMatch runs the first clause that matches, or else the default.
func (l *lifter) firstMatch(clauses []*ast.CaseClause, matches func(int) *ir.Expr, run func(int)) {
	l.chain(len(clauses), func(i int) *ir.Expr {
		if clauses[i].List == nil {
			return ir.Truth(false)
		}
		return matches(i)
	}, run, func() {
		if i := defaultOf(clauses); i >= 0 {
			run(i)
		}
	})
}

// chain runs the first of n branches whose condition holds, or else otherwise.
func (l *lifter) chain(n int, cond func(int) *ir.Expr, run func(int), otherwise func()) {
	if n <= longestChain {
		var from func(int)
		from = func(i int) {
			if i == n {
				otherwise()
			} else {
				l.branch(cond(i), func() { run(i) }, func() { from(i + 1) })
			}
		}
		from(0)
		return
	}
	l.block("chosen", func(done *ir.Label) {
		for i := 0; i < n && !l.unreachable(); i++ {
			l.branch(cond(i), func() {
				if run(i); !l.unreachable() {
					l.exit(done)
				}
			}, func() {})
		}
		if !l.unreachable() {
			otherwise()
		}
	})
}

// bisect runs one of the branches from lo to hi. below says whether it comes before a given one.
func (l *lifter) bisect(lo, hi int, below func(int) *ir.Expr, run func(int)) {
	if mid := (lo + hi) / 2; mid > lo {
		l.branch(below(mid), func() { l.bisect(lo, mid, below, run) }, func() { l.bisect(mid, hi, below, run) })
	} else if lo < hi {
		run(lo)
	}
}

// searchValues finds the clause by bisection, if there are many and all values are integer constants.
func (l *lifter) searchValues(tag value, clauses []*ast.CaseClause, clause *ir.Var) bool {
	if len(clauses) <= longestChain || tag.broken || !isInteger(tag.t) {
		return false
	}
	type entry struct {
		value  *ir.Expr
		clause int
	}
	var entries []entry
	for i, c := range clauses {
		for _, e := range c.List {
			tv := l.info().Types[e]
			if tv.Value == nil {
				return false
			}
			entries = append(entries, entry{number(tv.Value, kindOf(tag.t)), i})
		}
	}
	slices.SortFunc(entries, func(a, b entry) int {
		if kindOf(tag.t).IsSigned() {
			return cmp.Compare(int64(a.value.Bits), int64(b.value.Bits))
		}
		return cmp.Compare(a.value.Bits, b.value.Bits)
	})
	l.bisect(0, len(entries), func(i int) *ir.Expr { return ir.Binary(ir.Lt, tag.num(), entries[i].value) }, func(i int) {
		l.Assign(clause, ir.Choose(ir.Binary(ir.Eq, tag.num(), entries[i].value), ir.Long(entries[i].clause), ir.Long(defaultOf(clauses))))
	})
	return true
}

// conditional lifts an if, with all the ifs in its else.
func (l *lifter) conditional(s *ast.IfStmt) {
	all := []*ast.IfStmt{s}
	for next, ok := s.Else.(*ast.IfStmt); ok && next.Else != nil; next, ok = next.Else.(*ast.IfStmt) {
		all = append(all, next)
	}
	if s.Else == nil {
		if l.simple(s.Init); !l.selection(s) && !l.guardedExtreme(s) {
			l.branch(l.condition(s.Cond), func() { l.stmts(s.Body.List) }, func() {})
		}
		return
	}
	l.chain(len(all), func(i int) *ir.Expr {
		l.current = all[i].Pos()
		l.simple(all[i].Init)
		return l.condition(all[i].Cond)
	}, func(i int) { l.stmts(all[i].Body.List) }, func() { l.simple(all[len(all)-1].Else) })
}

func fallsThrough(c *ast.CaseClause) bool {
	for _, s := range slices.Backward(c.Body) {
		for labeled, ok := s.(*ast.LabeledStmt); ok; labeled, ok = s.(*ast.LabeledStmt) {
			s = labeled.Stmt
		}
		if _, empty := s.(*ast.EmptyStmt); !empty {
			b, ok := s.(*ast.BranchStmt)
			return ok && b.Tok == token.FALLTHROUGH
		}
	}
	return false
}

// matches returns whether tag equals one of the expressions, which are evaluated only until one does.
func (l *lifter) matches(tag value, list []ast.Expr) *ir.Expr {
	if tag.broken {
		panic(bailout{})
	} else if len(list) == 1 {
		return l.equal(tag, l.eval(list[0]), l.at(list[0]))
	}
	half := len(list) / 2
	return l.shortCircuit(ir.Or, l.matches(tag, list[:half]), func() *ir.Expr { return l.matches(tag, list[half:]) })
}
