package tracetool

import (
	"cmp"
	"slices"

	"github.com/nugo-gpu/nugo/runtime/petri"
	"github.com/nugo-gpu/nugo/runtime/tracefile"
)

// A trace is in the order in which the host learnt of things: a command's end
// comes with the next wait. The viewer's steps are in the order in which they happened.

// A course is when an event happened, and at which steps.
type course struct {
	*event
	// A command has all three, as far as the trace saw it. What took the host
	// time has the last two, and anything else only the first.
	call, start, end *step
	doneLine         int
}

// A step is one moment of an event.
type step struct {
	time  int64
	index int
}

// first returns the step at which c appears.
func (c *course) first() *step { return cmp.Or(c.call, c.start) }

// courses returns the course of each event but the Done ones, and all their steps in order.
//
// The device's clock is set against the host's only roughly, so times are
// moved as little as will keep every cause before its effect.
func (r *run) courses() (all []*course, steps []*step) {
	at := func(time int64) *step {
		steps = append(steps, &step{time: time})
		return steps[len(steps)-1]
	}
	byID, ended := map[int64]*course{}, map[petri.Stream]int64{}
	known, now := r.knownBy(), r.span.start
	for i, e := range r.events {
		c := &course{event: e}
		switch {
		case e.Kind == tracefile.Done:
			if c = byID[e.ID]; c == nil || c.end != nil {
				continue
			}
			ready := max(c.call.time, ended[c.stream()])
			for _, id := range c.After {
				if before := byID[id]; before != nil && before.end != nil {
					ready = max(ready, before.end.time)
				}
			}
			ran, latest := cmp.Or(c.ran, interval{known[i], known[i]}), max(known[i], ready)
			c.start = at(min(max(ran.start, ready), latest))
			c.end = at(min(max(ran.end, ready), latest))
			c.doneLine, ended[c.stream()] = e.line, c.end.time
			continue
		case e.isCommand():
			// The host notes a command after queueing it, by when it may have begun.
			now = max(now, min(e.T, cmp.Or(e.ran.start, e.T)))
			c.call, byID[e.ID] = at(now), c
		case e.lasts() && i > 0:
			now = max(now, e.T)
			c.start = at(max(now-e.Dur, r.span.start))
			c.end = at(now)
		default:
			now = max(now, e.T)
			c.call = at(now)
		}
		all = append(all, c)
	}
	slices.SortStableFunc(steps, func(a, b *step) int { return cmp.Compare(a.time, b.time) })
	for i, s := range steps {
		s.index = i
	}
	return all, steps
}

// knownBy returns, for each event, when the host next waited or touched data. What is done by then has ended by then.
func (r *run) knownBy() []int64 {
	times, next := make([]int64, len(r.events)), r.span.end
	for i, e := range slices.Backward(r.events) {
		if e.Kind != tracefile.Done && !e.isCommand() && e.T > 0 {
			next = min(next, e.T)
		}
		times[i] = next
	}
	return times
}
