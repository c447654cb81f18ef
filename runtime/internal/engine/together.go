package engine

import (
	"cmp"
	"slices"
	"sync"
	"unsafe"

	"github.com/nugo-gpu/nugo/internal/plan"
	"github.com/nugo-gpu/nugo/runtime/internal/coherence"
	"github.com/nugo-gpu/nugo/runtime/internal/device"
	"github.com/nugo-gpu/nugo/runtime/internal/record"
	"github.com/nugo-gpu/nugo/runtime/internal/threads"
	"github.com/nugo-gpu/nugo/runtime/internal/tiling"
)

// This file runs a chain whose kernels goroutines can call. Each takes a home, and meets the others only at its end.
// Planning that takes longer than short launches do, but time steps give the same chains again and again, so plans are kept.

// A group is the plan for the next n links of a chain. One link alone runs whole, and has no rounds.
type group struct {
	n      int
	rounds [][][]task
}

// A task is a tiling.Task, with what its kernel needs.
type task struct {
	entry     device.Entry
	tiles     int64
	arguments []uint64 // but for the params, of which a plan rests only on some
	params    span     // in the chain's
}

// A crew is what runs a chain's rounds.
type crew struct {
	team  threads.Team
	round [][]task
	body  func(n int64)
	key   []uint64
}

// planned has the groups of the chains that have been planned, and nil for those that have only come once.
var planned = struct {
	sync.Mutex
	groups map[string][]group
	size   int // in bytes, roughly
}{groups: map[string][]group{}}

// call runs a direct chain. It gives up the lock meanwhile.
func (c *chain) call() error {
	for _, u := range c.used {
		if err := cmp.Or(c.scope.Release(u.All, coherence.Read, whyDirect), c.scope.Release(u.Written, coherence.Update, whyDirect)); err != nil {
			return err
		}
	}
	device.Mu.Unlock()
	defer device.Mu.Lock()
	groups := c.groups()
	for links := c.links; len(links) > 0; {
		g := group{n: 1}
		if len(groups) > 0 {
			g, groups = groups[0], groups[1:]
		}
		if l := links[0]; g.n == 1 {
			l.pieces[0].alone = false
			l.cover(0, l.trips)
			l.callKernels()
		} else {
			c.runGroup(links[:g.n], g)
		}
		links = links[g.n:]
	}
	return nil
}

func (c *chain) runGroup(links []*run, g group) {
	w, start := &c.crew, startTime()
	if w.body == nil {
		w.body = func(n int64) {
			room := argumentLists.Get().(*[]uint64)
			arguments := *room
			for _, t := range w.round[n] {
				arguments = append(arguments[:0], t.arguments...)
				copy(arguments, c.params[t.params.Lo:t.params.Hi])
				t.entry.Call(arguments, 0, t.tiles)
			}
			*room = arguments
			argumentLists.Put(room)
		}
	}
	for _, w.round = range g.rounds {
		w.team.Run(int(c.cores), int64(len(w.round)), w.body)
	}
	if record.On() {
		record.Emit(together(links, start))
	}
}

var argumentLists = sync.Pool{New: func() any { return new([]uint64) }}

// together returns the trace's event for links that have run as one.
func together(links []*run, start int64) *record.Event {
	e := &record.Event{Kind: record.Host, Name: links[0].Name, Pos: links[0].Pos, Dur: record.Now() - start, Why: "goroutines called the kernels of neighbouring loops, a tile at a time", Quicker: true}
	for _, l := range links {
		if l.Pos == e.Pos {
			e.Steps++
		} else if !slices.Contains(e.Fused, l.Pos) {
			e.Fused = append(e.Fused, l.Pos)
		}
	}
	if e.Steps == 1 {
		e.Steps = 0
	}
	return e
}

