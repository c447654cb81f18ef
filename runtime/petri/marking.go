package petri

import (
	"fmt"
	"maps"
	"slices"
	"time"
)

// A Marking is the state of a net: its tokens, and the time. It is not safe for concurrent use.
type Marking struct {
	// Watch, if set, is told of each firing by Fire or Simulate.
	Watch func(Step)

	net    *whole
	tokens []map[int64][]*token // for each place
	now    time.Duration
	firing Firing
}

// Start returns the initial marking. The net must be complete.
func (n *Net) Start() *Marking {
	m := &Marking{net: n.whole, tokens: make([]map[int64][]*token, len(n.places))}
	for i, p := range n.places {
		m.tokens[i] = map[int64][]*token{}
		for _, t := range p.initial {
			m.tokens[i][t.key] = append(m.tokens[i][t.key], &token{key: t.key, value: t.value})
		}
	}
	return m
}

// Tokens returns what p holds, in order of key and then of arrival.
func (p Place[C]) Tokens(m *Marking) []C {
	var all []C
	for _, key := range m.keys(p.place, nil) {
		for _, t := range m.tokens[p.index][key] {
			all = append(all, t.value.(C))
		}
	}
	return all
}

// keys returns the sorted keys of p's tokens, reusing buf.
func (m *Marking) keys(p *place, buf []int64) []int64 {
	buf = buf[:0]
	for key, line := range m.tokens[p.index] {
		if len(line) > 0 {
			buf = append(buf, key)
		}
	}
	slices.Sort(buf)
	return buf
}

// try runs t's rule. If it returns true, the caller must commit or undo m.firing.
func (m *Marking) try(t *transition, key int64) bool {
	f := &m.firing
	*f = Firing{m: m, t: t, key: key, time: m.now, log: f.log[:0]}
	if t.rule(f); f.refused {
		f.undo()
	}
	return !f.refused
}

// Fire fires a transition, bound by key, as soon as its tokens are ready; or says why it is not enabled.
func (m *Marking) Fire(transition string, key int64) error {
	t := m.net.named[transition]
	if t == nil {
		return fmt.Errorf("the net has no transition %q", transition)
	}
	return m.fire(t, key)
}

func (m *Marking) fire(t *transition, key int64) error {
	f := &m.firing
	if !m.try(t, key) {
		return fmt.Errorf("%s is not enabled: %s", t.name, fmt.Sprintf(f.format, f.args...))
	}
	f.commit()
	if m.Watch != nil {
		m.Watch(f.step())
	}
	return nil
}

// enabled calls visit for each enabled binding, with the marking as that firing would leave it.
func (m *Marking) enabled(visit func(*Firing)) {
	var buf [16]int64
	var subject *place
	keys := buf[:0]
	for _, t := range m.net.transitions {
		if t.arcs[0].place != subject {
			subject = t.arcs[0].place
			keys = m.keys(subject, keys)
		}
		for _, key := range keys {
			if m.try(t, key) {
				visit(&m.firing)
				m.firing.undo()
			}
		}
	}
}

// Simulate fires whatever can fire first, until nothing can or limit firings
// are done. A tie goes to the older transition, then the lower key. It returns
// the time of the last firing, and whether the net came to rest.
func (m *Marking) Simulate(limit int) (end time.Duration, rest bool) {
	for n := 0; ; n++ {
		var next Firing
		m.enabled(func(f *Firing) {
			if next.t == nil || f.time < next.time {
				next = Firing{t: f.t, key: f.key, time: f.time}
			}
		})
		if next.t == nil || n >= limit {
			return m.now, next.t == nil
		}
		if err := m.fire(next.t, next.key); err != nil {
			panic("petri: a rule depends on something other than its tokens: " + err.Error())
		}
	}
}

// clone copies the tokens. It may be called in the middle of a firing.
func (m *Marking) clone() *Marking {
	c := &Marking{net: m.net, tokens: make([]map[int64][]*token, len(m.tokens))}
	for i, tokens := range m.tokens {
		c.tokens[i] = maps.Clone(tokens)
		for key, line := range tokens {
			if len(line) == 0 {
				delete(c.tokens[i], key)
			} else {
				c.tokens[i][key] = slices.Clone(line)
			}
		}
	}
	return c
}
