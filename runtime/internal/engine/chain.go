package engine

import (
	"cmp"
	"slices"
	"sync"

	"github.com/nugo-gpu/nugo/internal/plan"
	"github.com/nugo-gpu/nugo/runtime/internal/coherence"
	"github.com/nugo-gpu/nugo/runtime/internal/device"
	"github.com/nugo-gpu/nugo/runtime/internal/tiling"
)

// On a CPU, a loop over more than a cache holds waits for memory, and so does the next loop over the same data. A shorter one
// waits for the other cores. So the scope holds launches back until something needs their results, and then runs them
// together, in the order that package tiling finds. The kernels are the loops' own, so the bits do not change.

// A chain is launches that are held back, in order. It is a coherence.Pending.
type chain struct {
	scope   *coherence.Scope
	device  *device.Device
	direct  bool   // goroutines call the kernels (together.go), and otherwise the driver gets a launch for each tile
	cores   int64  // that a direct chain runs on
	links   []*run // each has one piece
	copies  []*run // the same, without repetitions
	used    tiling.Uses
	largest int64    // of its links' sizes
	params  []uint64 // of all links, close together because every core reads them
	crew    crew
}

var chains = sync.Pool{New: func() any { return new(chain) }}

const (
	// mostLinks bounds how far the last launch of a chain lags behind the first, and so the tile's edge.
	mostLinks = 64
	// mostGrowth bounds a chain's memory, in operands of its largest launch, once that is over the device's cache. A chain keeps garbage alive.
	mostGrowth = 8
)

// tileBytes returns the memory that a tile should use if all cores share it: enough to repay a launch on each, and little enough to stay in cache.
func tileBytes(d *device.Device) int64 { return max(d.Cache/4, d.Cache/32*d.Units) }

// size returns the bytes that the piece touches.
func (p *piece) size() (size int64) {
	for k := range p.touches {
		size += p.touches[k].all().Len()
	}
	return size
}

// isLarge reports whether the piece touches more than the cache would keep for the next launch.
func (p *piece) isLarge() bool { return p.size() > 2*tileBytes(p.device) }

// joinsDirectly reports whether the launch has its entries, and would gain more from a direct chain than from cores that share its tiles as they come.
func (r *run) joinsDirectly() bool {
	const mostForByte = 8 // operations, with which memory still sets the pace
	return len(r.host.call.entries) > 0 && (r.isShort() || r.work <= mostForByte*r.pieces[0].size())
}

// mayWait reports whether the launch, which would leave its memory in scope, is worth holding back, has nothing to tell the host, and can be cut anywhere.
func (r *run) mayWait(scope *coherence.Scope) bool {
	p := &r.pieces[0]
	d, v := p.device, p.variant
	return scope == r.scope && len(r.pieces) == 1 && d.Flat && d.Target() == plan.CPU && d.Cache > 0 && r.config.Memory == 0 &&
		(r.joinsDirectly() || p.isLarge()) && r.isExactOn(d) && r.work > 0 && r.trial == nil && !r.sampled && r.stream.IsDefault() &&
		r.Apart(v.Variant) == ""
}

// wait adds a copy of the launch to the scope's chain.
func (r *run) wait() error {
	p, direct := &r.pieces[0], r.joinsDirectly()
	c, _ := r.scope.Pending.(*chain)
	if c != nil && (c.device != p.device || c.direct != direct || len(c.links) == mostLinks || c.used.Size() > max(mostGrowth*c.largest, p.device.Cache)) {
		if err := r.settleScope(); err != nil {
			return err
		}
		c = nil
	}
	if c == nil {
		c = chains.Get().(*chain)
		c.scope, c.device, c.direct, c.cores, c.largest = r.scope, p.device, direct, r.host.call.cores, 0
	}
	l := newRun(r.instance, r.config, r.stream)
	l.launch, l.values, l.ops, l.watched = r.launch, append(l.values[:0], r.values...), append(l.ops[:0], r.ops...), append(l.watched[:0], r.watched...)
	l.host.call.entries, l.host.call.cores = append(l.host.call.entries[:0], r.host.call.entries...), r.host.call.cores
	l.pieces = resize(l.pieces, 1)
	own := &l.pieces[0]
	own.reset(0, r.trips, p.device)
	own.variant, own.kernels, own.grids = p.variant, p.kernels, resize(own.grids, len(p.kernels))
	l.host.call.number, l.host.call.paramsAt, c.params = len(c.copies), int64(len(c.params)), append(c.params, r.values...)
	var room [8]tiling.Use
	c.used, c.largest = c.used.Join(r.appendUses(room[:0], p)), max(c.largest, p.size())
	c.links, c.copies, r.scope.Pending, r.started = append(c.links, l), append(c.copies, l), c, true
	r.startOutcome()
	return nil
}

