package gpu

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/nugo-gpu/nugo/internal/ir"
	"github.com/nugo-gpu/nugo/internal/ir/analysis"
	"github.com/nugo-gpu/nugo/transforms/draft"
	"github.com/nugo-gpu/nugo/transforms/lower"
	"github.com/nugo-gpu/nugo/transforms/prove"
)

// Team gives an iteration to several work-items, which share out the turns of the inner loops that the schedule names.
// All compute what stands between those loops, which costs a warp no more than one would, and the first has its effects.
//
//	for k { s += f(k) }; y = s  =>  for k = member; k < n; k += team { s += f(k) }; tree(s); if member == 0 { y = s }
func Team(d draft.Draft) draft.Draft {
	g := groupOf(withPlaceholders(d))
	a, loops := d.Analyze()
	shared := map[*ir.Stmt]*sharing{}
	for _, loop := range g.teamLoops(a, loops, d.Body, func(loop *ir.Stmt) bool { return g.inner(loop).Group > 0 }) {
		x, err := g.share(a, loops, loop)
		if err != nil {
			return d.Refuse("a team cannot share the loop %s: %v", d.Names[loop.Var], err)
		}
		if g.Accept(x.proof); x.counted {
			g.Demand(counts32(a, loop), countersFit)
		}
		shared[loop] = x
		g.Note("the loop at %s is shared by %d work-items%s", prove.Where(loop), g.team, map[bool]string{true: ", and its floats are added in order"}[x.ordered != nil])
	}
	for _, l := range d.Inner() {
		if l.Group > 0 && !slices.ContainsFunc(slices.Collect(maps.Keys(shared)), func(s *ir.Stmt) bool { return d.Names[s.Var] == l.Name }) {
			return d.Refuse("a team cannot share the loop %s: some of a group may not reach it", l.Name)
		}
	}
	t := team{group: g, shared: shared}
	if err := checkBetween(d.Body, shared, true); err != nil {
		return d.Refuse("a team cannot run this iteration: %v", err)
	}
	g.Body = t.Nested(func() {
		if ir.Does(d.Body, ir.Check) {
			t.failed = t.Decl("failed", ir.Truth(false))
		}
		t.list(d.Body, true)
		t.retrace()
	})
	return g.Draft
}

// teamLoops returns the loops for which want holds, of those that a whole group reaches together.
func (g group) teamLoops(a *analysis.Analysis, loops, list []*ir.Stmt, want func(*ir.Stmt) bool) (found []*ir.Stmt) {
	for _, s := range list {
		if s.Do == ir.For && want(s) {
			found = append(found, s)
		} else if g.uniform(a, loops, s) {
			found = append(found, g.teamLoops(a, loops, s.Body, want)...)
		}
	}
	return found
}

// checkBetween reports the statements around shared loops that neither all of a team nor its first member alone can run.
func checkBetween(list []*ir.Stmt, shared map[*ir.Stmt]*sharing, isAll bool) error {
	holds := func(s *ir.Stmt) bool { return shared[s] != nil }
	for i, s := range list {
		switch one := list[i : i+1]; {
		case isAll && !ir.Contains(list[i:], holds):
			return nil
		case holds(s):
		case ir.Contains(one, holds):
			if err := checkBetween(s.Body, shared, false); err != nil {
				return err
			}
		case prove.Rewrites(one) && !standsAlone(one):
			return errors.New("a statement between its loops both changes memory that it reads and has a result")
		}
	}
	return nil
}

// standsAlone reports whether a list leaves nothing behind but its effects.
func standsAlone(list []*ir.Stmt) bool {
	return len(ir.Carried(list)) == 0 && !writesOutside(list)
}

// writesOutside reports whether a list writes private memory that it does not declare.
func writesOutside(list []*ir.Stmt) bool {
	_, own := ir.Declared(list)
	return ir.Contains(list, func(s *ir.Stmt) bool { return s.Writes() && s.Mem.Space == ir.Private && !own[s.Mem] })
}

type team struct {
	ir.Builder
	group
	shared map[*ir.Stmt]*sharing
	// failed, if the iteration has checks, says that one has failed in this member.
	failed *ir.Var
	// since has the accesses to global memory since the last barrier that orders it.
	since []*ir.Stmt
}

