package tracetool

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/nugo-gpu/nugo/runtime/petri"
	"github.com/nugo-gpu/nugo/runtime/tracefile"
)

// A replay fires the net as a trace says. It only translates: every rule is the net's.
type replay struct {
	gpu     *petri.GPU
	marking *petri.Marking
	file    string
	name    func(*event) string
	// cause is the event behind the firing in progress: for the device's, the command.
	cause *event

	header  *tracefile.Event
	lastID  int64
	tickets tickets
	started tickets
	pending map[int64]queued
	done    []*event // a run of Done events, not yet fired

	// stray is the first mention of a command that the trace lacks. It is held
	// back, because what the missing command would have done says more.
	stray   *violation
	strayID int64
}

type queued struct {
	*event
	ticket petri.Ticket
}

// A violation is an event that the net does not allow.
type violation struct {
	file string
	*event
	what, why string
}

func (v *violation) Error() string {
	what := v.what
	if v.Pos != "" {
		what += " at " + v.Pos
	}
	return printable(fmt.Sprintf("%s:%d: %s: %s", v.file, v.line, what, v.why))
}

func newReplay(file string, name func(*event) string) *replay {
	net := petri.New()
	gpu := petri.NewGPU(net, petri.Hardware{})
	return &replay{
		gpu: gpu, marking: net.Start(), file: file, name: name,
		tickets: tickets{}, started: tickets{}, pending: map[int64]queued{},
	}
}

// replay fires the whole run, and tells watch, which may be nil, of each firing and its cause.
func (r *run) replay(file string, watch func(petri.Step, *event)) error {
	p := newReplay(file, r.token)
	if watch != nil {
		p.marking.Watch = func(s petri.Step) { watch(s, p.cause) }
	}
	for _, e := range r.events {
		if err := p.event(e); err != nil {
			return err
		}
	}
	return p.end()
}

func (p *replay) violation(e *event, why string) *violation {
	return &violation{p.file, e, strings.TrimSpace(e.verb() + " " + p.name(e)), why}
}

func (p *replay) event(e *event) error {
	switch e.Kind {
	case tracefile.Header:
		p.header, p.lastID = e.Event, e.ID
		return nil
	case tracefile.Done:
		p.done = append(p.done, e)
		return nil
	}
	if err := p.runDevice(); err != nil {
		return err
	}
	a := p.action(e)
	if a == nil {
		return nil
	}
	if e.isCommand() && p.stray != nil && e.ID == p.strayID {
		return p.stray
	}
	if err := p.host(e, a); err != nil || !e.isCommand() {
		return err
	}
	if e.ID <= p.lastID {
		return p.violation(e, fmt.Sprintf("broken order: command %d comes after command %d", e.ID, p.lastID))
	}
	p.lastID, p.pending[e.ID] = e.ID, queued{e, p.tickets.next(a.Stream)}
	return nil
}

func (p *replay) end() error {
	if err := p.runDevice(); err != nil || p.stray == nil {
		return err
	}
	return p.stray
}

func (p *replay) host(e *event, a *petri.Action) error {
	p.cause = e
	if err := p.gpu.Do(p.marking, *a); err != nil {
		return p.violation(e, err.Error())
	}
	return nil
}

func (p *replay) noteStray(e *event, id int64, why string) {
	if p.stray == nil && id > p.header.ID {
		p.stray, p.strayID = p.violation(e, fmt.Sprintf("broken order: command %d %s", id, why)), id
	}
}

// action returns nil for an event that does not concern the net.
func (p *replay) action(e *event) *petri.Action {
	op, ok := opOf(e)
	// Neither the runtime's own memory nor an array older than the trace is followed.
	followed := e.Array > p.header.Array
	if !ok || op < petri.Wait && !followed {
		return nil
	}
	a := &petri.Action{
		Op: op, Name: p.name(e), Stream: e.stream(), Bytes: e.Bytes,
		Zero: e.Zero, Staged: e.Staged, Discard: e.Discard, Last: e.Last,
	}
	if followed && op != petri.Wait {
		a.Uses = []petri.Use{{Array: e.Array, Offset: e.Offset, Bytes: e.Bytes, Shared: e.Shared}}
	}
	for _, u := range e.Uses {
		if u.Array > p.header.Array {
			a.Uses = append(a.Uses, petri.Use{
				Array: u.Array, Offset: u.Offset, Bytes: u.Bytes, Reads: u.Mode != tracefile.Out, Writes: u.Mode != tracefile.In, Shared: u.Shared,
			})
		}
	}
	for _, id := range e.After {
		if c, ok := p.pending[id]; ok {
			a.After = append(a.After, c.ticket)
		} else if id > p.lastID {
			p.noteStray(e, id, "is waited for, but has not been queued")
		}
	}
	return a
}

// A moment is the start or the end of a command on the device.
type moment struct {
	queued
	done *event
	time int64
	ends bool
}

// runDevice fires the device's transitions for a run of Done events: in the
// order of the device's own clock, if there is one clock to go by.
func (p *replay) runDevice() error {
	moments := make([]moment, 0, 2*len(p.done))
	timed := true
	for _, d := range p.done {
		c, ok := p.pending[d.ID]
		if !ok {
			p.noteStray(d, d.ID, "finishes, but is not in a queue")
			continue
		}
		delete(p.pending, d.ID)
		moments = append(moments, moment{c, d, d.T, false}, moment{c, d, d.T + d.Dur, true})
		timed = timed && d.T > 0 && c.Device == moments[0].Device
	}
	p.done = p.done[:0]
	if timed {
		slices.SortStableFunc(moments, func(a, b moment) int { return cmp.Or(cmp.Compare(a.time, b.time), cmp.Compare(a.ID, b.ID)) })
	}
	for _, m := range moments {
		if err := p.fire(m); err != nil {
			return err
		}
	}
	return nil
}

func (p *replay) fire(m moment) error {
	ts := []string{startKernel}
	switch {
	case isCopy(m.event) && m.ends:
		ts = []string{sendChunk, gather}
	case isCopy(m.event):
		ts = []string{startCopy}
	case m.ends:
		ts = []string{finish}
	}
	p.cause = m.event
	refuse := func(why string) error {
		v := p.violation(m.event, why)
		v.what, v.event = fmt.Sprintf("the run of %s (line %d)", v.what, m.line), m.done
		return v
	}
	// The net starts whichever command is first in the stream, so that must be this one.
	if !m.ends && p.started.next(m.ticket.Stream) != m.ticket {
		return refuse(fmt.Sprintf("broken order: it is not the next command of %v", m.ticket.Stream))
	}
	for _, t := range ts {
		if err := p.marking.Fire(t, m.ticket.Stream.Key()); err != nil {
			return refuse(err.Error())
		}
	}
	return nil
}

func check(j *job) error {
	counts := map[tracefile.Kind]int{}
	p := newReplay(j.file, func(e *event) string { return e.Name })
	events := 0
	err := j.each(func(e *event) error {
		events++
		counts[e.Kind]++
		return p.event(e)
	})
	if err == nil {
		err = p.end()
	}
	j.printf("ok: the net allows all %s: %s, %s, %s\n", count(events, "event"),
		count(counts[tracefile.Copy], "copy"), count(counts[tracefile.Fill], "fill"), count(counts[tracefile.Launch], "launch"))
	return err
}
