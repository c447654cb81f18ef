package tracetool

import (
	"math"
	"time"

	"github.com/nugo-gpu/nugo/runtime/petri"
	"github.com/nugo-gpu/nugo/runtime/trace"
)

// A scheduler turns a run into a program for the timed net. Only order and time
// matter there, so its actions use no arrays.
type scheduler struct {
	*run
	assumptions
	work    map[*event]int64
	actions []*petri.Action
	tickets tickets
	ticket  map[int64]petri.Ticket // by command
	now     int64                  // on the host, in the real run
}

func schedule(r *run, a assumptions) []*petri.Action {
	s := &scheduler{run: r, assumptions: a, work: work(r), tickets: tickets{}, ticket: map[int64]petri.Ticket{}, now: r.span.start}
	var events []*event
	end := r.span.start
	for _, e := range r.events {
		if e.Kind != trace.Done {
			end = max(end, e.T)
		}
		if e.isCommand() || e.Kind == trace.Wait {
			events = append(events, e)
		}
	}
	// A wait for nothing carries the host's first pause, and another marks the end of its last.
	s.add(petri.Action{Op: petri.Wait})
	for len(events) > 0 {
		n, worthCutting := stage(events)
		if a.split > 1 && worthCutting {
			s.cut(events[:n])
		} else {
			for _, e := range events[:n] {
				s.keep(e)
			}
		}
		events = events[n:]
	}
	s.pause(end - s.now)
	s.add(petri.Action{Op: petri.Wait})
	return s.actions
}

func (s *scheduler) add(a petri.Action) (t petri.Ticket) {
	if s.actions = append(s.actions, &a); a.Op != petri.Wait {
		t = s.tickets.next(a.Stream)
	}
	return t
}

func (s *scheduler) pause(ns int64) { s.actions[len(s.actions)-1].Pause += time.Duration(max(ns, 0)) }

// reach lets the host take as long to get to e as it did.
func (s *scheduler) reach(e *event) {
	s.pause(e.T - e.Dur - s.now)
	s.now = max(s.now, e.T)
}

func (s *scheduler) after(ids ...int64) (all []petri.Ticket) {
	for _, id := range ids {
		if t, ok := s.ticket[id]; ok {
			all = append(all, t)
		}
	}
	return all
}

// command returns e's action, as one of so many pieces.
func (s *scheduler) command(e *event, pieces int64) petri.Action {
	op, _ := opOf(e)
	a := petri.Action{Op: op, Stream: e.stream(), After: s.after(e.After...), Bytes: e.Bytes}
	if a.Time = time.Duration(s.work[e]/pieces + s.dispatch); e.Array != 0 {
		a.Bytes /= pieces
	}
	return a
}

func (s *scheduler) keep(e *event) {
	s.reach(e)
	if e.isCommand() {
		s.ticket[e.ID] = s.add(s.command(e, 1))
	}
	s.block(e)
}

// block makes the host wait if e did, and then take as long to wake.
func (s *scheduler) block(e *event) {
	if !e.blocks() {
		return
	}
	last, after := s.latest(e, nil), s.after(e.After...)
	if e.Sync {
		last, after = e, s.after(e.ID)
	}
	s.add(petri.Action{Op: petri.Wait, After: after})
	if last != nil && last.ran.end > 0 {
		s.pause(min(e.T-last.ran.end, e.Dur))
	}
}

// stage returns how many of the events are one loop with its copies, on one
// stream: uploads, then launches from one line, then downloads. It is worth
// cutting if it has a launch and moves the program's data.
func stage(events []*event) (n int, worthCutting bool) {
	if !events[0].isCommand() {
		return 1, false
	}
	var launch *event
	moves, downloading := false, false
	for i, e := range events {
		if !e.isCommand() {
			continue
		}
		switch {
		case e.stream() != events[0].stream(),
			e.Kind == trace.Launch && (downloading || launch != nil && (e.Pos != launch.Pos || e.Name == launch.Name)),
			e.Kind != trace.Launch && e.Dir != trace.Download && (downloading || launch != nil):
			return n, moves && launch != nil
		case e.Kind == trace.Launch && launch == nil:
			launch = e
		}
		n, downloading = i+1, e.Dir == trace.Download
		moves = moves || isCopy(e) && e.Array != 0
	}
	return n, moves && launch != nil
}

// cut queues a stage as pieces on streams of their own, between two empty
// commands on its stream. Waits inside it move to its end.
func (s *scheduler) cut(events []*event) {
	for _, e := range events {
		s.reach(e)
	}
	home := events[0].stream()
	fork := s.add(petri.Action{Op: petri.Fill, Stream: home})
	var ends []petri.Ticket
	for piece := range s.split {
		stream := petri.Stream{Device: home.Device, ID: math.MinInt32 + int32(piece)}
		for _, e := range events {
			if e.isCommand() {
				a := s.command(e, int64(s.split))
				a.Stream, a.After = stream, append(a.After, fork)
				s.add(a)
			}
		}
		ends = append(ends, petri.Ticket{Stream: stream})
	}
	join := s.add(petri.Action{Op: petri.Fill, Stream: home, After: ends})
	for _, e := range events {
		if e.isCommand() {
			s.ticket[e.ID] = join
		}
		s.block(e)
	}
}
