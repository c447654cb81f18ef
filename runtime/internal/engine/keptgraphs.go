package engine

import (
	"cmp"
	"hash/maphash"
	"slices"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/nugo-gpu/nugo/runtime/internal/coherence"
)

// A promise is what one call of nu.Keep says about objects and maps.
type promise struct {
	pos     string
	objects []coherence.Part // which this keeps alive, so that no others can take their addresses
	memory  layout
	maps    map[unsafe.Pointer]*keptMap // by their words
	ended   atomic.Bool
	copies  sync.Map // has the latest *graphCopy that rests on it, by *component
}

// A keptMap has the table of a map, once a loop has needed it.
type keptMap struct {
	once   sync.Once
	table  builtMap
	digest uint64
}

var (
	promises  atomic.Pointer[[]*promise]
	promising sync.Mutex
)

func allPromises() []*promise { return *cmp.Or(promises.Load(), new([]*promise)) }

func (p *promise) begin() {
	slices.SortFunc(p.objects, func(a, b coherence.Part) int { return cmp.Compare(uintptr(a.Home), uintptr(b.Home)) })
	for _, o := range p.objects {
		if o.Size > 0 {
			p.memory.add(o.Home, o.Size)
		}
	}
	promising.Lock()
	defer promising.Unlock()
	promises.Store(new(append(slices.Clip(allPromises()), p)))
}

func (p *promise) end() {
	promising.Lock()
	defer promising.Unlock()
	p.ended.Store(true)
	p.copies.Clear()
	promises.Store(new(slices.DeleteFunc(slices.Clone(allPromises()), func(other *promise) bool { return other == p })))
}

func (p *promise) covers(object coherence.Part) bool {
	at := addressesOf(object)
	i := p.memory.after(at.Lo)
	return i < len(p.memory) && addressesOf(p.memory[i]).Meet(at) == at
}

// A trust says which objects of a graphCopy must be compared, as long as some promises last.
type trust struct {
	among    *[]*promise // all that there were
	promises []*promise
	loose    []coherence.Part
	written  atomic.Bool // a marked loop may have changed an object
}

func (t *trust) lasts() bool {
	return t != nil && !slices.ContainsFunc(t.promises, func(p *promise) bool { return p.ended.Load() })
}

func (t *trust) holds() bool { return t.lasts() && !t.written.Load() }

// entrust finds the promises that cover a copy's objects, which are current.
func (g *graphCopy) entrust(c *component) {
	t := &trust{among: promises.Load()}
	if old := g.trust.Load(); t.among == nil || old.lasts() && (old.promises != nil || old.among == t.among) {
		return
	}
	for _, o := range g.objects {
		if i := slices.IndexFunc(*t.among, func(p *promise) bool { return p.covers(o) }); i < 0 {
			t.loose = append(t.loose, o)
		} else if p := (*t.among)[i]; !slices.Contains(t.promises, p) {
			t.promises = append(t.promises, p)
			p.copies.Store(c, g)
		}
	}
	g.trust.Store(t)
}

// unkeep ends the keeping of memory that a marked loop is about to write.
func unkeep(addresses span) {
	coherence.Unkeep(addresses)
	for _, p := range allPromises() {
		for _, held := range p.copies.Range {
			g := held.(*graphCopy)
			if i, t := g.parts.after(addresses.Lo), g.trust.Load(); t != nil && i < len(g.parts) && addressesOf(g.parts[i]).Overlaps(addresses) {
				t.written.Store(true)
			}
		}
	}
}

// tableOf returns the table for the map at p, which may be nil.
func (r *run) tableOf(t *mapTable, at unsafe.Pointer) builtMap {
	for _, p := range allPromises() {
		if at == nil || p.maps[*(*unsafe.Pointer)(at)] == nil {
			continue
		}
		m := p.maps[*(*unsafe.Pointer)(at)]
		word := *(*unsafe.Pointer)(at) // at may be on the caller's stack
		m.once.Do(func() {
			if m.table = t.build(unsafe.Pointer(&word)); r.config.Check {
				m.digest = t.digest(m.table)
			}
		})
		if r.config.Check && m.digest != t.digest(t.build(at)) {
			r.reach.broken = cmp.Or(r.reach.broken, brokenPromise("a map", p.pos))
		}
		return m.table
	}
	r.reach.looseMaps = true
	return t.build(at)
}

var digestSeed = maphash.MakeSeed()

// digest does not depend on the order of a table's slots.
func (t *mapTable) digest(m builtMap) (sum uint64) {
	size := int64(t.slot.Size())
	for i := range int64(m.slots.len) {
		sum += maphash.Bytes(digestSeed, bytesAt(unsafe.Add(m.slots.data, i*size), size))
	}
	return sum
}

// verifyPromises is NU_CHECK's test of the kept objects and maps that the loop has used.
func (r *run) verifyPromises() error {
	for _, p := range allPromises() {
		for _, c := range r.more.components {
			held, _ := p.copies.Load(c)
			if g, _ := held.(*graphCopy); g != nil && g.trust.Load().holds() &&
				slices.ContainsFunc(g.objects, func(o coherence.Part) bool { return p.covers(o) && g.hasChanged(o) }) {
				first := slices.IndexFunc(r.more.classes, func(k class) bool { return k.component == c })
				return brokenPromise("what "+r.more.classes[first].Name+" leads to", p.pos)
			}
		}
	}
	return r.reach.broken
}