// groups returns the chain's plan, or nil. A chain that fits in the cache is worth planning only if it has come before.
func (c *chain) groups() []group {
	const mostKept, perTask = 4 << 20, 256 // bytes
	if len(c.links) == 1 {
		return nil
	}
	key := c.key()
	planned.Lock()
	groups, seen := planned.groups[string(key)]
	planned.Unlock()
	if groups != nil {
		return groups
	}
	if seen || c.isLarge() {
		groups = c.plan()
	}
	planned.Lock()
	defer planned.Unlock()
	if planned.size > mostKept {
		clear(planned.groups)
		planned.size = 0
	}
	planned.size += len(key)
	for _, g := range groups {
		for _, tasks := range slices.Concat(g.rounds...) {
			planned.size += perTask * len(tasks)
		}
	}
	planned.groups[string(key)] = groups
	return groups
}

func (c *chain) isLarge() bool { return c.used.Size() > 2*tileBytes(c.device) }

// key returns all that the chain's plan rests on. It is good until the next call.
func (c *chain) key() []byte {
	key := append(c.crew.key[:0], uint64(c.device.Index), uint64(c.cores), uint64(len(c.links)))
	for _, l := range c.links {
		key = append(key, uint64(l.host.call.number))
	}
	for _, l := range c.copies {
		v := l.pieces[0].variant
		key = append(key, v.memo.serial, uint64(l.first), uint64(l.trips))
		for _, i := range v.memo.reads {
			key = append(key, l.values[i])
		}
		for k := range l.ops {
			key = append(key, uint64(addressOf(l.ops[k].base)), uint64(l.ops[k].size))
		}
	}
	c.crew.key = key
	return bytesAt(unsafe.Pointer(&key[0]), 8*int64(len(key)))
}

// plan cuts the chain into groups.
func (c *chain) plan() (groups []group) {
	// With a home for each core, seams leave one idle, and bring data from another's cache. They must stay narrow.
	size := c.used.Size()
	shape := tiling.Shape{Homes: c.cores, Margins: 64, Least: 4}
	if c.isLarge() {
		// A pass over memory costs more than wide seams. More homes keep the cores busy with them, and let one take over from another.
		const homeBytes, mostHomes = 32 << 20, 8
		shape.Homes, shape.Margins = c.cores*min(size/(c.cores*homeBytes)+2, mostHomes), 4
	}
	const ownCache = 512 << 10 // bytes that a core's level-2 cache holds, on most processors
	shape.Tiles = size/shape.Homes/min(max(tileBytes(c.device)/max(c.cores, 4), 1), ownCache) + 1
	for _, l := range c.copies {
		l.pieces[0].alone = true
	}
	for at := 0; at < len(c.links); {
		even := c.links[at:]
		if n := slices.IndexFunc(even, (*run).isUneven); n >= 0 {
			even = even[:n]
		}
		g := group{n: 1}
		if rounds, n := tiling.Plan(asLoops(even), shape); n > 1 {
			g = group{n, c.tasksOf(rounds, at)}
		}
		groups, at = append(groups, g), at+g.n
	}
	return groups
}

// isUneven reports whether equal shares of a link's iterations would not be equal shares of its work, as in a triangular nest.
func (r *run) isUneven() bool {
	cost := func(first int64) float64 {
		return float64(longCost(r.Cost, &plan.Inputs{Params: r.values, First: r.first + first, Count: r.trips / 2, Units: 1}))
	}
	a, b := cost(0), cost(r.trips/2)
	return max(a, b) > 1.25*min(a, b)
}

// tasksOf completes rounds whose loops are the links from first on.
func (c *chain) tasksOf(rounds []tiling.Round, first int) [][][]task {
	out := make([][][]task, len(rounds))
	for i, round := range rounds {
		for _, list := range round {
			tasks := make([]task, len(list))
			for n, t := range list {
				l := c.links[first+t.Loop]
				p := &l.pieces[0]
				l.cover(t.From, t.To)
				tasks[n] = task{l.host.call.entries[0], p.number(p.variant.Steps[0].Tiles), slices.Clone(l.packArguments()), span{Hi: int64(len(l.values))}.Shift(l.host.call.paramsAt)}
			}
			out[i] = append(out[i], tasks)
		}
	}
	return out
}
