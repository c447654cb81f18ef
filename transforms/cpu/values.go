package cpu

import (
	"slices"

	"github.com/nugo-gpu/nugo/internal/ir"
	"github.com/nugo-gpu/nugo/transforms/draft"
	"github.com/nugo-gpu/nugo/transforms/simplify"
)

// ShareValues does for goroutines what a driver does and Go's compiler does not. It computes what a
// loop does not change ahead of the loop, and each minimum, maximum or choice once.
//
//	for x { m[min(y, h)*w + min(x, w)]; m[min(x, w)] }  =>  r := min(y, h)*w; for x { c := min(x, w); m[r + c]; m[c] }
//
// Only expressions of immutable variables move, and of those only the cheap ones that are defined for all arguments.
func ShareValues(d draft.Draft) draft.Draft { return d.InSteps(shareValues) }

func shareValues(list []*ir.Stmt) []*ir.Stmt {
	s := &sharer{depths: map[*ir.Var]int{}, same: map[*ir.Var]*ir.Expr{}}
	return simplify.Dead(s.list(list, false))
}

type sharer struct {
	open   []*valueScope // outermost first
	depths map[*ir.Var]int
	same   map[*ir.Var]*ir.Expr // variables that another stands for
}

type valueScope struct {
	ir.Builder
	isLoop bool
	named  map[string]*ir.Expr
}

// pinned is the depth of an expression that must stay where it is.
const pinned = 1 << 30

func (s *sharer) list(list []*ir.Stmt, isLoop bool) []*ir.Stmt {
	scope, depth := &valueScope{isLoop: isLoop, named: map[string]*ir.Expr{}}, len(s.open)
	s.open = append(s.open, scope)
	for _, old := range list {
		stmt := old.Copy()
		for i, arg := range stmt.Args {
			stmt.Args[i], _ = s.expr(arg)
		}
		switch {
		case stmt.Do == ir.Let && stmt.Args[0].IsAtom():
			s.same[stmt.Var] = stmt.Args[0]
			continue
		case stmt.Do == ir.For:
			s.depths[stmt.Var] = depth + 1
		case stmt.Var != nil:
			s.depths[stmt.Var] = depth
		}
		stmt.Body, stmt.Else = s.inner(stmt.Body, stmt.IsLoop()), s.inner(stmt.Else, false)
		scope.Add(stmt)
	}
	s.open = s.open[:depth]
	return scope.List
}

func (s *sharer) inner(list []*ir.Stmt, isLoop bool) []*ir.Stmt {
	if len(list) == 0 {
		return nil
	}
	return s.list(list, isLoop)
}

// expr returns e with its parts named, and the depth of the innermost scope that it needs.
func (s *sharer) expr(e *ir.Expr) (_ *ir.Expr, depth int) {
	switch {
	case e.Op == ir.Ref && e.Var.Mutable:
		return e, pinned
	case e.Op == ir.Ref && s.same[e.Var] != nil:
		return s.expr(s.same[e.Var])
	case len(e.Args) == 0:
		return e, s.depths[e.Var]
	}
	next := *e
	next.Args = make([]*ir.Expr, len(e.Args))
	for i, arg := range e.Args {
		var needs int
		next.Args[i], needs = s.expr(arg)
		depth = max(depth, needs)
	}
	if depth == pinned || e.Op == ir.Call || e.Op == ir.Div || e.Op == ir.Rem { // only a guard may keep a divisor from zero
		return &next, pinned
	}
	at := len(s.open) - 1
	if loop := slices.IndexFunc(s.open[depth+1:], func(scope *valueScope) bool { return scope.isLoop }); loop >= 0 {
		at = depth + loop
	} else if e.Op != ir.Min && e.Op != ir.Max && e.Op != ir.Select {
		return &next, depth
	}
	key := next.Key()
	for _, scope := range s.open[depth:] {
		if name := scope.named[key]; name != nil {
			return name, s.depths[name.Var]
		}
	}
	name := s.open[at].Let("t", &next)
	s.open[at].named[key], s.depths[name.Var] = name, at
	return name, at
}
