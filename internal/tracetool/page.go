package tracetool

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"github.com/nugo-gpu/nugo/runtime/petri"
	"github.com/nugo-gpu/nugo/runtime/tracefile"
)

// A page is the viewer's data, with every event. web/run.js describes it too.
// What there is much of is in columns of numbers, which load quickly.
type page struct {
	Name     string   `json:"name"`
	Facts    []string `json:"facts"`
	Length   int64    `json:"length"`
	CutShort int      `json:"cutShort"` // the line, if the trace ends in the middle of one
	Refusal  *refusal `json:"refusal"`

	Times  []int64  `json:"times"` // of the steps
	Events events   `json:"events"`
	Likes  []like   `json:"likes"`
	Lanes  []track  `json:"lanes"`
	Advice []advice `json:"advice"`

	Arrays   []string   `json:"arrays"` // each family, with its owner
	Holdings []*holding `json:"holdings"`
	Changes  []int      `json:"changes"`

	Transitions map[string]transition `json:"transitions"`
	Sources     map[string]excerpt    `json:"sources"` // by position
}

type refusal struct {
	Line int    `json:"line"`
	Text string `json:"text"`
}

// events has an element in each column for each event. A step that an event lacks is -1.
type events struct {
	Like     []int         `json:"like"`
	Line     []int         `json:"line"`
	DoneLine []int         `json:"doneLine"`
	Took     []int64       `json:"took"`
	Call     []int         `json:"call"`
	Start    []int         `json:"start"`
	End      []int         `json:"end"`
	After    map[int][]int `json:"after"`
}

// A like is all that events which repeat each other have in common.
type like struct {
	Kind       string   `json:"kind"`
	Title      string   `json:"title"`
	Transition string   `json:"transition"` // that the host fires, if any
	Pos        string   `json:"pos"`
	Stream     string   `json:"stream"` // of a command
	Bytes      int64    `json:"bytes"`
	Arrays     []int    `json:"arrays"`
	Facts      []string `json:"facts"`
}

// A track is a lane, with its events in order.
type track struct {
	Name   string `json:"name"`
	Calls  bool   `json:"calls"`
	Events []int  `json:"events"`
}

type advice struct {
	Gain   string `json:"gain"`
	Text   string `json:"text"`
	Events []int  `json:"events"`
}

// A transition is the box in which one is drawn, and the places that it uses.
type transition struct {
	Box    string   `json:"box"`
	Places []string `json:"places"`
}

// An excerpt is the source around a position.
type excerpt struct {
	First int      `json:"first"`
	At    int      `json:"at"`
	Lines []string `json:"lines"`
}

func newPage(r *run, file string) *page {
	p := &page{
		Name: cmp.Or(r.events[0].Name, filepath.Base(file)), Facts: facts(r), Length: r.span.length(),
		Arrays: []string{}, Lanes: []track{}, Advice: []advice{}, Transitions: transitions(), Sources: map[string]excerpt{},
	}
	courses, steps := r.courses()
	for _, s := range steps {
		p.Times = append(p.Times, s.time-r.span.start)
	}
	index := map[*event]int{}
	for i, c := range courses {
		index[c.event] = i
	}
	arrays := p.addArrays(r)
	p.addEvents(r, courses, index, arrays)
	p.addLanes(r, courses, index)
	p.Holdings, p.Changes = r.changes(courses, len(steps), arrays)
	found := advise(r)
	for _, f := range found[:min(len(found), mostRows)] {
		a := advice{Gain: duration(f.gain), Text: f.text}
		for _, e := range f.events {
			a.Events = append(a.Events, index[e])
		}
		p.Advice = append(p.Advice, a)
	}
	return p
}

func facts(r *run) []string {
	var by tally[string, group]
	for _, c := range r.commands {
		by.at(c.verb()).add(c)
	}
	all := []string{fmt.Sprintf("%s, device busy %s", duration(r.span.length()), duration(r.busy(anyCommand)))}
	for _, verb := range by.keys {
		fact := count(len(*by.at(verb)), verb)
		if bytes := by.at(verb).bytes(); bytes > 0 {
			fact += " (" + size(bytes) + ")"
		}
		all = append(all, fact)
	}
	for _, d := range slices.Sorted(maps.Keys(r.devices)) {
		all = append(all, fmt.Sprintf("device %d: %s", d, r.devices[d]))
	}
	return all
}

func transitions() map[string]transition {
	net, all := petri.New(), map[string]transition{}
	petri.NewGPU(net, petri.Hardware{})
	for _, a := range net.Arcs() {
		all[a.Transition] = transition{boxOf(a.Transition), append(all[a.Transition].Places, a.Place)}
	}
	return all
}

