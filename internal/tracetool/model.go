package tracetool

import (
	"github.com/nugo-gpu/nugo/runtime/petri"
	"github.com/nugo-gpu/nugo/runtime/tracefile"
)

// The names in petri's GPU that this package must know.
const (
	programPlace = "program"
	threadPlace  = "CPU"

	startCopy   = "start copy"
	sendChunk   = "send chunk"
	gather      = "gather"
	startKernel = "start kernel"
	finish      = "finish"
)

// opOf returns the action that an event stands for, if any.
func opOf(e *event) (petri.Op, bool) {
	switch e.verb() {
	case tracefile.Upload:
		return petri.Upload, true
	case tracefile.Download:
		return petri.Download, true
	}
	switch e.Kind {
	case tracefile.Declare:
		return petri.Declare, true
	case tracefile.Alloc:
		return petri.Allocate, true
	case tracefile.Free:
		return petri.Free, true
	case tracefile.Read:
		return petri.Read, true
	case tracefile.Write:
		return petri.Write, true
	case tracefile.Wait:
		return petri.Wait, true
	case tracefile.Fill:
		return petri.Fill, true
	case tracefile.Launch, tracefile.Move: // Neither uses the bus.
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
