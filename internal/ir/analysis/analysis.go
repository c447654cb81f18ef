package analysis

import (
	"slices"

	"github.com/nugo-gpu/nugo/internal/ir"
	"github.com/nugo-gpu/nugo/internal/plan"
)

// An Analysis describes one list of statements, whose pointers are resolved.
// It knows statements by identity, so a rewritten list needs a new one.
type Analysis struct {
	*Graph
	// Accesses has the loads and stores, in order.
	Accesses []*Access

	inLoop     map[*ir.Stmt][]*Access
	byMem      map[*ir.Mem][]*Access
	at         map[*ir.Stmt]*Scope
	root       *Scope
	defs       map[*ir.Var]*ir.Expr // what a Let defines, if that reads nothing mutable
	homes      map[*ir.Var]*ir.Stmt // of those that are not from a Let
	variations map[*ir.Var]variation
	counters   map[*ir.Stmt]*Node
	atoms      map[string]*atom
	polys      map[*ir.Expr]poly
	visits     int // one more than the atoms that the current question may still visit, or 0
}

// An Access is a statement that reads or writes memory.
type Access struct {
	*ir.Stmt
	*Scope
	offset poly
}

// A Scope is what is known at a statement.
type Scope struct {
	a *Analysis
	// Loops has the loops around it, outermost first.
	Loops []*ir.Stmt
	// Certain says that, faults aside, it runs in every iteration of them.
	Certain bool
	reach   *Node // surely false if it is never reached
	facts   []fact
	ranges  map[string]*Node
	asking  []*Scope // those whose question about a select has led to this one
}

// Analyze looks at a list.
func Analyze(g *Graph, list []*ir.Stmt) *Analysis {
	a := newAnalysis(g)
	a.list(list, a.root)
	return a
}

// Skim looks only at a list's definitions, which is several times quicker. It knows no scopes or ranges, nor with which loops data varies.
func Skim(g *Graph, list []*ir.Stmt) *Analysis {
	a := newAnalysis(g)
	ir.Walk(list, func(s *ir.Stmt) {
		if a.define(s, a.root); s.Do == ir.For {
			a.counters[s] = g.Any()
		}
	})
	return a
}

func newAnalysis(g *Graph) *Analysis {
	a := &Analysis{Graph: g, at: map[*ir.Stmt]*Scope{}, defs: map[*ir.Var]*ir.Expr{}, homes: map[*ir.Var]*ir.Stmt{},
		variations: map[*ir.Var]variation{}, counters: map[*ir.Stmt]*Node{},
		atoms: map[string]*atom{}, polys: map[*ir.Expr]poly{}, inLoop: map[*ir.Stmt][]*Access{}, byMem: map[*ir.Mem][]*Access{}}
	a.root = &Scope{a: a, Certain: true, reach: g.Const(1), ranges: map[string]*Node{}}
	return a
}

// At returns what is known at a statement.
func (a *Analysis) At(s *ir.Stmt) *Scope { return a.at[s] }

func (sc *Scope) fork() *Scope {
	c := *sc
	c.Loops, c.facts, c.ranges = slices.Clip(c.Loops), slices.Clip(c.facts), map[string]*Node{}
	return &c
}

func (sc *Scope) uncertain() *Scope {
	c := *sc
	c.Certain = false
	return &c
}

func (a *Analysis) list(list []*ir.Stmt, sc *Scope) {
	for _, s := range list {
		a.at[s] = sc
		a.define(s, sc)
		switch {
		case s.IsAccess():
			x := &Access{s, sc, a.poly(s.Args[0])}
			a.Accesses, a.byMem[s.Mem] = append(a.Accesses, x), append(a.byMem[s.Mem], x)
		case s.Do == ir.If:
			a.list(s.Body, sc.Assume(s.Args[0]).uncertain())
			if len(s.Else) > 0 {
				a.list(s.Else, sc.Assume(ir.Negate(s.Args[0])).uncertain())
			}
			if ir.Terminates(s.Body) && ir.Does(s.Body, ir.Exit) {
				sc = sc.Assume(ir.Negate(s.Args[0]))
			}
		case s.Do == ir.Block:
			a.list(s.Body, sc)
		case s.IsLoop():
			first := len(a.Accesses)
			a.list(s.Body, a.enter(s, sc))
			a.inLoop[s] = a.Accesses[first:]
		}
		if sc.Certain && s.Body != nil && len(ir.Escapes([]*ir.Stmt{s})) > 0 {
			sc = sc.uncertain()
		}
	}
}

