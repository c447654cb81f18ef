package petri

import "time"

// Hardware gives a GPU's timing. With the zero value, copies take no time.
type Hardware struct {
	Bandwidth float64       // bytes a second, in each direction
	Header    time.Duration // for the packets that open a copy
	Chunk     int64         // bytes that a copy sends at a time; zero means all
	// Engines is how many things a device does at once: with 1, a kernel or a
	// chunk of a copy; with 2, one of each; with 3, a kernel and a chunk in each
	// direction. With 0, commands do not contend.
	Engines int
}

// A GPU is the part of a net that all threads share: the storage places for
// arrays, the streams' queues, and the devices that empty them. Threads are
// joined to it by [GPU.Thread], [GPU.Step] and [GPU.SyncCopy].
//
// An action that would read stale data, lose data, or race with an unfinished
// command is not enabled. So in a model, a forgotten copy or wait shows as a
// deadlock, or as a thread held up.
//
// The devices' transitions are bound by a [Stream.Key]. A copy fires "start copy",
// "send chunk" once or more, and "gather"; a launch or a fill fires "start kernel" and "finish".
type GPU struct {
	net *Net
	hw  Hardware

	program        Place[instruction]
	cpu            Place[thread]
	threads, steps int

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
	g.addThreads()
	g.addEquivalence()
	return g
}

// Idle reports whether every command has finished, and so has every [GPU.Thread].
func (g *GPU) Idle(m *Marking) bool {
	return len(g.program.Tokens(m))+len(g.queued.Tokens(m))+len(g.bus.Tokens(m))+len(g.running.Tokens(m)) == 0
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
