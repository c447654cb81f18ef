package petri

import (
	"fmt"
	"time"
)

// Hardware gives a GPU's timing. With the zero value, copies take no time.
type Hardware struct {
	Bandwidth float64       // bytes a second, in each direction
	Header    time.Duration // for the packets that open a copy
	Chunk     int64         // bytes that a copy sends at a time; zero means all
	// Exclusive makes commands contend: on each device, one kernel or fill and
	// one chunk in each direction go at a time.
	Exclusive bool
	// NoOverlap, with Exclusive, makes copies contend with kernels too.
	NoOverlap bool
}

// A GPU is the part of a net that all threads share: the storage places for
// arrays, the streams' queues, and the devices that empty them. Threads are
// joined to it by [GPU.Step], [GPU.SyncCopy] and [GPU.Interpret].
//
// An action that would read stale data, lose data, or race with an unfinished
// command is not enabled. So in a model, a forgotten copy or wait shows as a
// deadlock, or as a thread held up.
type GPU struct {
	// A [Stream.Key] binds these. A copy fires StartCopy, SendChunk once or
	// more, and Gather; a launch or fill fires StartKernel and Finish.
	StartCopy, SendChunk, Gather, StartKernel, Finish *Transition

	net   *Net
	hw    Hardware
	steps int

	ram    Place[hostCopy]
	device Place[deviceCopy]

	counter  Place[counter]
	logical  Place[logicalQueue]
	queued   Place[*command]
	finished Place[progress]
	passed   Place[logicalProgress]

	bus     Place[transfer]
	running Place[*command]
	engines Place[engine]
}

// NewGPU adds the shared part to n. A page can have one.
func NewGPU(n *Net, hw Hardware) *GPU {
	g := &GPU{net: n, hw: hw}
	g.addStorage()
	g.addQueues()
	g.addDevice()
	g.addEquivalence()
	return g
}

// Step adds a subnet that does a, and moves a thread from one place to another.
// The thread does not wait for a command.
func (g *GPU) Step(from, to Place[Dot], a Action) {
	g.steps++
	g.net.Subnet(fmt.Sprint("step ", g.steps)).Add(a.String(), func(f *Firing) {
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

// Interpret adds a thread that does the actions on program in order, choosing
// a transition by each one's type. It returns the transitions, indexed by [Op].
func (g *GPU) Interpret(thread Place[Dot], program Place[*Action]) []*Transition {
	ts := make([]*Transition, len(opNames))
	for i := range ts {
		op := Op(i)
		ts[op] = g.net.Add(op.String(), func(f *Firing) {
			a := program.Take(f, f.Key())
			if a == nil || a.Op != op {
				f.Refuse("the next action is of another type")
				return
			}
			thread.Take(f, 0)
			g.do(f, a)
			thread.PutAfter(f, Dot{}, a.Pause)
		}, append([]Arc{program.In(), thread.InOut()}, g.arcs(op)...)...)
	}
	return ts
}

// Idle reports whether every command has finished.
func (g *GPU) Idle(m *Marking) bool {
	return len(g.queued.Tokens(m))+len(g.bus.Tokens(m))+len(g.running.Tokens(m)) == 0
}

func (g *GPU) arcs(op Op) []Arc {
	switch op {
	case Declare:
		return []Arc{g.ram.Out()}
	case Allocate:
		return []Arc{g.ram.InOut(), g.device.Out()}
	case Free:
		return []Arc{g.ram.InOut(), g.device.In()}
	case Write:
		return []Arc{g.ram.InOut(), g.device.InOut(), g.finished.Test()}
	case Read:
		return []Arc{g.ram.Test(), g.finished.Test()}
	case Wait:
		return []Arc{g.counter.Test(), g.finished.Test()}
	}
	return []Arc{g.ram.InOut(), g.device.InOut(), g.counter.InOut(), g.logical.InOut(), g.queued.Out(), g.finished.Test()}
}

func (g *GPU) do(f *Firing, a *Action) {
	if f.refused {
		return
	}
	var c *command
	switch {
	case a.Op == Wait:
		g.wait(f, a)
		return
	case a.Op >= Upload:
		c = g.enqueue(f, a)
	}
	for _, u := range a.Uses {
		if !f.refused {
			g.use(f, a, c, u)
		}
	}
}
