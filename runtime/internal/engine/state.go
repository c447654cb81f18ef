package engine

import (
	"sync"

	"github.com/nugo-gpu/nugo/internal/plan"
	"github.com/nugo-gpu/nugo/runtime/internal/cl"
	"github.com/nugo-gpu/nugo/runtime/internal/coherence"
	"github.com/nugo-gpu/nugo/runtime/internal/device"
	"github.com/nugo-gpu/nugo/runtime/internal/settings"
)

// A run is one launch. Runs are pooled with all their slices, so that a warm launch does not allocate.
type run struct {
	launch

	values     []uint64 // of the params
	ops        []operand
	watched    []variable
	state      []uint64 // of the results
	initial    []uint64
	pieces     []piece
	clusters   []cluster
	kernelGrid cl.Range
	private    coherence.Scope // for plain memory that must be current when the launch returns
	suspects   device.Suspects
	tables     tables
	args       arguments
	host       hostState
}

// launch is the part of a run that starts from zero each time.
type launch struct {
	*instance
	config  *settings.Settings
	stream  device.Stream
	devices []*device.Device
	scope   *coherence.Scope // the caller's, or nil

	trips int64
	split int
	grid  *cl.Range // an explicit kernel's

	placement
	ahead

	// uncompared says that the launch is only a part of what the original loop does, so NU_CHECK has nothing to compare it with.
	uncompared bool

	middling bool // the launch must stay on goroutines
	isolated bool // the launch works on copies of what it writes
	lean     bool // variants that need scratch memory are passed over
	tight    bool // each piece has buffers of its own, because the whole does not fit
	started  bool // a kernel has been enqueued, so it is too late to run elsewhere
	trial    *trial
	reach    reach

	fault      *plan.Fault
	prints     []printed
	magnitudes []float64 // of the partial results, if isolated
	copies     []clone   // if isolated
}

var runs = sync.Pool{New: func() any { return new(run) }}

func newRun(in *instance, config *settings.Settings, stream device.Stream) *run {
	r := runs.Get().(*run)
	r.instance, r.config, r.stream = in, config, stream
	return r
}

// free returns r to the pool, with no pointer to the user's memory.
func (r *run) free() {
	clear(r.ops)
	clear(r.clusters[:cap(r.clusters)])
	clear(r.host.frame.Mem)
	clear(r.args.uses)
	if r.hasTables {
		r.tables.reset()
	}
	r.launch = launch{}
	runs.Put(r)
}
