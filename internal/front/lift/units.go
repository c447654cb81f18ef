package lift

import (
	"fmt"
	"go/token"
	"go/types"
	"maps"
	"slices"
	"sync"

	"github.com/nugo-gpu/nugo/internal/diag"
	"github.com/nugo-gpu/nugo/internal/front/source"
	"github.com/nugo-gpu/nugo/internal/ir"
	"github.com/nugo-gpu/nugo/internal/plan"
)

// A unit is lifted many times. Some runs stop to ask what a type parameter or a captured value is, and there is
// then an instance for each answer. Others find out something that they should have known, and are repeated.

// Sizes in operations, of which translation takes about 2,000 a second.
const (
	largeCode = 2000
	allCode   = 8000 // of all of a unit's instances
)

// assumptions are what one run of a lifter takes from earlier ones.
type assumptions struct {
	bindings []binding
	known    []known
	ways     int      // the product of the numbers of answers that known was chosen from
	roomy    bool     // iterations get all the memory that they may have
	mixed    []string // the keys of captured values that stay dynamic
	lessons
}

// lessons are what runs with the same answers have found out.
type lessons struct {
	written  map[string]bool      // by operand name; see usedInPlace
	targets  []*target            // that interfaces and function values may hold
	excluded map[string]diag.List // the errors of targets that the graph therefore may not hold, by key
	heads    map[any]map[int]bool // what calls itself, and which of its arguments then vary
	arenas   map[token.Pos]bool   // statements whose memory must come from an arena
	scratch  map[*types.Var]bool  // captured buffers of which each iteration gets its own
	lent     map[string]place     // and those that it borrows, by the key of their place
}

func (a assumptions) clone() assumptions {
	a.bindings, a.known, a.targets = slices.Clone(a.bindings), slices.Clone(a.known), slices.Clone(a.targets)
	a.written, a.excluded, a.arenas, a.scratch = cloned(a.written), cloned(a.excluded), cloned(a.arenas), cloned(a.scratch)
	a.heads, a.lent = cloned(a.heads), cloned(a.lent)
	for key, varying := range a.heads {
		a.heads[key] = cloned(varying)
	}
	return a
}

func cloned[K comparable, V any](m map[K]V) map[K]V {
	c := map[K]V{}
	maps.Copy(c, m)
	return c
}

// The panics by which a run asks.
type (
	unbound        struct{ param *types.TypeParam }
	unknownContent struct {
		at      place
		targets []*target // nil stands for nil
	}
	// inexact starts the unit again, since the loop can tell a type argument from its underlying type.
	inexact struct{}
)

// A unitLifter makes the instances of a unit.
type unitLifter struct {
	prog  source.Program
	pkg   *source.Package
	unit  *Unit
	lift  func(*lifter)
	exact map[*types.TypeParam]bool // those that must not have a stand-in
	runs  int
}

func liftAll(prog source.Program, pkg *source.Package, pos token.Pos, lift func(*lifter)) (*Unit, diag.List) {
	u := &unitLifter{prog: prog, pkg: pkg, lift: lift, exact: map[*types.TypeParam]bool{}}
	for {
		var errs diag.List
		u.unit = &Unit{Pos: pos}
		if asking(func() { u.unit.Instances, errs = u.instances(assumptions{ways: 1}) }) != nil {
			continue
		} else if len(errs) > 0 {
			return nil, errs.Sorted()
		}
		u.unit.numberGlobals()
		return u.unit, nil
	}
}

// asking runs f, and returns the question that stopped it, if any.
func asking(f func()) (question any) {
	defer func() {
		switch question = recover(); question.(type) {
		case nil, unbound, unknownContent, inexact:
		default:
			panic(question)
		}
	}()
	f()
	return nil
}

// instances returns all instances under some assumptions.
func (u *unitLifter) instances(a assumptions) (list []*Instance, errs diag.List) {
	for {
		if u.runs++; u.runs > maxRuns {
			errs.Add(u.unit.Pos, fmt.Sprintf("the loop would be translated over %d times, for its type arguments and for what its interfaces hold", maxRuns),
				"narrow the constraints of its type parameters")
			return nil, errs
		}
		l := newLifter(u, a.clone())
		switch q := asking(func() { l.try(l.whole) }).(type) {
		case unbound:
			return u.forEachType(l, q.param)
		case unknownContent:
			return u.forEachContent(l, q)
		case inexact:
			panic(q)
		}
		if a = l.assumptions; l.again && l.steps < maxSteps {
			continue
		} else if len(l.errs) > 0 {
			return nil, l.errs
		}
		// Calls are seldom nested so deeply that it pays to translate large code twice.
		if l.Values.Roomier = l.cramped && !a.roomy && (l.unbounded || ir.Size(l.Func.Body) < largeCode); l.Values.Roomier {
			a.roomy = true
			list, errs = u.instances(a)
		}
		return append([]*Instance{&l.Instance}, list...), errs
	}
}

// whole lifts the unit's code, and does what has to wait for all of it.
func (l *lifter) whole() {
	if l.lift(l); len(l.errs) > 0 || l.again {
		return
	}
	l.prolong()
	if l.again {
		return
	}
	pointers := l.link()
	l.noteWrittenLoans(pointers)
	l.noteScratch(pointers)
	if l.noteNewTargets(); l.again {
		return
	}
	l.settleComparisons(pointers)
	l.guardSharing(pointers)
	l.describeGraph(pointers)
	l.guardScratch(pointers)
	l.lowerRecursion()
	l.shareRoom()
}

