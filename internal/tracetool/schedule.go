package tracetool

import (
	"math"
	"slices"
	"time"

	"github.com/nugo-gpu/nugo/runtime/petri"
	"github.com/nugo-gpu/nugo/runtime/tracefile"
)

// A scheduler turns a run into a program for the timed net. Only order and time
// matter there, so its actions use no arrays.
type scheduler struct {
	*run
	parameters
	actions []petri.Action
	// idle has, by the key of a stream, the part of each kernel's Time for which the device is idle.
	idle    map[int64][]int64
	tickets tickets
	ticket  map[int64]petri.Ticket // by command
	delays  map[*event]int64
	now     int64 // on the host, in the real run
	divided int   // how many loops were cut into pieces
}

func schedule(r *run, p parameters) *scheduler {
	s := &scheduler{
		run: r, parameters: p, now: r.span.start,
		idle: map[int64][]int64{}, tickets: tickets{}, ticket: map[int64]petri.Ticket{}, delays: delays(r),
	}
	var events []*event
	end := r.span.start
	for _, e := range r.events {
		if e.Kind != tracefile.Done {
			end = max(end, e.T)
		}
		// A command that was never seen to finish is not in the measured times either.
		if e.ran.end > 0 || e.blocks() {
			events = append(events, e)
		}
	}
	// A wait for nothing carries the host's first pause, and another marks the end of its last.
	s.wait(nil)
	for len(events) > 0 {
		n, worthCutting := stage(events)
		if p.split > 1 && worthCutting {
			s.cut(events[:n])
		} else {
			for _, e := range events[:n] {
				s.keep(e)
			}
		}
		events = events[n:]
	}
	s.reach(end)
	s.wait(nil)
	return s
}

func (s *scheduler) wait(after []petri.Ticket) {
	s.actions = append(s.actions, petri.Action{Op: petri.Wait, After: after})
}

// enqueue adds a command. Unless it is a copy, the device idles for delay before it.
func (s *scheduler) enqueue(a petri.Action, delay int64) petri.Ticket {
	if a.Op == petri.Launch || a.Op == petri.Fill {
		a.Time += time.Duration(delay)
		s.idle[a.Stream.Key()] = append(s.idle[a.Stream.Key()], delay)
	}
	s.actions = append(s.actions, a)
	return s.tickets.next(a.Stream)
}

// reach lets the host work until a time of the real run.
func (s *scheduler) reach(t int64) {
	s.actions[len(s.actions)-1].Pause += time.Duration(max(t-s.now, 0))
	s.now = max(s.now, t)
}

// pass goes up to e. For a wait, it skips the time until the device had finished,
// which the net must find for itself, and returns when the host woke. Goroutines
// that waited at once thus become one thread that waits once.
func (s *scheduler) pass(e *event) (waking time.Duration) {
	if !e.blocks() {
		s.reach(e.T)
		return 0
	}
	s.reach(e.T - e.Dur)
	finished := e.T
	if last := s.latest(e, nil); last != nil && last.ran.end > 0 {
		finished = last.ran.end
	}
	waking, s.now = time.Duration(max(e.T-max(finished, s.now), 0)), max(s.now, e.T)
	return waking
}

func (s *scheduler) block(e *event, waking time.Duration) {
	s.wait(s.after(e))
	s.actions[len(s.actions)-1].Pause = waking
}

func (s *scheduler) after(e *event) (all []petri.Ticket) {
	for _, id := range e.After {
		if t, ok := s.ticket[id]; ok {
			all = append(all, t)
		}
	}
	return all
}

// command adds e as one of so many pieces.
func (s *scheduler) command(e *event, pieces int, stream petri.Stream, after ...petri.Ticket) petri.Ticket {
	op, _ := opOf(e)
	a := petri.Action{Op: op, Stream: stream, After: append(s.after(e), after...), Bytes: e.Bytes}
	if !isCopy(e) {
		a.Time = time.Duration(s.time(e) / float64(pieces))
	} else if e.Array != 0 { // Each piece needs all of the runtime's own memory.
		a.Bytes /= int64(pieces)
	}
	if delay := s.delays[e]; delay >= compiling {
		s.enqueue(petri.Action{Op: petri.Fill, Stream: stream, After: a.After}, delay)
		delete(s.delays, e) // once for all the pieces
	}
	return s.enqueue(a, s.dispatch)
}

func (s *scheduler) keep(e *event) {
	if waking := s.pass(e); e.blocks() {
		s.block(e, waking)
	} else {
		s.ticket[e.ID] = s.command(e, 1, e.stream())
	}
}

// stage returns how many of the events are one loop with its copies, on one
// stream: uploads, then a loop's kernels, then downloads. It is worth cutting if
// it has a launch, moves the program's data, and is not a piece of a loop already.
func stage(events []*event) (n int, worthCutting bool) {
	if !events[0].isCommand() {
		return 1, false
	}
	var launches []*event
	moves, downloading := false, false
	for i, e := range events {
		if !e.isCommand() {
			continue
		}
		// The kernels of one loop share its position; one that comes again is the loop's next turn.
		another := func(l *event) bool { return l.Pos != e.Pos || l.Items == e.Items }
		if e.stream() != events[0].stream() ||
			e.Kind == tracefile.Launch && (downloading || slices.ContainsFunc(launches, another)) ||
			e.Kind != tracefile.Launch && e.Dir != tracefile.Download && (downloading || launches != nil) {
			break
		}
		if e.Kind == tracefile.Launch {
			launches = append(launches, e)
		}
		n, downloading = i+1, e.Dir == tracefile.Download
		moves = moves || isCopy(e) && e.Array != 0
	}
	return n, moves && launches != nil && events[0].Stream >= 0
}

// cut queues a stage as pieces on streams of their own, between two empty
// commands on its stream. Waits inside it move to its end.
func (s *scheduler) cut(events []*event) {
	s.divided++
	waking := make([]time.Duration, len(events))
	for i, e := range events {
		waking[i] = s.pass(e)
	}
	home := events[0].stream()
	fork := s.enqueue(petri.Action{Op: petri.Fill, Stream: home}, 0)
	var ends []petri.Ticket
	for piece := range s.split {
		stream := petri.Stream{Device: home.Device, ID: math.MinInt32 + int32(piece)}
		for _, e := range events {
			if e.isCommand() {
				s.command(e, s.split, stream, fork)
			}
		}
		ends = append(ends, petri.Ticket{Stream: stream})
	}
	join := s.enqueue(petri.Action{Op: petri.Fill, Stream: home, After: ends}, 0)
	for i, e := range events {
		if e.isCommand() {
			s.ticket[e.ID] = join
		} else {
			s.block(e, waking[i])
		}
	}
}
