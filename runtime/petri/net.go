// Package petri builds and runs coloured, timed, hierarchical Petri nets, and
// holds the net that specifies nugo's runtime.
//
// A token is a Go value, which must not change once it is on a [Place]. Each
// has an integer key, and tokens of one key wait in line. A transition is bound
// by the key of a token on its first input place; its rule then takes, reads
// and puts tokens. A [Marking] fires transitions one by one, simulates them in
// time, or searches all that can happen.
//
// [GPU] has the patterns of Pogorilyy and Vitel, "Principles of modeling
// GPGPU-applications using Petri nets" (Problems in Programming, 2014, no. 2-3),
// from which an application can be modelled before it is written.
//
// A mistake in building a net, such as using an arc that was not declared, panics.
package petri

import (
	"fmt"
	"slices"
)

// A Net is one page of a net. Its subnets add to the same whole.
type Net struct {
	prefix string
	*whole
}

type whole struct {
	places      []*place
	byName      map[string]any // of Place[C]
	transitions []*transition
	named       map[string]*transition
	// ignored names guards that never refuse, so that a test can show what each is for.
	ignored map[string]bool
}

// New returns an empty net.
func New() *Net {
	return &Net{whole: &whole{byName: map[string]any{}, named: map[string]*transition{}}}
}

// Subnet returns a page whose places and transitions are named "name/...". Its
// interface is the places that it is handed, and the [Fusion] places.
func (n *Net) Subnet(name string) *Net { return &Net{n.prefix + name + "/", n.whole} }

// Arcs describes the whole net: for each transition, in order of creation, one
// arc for each place that it touches.
func (n *Net) Arcs() []Arc {
	var all []Arc
	for _, t := range n.transitions {
		all = append(all, t.arcs...)
	}
	return all
}

type place struct {
	index   int
	name    string
	plain   bool // its colour is Dot
	initial []*token
	// blank, if set, makes the token that every key has in the initial marking.
	blank func(key int64) any
	// describe, if set, stands for a token when markings are compared.
	describe func(m *Marking, key int64, v any) string
}

// A Place holds tokens of the colour C.
type Place[C any] struct {
	*place
	key func(C) int64
}

// A Dot is the plain token, such as a thread of control.
type Dot struct{}

func (Dot) String() string { return "•" }

// NewPlace adds a place. If key is nil, all its tokens have the key 0.
func NewPlace[C any](n *Net, name string, key func(C) int64, initial ...C) Place[C] {
	name = n.prefix + name
	if n.byName[name] != nil {
		panic(fmt.Sprintf("petri: there are two places named %q", name))
	}
	if key == nil {
		key = func(C) int64 { return 0 }
	}
	p := Place[C]{&place{index: len(n.places), name: name}, key}
	_, p.plain = any(p).(Place[Dot])
	for _, c := range initial {
		p.initial = append(p.initial, &token{key: key(c), value: c})
	}
	n.places = append(n.places, p.place)
	n.byName[name] = p
	return p
}

// Fusion returns the place that all pages share under this name. The first call makes it.
func Fusion[C any](n *Net, name string, key func(C) int64, initial ...C) Place[C] {
	if n.byName[name] == nil {
		return NewPlace(&Net{whole: n.whole}, name, key, initial...)
	}
	p, ok := n.byName[name].(Place[C])
	if !ok {
		panic(fmt.Sprintf("petri: the fusion place %q has another colour", name))
	}
	return p
}

// An Arc joins a transition to a place. One that neither takes nor puts only reads.
type Arc struct {
	Place, Transition string // names, with those of the subnets that they are in
	Takes, Puts       bool
	place             *place
}

// In returns an arc that takes tokens from p.
func (p Place[C]) In() Arc { return Arc{p.name, "", true, false, p.place} }

// Out returns an arc that puts tokens on p.
func (p Place[C]) Out() Arc { return Arc{p.name, "", false, true, p.place} }

// InOut returns an arc that does both.
func (p Place[C]) InOut() Arc { return Arc{p.name, "", true, true, p.place} }

// Test returns an arc that reads tokens and leaves them.
func (p Place[C]) Test() Arc { return Arc{p.name, "", false, false, p.place} }

// A transition moves tokens by a rule.
type transition struct {
	name string
	rule func(*Firing)
	arcs []Arc
}

// Add adds a transition. The first arc leads from the place whose keys bind it.
// A nil rule moves one [Dot] along each arc.
func (n *Net) Add(name string, rule func(*Firing), arcs ...Arc) {
	if len(arcs) == 0 || arcs[0].Puts && !arcs[0].Takes {
		panic(fmt.Sprintf("petri: the first arc of %q must lead from a place", name))
	}
	t := &transition{name: n.prefix + name, rule: rule}
	if n.named[t.name] != nil {
		panic(fmt.Sprintf("petri: there are two transitions named %q", t.name))
	}
	for _, a := range arcs {
		if a.place == nil || a.place.index >= len(n.places) || n.places[a.place.index] != a.place {
			panic(fmt.Sprintf("petri: an arc of %q does not come from a place of this net", t.name))
		}
		if rule == nil && a.Puts && !a.place.plain {
			panic(fmt.Sprintf("petri: %q needs a rule, because %q does not hold dots", t.name, a.Place))
		}
		a.Transition = t.name
		if i := slices.IndexFunc(t.arcs, func(b Arc) bool { return b.place == a.place }); i >= 0 {
			t.arcs[i].Takes, t.arcs[i].Puts = t.arcs[i].Takes || a.Takes, t.arcs[i].Puts || a.Puts
		} else {
			t.arcs = append(t.arcs, a)
		}
	}
	if rule == nil {
		t.rule = plainRule(slices.Clone(arcs))
	}
	n.transitions, n.named[t.name] = append(n.transitions, t), t
}

func plainRule(arcs []Arc) func(*Firing) {
	return func(f *Firing) {
		for _, a := range arcs {
			if a.Takes || !a.Puts {
				f.get(a.place, 0, a.Takes)
			}
		}
		for _, a := range arcs {
			if a.Puts {
				f.put(a.place, &token{value: Dot{}})
			}
		}
	}
}
