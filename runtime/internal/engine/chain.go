package engine

import (
	"cmp"
	"slices"
	"sort"

	"github.com/nugo-gpu/nugo/internal/plan"
	"github.com/nugo-gpu/nugo/runtime/internal/coherence"
	"github.com/nugo-gpu/nugo/runtime/internal/device"
)

// On a CPU, a loop over more than the cache holds waits for memory, and so does the next loop over the same data.
// So the scope holds such launches back until something needs their results, and then runs them a tile at a time:
//
//	first  0..255      256..511    ...
//	second 0..254      255..510    ...
//	third  0..253      254..509    ...
//
// Each column runs before the next. A launch goes as far as it can without touching what an earlier one has yet to use,
// which their footprints tell by address. That serves time steps and producers with consumers alike, with the loops' own kernels.

// A chain is launches that are held back, in order. It is a coherence.Pending.
type chain struct {
	scope  *coherence.Scope
	device *device.Device
	links  []*link
}

// A link is a launch with one piece, of which the iterations from done on have yet to run.
type link struct {
	*run
	done int64
	rest []reached // by those iterations
}

// reached is the addresses that some iterations may use of an operand.
type reached struct{ all, written span }

const (
	// mostLinks bounds how far the last launch of a chain lags behind the first, and so the tile's edge.
	mostLinks = 32
	// mostGrowth bounds a chain's memory, in operands of its last launch. A chain keeps garbage alive.
	mostGrowth = 8
)

// tileBytes returns the memory that a tile should use: enough to repay a launch on each core, and little enough to stay in cache.
func tileBytes(d *device.Device) int64 { return max(d.Cache/4, d.Cache/32*d.Units) }

// mayWait reports whether the launch, which would leave its memory in scope, is worth holding back and has nothing to tell the host.
func (r *run) mayWait(scope *coherence.Scope) bool {
	p := &r.pieces[0]
	d, v := p.device, p.variant
	if scope != r.scope || len(r.pieces) > 1 || !d.Flat || d.Target() != plan.CPU || d.Cache == 0 || r.config.Memory > 0 {
		return false
	}
	var size int64
	for k := range p.touches {
		size += p.touches[k].all().Len()
	}
	return size > 2*tileBytes(d) && r.isExactOn(d) && r.work > 0 && r.trial == nil && !r.sampled && r.stream.IsDefault() &&
		r.Record == 0 && !v.Faults && !v.Prints && len(v.Scratch) == 0 && !r.hasTables && !r.hasArrays && !r.hasAtomics
}