// waitAgain adds a bound launch to the scope's chain if that has one just like it, for which all has been decided.
func (r *run) waitAgain() bool {
	const mostLooks = 16
	if r.scope == nil || r.scope.Backlog != nil || r.offer != nil && len(r.offer.params) > 0 {
		return false
	}
	c, _ := r.scope.Pending.(*chain)
	if c == nil || len(c.links) == mostLinks {
		return false
	}
	for _, l := range c.copies[max(len(c.copies)-mostLooks, 0):] {
		if l.instance == r.instance && l.trips == r.trips && l.first == 0 && l.split == r.split && l.config == r.config && r.stream.IsDefault() &&
			slices.Equal(l.values, r.values) && slices.Equal(l.watched, r.watched) &&
			slices.EqualFunc(l.ops, r.ops, func(a, b operand) bool { return a.base == b.base && a.size == b.size }) {
			c.links, r.started = append(c.links, l), true
			r.startOutcome()
			return true
		}
	}
	return false
}

// settleScope starts what the scope has held back. The caller must not hold the lock.
func (r *run) settleScope() error {
	if r.scope == nil || r.scope.Pending == nil {
		return nil
	}
	device.Mu.Lock()
	defer device.Mu.Unlock()
	return r.scope.Settle()
}

func (r *run) appendUses(uses tiling.Uses, p *piece) tiling.Uses {
	for k := range p.touches {
		t, at := &p.touches[k], addressOf(r.ops[k].base)
		uses = append(uses, tiling.Use{All: t.all().Shift(at), Written: t.write.Shift(at)})
	}
	return uses
}

// cover makes some iterations a link's piece, and reports whether its variant can run them.
func (r *run) cover(from, to int64) bool {
	p := &r.pieces[0]
	p.first, p.count = from, to-from
	r.evaluate(p, p.variant)
	r.shapeGrid(p, 0)
	return p.kernels[0].Allows(&p.grids[0]) && !slices.ContainsFunc(p.variant.Require, func(need plan.Requirement) bool { return !p.vals[need.Node].Holds() })
}

// asLoops returns links as package tiling knows them.
func asLoops(links []*run) (loops []tiling.Loop) {
	for _, l := range links {
		loops = append(loops, tiling.Loop{Trips: l.trips, Reach: func(from, to int64) (tiling.Uses, bool) {
			ok := l.cover(from, to)
			return l.appendUses(make(tiling.Uses, 0, len(l.ops)), &l.pieces[0]), ok || to-from == l.trips
		}})
	}
	return loops
}

// Overlaps reports whether a launch of the chain may use any of these addresses.
func (c *chain) Overlaps(addresses span) bool {
	return slices.ContainsFunc(c.used, func(u tiling.Use) bool { return u.All.Overlaps(addresses) })
}

// Run runs the chain, or enqueues it. It may give up the lock.
func (c *chain) Run() error {
	defer func() {
		for _, l := range c.copies {
			l.free()
		}
		c.scope, c.links, c.copies, c.used, c.params = nil, c.links[:0], c.copies[:0], c.used[:0], c.params[:0]
		chains.Put(c)
	}()
	if c.direct && (len(c.links) > 1 || c.links[0].isShort()) {
		return c.call()
	}
	d := c.device
	rounds, _ := tiling.Plan(asLoops(c.links), tiling.Shape{Homes: 1, Tiles: (c.used.Size()-1)/tileBytes(d) + 1, Least: 16 * d.Units})
	for _, t := range rounds[0][0] {
		l := c.links[t.Loop]
		l.cover(t.From, t.To)
		if err := l.enqueuePiece(0, c.scope); err != nil {
			return err
		}
		q, share := l.pieces[0].queue, float64(t.To-t.From)/float64(l.trips)
		if err := cmp.Or(q.Pace(), q.Ration(share*float64(l.work)/float64(sliceWork*d.Units))); err != nil {
			return err
		}
	}
	return c.scope.Trim(d)
}
