package tracetool

import (
	"fmt"
	"maps"
	"slices"

	"github.com/nugo-gpu/nugo/runtime/petri"
)

// An unfolding is the place/transition net behind a run. It has a place for
// each colour that a place held, such as "RAM: u (stale)", and a transition for
// each way in which one fired. Counters' values are not colours here, so a loop
// of any length unfolds to the same few nodes.
type unfolding struct {
	places      tally[string, plainPlace]
	transitions tally[string, plainTransition]
	sequence    []int
}

type plainPlace struct{ index, initial, tokens int }

type plainTransition struct {
	index     int
	name      string
	pre, post map[int]int // weights, by place
}

func unfold(r *run, file string) (*unfolding, error) {
	u := new(unfolding)
	return u, r.replay(file, u.fire)
}

func (u *unfolding) place(t petri.Token) *plainPlace {
	n := len(u.places.keys)
	p := u.places.at(fmt.Sprint(t.Place, ": ", t.Value))
	if len(u.places.keys) > n {
		p.index = n
	}
	return p
}

func (u *unfolding) fire(s petri.Step, cause *event) {
	t := plainTransition{index: len(u.transitions.keys), name: s.Transition.Name(), pre: map[int]int{}, post: map[int]int{}}
	for _, token := range s.Took {
		if token.Place == programPlace {
			t.name = fmt.Sprint(token.Value, " at ", short(cause.Pos))
			continue
		}
		p := u.place(token)
		if t.pre[p.index]++; p.tokens > 0 {
			p.tokens--
		} else {
			p.initial++ // The thread and the counters were there from the start.
		}
	}
	for _, token := range s.Put {
		p := u.place(token)
		t.post[p.index]++
		p.tokens++
	}
	known := u.transitions.at(fmt.Sprint(t.name, t.pre, t.post))
	if known.pre == nil {
		*known = t
	}
	u.sequence = append(u.sequence, known.index)
}

// arcs calls visit for each arc, in a fixed order.
func (u *unfolding) arcs(visit func(from, to string, weight int)) {
	for _, key := range u.transitions.keys {
		t := u.transitions.at(key)
		for _, p := range slices.Sorted(maps.Keys(t.pre)) {
			visit(fmt.Sprint("p", p), fmt.Sprint("t", t.index), t.pre[p])
		}
		for _, p := range slices.Sorted(maps.Keys(t.post)) {
			visit(fmt.Sprint("t", t.index), fmt.Sprint("p", p), t.post[p])
		}
	}
}