// wait adds a copy of the launch to the scope's chain.
func (r *run) wait() error {
	p := &r.pieces[0]
	l := &link{run: newRun(r.instance, r.config, r.stream)}
	l.launch, l.values, l.ops, l.watched = r.launch, append(l.values[:0], r.values...), append(l.ops[:0], r.ops...), l.watched[:0]
	l.pieces = resize(l.pieces, 1)
	own := &l.pieces[0]
	own.reset(0, r.trips, p.device)
	own.variant, own.kernels, own.grids = p.variant, p.kernels, resize(own.grids, len(p.kernels))
	l.rest, _ = l.cover(0, l.trips, nil)

	c, _ := r.scope.Pending.(*chain)
	if c != nil && (c.device != p.device || len(c.links) == mostLinks || c.size() > mostGrowth*unionSize(l.rest)) {
		if err := r.settleScope(); err != nil {
			l.free()
			return err
		}
		c = nil
	}
	if c == nil {
		c = &chain{scope: r.scope, device: p.device}
	}
	c.links, r.scope.Pending, r.started = append(c.links, l), c, true
	r.startOutcome()
	return nil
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

// cover makes some iterations the link's piece. It returns what they use, and whether the link's variant can run them.
func (l *link) cover(from, to int64, into []reached) (_ []reached, ok bool) {
	p := &l.pieces[0]
	p.first, p.count, into = from, to-from, into[:0]
	l.evaluate(p, p.variant)
	for k := range p.touches {
		t, at := &p.touches[k], addressOf(l.ops[k].base)
		into = append(into, reached{t.all().Shift(at), t.write.Shift(at)})
	}
	ok = !slices.ContainsFunc(p.variant.Require, func(need plan.Requirement) bool { return !p.vals[need.Node].Holds() })
	for i := 0; ok && i < len(p.kernels); i++ {
		l.shapeGrid(p, i)
		ok = p.kernels[i].Allows(&p.grids[i])
	}
	return into, ok
}

// unionSize returns how many bytes are in any of these spans.
func unionSize(uses []reached) (size int64) {
	var end int64
	for _, u := range slices.SortedFunc(slices.Values(uses), func(a, b reached) int { return cmp.Compare(a.all.Lo, b.all.Lo) }) {
		size, end = size+span{Lo: max(u.all.Lo, end), Hi: u.all.Hi}.Len(), max(end, u.all.Hi)
	}
	return size
}

func (c *chain) size() int64 {
	var all []reached
	for _, l := range c.links {
		all = append(all, l.rest...)
	}
	return unionSize(all)
}

// Overlaps reports whether a launch of the chain uses any of these addresses.
func (c *chain) Overlaps(addresses span) bool {
	return slices.ContainsFunc(c.links, func(l *link) bool {
		return slices.ContainsFunc(l.rest, func(u reached) bool { return u.all.Overlaps(addresses) })
	})
}

// conflict reports whether some uses must wait for what is left of the earlier links.
func conflict(uses []reached, earlier []*link) bool {
	for _, l := range earlier {
		for _, theirs := range l.rest {
			for _, ours := range uses {
				if ours.written.Overlaps(theirs.all) || ours.all.Overlaps(theirs.written) {
					return true
				}
			}
		}
	}
	return false
}

// Run enqueues the chain. It may give up the lock.
func (c *chain) Run() error {
	defer func() {
		for _, l := range c.links {
			l.free()
		}
	}()
	tiles := (c.size()-1)/tileBytes(c.device) + 1
	var uses []reached
	// Two tiles that no later link could follow show that none will.
	const mostAlone = 2
	for left, alone := c.links, 0; len(left) > 0; {
		alone++
		for i, l := range left {
			tile := max(l.trips/tiles, 16*c.device.Units)
			most := min(tile, l.trips-l.done)
			if i == 0 && (len(left) == 1 || alone > mostAlone) || l.trips-l.done < tile+tile/2 {
				most = l.trips - l.done
			}
			n := int64(sort.Search(int(most), func(less int) bool {
				uses, _ = l.cover(l.done, l.done+most-int64(less), uses)
				return !conflict(uses, left[:i])
			}))
			if n = most - n; n == 0 || n < tile/4 && l.done+n < l.trips {
				continue
			}
			if !l.canStop(l.done + n) {
				if n = l.trips - l.done; conflict(l.rest, left[:i]) {
					continue
				}
			}
			if err := l.advance(n, c.scope); err != nil {
				return err
			}
			if i > 0 {
				alone = 0
			}
		}
		for len(left) > 0 && left[0].done == left[0].trips {
			left, alone = left[1:], 0
		}
	}
	return c.scope.Trim(c.device)
}

// canStop reports whether the link's variant can run the iterations up to this one, and then the rest.
func (l *link) canStop(at int64) bool {
	if at == l.trips {
		return true
	}
	_, before := l.cover(l.done, at, nil)
	_, after := l.cover(at, l.trips, nil)
	return before && after
}

// advance enqueues the link's next n iterations.
func (l *link) advance(n int64, scope *coherence.Scope) error {
	p := &l.pieces[0]
	l.cover(l.done, l.done+n, nil)
	if err := l.enqueuePiece(0, scope); err != nil {
		return err
	}
	if l.done += n; l.done < l.trips {
		l.rest, _ = l.cover(l.done, l.trips, l.rest)
	} else {
		l.rest = nil
	}
	return cmp.Or(p.queue.Pace(), p.queue.Ration(float64(l.work)/float64(l.trips)*float64(n)/float64(sliceWork*p.device.Units)))
}
