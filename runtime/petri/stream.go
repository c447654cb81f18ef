package petri

import (
	"fmt"
	"slices"
)

// This file is the host's side of the stream queues (the paper's figures 4 to
// 8). A command takes a number from its stream's counter, and a step of the
// device's logical queue, in which each command of stream 0 is one step and
// each run of other streams' commands is another.

// A command is an action in a stream.
type command struct {
	*Action
	ticket Ticket
	after  []Ticket // After, with every number known
	gate   int64    // how many commands came before its step of the logical queue
	before clock
}

func (c *command) String() string { return fmt.Sprint(c.Action, ", ", c.Stream) }

// A counter numbers a stream's commands.
type counter struct {
	stream Stream
	number int64
	// history has the clock of each command that changed it, latest first.
	history *epoch
}

type epoch struct {
	from    int64
	before  clock
	earlier *epoch
}

func (c counter) String() string { return c.stream.String() }

// clockOf returns what is sure to precede the stream's nth command.
func (c counter) clockOf(n int64) clock {
	for e := c.history; e != nil; e = e.earlier {
		if e.from <= n {
			return e.before
		}
	}
	return nil
}

type logicalQueue struct {
	device      uint16
	count, gate int64
	open        bool  // the last step is a run of other streams' commands
	before, all clock // what precedes that step, and the same with the step itself
}

func (q logicalQueue) String() string { return fmt.Sprint("device ", q.device) }

// progress counts a stream's finished commands.
type progress struct {
	stream Stream
	number int64
}

func (p progress) String() string { return p.stream.String() }

// logicalProgress counts the finished commands of a logical queue.
type logicalProgress struct {
	device uint16
	count  int64
}

func (p logicalProgress) String() string { return fmt.Sprint("device ", p.device) }

// addQueues makes places that start with a token for every stream or device, so any number can be used.
func (g *GPU) addQueues() {
	g.counter = NewPlace(g.net, "stream counter", func(c counter) int64 { return c.stream.Key() })
	g.counter.blank = func(key int64) any { return counter{stream: streamOf(key)} }
	g.logical = NewPlace(g.net, "logical counter", func(q logicalQueue) int64 { return int64(q.device) })
	g.logical.blank = func(key int64) any { return logicalQueue{device: uint16(key)} }
	g.queued = NewPlace(g.net, "queued", func(c *command) int64 { return c.Stream.Key() })
	g.finished = NewPlace(g.net, "finished", func(p progress) int64 { return p.stream.Key() })
	g.finished.blank = func(key int64) any { return progress{stream: streamOf(key)} }
	g.passed = NewPlace(g.net, "logical finished", func(p logicalProgress) int64 { return int64(p.device) })
	g.passed.blank = func(key int64) any { return logicalProgress{device: uint16(key)} }
}

func (g *GPU) isFinished(f *Firing, t Ticket) bool {
	return g.finished.Read(f, t.Stream.Key()).number >= t.Number
}

// unfinished keeps clocks as short as the streams at work are few.
func (g *GPU) unfinished(f *Firing, c clock) clock {
	finished := func(t Ticket) bool { return g.isFinished(f, t) }
	if !slices.ContainsFunc(c, finished) {
		return c
	}
	return slices.DeleteFunc(slices.Clone(c), finished)
}

// resolve returns t with its number, and its stream's counter.
func (g *GPU) resolve(f *Firing, t Ticket) (Ticket, counter) {
	n := g.counter.Read(f, t.Stream.Key())
	if t.Number > n.number {
		f.Refuse("command %d of %v has not been queued", t.Number, t.Stream)
	}
	if t.Number == 0 {
		t.Number = n.number
	}
	return t, n
}

func (g *GPU) enqueue(f *Firing, a *Action) *command {
	c := &command{Action: a}
	for _, t := range a.After {
		if t, n := g.resolve(f, t); t.Stream != a.Stream && !g.isFinished(f, t) {
			c.after = append(c.after, t)
			c.before = c.before.join(n.clockOf(t.Number)...).join(t)
		}
	}
	n := g.counter.Take(f, a.Stream.Key())
	last := n.clockOf(n.number)
	if g.isFinished(f, Ticket{a.Stream, n.number}) {
		n.history, last = nil, nil
	}
	n.number++
	c.ticket = Ticket{a.Stream, n.number}
	c.before = last.join(c.before...)
	if a.Stream.ID >= 0 {
		g.enterLogicalQueue(f, c)
	}
	// A stream's own commands are ordered anyway.
	c.before = g.unfinished(f, c.before)
	if c.before.covers(Ticket{Stream: a.Stream}) {
		c.before = slices.DeleteFunc(slices.Clone(c.before), func(t Ticket) bool { return t.Stream == a.Stream })
	}
	if !slices.Equal(c.before, last) {
		n.history = &epoch{n.number, c.before, n.history}
	}
	g.counter.Put(f, n)
	g.queued.Put(f, c)
	return c
}

func (g *GPU) enterLogicalQueue(f *Firing, c *command) {
	q := g.logical.Take(f, int64(c.Stream.Device))
	q.all = g.unfinished(f, q.all)
	if c.Stream.ID == 0 || !q.open {
		q.gate, q.before = q.count, q.all
	}
	c.gate, c.before = q.gate, c.before.join(q.before...)
	q.count, q.open, q.all = q.count+1, c.Stream.ID != 0, q.all.join(c.before...).join(c.ticket)
	g.logical.Put(f, q)
}

func (g *GPU) wait(f *Firing, a *Action) {
	for _, t := range a.After {
		if t, _ := g.resolve(f, t); !g.isFinished(f, t) {
			f.Refuse("command %d of %v has not finished", t.Number, t.Stream)
		}
	}
}
