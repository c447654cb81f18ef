package order

import (
	"slices"

	"github.com/nugo-gpu/nugo/internal/ir"
	"github.com/nugo-gpu/nugo/internal/ir/analysis"
)

// slice returns the part of an iteration that some of its statements depend on. It has no other effect,
// and keeps a check only if that may guard an access that it keeps.
//
//	check i < len(a); t := a[i]; check n < len(b); b[n] = t; root(t)  =>  check i < len(a); t := a[i]; root(t)
func (s *splitter) slice(body []*ir.Stmt, root func(*ir.Stmt) bool) []*ir.Stmt {
	z := &slicer{splitter: s, a: analysis.Skim(s.g, body), places: map[*ir.Stmt]*place{}, blocks: map[*ir.Label]*place{},
		uses: map[any]use{}, lastAccess: -1, changed: true}
	z.number(body, nil)
	for z.changed {
		z.changed = false
		for _, p := range slices.Backward(z.all) {
			z.visit(p, root(p.Stmt))
		}
	}
	return ir.Descend(body, func(_ *ir.Builder, x *ir.Stmt) bool { return !z.places[x].kept })
}

// A use says what a variable or private memory is needed for.
type use int

const (
	unused use = iota
	asValue
	inOffset
)

// A place is a statement, and where it stands.
type place struct {
	*ir.Stmt
	at       int // in the order of the text
	parent   *place
	kept     bool
	lastKept int // in it
}

type slicer struct {
	*splitter
	a          *analysis.Analysis
	all        []*place
	places     map[*ir.Stmt]*place
	blocks     map[*ir.Label]*place
	uses       map[any]use
	lastAccess int // that is kept
	changed    bool
}

func (z *slicer) number(list []*ir.Stmt, parent *place) {
	for _, s := range list {
		p := &place{Stmt: s, at: len(z.all), parent: parent, lastKept: -1}
		if z.all, z.places[s] = append(z.all, p), p; s.Do == ir.Block {
			z.blocks[s.Label] = p
		}
		z.number(s.Body, p)
		z.number(s.Else, p)
	}
}

// earliest returns the place after which stands all that may follow p, within a block or, for nil, the iteration.
func (p *place) earliest(within *place) int {
	at := p.at
	for ; p != within; p = p.parent {
		if p.IsLoop() {
			at = p.at
		}
	}
	return at
}

func (z *slicer) visit(p *place, root bool) {
	needed := z.uses[p.Var]
	switch {
	case p.Do == ir.Alloc || p.Writes() && p.Mem.Space == ir.Private:
		needed = z.uses[p.Mem]
	case p.Do == ir.Exit && z.blocks[p.Label].lastKept > p.earliest(z.blocks[p.Label]),
		p.Do == ir.Check && z.lastAccess > p.earliest(nil) && z.guards(p.Stmt):
		needed = asValue
	}
	if root || p.kept {
		needed = max(needed, asValue)
	}
	if needed == unused {
		return
	}
	for q := p; q != nil && (!q.kept || q.lastKept < p.at); q = q.parent {
		q.kept, q.lastKept, z.changed = true, max(q.lastKept, p.at), true
	}
	p.Exprs(func(e *ir.Expr) { z.need(e, needed) })
	if p.IsAccess() {
		z.need(p.Args[0], inOffset)
		if z.lastAccess = max(z.lastAccess, p.at); p.Mem.Space == ir.Private {
			z.raise(p.Mem, needed)
		}
	}
}

func (z *slicer) need(e *ir.Expr, u use) {
	e.Visit(func(x *ir.Expr) {
		if x.Op == ir.Ref {
			z.raise(x.Var, u)
		}
	})
}

func (z *slicer) raise(thing any, u use) {
	if z.uses[thing] < u {
		z.uses[thing], z.changed = u, true
	}
}

// guards reports whether a check may be what makes a kept access valid. The check of an index guards only offsets
// that are made from the index. A leave guards only where it has made such a check needless, by the same comparison.
func (z *slicer) guards(check *ir.Stmt) bool {
	isVarying := func(e *ir.Expr) bool { return e.Op == ir.Ref && (!e.Var.Input || z.isStart(e.Var)) }
	inOffsets := func(e *ir.Expr) bool { return isVarying(e) && z.uses[e.Var] == inOffset }
	if z.f.Leaves[check.ID] {
		cond := z.a.Expand(check.Args[0])
		return cond == nil || !cond.Has(isVarying) || check.Args[0].Has(inOffsets) || z.bounds(check.Args[0], inOffsets)
	}
	return z.a.Guards(check, func(*ir.Expr) bool { return true }) ||
		!check.Args[1].Has(func(e *ir.Expr) bool { return isVarying(e) && !inOffsets(e) })
}

// bounds reports whether a part of a condition compares something for which is holds.
func (z *slicer) bounds(cond *ir.Expr, is func(*ir.Expr) bool) bool {
	switch cond = z.a.Def(cond); cond.Op {
	case ir.And, ir.Or, ir.Not:
		return slices.ContainsFunc(cond.Args, func(e *ir.Expr) bool { return z.bounds(e, is) })
	}
	return cond.Has(is)
}

// forward has a load take the value that the same iteration has stored there, since the early phases store nothing.
// It relies on distinct operands.
//
//	a[o] = x; t := a[o]  =>  a[o] = x; t := x
func forward(a *analysis.Analysis, list, stores []*ir.Stmt) []*ir.Stmt {
	const most = 32 // stores to remember
	var b ir.Builder
	for _, s := range list {
		if s.Do == ir.Load {
			if i := slices.IndexFunc(stores, func(store *ir.Stmt) bool { return sameElement(a, store, s) }); i >= 0 {
				b.Add(&ir.Stmt{Do: ir.Let, Var: s.Var, Args: stores[i].Args[1:]})
				continue
			}
		}
		before := stores
		if ir.Does([]*ir.Stmt{s}, ir.Store, ir.Update, ir.Atomic) {
			stores = slices.DeleteFunc(slices.Clone(stores), func(store *ir.Stmt) bool {
				return ir.Contains([]*ir.Stmt{s}, func(w *ir.Stmt) bool { return w.Writes() && a.Overlap(store, w) == analysis.MayOverlap })
			})
		}
		if s.IsLoop() {
			before = stores
		}
		b.Add(s.Inside(func(inner []*ir.Stmt) []*ir.Stmt { return forward(a, inner, before) }))
		if s.Do == ir.Store && s.Mem.Space == ir.Global {
			stores = append(stores[max(len(stores)-most, 0):], s)
		}
	}
	return b.List
}

func sameElement(a *analysis.Analysis, x, y *ir.Stmt) bool {
	if x.Mem != y.Mem || x.Moved() != y.Moved() {
		return false
	}
	d, known := a.Distance(x.Args[0], y.Args[0])
	return known && d == 0
}
