package tracetool

import (
	"github.com/nugo-gpu/nugo/runtime/petri"
	"github.com/nugo-gpu/nugo/runtime/trace"
)

// A model is the runtime's net: one thread, which does what the trace says, and a GPU.
type model struct {
	*petri.GPU
	net     *petri.Net
	program petri.Place[*petri.Action]
	byOp    []*petri.Transition
	marking *petri.Marking
}

const (
	programPlace = "program"
	threadPlace  = "CPU"
)

func newModel(hw petri.Hardware) *model {
	m := &model{net: petri.New()}
	m.GPU = petri.NewGPU(m.net, hw)
	m.program = petri.NewPlace[*petri.Action](m.net, programPlace, nil)
	m.byOp = m.Interpret(petri.NewPlace(m.net, threadPlace, nil, petri.Dot{}), m.program)
	m.marking = m.net.Start()
	return m
}

// opOf returns the action that an event stands for, if any.
func opOf(e *event) (petri.Op, bool) {
	switch e.verb() {
	case trace.Upload:
		return petri.Upload, true
	case trace.Download:
		return petri.Download, true
	}
	switch e.Kind {
	case trace.Declare:
		return petri.Declare, true
	case trace.Alloc:
		return petri.Allocate, true
	case trace.Free:
		return petri.Free, true
	case trace.Read:
		return petri.Read, true
	case trace.Write:
		return petri.Write, true
	case trace.Wait:
		return petri.Wait, true
	case trace.Fill:
		return petri.Fill, true
	case trace.Launch:
		return petri.Launch, true
	}
	return 0, false
}

// tickets numbers each stream's commands, as the net's counters do.
type tickets map[petri.Stream]int64

func (t tickets) next(s petri.Stream) petri.Ticket {
	t[s]++
	return petri.Ticket{Stream: s, Number: t[s]}
}
