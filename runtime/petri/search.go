package petri

import (
	"encoding/binary"
	"fmt"
	"slices"
)

// A Query says what a search looks for.
type Query struct {
	// Final, if set, tells the markings in which it is right that nothing can fire.
	Final func(*Marking) bool
	// Bad, if set, tells the markings that must not be reached.
	Bad func(*Marking) bool
	// Limit is the most markings to visit. Zero means a million.
	Limit int
}

// A Report is what a search found. A path names the transitions of a shortest
// way to the first such marking; it is nil if there is none.
type Report struct {
	States   int
	Complete bool           // every reachable marking was visited
	Deadlock []string       // a path to a marking that enables nothing and is not final
	Bad      []string       // a path to a bad marking, where the search stopped
	Bounds   map[string]int // the most tokens seen on each place
}

// Search visits every marking that m can reach, whatever the timing. Tokens
// are compared as the verb %#v prints them.
func (m *Marking) Search(q Query) Report {
	if q.Limit == 0 {
		q.Limit = 1_000_000
	}
	s := search{seen: map[string]bool{}, texts: map[string]uint64{}, trail: []link{{}}}
	r := Report{Complete: true, Bounds: map[string]int{}}
	s.first(m)
	for queue := []*Marking{m.clone()}; len(queue) > 0; r.States++ {
		at := queue[0]
		queue[0], queue = nil, queue[1:]
		at.measure(r.Bounds)
		if q.Bad != nil && q.Bad(at) {
			r.Bad, r.Complete = s.path(r.States), false
			break
		}
		live := false
		at.enabled(func(f *Firing) {
			live = true
			switch {
			case !s.first(at):
			case len(s.trail) >= q.Limit:
				r.Complete = false
			default:
				s.trail = append(s.trail, link{r.States, f.t})
				queue = append(queue, at.clone())
			}
		})
		if !live && r.Deadlock == nil && (q.Final == nil || !q.Final(at)) {
			r.Deadlock = s.path(r.States)
		}
	}
	return r
}

type search struct {
	seen  map[string]bool
	texts map[string]uint64 // numbers the tokens, to keep seen small
	trail []link            // how each marking was first reached
	state []byte
	keys  []int64
}

type link struct {
	from int
	by   *transition
}

func (s *search) path(state int) []string {
	path := []string{}
	for ; state > 0; state = s.trail[state].from {
		path = append(path, s.trail[state].by.name)
	}
	slices.Reverse(path)
	return path
}

// first reports whether no marking like m was seen before.
func (s *search) first(m *Marking) bool {
	s.state = s.state[:0]
	for _, p := range m.net.places {
		s.keys = m.keys(p, s.keys)
		for _, key := range s.keys {
			for _, t := range m.tokens[p.index][key] {
				if text := p.text(m, t); text != "" {
					if s.texts[text] == 0 {
						s.texts[text] = uint64(len(s.texts) + 1)
					}
					s.state = binary.AppendVarint(binary.AppendUvarint(s.state, s.texts[text]), key)
				}
			}
		}
		s.state = append(s.state, 0)
	}
	if s.seen[string(s.state)] {
		return false
	}
	s.seen[string(s.state)] = true
	return true
}

func (p *place) text(m *Marking, t *token) string {
	if p.describe != nil {
		return p.describe(m, t.key, t.value)
	}
	if t.text == "" {
		t.text = fmt.Sprintf("%#v", t.value)
	}
	return t.text
}

func (m *Marking) measure(bounds map[string]int) {
	for _, p := range m.net.places {
		n := 0
		for _, line := range m.tokens[p.index] {
			n += len(line)
		}
		bounds[p.name] = max(bounds[p.name], n)
	}
}