// forEachType leaves out the types that cannot be translated, unless that is all of them or the program is known to use one.
func (u *unitLifter) forEachType(l *lifter, param *types.TypeParam) (all []*Instance, first diag.List) {
	var choices []binding
	closed := false
	if l.errs = nil; !l.try(func() { choices, closed = l.choices(param) }) {
		return nil, l.errs
	}
	for _, b := range choices {
		// What was learnt may mention the types of this run.
		list, errs := u.instances(assumptions{bindings: append(slices.Clone(l.bindings), b), ways: 1})
		if all = append(all, list...); len(all) > maxInstances {
			errs.Add(u.unit.Pos, fmt.Sprintf("the loop would be translated for over %d combinations of type arguments", maxInstances),
				"narrow the constraints of its type parameters")
		}
		if len(errs) == 0 {
			continue
		} else if closed || len(all) > maxInstances || u.runs > maxRuns {
			return nil, errs
		} else if first == nil {
			first = errs
		}
		u.unit.leaveOut(param.Obj().Name()+" is "+l.typeName(b.t), errs, l.where)
	}
	if len(all) > 0 {
		return all, nil
	}
	return nil, first
}

func sizeOfAll(list []*Instance) (n int) {
	for _, in := range list {
		n += ir.Size(in.Func.Body)
	}
	return n
}

// forEachContent leaves out the targets that cannot be translated, unless that is all of them.
// If the instances would mostly repeat much code, the value stays dynamic instead.
func (u *unitLifter) forEachContent(l *lifter, q unknownContent) (all []*Instance, first diag.List) {
	useful := false
	mixed := sync.OnceValues(func() ([]*Instance, diag.List) {
		a := l.clone()
		a.mixed = append(slices.Clip(a.mixed), q.at.host.key())
		return u.instances(a)
	})
	for i, k := range q.targets {
		if expected := sizeOfAll(all) * len(q.targets) / max(i, 1); k != nil && expected*l.ways > allCode {
			if list, errs := mixed(); len(errs) == 0 && 2*sizeOfAll(list) < expected {
				return list, nil
			}
		}
		a := l.clone()
		a.known, a.ways = append(a.known, known{q.at, k}), a.ways*len(q.targets)
		list, errs := u.instances(a)
		if len(errs) == 0 {
			all, useful = append(all, list...), useful || k != nil
			continue
		} else if u.runs > maxRuns {
			return nil, errs
		} else if first == nil {
			first = errs
		}
		u.unit.leaveOut(l.describeKnown(a.known), errs, l.where)
	}
	if useful {
		return all, nil
	} else if first != nil {
		return nil, first
	}
	// With nil alone, the errors in what follows a call would go unreported.
	a := l.clone()
	a.known = append(a.known, known{q.at, anything})
	if _, errs := u.instances(a); len(errs) > 0 {
		return nil, errs
	}
	u.unit.note(fmt.Sprintf("nothing was seen that %s may hold, so the original loop runs unless it is nil", q.at.host.name))
	return all, nil
}

func (u *Unit) note(text string) {
	if !slices.Contains(u.Notes, text) {
		u.Notes = append(u.Notes, text)
	}
}

func (u *Unit) leaveOut(when string, errs diag.List, where func(token.Pos) string) {
	e := errs.Sorted()[0]
	u.note(fmt.Sprintf("if %s, the original loop runs: %s: %s", when, where(e.Pos), e.Cause))
}

// Each calls f for each instance, and returns the errors that refuse the unit.
// An instance for one thing that a captured value may hold is only left out, as long as there is another.
func (u *Unit) Each(f func(*Instance) diag.List) (first diag.List) {
	useful, skip := false, false
	for _, in := range u.Instances {
		if skip {
			skip = false
			continue
		}
		switch errs := f(in).Sorted(); {
		case len(errs) == 0:
			useful = useful || !in.idle
		case len(in.Values.Guards) == 0 || in.roomiest:
			return errs
		default:
			if skip = in.Values.Roomier; first == nil {
				first = errs
			}
			u.leaveOut(in.when, errs, in.position)
		}
	}
	if useful {
		return nil
	}
	return first
}

// numberGlobals places the globals after the roots, now that those are all known.
func (u *Unit) numberGlobals() {
	number := func(p *plan.Path) {
		if p.Root < 0 {
			p.Root = len(u.Roots) + ^p.Root
		}
	}
	for _, in := range u.Instances {
		for _, p := range in.Func.Params {
			number(&p.Path)
		}
		for _, m := range in.Func.Operands {
			number(&m.Operand.Path)
		}
		v := &in.Values
		for i := range v.Guards {
			number(&v.Guards[i].Path)
		}
		for i := range v.Entries {
			number(&v.Entries[i].Path)
		}
		for i := range v.Made {
			number(&v.Made[i].Path)
			for _, t := range slices.Concat(v.Made[i].Len, v.Made[i].Cap) {
				for k := range t.Params {
					number(&t.Params[k].Path)
				}
			}
		}
	}
}
