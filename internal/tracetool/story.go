package tracetool

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/nugo-gpu/nugo/runtime/petri"
	"github.com/nugo-gpu/nugo/runtime/tracefile"
)

// The viewer shows a short run whole. In a long one it shows the first few
// times that each thing happens, and folds the rest.
const (
	shortRun  = 80 // events
	mostAlike = 2
	mostSteps = 1500
)

// A frame is one step of the viewer: a firing, a fold of many, or the event that was refused.
type frame struct {
	Title  string `json:"title"`
	Detail string `json:"detail"`
	Kind   string `json:"kind"` // the event's verb, "fold" or "refused"
	Pos    string `json:"pos"`
	Line   int    `json:"line"`
	Time   int64  `json:"time"`
	Device bool   `json:"device"`

	Transition string             `json:"transition"`
	Box        string             `json:"box"`
	Took       []token            `json:"took"`
	Put        []token            `json:"put"`
	Marking    map[string][]token `json:"marking"` // afterwards
}

// A token is Count alike on a place.
type token struct {
	Place string `json:"place"`
	Name  string `json:"name"`
	State string `json:"state,omitempty"`
	Count int    `json:"count,omitempty"`
}

// A story is the frames of a run, as they are being made.
type story struct {
	*run
	frames []frame
	places map[string]map[token]*presence
	clock  int

	alike  map[likeness]int
	shown  map[*event]bool
	folded tally[string, int]
	last   frame // the latest of the fold
}

type presence struct{ count, arrived, touched int }

type likeness struct {
	verb, pos, name string
	stream          petri.Stream
}

func tell(r *run, file string) ([]frame, error) {
	s := &story{run: r, places: map[string]map[token]*presence{}, alike: map[likeness]int{}, shown: map[*event]bool{}}
	s.move(token{Place: threadPlace, Name: petri.Dot{}.String()}, 1)
	s.add(frame{Title: "start", Kind: "start", Line: 1, Time: r.span.start})
	err := r.replay(file, s.fire)
	s.closeFold()
	if v, ok := errors.AsType[*violation](err); ok {
		s.add(frame{Title: "refused: " + v.what, Detail: v.why, Kind: "refused", Pos: v.Pos, Line: v.line, Time: v.T})
	}
	return s.frames, err
}

func (s *story) fire(step petri.Step, e *event) {
	name := step.Transition
	f := frame{Kind: e.verb(), Pos: e.Pos, Line: e.line, Time: e.T, Transition: name, Box: boxOf(name)}
	if f.Device = step.Took[0].Place != programPlace; !f.Device {
		like := likeness{e.verb(), e.Pos, e.Name, e.stream()}
		s.alike[like]++
		if len(s.events) <= shortRun || s.alike[like] <= mostAlike && len(s.frames) < mostSteps {
			s.shown[e] = true
		}
	} else if e.ran.end > 0 {
		if f.Time = e.ran.start; name == gather || name == finish {
			f.Time = e.ran.end
		}
	}
	if s.shown[e] {
		s.closeFold()
	}
	f.Took, f.Put = s.moveAll(step.Took, -1), s.moveAll(step.Put, 1)
	if !s.shown[e] {
		*s.folded.at(name)++
		s.last = f
		return
	}
	if f.Title, f.Detail = s.title(e), detail(e); f.Device {
		f.Title = name + ": " + f.Title
	}
	s.add(f)
}

func detail(e *event) string {
	var facts []string
	if e.Bytes > 0 {
		facts = append(facts, size(e.Bytes))
	}
	if e.Items > 0 {
		facts = append(facts, count(int(e.Items), "work-item"))
	}
	if e.isCommand() {
		facts = append(facts, e.stream().String())
	}
	if e.ran.end > 0 {
		facts = append(facts, duration(e.ran.length())+" on the device")
	}
	if e.Kind != tracefile.Done && e.Dur > 0 {
		facts = append(facts, duration(e.Dur)+" on the host")
	}
	if e.Why != "" && e.Kind == tracefile.Launch {
		facts = append(facts, "variant "+e.Why)
	} else if e.Why != "" {
		facts = append(facts, "why: "+e.Why)
	}
	return strings.Join(facts, " · ")
}

func (s *story) closeFold() {
	total := 0
	var parts []string
	for _, name := range s.folded.keys {
		total += *s.folded.at(name)
		parts = append(parts, fmt.Sprint(name, " ×", *s.folded.at(name)))
	}
	if total > 0 {
		s.add(frame{Title: count(total, "repeated firing"), Detail: strings.Join(parts, " · "), Kind: "fold", Line: s.last.Line, Time: s.last.Time})
		s.folded = tally[string, int]{}
	}
}

func (s *story) moveAll(tokens []petri.Token, by int) []token {
	moved := make([]token, len(tokens))
	for i, t := range tokens {
		moved[i].Place = t.Place
		moved[i].Name, moved[i].State = chip(t)
		s.move(moved[i], by)
	}
	return moved
}

// move counts a token in or out. A counter's token is not seen until it is first put back.
func (s *story) move(t token, by int) {
	if s.places[t.Place] == nil {
		s.places[t.Place] = map[token]*presence{}
	}
	s.clock++
	p := cmp.Or(s.places[t.Place][t], &presence{arrived: s.clock})
	if p.count, p.touched = p.count+by, s.clock; p.count > 0 {
		s.places[t.Place][t] = p
	} else {
		delete(s.places[t.Place], t)
	}
}

// add appends f with the marking. Of more tokens than there is room for, it keeps the last touched.
func (s *story) add(f frame) {
	f.Marking = map[string][]token{}
	for place, held := range s.places {
		all := slices.SortedFunc(maps.Keys(held), func(a, b token) int { return held[b].touched - held[a].touched })
		others := 0
		if most := cmp.Or(room(place), 6); len(all) > most {
			for _, t := range all[most-1:] {
				others += held[t].count
			}
			all = all[:most-1]
		}
		slices.SortFunc(all, func(a, b token) int {
			if place == "queued" {
				return held[a].arrived - held[b].arrived
			}
			return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.State, b.State))
		})
		for i, t := range all {
			all[i].Count = held[t].count
		}
		if others > 0 {
			all = append(all, token{place, fmt.Sprint("and ", others, " more"), "more", 1})
		}
		if len(all) > 0 {
			f.Marking[place] = all
		}
	}
	f.Time -= s.span.start
	s.frames = append(s.frames, f)
}