func (p *page) addArrays(r *run) map[*array]int {
	index, byLabel := map[*array]int{}, map[string]int{}
	for _, id := range slices.Sorted(maps.Keys(r.arrays)) {
		a := r.arrays[id]
		if _, known := byLabel[a.label()]; !known {
			byLabel[a.label()], p.Arrays = len(p.Arrays), append(p.Arrays, a.label())
		}
		index[a] = byLabel[a.label()]
	}
	return index
}

func (p *page) addEvents(r *run, courses []*course, index map[*event]int, arrays map[*array]int) {
	all, likes := &p.Events, map[string]int{}
	all.After = map[int][]int{}
	number := func(s *step) int { return cmp.Or(s, &step{index: -1}).index }
	for i, c := range courses {
		l := r.like(c.event, arrays)
		key, _ := json.Marshal(l) // It has only text and numbers.
		if _, known := likes[string(key)]; !known {
			likes[string(key)], p.Likes = len(p.Likes), append(p.Likes, l)
			p.addSource(r, c.Pos)
		}
		all.Like, all.Line, all.DoneLine = append(all.Like, likes[string(key)]), append(all.Line, c.line), append(all.DoneLine, c.doneLine)
		all.Call, all.Start, all.End = append(all.Call, number(c.call)), append(all.Start, number(c.start)), append(all.End, number(c.end))
		all.Took = append(all.Took, c.took())
		for _, id := range c.After {
			if before := r.byID[id]; before != nil {
				all.After[i] = append(all.After[i], index[before])
			}
		}
	}
}

func (r *run) like(e *event, arrays map[*array]int) like {
	l := like{Kind: e.verb(), Title: r.title(e), Pos: e.Pos, Arrays: []int{}, Facts: []string{}}
	fact := func(applies bool, parts ...any) {
		if applies {
			l.Facts = append(l.Facts, fmt.Sprint(parts...))
		}
	}
	if op, ok := opOf(e); ok {
		l.Transition = op.String()
	}
	if e.isCommand() {
		l.Stream, l.Bytes = r.queueName(e), e.Bytes
	}
	fact(e.Bytes > 0 && e.Offset == 0, size(e.Bytes))
	fact(e.Bytes > 0 && e.Offset > 0, size(e.Bytes), " from byte ", e.Offset)
	if a := r.arrays[e.Array]; a != nil && e.Kind != tracefile.Header {
		l.Arrays = append(l.Arrays, arrays[a])
		fact(a.owner != "", a.family, " is declared at ", short(a.owner))
	}
	for _, u := range e.Uses {
		if a := r.arrays[u.Array]; a != nil {
			l.Arrays = append(l.Arrays, arrays[a])
			fact(true, map[string]string{tracefile.In: "reads ", tracefile.Out: "overwrites ", tracefile.InOut: "changes "}[u.Mode], a.name, " (", size(u.Bytes), ")")
		}
	}
	for _, pos := range e.Fused {
		fact(true, "also runs the loop at ", short(pos))
	}
	fact(e.Items > 0, count(int(e.Items), "work-item"))
	fact(e.Background, "in the background")
	fact(e.Why != "" && e.Kind == tracefile.Launch, "variant ", e.Why)
	fact(e.Why != "" && e.Kind != tracefile.Launch, "why: ", e.Why)
	return l
}

func (p *page) addLanes(r *run, courses []*course, index map[*event]int) {
	var all []bar
	for _, c := range courses[1:] {
		if c.call != nil {
			all = append(all, bar{event: c.event, interval: interval{c.call.time, c.call.time}, call: true})
		}
		if c.end != nil {
			all = append(all, bar{event: c.event, interval: interval{c.start.time, c.end.time}})
		}
	}
	lanes, bars := r.layOut(all)
	for _, l := range lanes {
		p.Lanes = append(p.Lanes, track{Name: l.name})
	}
	for _, b := range bars {
		t := &p.Lanes[b.lane]
		t.Calls, t.Events = b.call, append(t.Events, index[b.event])
	}
}

// addSource copies a few lines around a position, if its file is still there.
func (p *page) addSource(r *run, pos string) {
	const before, after = 2, 6
	if pos == "" {
		return
	}
	if s, at := r.sources.at(pos); s != nil {
		first := max(at-before, 1)
		p.Sources[pos] = excerpt{first, at, s.lines[first-1 : min(at+after, len(s.lines))]}
	}
}