// list adds what a team does for some statements. isAll says that nothing follows them.
func (t *team) list(list []*ir.Stmt, isAll bool) {
	holds := func(s *ir.Stmt) bool { return t.shared[s] != nil }
	leads := t.less(t.Member.Ref(), ir.Long(1))
	for i, s := range list {
		one := list[i : i+1]
		switch {
		case isAll && !ir.Contains(list[i:], holds):
			t.order(list[i:])
			t.If(leads, func() { t.Add(t.careful(list[i:])...) })
			return
		case holds(s):
			t.order(one)
			// The totals go to the first member alone if it is the only one to go on.
			t.shareOut(t.shared[s], !isAll || ir.Contains(list[i+1:], holds))
		case ir.Contains(one, holds):
			t.order(one)
			before := t.since
			t.since = nil
			t.Add(s.WithBody(t.Nested(func() {
				t.list(s.Body, false)
				t.order(s.Body) // for the next turn
			})))
			t.since = before
		case prove.Rewrites(one):
			t.order(one)
			t.If(leads, func() { t.Add(t.careful(one)...) })
		case s.Do <= ir.Alloc:
			t.Add(s)
		case s.Do == ir.Load && t.failed != nil:
			t.order(one)
			lower.GuardedAccess(&t.Builder, s, t.intact())
		default:
			t.order(one)
			t.Add(t.careful(ir.Rewrite(one, func(b *ir.Builder, s *ir.Stmt) {
				if isEffect(s) {
					b.If(leads, func() { b.Add(s) })
				} else {
					b.Add(s)
				}
			}))...)
		}
	}
}

// order adds a barrier if what a list does to global memory may meet what another member has done since the last.
func (t *team) order(list []*ir.Stmt) {
	var next []*ir.Stmt
	ir.Walk(list, func(s *ir.Stmt) {
		if s.IsAccess() && s.Mem.Space != ir.Private {
			next = append(next, s)
		}
	})
	if slices.ContainsFunc(next, func(x *ir.Stmt) bool {
		return slices.ContainsFunc(t.since, func(y *ir.Stmt) bool {
			return x.Mem == y.Mem && (x.Writes() || y.Writes()) && (x.Do != ir.Update || y.Do != ir.Update || x.Op != y.Op)
		})
	}) {
		t.Add(&ir.Stmt{Do: ir.Barrier})
		t.since = nil
	}
	t.since = slices.Concat(t.since, next)
}

// A sharing is what it takes for a team to share the turns of a loop.
type sharing struct {
	loop  *ir.Stmt
	proof prove.Proof
	// sums has the variables that only accumulate, and best those that keep the values of the best turn.
	sums []accumulator
	best *selection
	// ordered, if some floats must be added in order, is the body with a Reduce for each term of every sum.
	ordered []*ir.Stmt
	// counted says that the host knows the range of its bounds, and uniform that they are the same throughout a group.
	counted, uniform bool
}

// share returns how a team can share a loop, or why it cannot.
func (g group) share(a *analysis.Analysis, loops []*ir.Stmt, loop *ir.Stmt) (*sharing, error) {
	x := &sharing{loop: loop, proof: prove.IndependentButForSums(a, loop, a.At(loop).Loops), counted: draft.Countable(a, loop), uniform: g.uniform(a, loops, loop)}
	switch {
	case x.proof.Obstacle != "":
		return nil, errors.New(x.proof.Obstacle)
	case prove.Selects(loop.Body) || writesOutside(loop.Body):
		return nil, errors.New("it selects among iterations, or writes an array of the iteration's own")
	}
	var others []*ir.Var
	rounds := false
	for _, v := range ir.Carried(loop.Body) {
		if op, ok := prove.Accumulates(loop.Body, v); ok && op != 0 {
			x.sums, rounds = append(x.sums, accumulator{v, op}), rounds || v.Type.IsFloat() && (op == ir.Add || op == ir.Mul)
		} else {
			others = append(others, v)
		}
	}
	if len(others) > 0 {
		if x.best = findSelection(a, loop.Body, others); x.best == nil {
			return nil, fmt.Errorf("each turn uses %s from the one before", others[0].Name)
		}
	}
	if rounds && !g.Func.FastMath {
		if x.ordered = termsOf(a, loop); x.ordered == nil || g.Schedule.Across {
			return nil, errors.New("its floats would be added in another order, which takes fastmath")
		}
	}
	return x, nil
}
