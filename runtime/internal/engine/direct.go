package engine

import (
	"runtime"
	"sync/atomic"
	"unsafe"

	"github.com/nugo-gpu/nugo/internal/plan"
	"github.com/nugo-gpu/nugo/runtime/internal/device"
	"github.com/nugo-gpu/nugo/runtime/internal/record"
)

// A CPU's driver takes 10 to 30 us to start a kernel and see it end. So goroutines call the kernel of a short launch
// themselves, where the driver lets them. Such a direct launch has the same tiles, and so the same bits.

const (
	// mostDirect is the work, for each compute unit, beside which the driver's cost no longer counts.
	mostDirect = 8_000_000
	// leastCall is the work that repays a call of an entry, and claiming it.
	leastCall = 200_000
	// firstQueued is how many launches go through the driver before any is direct, if the program has asked for
	// the device. That costs a long run about 0.1 s, and lets the driver's own tools see all of a short one.
	firstQueued = 4096
)

// queued counts the launches that could have been direct.
var queued atomic.Int64

// A call is what a direct launch passes to its kernels.
type call struct {
	entries   []device.Entry // for each step
	arguments []uint64
	faults    [plan.FaultWords]uint64

	entry        device.Entry
	tiles, parts int64
	backwards    bool
	part         func(n int64)
}

// findEntries reports whether the launch, which is arranged, can be direct. The caller must not hold the lock.
func (r *run) findEntries() bool {
	p, c := &r.pieces[0], &r.host.call
	v := p.variant
	if c.entries = c.entries[:0]; len(r.pieces) > 1 || !p.device.MayBeCalled() || v.Steps[0].Tiles == 0 || v.Prints || v.Indirect ||
		r.work == 0 || r.config.Tune > 0 || r.config.Memory > 0 || !r.stream.IsDefault() || int64(runtime.GOMAXPROCS(0)) < p.device.Units {
		return false
	}
	if (!r.automatic || isEager(r.config)) && queued.Load() < firstQueued {
		queued.Add(1)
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

func (r *run) isShort() bool { return r.work <= mostDirect*r.pieces[0].device.Units }

// directly runs a launch that has its entries.
func (r *run) directly() error {
	const why = "goroutines call a loop's kernel"
	if err := r.reclaim(why); err != nil {
		return err
	}
	if err := r.borrow(true, why); err != nil {
		return err
	}
	var start int64
	if record.On() {
		start = record.Now()
	}
	p := &r.pieces[0]
	r.startOutcome()
	r.host.call.backwards = !r.host.call.backwards
	r.callKernels(p, r.work)
	if p.variant.Faults && r.fault == nil {
		if f, ok := plan.DecodeFault(&r.host.call.faults); ok {
			r.fault = new(f)
		}
	}
	r.scatter()
	r.merge(r.host.records)
	if record.On() {
		record.Emit(&record.Event{Kind: record.Host, Name: r.Name, Pos: r.Pos, Dur: record.Now() - start, Why: "goroutines called its kernel " + p.variant.Name, Quicker: true})
	}
	return nil
}

// callKernels runs p, which is this much work.
func (r *run) callKernels(p *piece, work int64) {
	h := r.newFrame(p)
	c, units := &h.call, p.device.Units
	if c.part == nil {
		c.part = func(n int64) {
			if each := c.parts / units; c.backwards && c.parts%units == 0 {
				n += each - 1 - 2*(n%each)
			}
			c.entry.Call(c.arguments, n*c.tiles/c.parts, (n+1)*c.tiles/c.parts)
		}
	}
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
	parts := max(work/(leastCall*units), 1) * units
	if r.Guessed {
		parts = 32 * units
	}
	for i, step := range p.variant.Steps {
		c.entry, c.tiles = c.entries[i], p.number(step.Tiles)
		c.parts = min(parts, c.tiles)
		h.team.Run(int(units), c.parts, c.part)
	}
}