func (a *Analysis) define(s *ir.Stmt, sc *Scope) {
	v := s.Var
	if v == nil || s.Do == ir.Assign {
		return
	}
	if s.Do != ir.Let {
		a.homes[v] = s
	}
	switch {
	case s.Do == ir.For:
		a.variations[v] = variation{[]*ir.Stmt{s}, true, !a.FromIndices(s.Args[0]) || !a.FromIndices(s.Args[1])}
	case s.Do == ir.Let && !s.Args[0].Has(func(e *ir.Expr) bool { return e.Op == ir.Ref && e.Var.Mutable }):
		loops, varying := a.variesWith(s.Args[0])
		a.defs[v], a.variations[v] = s.Args[0], variation{loops, varying, !a.FromIndices(s.Args[0])}
	case s.Do == ir.Load && s.Mem != nil && s.Mem.Immutable:
		loops, _ := a.variesWith(s.Args[0])
		a.variations[v] = variation{loops, true, true}
	default:
		a.variations[v] = variation{sc.Loops, true, true}
	}
}

// enter returns the scope of a loop's body.
func (a *Analysis) enter(s *ir.Stmt, outer *Scope) *Scope {
	sc := outer.fork()
	sc.Loops = append(sc.Loops, s)
	sc.Certain = sc.Certain && s.Do == ir.For && len(ir.Escapes(s.Body)) == 0
	if s.Do == ir.Loop || len(s.Args) > 2 && !outer.Proved(s.Args[2]) {
		a.counters[s], sc.Certain = a.Any(), false
		return sc
	}
	lo, hi := s.Args[0], s.Args[1]
	r := a.between(outer.Range(lo), a.plus(outer.Range(hi), -1))
	if lo.Var != nil && lo.Var == a.first {
		r = a.meet(r, a.Span(0, a.trips-1))
	} else {
		sc.reach = a.when(outer.Cond(ir.Binary(ir.Lt, lo, hi)), sc.reach)
	}
	a.counters[s] = r
	if !a.Invariant(lo) {
		sc.relate(lo, s.Var.Ref(), 0)
	}
	if !a.Invariant(hi) {
		sc.relate(s.Var.Ref(), hi, 1)
	}
	return sc
}

// Rectangular reports whether a loop is a For with the same bounds throughout a launch.
func (a *Analysis) Rectangular(s *ir.Stmt) bool {
	return s.Do == ir.For && a.Invariant(s.Args[0]) && a.Invariant(s.Args[1])
}

// Trips returns the number of iterations of a For.
func (a *Analysis) Trips(s *ir.Stmt) *Node {
	return a.Max(a.at[s].polyRange(a.poly(s.Args[1]).minus(a.poly(s.Args[0]))), a.Const(0))
}

// Guarded returns n where the scope is reached, and an empty interval if it never is.
func (sc *Scope) Guarded(n *Node) *Node { return sc.a.when(sc.reach, n) }

// Proved reports whether a condition holds here at every launch.
func (sc *Scope) Proved(cond *ir.Expr) bool { return sc.Guarded(sc.Cond(cond)).Static.Holds() }

// WorthTrying reports whether the host has a fair chance of proving a condition that does hold here.
func (sc *Scope) WorthTrying(cond *ir.Expr) bool {
	if def := sc.a.defs[cond.Var]; def != nil {
		cond = def
	}
	switch {
	case sc.Proved(cond):
		return true
	case cond.Op == ir.And:
		return sc.WorthTrying(cond.Args[0]) && sc.WorthTrying(cond.Args[1])
	case !sc.Cond(cond).Dynamic:
		return false
	case cond.Op == ir.Lt || cond.Op == ir.Le:
		x, y := sc.Range(cond.Args[0]).Sample, sc.Range(cond.Args[1]).Sample
		return x.Hi < tameLimit && y.Lo > -tameLimit
	}
	full := sc.a.Expand(cond)
	return sc.a.Invariant(cond) && full != nil &&
		!full.Has(func(e *ir.Expr) bool { return e.Type.IsFloat() || e.Type.IsInt() && (e.Op == ir.Or || e.Op == ir.Xor) })
}

// Cost estimates the simple operations that a list performs, for deciding whether a launch can repay itself.
func (a *Analysis) Cost(list []*ir.Stmt) *Node {
	const unknownTrips = 64
	var fixed int64
	total := a.Const(0)
	for _, s := range list {
		fixed += operations(s)
		inner := a.Add(a.Cost(s.Body), a.Cost(s.Else))
		if s.IsLoop() {
			trips := a.Const(unknownTrips)
			if s.Do == ir.For && a.Trips(s).Tame() {
				trips = a.High(a.Trips(s))
			}
			inner = a.Op(plan.OpMul, trips, inner)
		}
		total = a.Add(total, inner)
	}
	return a.plus(total, fixed)
}

func operations(s *ir.Stmt) (n int64) {
	if s.IsAccess() {
		return 1
	}
	if s.Do == ir.Check {
		return 0
	}
	s.Exprs(func(e *ir.Expr) {
		e.Visit(func(x *ir.Expr) {
			switch {
			case x.IsApproximate():
				n += 40
			case x.Op == ir.Div || x.Op == ir.Rem || x.Op == ir.Call:
				n += 4
			case len(x.Args) > 0:
				n++
			}
		})
	})
	return n
}
