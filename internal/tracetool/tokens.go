package tracetool

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/nugo-gpu/nugo/runtime/tracefile"
)

// The net's guards count bytes as valid once their copy is queued, since nothing
// can see them earlier. The viewer shows what a memory holds at each moment, so
// here a command has its effect when it ends.

// A state is what a memory holds of an array. web/net.js has them in this order.
type state int

const (
	gone state = iota
	valid
	partlyValid
	stale
	awaited // not valid, but a copy or fill is queued or under way
	written // by a running kernel
	inRAM   // the device uses the host's memory
)

// A holding is one array's token on the RAM or the device place.
type holding struct {
	Place string `json:"place"`
	Name  string `json:"name"`
	Array int    `json:"array"` // in the page's Arrays

	index            int
	present, shared  bool
	size             int64
	valid            ranges
	arriving, writer int
	state            state
	busyUntil        int // the step at which the commands so far have ended
}

func (h *holding) now() state {
	switch {
	case !h.present:
		return gone
	case h.shared:
		return inRAM
	case h.writer > 0:
		return written
	case h.valid.covers(extent{0, h.size}):
		return valid
	case h.arriving > 0:
		return awaited
	case len(h.valid) > 0:
		return partlyValid
	}
	return stale
}

// An effect changes a holding at a step.
type effect struct {
	step  int
	on    *holding
	apply func()
}

// A ledger follows the arrays that the trace saw come to be.
type ledger struct {
	*run
	index    map[*array]int
	arrays   map[int64]*copies
	holdings []*holding
	effects  []effect
	never    int // a step after the last
}

// copies is an array's holdings.
type copies struct {
	ram     *holding
	devices tally[buffer, *holding] // nil once freed
	zero    ranges
}

type buffer struct {
	device int
	shared bool
}

// changes returns the holdings, and a step, a holding and its new state for each change, in order of step.
func (r *run) changes(courses []*course, steps int, index map[*array]int) (holdings []*holding, changes []int) {
	l := &ledger{run: r, index: index, arrays: map[int64]*copies{}, never: steps}
	for _, c := range courses[1:] {
		l.follow(c)
	}
	slices.SortStableFunc(l.effects, func(a, b effect) int { return cmp.Compare(a.step, b.step) })
	for _, e := range l.effects {
		if e.apply(); e.step < steps && e.on.now() != e.on.state {
			e.on.state = e.on.now()
			changes = append(changes, e.step, e.on.index, int(e.on.state))
		}
	}
	return l.holdings, changes
}

func (l *ledger) step(s *step) int {
	if s == nil {
		return l.never
	}
	return s.index
}

func (l *ledger) at(step int, h *holding, apply func()) {
	l.effects = append(l.effects, effect{step, h, apply})
}

func (l *ledger) add(c *course, h *holding) *holding {
	h.index, h.Array, l.holdings = len(l.holdings), l.index[l.run.arrays[c.Array]], append(l.holdings, h)
	l.at(c.first().index, h, func() { h.present = true })
	return h
}

func (l *ledger) follow(c *course) {
	for _, u := range c.Uses {
		if a := l.arrays[u.Array]; a != nil {
			l.kernel(c, a, u)
		}
	}
	a, b := l.arrays[c.Array], buffer{c.Device, c.Shared}
	switch {
	case c.Kind == tracefile.Declare && c.Array != 0:
		a = &copies{ram: l.add(c, &holding{Place: "RAM", Name: l.token(c.event), size: c.Bytes, valid: ranges{}.with(extent{0, c.Bytes})})}
		if l.arrays[c.Array] = a; c.Zero {
			a.zero = slices.Clone(a.ram.valid)
		}
	case a == nil:
	case c.Kind == tracefile.Alloc:
		name := a.ram.Name
		if len(l.devices) > 1 {
			name = fmt.Sprint(name, " on ", c.Device)
		}
		*a.devices.at(b) = l.add(c, &holding{Place: "device", Name: name, size: a.ram.size, shared: c.Shared})
	case c.Kind == tracefile.Free:
		l.free(c, a, b)
	case c.Kind == tracefile.Write:
		l.outdate(a, a.ram, c.first().index, c.extent())
		l.at(c.first().index, a.ram, func() { a.ram.valid = a.ram.valid.with(c.extent()) })
	case c.isCommand():
		l.transfer(c, a)
	}
}

// free takes a token away, once the commands that use it have ended.
func (l *ledger) free(c *course, a *copies, b buffer) {
	h, when := *a.devices.at(b), c.first().index
	if h != nil {
		when, *a.devices.at(b) = max(when, h.busyUntil), nil
		l.at(when, h, func() { h.present = false })
	}
	if c.Last && !slices.ContainsFunc(a.devices.keys, func(b buffer) bool { return *a.devices.at(b) != nil }) {
		l.at(when, a.ram, func() { a.ram.present = false })
	}
}

// outdate makes bytes stale in all but one holding. Commands queued earlier still have the bytes that they were meant to.
func (l *ledger) outdate(a *copies, but *holding, step int, bytes extent) {
	a.zero = a.zero.without(bytes)
	if h := a.ram; h != but {
		l.at(step, h, func() { h.valid = h.valid.without(bytes) })
	}
	for _, b := range a.devices.keys {
		if h := *a.devices.at(b); h != nil && h != but && but == a.ram {
			l.at(max(step, h.busyUntil), h, func() { h.valid = h.valid.without(bytes) })
		} else if h != nil && h != but {
			l.at(step, h, func() { h.valid = h.valid.without(bytes) })
		}
	}
}

// on returns the holding that a command uses, if it has one, and notes the use.
func (l *ledger) on(c *course, a *copies, shared bool) *holding {
	h := *a.devices.at(buffer{c.Device, shared})
	if h == nil {
		h = *a.devices.at(buffer{c.Device, !shared})
	}
	if h == nil {
		return nil
	}
	if h.busyUntil = max(h.busyUntil, l.step(c.end)); h.shared {
		return a.ram
	}
	return h
}

// transfer follows a copy or a fill.
func (l *ledger) transfer(c *course, a *copies) {
	to, bytes := l.on(c, a, c.Shared), c.extent()
	switch {
	case to == nil:
		return
	case c.Dir == tracefile.Download:
		to = a.ram
	case c.Kind == tracefile.Fill && !a.zero.covers(bytes):
		l.outdate(a, to, l.step(c.start), bytes)
	}
	l.at(c.first().index, to, func() { to.arriving++ })
	l.at(l.step(c.end), to, func() { to.arriving, to.valid = to.arriving-1, to.valid.with(bytes) })
}

func (l *ledger) kernel(c *course, a *copies, u tracefile.Use) {
	h, bytes := l.on(c, a, u.Shared), extent{u.Offset, u.Offset + u.Bytes}
	if h == nil || u.Mode == tracefile.In {
		return
	}
	l.outdate(a, h, l.step(c.start), bytes)
	l.at(l.step(c.start), h, func() { h.writer++ })
	l.at(l.step(c.end), h, func() { h.writer, h.valid = h.writer-1, h.valid.with(bytes) })
}
