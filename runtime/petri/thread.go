package petri

import (
	"fmt"
	"slices"
)

// This file has the ways in which a thread of control drives the GPU: by a list
// of actions, which one transition for each type interprets; or by a subnet for
// each action, between places that the caller may join into loops and choices.

// A thread is the plain token of one list of actions. Thread 0 belongs to [GPU.Do].
type thread int64

func (thread) String() string { return Dot{}.String() }

// An instruction is an action in a thread's list.
type instruction struct {
	*Action
	thread thread
	index  int
}

func (g *GPU) addThreads() {
	g.program = NewPlace(g.net, "program", func(in instruction) int64 { return int64(in.thread) })
	g.cpu = NewPlace(g.net, "CPU", func(t thread) int64 { return int64(t) })
	g.cpu.blank = func(key int64) any { return thread(key) }
	for op := range Op(len(opNames)) {
		g.net.Add(op.String(), func(f *Firing) {
			in := g.program.Take(f, f.Key())
			if in.Action == nil || in.Op != op {
				f.Refuse("the next action is of another type")
				return
			}
			t := g.cpu.Take(f, f.Key())
			g.do(f, in.Action)
			g.cpu.PutAfter(f, t, in.Pause)
		}, append([]Arc{g.program.In(), g.cpu.InOut()}, g.arcs(op)...)...)
	}
}

// Thread adds a thread that does the actions in order. It does not wait for a command.
func (g *GPU) Thread(actions ...Action) {
	g.threads++
	actions = slices.Clone(actions)
	for i := range actions {
		in := instruction{actions[i].checked(), thread(g.threads), i}
		g.program.initial = append(g.program.initial, &token{key: int64(in.thread), value: in})
	}
}

// Do fires one action from outside the net, or says why it is not enabled.
func (g *GPU) Do(m *Marking, a Action) error {
	program := m.tokens[g.program.index]
	program[0] = []*token{{value: instruction{Action: a.checked()}}}
	defer delete(program, 0)
	return m.Fire(g.net.prefix+a.Op.String(), 0)
}

// Step adds a subnet that does a, and moves a thread from one place to another.
// The thread does not wait for a command.
func (g *GPU) Step(from, to Place[Dot], a Action) {
	g.steps++
	g.net.Subnet(fmt.Sprint("step ", g.steps)).Add(a.checked().String(), func(f *Firing) {
		from.Take(f, 0)
		g.do(f, &a)
		to.PutAfter(f, Dot{}, a.Pause)
	}, append([]Arc{from.In(), to.Out()}, g.arcs(a.Op)...)...)
}

// SyncCopy is like Step for an Upload or a Download, but the thread waits for it.
func (g *GPU) SyncCopy(from, to Place[Dot], a Action) {
	waiting := NewPlace[Dot](g.net.Subnet(fmt.Sprint("step ", g.steps+1)), "waiting", nil)
	wait := Action{Op: Wait, Name: "for " + a.String(), After: []Ticket{{Stream: a.Stream}}, Pause: a.Pause}
	a.Pause = 0
	g.Step(from, waiting, a)
	g.Step(waiting, to, wait)
}
