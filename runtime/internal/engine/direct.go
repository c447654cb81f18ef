package engine

import (
	"runtime"
	"sync/atomic"
	"unsafe"

	"github.com/nugo-gpu/nugo/internal/plan"
	"github.com/nugo-gpu/nugo/runtime/internal/device"
	"github.com/nugo-gpu/nugo/runtime/internal/record"
	"github.com/nugo-gpu/nugo/runtime/internal/settings"
)

// A CPU's driver takes 10 to 30 us to start a kernel and see it end. So goroutines call the kernel of a short launch
// themselves, where the driver lets them. Such a direct launch has the same tiles, and so the same bits.

const (
	// mostDirect is the work, for each core, beside which the driver's cost no longer counts.
	mostDirect = 8_000_000
	// leastCall is the work that repays a call of an entry, and claiming it.
	leastCall = 100_000
	// mostParts bounds the calls for each core.
	mostParts = 32
	// firstQueued is how many launches go through the driver before any is direct, if the program has asked for the device.
	// That costs a long run about 0.1 s. It is more than any conformance case needs to find in the driver's log.
	firstQueued = 4096
	// largeCounts is what a launch over more than the cache holds counts as, since it takes as much longer.
	largeCounts = 256
)

// queued counts the launches that could have been direct.
var queued atomic.Int64

// A call is what a direct launch passes to its kernels.
type call struct {
	entries   []device.Entry // for each step
	cores     int64
	arguments []uint64
	faults    [plan.FaultWords]uint64

	number   int   // among a chain's copies
	paramsAt int64 // in its params

	entry        device.Entry
	tiles, parts int64
	backwards    int64 // if not zero, each run of this many parts is taken from the back
	part         func(n int64)
}

// findEntries reports whether the launch, which is arranged, can be direct. The caller must not hold the lock.
func (r *run) findEntries() bool {
	p, c := &r.pieces[0], &r.host.call
	v := p.variant
	if c.entries = c.entries[:0]; len(r.pieces) > 1 || !p.device.MayBeCalled() || v.Steps[0].Tiles == 0 || v.Prints || v.Indirect ||
		r.work == 0 || r.config.Tune > 0 || r.config.Memory > 0 || r.config.Direct == settings.Never || !r.stream.IsDefault() {
		return false
	}
	// In a container PoCL may count more cores than Go does. But a lone goroutine would lose to them.
	if c.cores = min(int64(runtime.GOMAXPROCS(0)), p.device.Units); c.cores == 1 && p.device.Units > 1 {
		return false
	}
	if (!r.automatic || isEager(r.config)) && r.config.Direct != settings.AtOnce && queued.Load() < firstQueued {
		if queued.Add(1); p.isLarge() {
			queued.Add(largeCounts - 1)
		}
		return false
	}
	buffers := len(r.ops) + len(v.Scratch) + min(r.Record, 1) + 1
	if v.Faults {
		buffers++
	}
	for _, k := range p.kernels {
		e := k.Entry(r.wordCount(v), buffers)
		if e == 0 {
			c.entries = c.entries[:0]
			return false
		}
		c.entries = append(c.entries, e)
	}
	return true
}

func (r *run) isShort() bool { return r.work <= mostDirect*r.host.call.cores }

const whyDirect = "goroutines call a loop's kernel"

// directly runs a launch that has its entries.
func (r *run) directly() error {
	if err := r.reclaim(whyDirect); err != nil {
		return err
	}
	if err := r.borrow(true, whyDirect); err != nil {
		return err
	}
	r.startOutcome()
	r.callKernels()
	if r.pieces[0].variant.Faults && r.fault == nil {
		if f, ok := plan.DecodeFault(&r.host.call.faults); ok {
			r.fault = new(f)
		}
	}
	r.scatter()
	r.merge(r.host.records)
	return nil
}

// startTime returns the time, if the trace needs it.
func startTime() int64 {
	if !record.On() {
		return 0
	}
	return record.Now()
}

// packArguments sets the call's arguments, and returns them.
func (r *run) packArguments() []uint64 {
	p := &r.pieces[0]
	h := r.newFrame(p)
	c := &h.call
	c.arguments = append(c.arguments[:0], h.frame.Words...)
	for _, m := range h.frame.Mem {
		c.arguments = append(c.arguments, uint64(addressOf(m)))
	}
	if p.variant.Faults {
		for i := range c.faults {
			c.faults[i] = ^uint64(0)
		}
		c.arguments = append(c.arguments, uint64(addressOf(unsafe.Pointer(&c.faults))))
	}
	return c.arguments
}

// turns counts direct launches. Every other one takes each core's tiles from the back, where the one before has left data in its cache.
var turns atomic.Uint32

// callKernels runs the launch's piece on all cores.
func (r *run) callKernels() {
	p, start := &r.pieces[0], startTime()
	c, cores := &r.host.call, r.host.call.cores
	if c.part == nil {
		c.part = func(n int64) {
			if c.backwards > 0 {
				n += c.backwards - 1 - 2*(n%c.backwards)
			}
			c.entry.Call(c.arguments, n*c.tiles/c.parts, (n+1)*c.tiles/c.parts)
		}
	}
	r.packArguments()
	each := min(r.work/(leastCall*cores)+1, mostParts)
	if r.Guessed {
		each = mostParts
	}
	for i, step := range p.variant.Steps {
		c.entry, c.tiles, c.backwards = c.entries[i], p.number(step.Tiles), 0
		if c.parts = min(each*cores, c.tiles); c.parts%cores == 0 && turns.Add(1)%2 == 0 {
			c.backwards = c.parts / cores
		}
		r.host.team.Run(int(cores), c.parts, c.part)
	}
	if record.On() {
		record.Emit(&record.Event{Kind: record.Host, Name: r.Name, Pos: r.Pos, Dur: record.Now() - start, Why: "goroutines called its kernel " + p.variant.Name, Quicker: true})
	}
}
