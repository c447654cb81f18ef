package tracetool

import (
	"fmt"

	"github.com/nugo-gpu/nugo/runtime/petri"
)

// An unfolding is the place/transition net behind a run. It has a place for
// each colour that a place held, such as "RAM: u (stale)", and a transition for
// each way in which one fired. Counters' values are not colours here, so a loop
// of any length unfolds to the same nodes.
//
// The net is safe: a second token of one colour has a place of its own. Many
// tools assume that, and pm4js miscounts otherwise.
type unfolding struct {
	places      tally[string, plainPlace]
	transitions tally[string, plainTransition]
	sequence    []int
	held        map[string]int // tokens, by colour
}

type plainPlace struct {
	index  int
	marked bool // at the start
}

type plainTransition struct {
	index     int
	name      string
	pre, post []int
}

func unfold(r *run, file string) (*unfolding, error) {
	u := &unfolding{held: map[string]int{}}
	return u, r.replay(file, u.fire)
}

// place returns the place for the nth token of a colour.
func (u *unfolding) place(colour string, nth int) *plainPlace {
	if nth > 1 {
		colour = fmt.Sprintf("%s [%d]", colour, nth)
	}
	known := len(u.places.keys)
	p := u.places.at(colour)
	if len(u.places.keys) > known {
		p.index = known
	}
	return p
}

func (u *unfolding) fire(s petri.Step, cause *event) {
	t := plainTransition{index: len(u.transitions.keys), name: s.Transition}
	for _, token := range s.Took {
		if token.Place == programPlace {
			t.name = fmt.Sprint(token.Value, " at ", short(cause.Pos))
			continue
		}
		colour := fmt.Sprint(token.Place, ": ", token.Value)
		p := u.place(colour, u.held[colour])
		if t.pre = append(t.pre, p.index); u.held[colour] > 0 {
			u.held[colour]--
		} else {
			p.marked = true // The thread and the counters were there from the start.
		}
	}
	for _, token := range s.Put {
		colour := fmt.Sprint(token.Place, ": ", token.Value)
		u.held[colour]++
		t.post = append(t.post, u.place(colour, u.held[colour]).index)
	}
	known := u.transitions.at(fmt.Sprint(t.name, t.pre, t.post))
	if known.pre == nil {
		*known = t
	}
	u.sequence = append(u.sequence, known.index)
}
