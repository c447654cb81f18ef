package petri

import (
	"fmt"
	"slices"
	"time"
)

type token struct {
	key   int64
	value any
	ready time.Duration
	text  string // value in Go syntax, once a search has needed it
}

// A Firing is an attempt to fire a transition. After a token is found missing
// or a guard refuses, the rule's other calls do nothing and return zero values,
// and the marking is left as it was.
type Firing struct {
	m       *Marking
	t       *transition
	key     int64
	time    time.Duration
	log     []change
	refused bool
	format  string // of the refusal, which is seldom printed
	args    []any
}

type access uint8

const (
	reads access = iota
	takes
	puts
)

// A change is one token's part in a firing, with what is needed to undo it.
type change struct {
	place  *place
	token  *token
	access access
	blank  bool
	before []*token
}

// Key returns the key that binds the transition.
func (f *Firing) Key() int64 { return f.key }

// Refuse is a guard that fails: the transition is not enabled, for this reason.
func (f *Firing) Refuse(format string, args ...any) {
	if !f.refused {
		f.refused, f.format, f.args = true, format, args
	}
}

// guard is Refuse for a guard that has a name.
func (f *Firing) guard(name, format string, args ...any) {
	if !f.m.net.ignored[name] {
		f.Refuse(format, args...)
	}
}

// Take removes the first token with this key.
func (p Place[C]) Take(f *Firing, key int64) C {
	c, _ := f.get(p.place, key, true).(C)
	return c
}

// Read returns the first token with this key, and leaves it.
func (p Place[C]) Read(f *Firing, key int64) C {
	c, _ := f.get(p.place, key, false).(C)
	return c
}

// Put adds a token.
func (p Place[C]) Put(f *Firing, c C) { p.PutAfter(f, c, 0) }

// PutAfter adds a token that is ready only delay after the firing.
func (p Place[C]) PutAfter(f *Firing, c C, delay time.Duration) {
	if !f.refused {
		f.put(p.place, &token{key: p.key(c), value: c, ready: max(delay, 0)})
	}
}

// has lets a rule give its own reason for a missing token.
func (p Place[C]) has(f *Firing, key int64) bool { return len(f.m.tokens[p.index][key]) > 0 }

func (f *Firing) declared(p *place, how access) {
	for _, a := range f.t.arcs {
		if a.place == p && (how == takes && a.Takes || how == puts && a.Puts || how == reads && (a.Takes || !a.Puts)) {
			return
		}
	}
	panic(fmt.Sprintf("petri: %q has no arc for its use of %q", f.t.name, p.name))
}

func (f *Firing) get(p *place, key int64, take bool) any {
	if f.refused {
		return nil
	}
	c := change{place: p, before: f.m.tokens[p.index][key]}
	if take {
		c.access = takes
	}
	f.declared(p, c.access)
	switch {
	case len(c.before) > 0:
		c.token = c.before[0]
		if take {
			// The key stays, with no tokens, since a rule usually puts one back.
			f.m.tokens[p.index][key] = c.before[1:]
		}
	case p.blank != nil:
		c.token, c.blank = &token{key: key, value: p.blank(key)}, true
	default:
		f.Refuse("there is no token on %q", p.name)
		return nil
	}
	f.time = max(f.time, c.token.ready)
	f.log = append(f.log, c)
	return c.token.value
}

func (f *Firing) put(p *place, t *token) {
	if f.refused {
		return
	}
	f.declared(p, puts)
	line := f.m.tokens[p.index][t.key]
	f.log = append(f.log, change{place: p, token: t, access: puts, before: line})
	f.m.tokens[p.index][t.key] = append(line, t)
}

func (f *Firing) undo() {
	for _, c := range slices.Backward(f.log) {
		switch {
		case c.access == reads:
		case len(c.before) == 0:
			delete(f.m.tokens[c.place.index], c.token.key)
		default:
			f.m.tokens[c.place.index][c.token.key] = c.before
		}
	}
}

func (f *Firing) commit() {
	for _, c := range f.log {
		if c.access == puts {
			c.token.ready += f.time
		} else if tokens := f.m.tokens[c.place.index]; c.access == takes && len(tokens[c.token.key]) == 0 {
			delete(tokens, c.token.key)
		}
	}
	f.m.now = f.time
}

// A Step is a firing that happened.
type Step struct {
	Transition string
	Key        int64
	Time       time.Duration
	// A token that was only read is in both Took and Put.
	Took, Put []Token
}

// A Token is a value on a place.
type Token struct {
	Place string
	Value any
}

func (f *Firing) step() Step {
	s := Step{Transition: f.t.name, Key: f.key, Time: f.time}
	for i, c := range f.log {
		same := func(d change) bool {
			return d.token == c.token || d.blank && c.blank && d.place == c.place && d.token.key == c.token.key
		}
		// A token that the rule made and took again was never on the place.
		t := Token{c.place.name, c.token.value}
		if slices.ContainsFunc(f.log[:i], same) {
			continue
		}
		if c.access != puts {
			s.Took = append(s.Took, t)
		}
		if !slices.ContainsFunc(f.log[i:], func(d change) bool { return d.access == takes && same(d) }) {
			s.Put = append(s.Put, t)
		}
	}
	return s
}
