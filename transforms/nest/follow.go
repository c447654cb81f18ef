package nest

import (
	"slices"

	"github.com/nugo-gpu/nugo/internal/ir"
	"github.com/nugo-gpu/nugo/internal/ir/analysis"
	"github.com/nugo-gpu/nugo/transforms/prove"
	"github.com/nugo-gpu/nugo/transforms/simplify"
)

// followWinners has a search that remembers an index remember the element too, so that no turn's load waits for the turn before.
//
//	for j { if a[j] > a[best] { best = j } }  =>  top := a[best]; for j { if a[j] > top { best, top = j, a[j] } }
func followWinners(n Nest) Nest {
	if !n.Test || !ir.Does(n.Body, ir.For) {
		return n
	}
	a, _ := n.Analyze()
	written, changed := ir.Written(n.Body), false
	var visit func(list []*ir.Stmt) []*ir.Stmt
	visit = func(list []*ir.Stmt) []*ir.Stmt {
		var b ir.Builder
		for i, s := range list {
			if w := findWinner(a, list[:i], s, written); w != nil && n.Accept(w.proof) {
				b.If(runs(&n.Terms, a, s), func() { w.follow(&b, s) })
				n.Note("%s stays in a register during the loop at %s", prove.Describe(w.load), prove.Where(s))
				changed = true
			} else {
				b.Add(s.Inside(visit))
			}
		}
		return b.List
	}
	if body := visit(n.Body); changed {
		n.Body = simplify.List(body)
	}
	return n
}

// A winner is a load at an index that a loop carries, and only ever changes to that of an element which the same turn has read.
type winner struct {
	load, rival, assign *ir.Stmt
	wins, first         *ir.Expr // when the index changes, and the load's offset in the first turn
	checks              []*ir.Stmt
	proof               prove.Proof // that those hold
}

// findWinner returns the winner of a loop that follows some statements, or nil.
func findWinner(a *analysis.Analysis, before []*ir.Stmt, loop *ir.Stmt, written map[*ir.Mem]bool) *winner {
	if loop.Do != ir.For || !a.Rectangular(loop) || len(ir.Escapes(loop.Body)) > 0 {
		return nil
	}
	for at, assign := range loop.Body {
		if assign.Do != ir.Assign || !assign.Var.Type.IsInt() {
			continue
		}
		index, value, start := assign.Var, a.Def(assign.Args[0]), startOf(a, before, assign.Var)
		if start == nil || value.Op != ir.Select || ir.Contains(loop.Body, func(s *ir.Stmt) bool { return s != assign && s.Var == index }) {
			continue
		}
		old, next := a.Def(value.Args[2]).Var, a.Expand(value.Args[1])
		if next == nil || !a.FromIndices(next) ||
			!slices.ContainsFunc(loop.Body[:at], func(s *ir.Stmt) bool { return s.Do == ir.Let && s.Var == old && s.Args[0].Var == index }) {
			continue
		}
		// with returns an expression at another index, or nil unless the index is all that changes in it.
		own, _ := ir.Declared(loop.Body)
		own[loop.Var] = true
		with := func(e, other *ir.Expr) *ir.Expr {
			if e = a.Expand(e); e == nil || !e.Uses(map[*ir.Var]bool{old: true}) || e.Replace(map[*ir.Var]*ir.Expr{old: start}).Uses(own) {
				return nil
			}
			return e.Replace(map[*ir.Var]*ir.Expr{old: other})
		}
		w := &winner{assign: assign, wins: value.Args[0], proof: prove.Proof{Distinct: len(ir.Written(loop.Body)) > 0}}
		for i, s := range loop.Body[:at] {
			switch {
			case s.Do == ir.Check && with(s.Args[0], start) != nil:
				w.checks = append(w.checks, s)
			case s.Do == ir.Load && !written[s.Mem] && w.load == nil && with(s.Args[0], start) != nil:
				if w.rival = loadAt(a, loop.Body[:at], s, with(s.Args[0], next)); w.rival != nil && allHold(a, &w.proof, w.checks, start, next, with) &&
					!ir.Contains(loop.Body[:i], func(x *ir.Stmt) bool { return x.Do == ir.Check && !slices.Contains(w.checks, x) }) {
					w.load, w.first = s, with(s.Args[0], start)
					return w
				}
			}
		}
	}
	return nil
}

// startOf returns what a variable holds after a list that declares it and leaves it alone, in terms of inputs and counters; or nil.
func startOf(a *analysis.Analysis, list []*ir.Stmt, v *ir.Var) *ir.Expr {
	at := slices.IndexFunc(list, func(s *ir.Stmt) bool { return s.Var == v })
	if at < 0 || list[at].Do != ir.Decl || !a.FromIndices(list[at].Args[0]) || slices.Contains(ir.Carried(list[at+1:]), v) {
		return nil
	}
	return a.Expand(list[at].Args[0])
}

// loadAt returns the load of a list that is like another but for its offset, or nil.
func loadAt(a *analysis.Analysis, list []*ir.Stmt, like *ir.Stmt, offset *ir.Expr) *ir.Stmt {
	for _, s := range list {
		if s.Do == ir.Load && s.Mem == like.Mem && s.Moved() == like.Moved() {
			if d, known := a.Distance(s.Args[0], offset); known && d == 0 {
				return s
			}
		}
	}
	return nil
}

// allHold adds to a proof that some checks hold at each of two indices, and reports whether the host can test that.
func allHold(a *analysis.Analysis, p *prove.Proof, checks []*ir.Stmt, start, next *ir.Expr, with func(e, index *ir.Expr) *ir.Expr) bool {
	for _, s := range checks {
		sc, cond := a.At(s), ir.Both(with(s.Args[0], start), with(s.Args[0], next))
		if !sc.WorthTrying(cond) {
			return false
		}
		p.Tests = append(p.Tests, prove.Requirement{Node: sc.Guarded(sc.Cond(cond)), Why: s.Site.Text + " at " + s.Site.Where + prove.CannotFault})
	}
	return true
}

func (w *winner) follow(b *ir.Builder, loop *ir.Stmt) {
	held := b.Decl(w.load.Mem.Name, loadLike(b, w.load, w.first))
	b.Add(loop.WithBody(ir.Descend(loop.Body, func(b *ir.Builder, s *ir.Stmt) bool {
		switch s {
		case w.load:
			through(b, s, held)
		case w.assign:
			b.Assign(held, ir.Choose(w.wins, w.rival.Var.Ref(), w.load.Var.Ref()))
		}
		return s == w.load || slices.Contains(w.checks, s)
	})))
}
