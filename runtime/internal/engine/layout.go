package engine

import (
	"bytes"
	"slices"
	"sort"
	"sync"
	"sync/atomic"
	"unsafe"
	"weak"

	"github.com/nugo-gpu/nugo/internal/plan"
	"github.com/nugo-gpu/nugo/runtime/internal/coherence"
	"github.com/nugo-gpu/nugo/runtime/internal/device"
)

// A device that cannot follow Go's pointers gets a copy of each component of the graph, in which pointers are offsets.
// The copy of one that the loop only reads stays on the device. The next launch uses it again if it starts at
// the same objects, and all objects still have the bytes that were copied. Those under nu.Keep need not be compared.

// A component is classes that lead to one another, or whose pointers are compared.
type component struct {
	refs             []int // indices in values.refs
	written, hasMaps bool

	// last is the latest copy, and lately keeps that alive until the collector has twice found it idle.
	last   atomic.Pointer[weak.Pointer[graphCopy]]
	lately sync.Pool
}

// A graphCopy is the objects of a component, laid out.
type graphCopy struct {
	starts      []object
	objects     []coherence.Part
	parts       layout
	data        []byte
	directories map[int]uint64 // the values of their params

	// These are set if the component is only read.
	original []byte // data, with Go's pointers
	array    *coherence.Array
	trust    atomic.Pointer[trust]
}

// findComponents follows describeClasses.
func (v *values) findComponents(params []plan.Param) {
	for i := range v.classes {
		v.classes[i].component = new(component)
	}
	join := func(a, b int) {
		from, to := v.classes[b].component, v.classes[a].component
		for i := range v.classes {
			if v.classes[i].component == from {
				v.classes[i].component = to
			}
		}
	}
	compared := slices.IndexFunc(v.classes, func(c class) bool { return c.Compared })
	for i := range v.classes {
		for n := range v.beyond(i, map[int]bool{}) {
			join(i, n)
		}
		if v.classes[i].Compared {
			join(compared, i)
		}
	}
	for i, c := range v.classes {
		if c.operand >= 0 && !slices.Contains(v.components, c.component) {
			v.components = append(v.components, c.component)
		}
		c.component.written = c.component.written || c.Written
		c.component.hasMaps = c.component.hasMaps || v.directories[i] != nil
	}
	for _, e := range v.Entries {
		c := v.classes[e.To].component
		c.hasMaps = c.hasMaps || e.Kind == plan.ToMap
		for k, i := range v.refs {
			if p := &params[i]; samePath(p.Path, e.Path) && p.Part == entryParts[e.Kind] {
				c.refs = append(c.refs, k)
			}
		}
	}
	// Pointers may be compared although nothing is read through them.
	if compared >= 0 && !slices.Contains(v.components, v.classes[compared].component) {
		v.components = append(v.components, v.classes[compared].component)
	}
}

var entryParts = map[plan.LinkKind]plan.Part{plan.ToObject: plan.Ref, plan.ToSlice: plan.Elements, plan.ToString: plan.Elements, plan.ToMap: plan.Slots}

func samePath(a, b plan.Path) bool { return a.Root == b.Root && slices.Equal(a.Steps, b.Steps) }

func (v *values) writesObjects() bool {
	return slices.ContainsFunc(v.components, func(c *component) bool { return c.written })
}

// placeObjects gives the classes their memory: all of Go's, or a copy. It can fail only if the scope holds something.
func (r *run) placeObjects(inPlace bool) (err error) {
	for i := 0; err == nil && i < len(r.more.components); i++ {
		if c := r.more.components[i]; !slices.ContainsFunc(r.ops, func(o operand) bool { return o.staged && o.Class > 0 && r.more.classes[o.Class].component == c }) {
			err = r.placeComponent(c, inPlace)
		}
	}
	return err
}

func (r *run) placeComponent(c *component, inPlace bool) (err error) {
	v, g := &r.more, &graphCopy{}
	if !inPlace {
		if g, err = r.copyOf(c); err != nil {
			return err
		}
	}
	for _, k := range c.refs {
		if r.values[v.refs[k]] = r.reach.refs[k]; !inPlace {
			r.values[v.refs[k]] = g.parts.offset(r.reach.refs[k])
		}
	}
	for class, params := range v.directories {
		for _, i := range params {
			if i >= 0 && v.classes[class].component == c {
				if r.values[i] = g.directories[i]; inPlace {
					r.values[i] = r.reach.directories[i]
				}
			}
		}
	}
	for k := range r.ops {
		if o := &r.ops[k]; v.classes[o.Class].component == c {
			if o.base, o.size, o.array, o.scattered = unsafe.Pointer(unsafe.SliceData(g.data)), int64(len(g.data)), g.array, inPlace; inPlace {
				o.base = unsafe.Pointer(&nowhere)
			}
		}
	}
	return nil
}

// copyOf returns a copy of a component as it is now.
func (r *run) copyOf(c *component) (g *graphCopy, err error) {
	starts := slices.DeleteFunc(slices.Clone(r.reach.starts), func(o object) bool { return r.more.classes[o.class].component != c })
	// A map's table says nothing of what the map holds now.
	lasting := !c.written && (!c.hasMaps || !r.reach.looseMaps)
	if last := c.last.Load(); lasting && last != nil {
		if g = last.Value(); g != nil && slices.Equal(g.starts, starts) {
			if same, err := r.isCurrent(g); err != nil {
				return nil, err
			} else if same {
				c.hold(g)
				return g, nil
			}
		}
	}
	if g, err = r.layOutGraph(c, starts); err == nil && lasting {
		c.last.Store(new(weak.Make(g)))
		c.hold(g)
	}
	return g, err
}

// hold keeps a copy, which is current, for later launches.
func (c *component) hold(g *graphCopy) {
	c.lately.Get()
	c.lately.Put(g)
	g.entrust(c)
}

// isCurrent reports whether a copy's objects are as they were.
func (r *run) isCurrent(g *graphCopy) (bool, error) {
	objects := g.objects
	if t := g.trust.Load(); t.holds() {
		objects = t.loose
	}
	if err := r.fetchObjects(objects); err != nil {
		return false, err
	}
	return !slices.ContainsFunc(objects, g.hasChanged), nil
}

func (g *graphCopy) hasChanged(p coherence.Part) bool {
	return !bytes.Equal(bytesAt(p.Home, p.Size), g.original[p.Offset:][:p.Size])
}

func addressesOf(p coherence.Part) span { return span{Hi: p.Size}.Shift(addressOf(p.Home)) }

// fetchObjects lets the host read objects that earlier loops may have written.
func (r *run) fetchObjects(objects []coherence.Part) (err error) {
	if r.scope.IsEmpty() {
		return nil
	}
	device.Mu.Lock()
	defer device.Mu.Unlock()
	for i := 0; err == nil && i < len(objects); i++ {
		if at := addressesOf(objects[i]); r.scope.Overlaps(at) {
			err = r.scope.ReleaseRow(at, coherence.Read, "a loop follows pointers to it")
		}
	}
	return err
}

// A layout is the stretches of Go's memory that a copy holds, in order.
type layout []coherence.Part

// after returns the index of the first stretch that ends beyond an address.
func (l layout) after(address int64) int {
	return sort.Search(len(l), func(i int) bool { return addressesOf(l[i]).Hi > address })
}

// offset returns the place in the copy for an address. One that is not in it stays unlike any that is.
func (l layout) offset(address uint64) uint64 {
	switch i := l.after(int64(address)); {
	case i < len(l) && addressOf(l[i].Home) <= int64(address):
		return address + uint64(l[i].Offset-addressOf(l[i].Home))
	case address == 0:
		return 0
	}
	return address | 1<<56
}

// add extends the layout by memory that starts no earlier than all before it, and returns its place.
func (l *layout) add(home unsafe.Pointer, size int64) coherence.Part {
	at, last := addressOf(home), coherence.Part{Size: 8} // no object is at nil
	if len(*l) > 0 {
		last = (*l)[len(*l)-1]
	}
	if end := last.Offset + last.Size; addressesOf(last).Hi < at {
		*l = append(*l, coherence.Part{Home: home, Offset: end + (at-end)&7})
	}
	s := &(*l)[len(*l)-1]
	s.Size = max(s.Size, at+size-addressOf(s.Home))
	return coherence.Part{Home: home, Size: size, Offset: s.Offset + at - addressOf(s.Home)}
}

func (r *run) layOutGraph(c *component, starts []object) (*graphCopy, error) {
	t, g, size := &r.tables, &graphCopy{starts: starts}, int64(8)
	g.directories = r.walk(starts, c)
	found := t.graph.found
	g.objects = make([]coherence.Part, len(found))
	for n, o := range found {
		g.objects[n] = g.parts.add(o.at, r.addresses(o).Len())
		size = max(size, g.objects[n].Offset+g.objects[n].Size)
	}
	if err := r.fetchObjects(g.objects); err != nil {
		return nil, err
	}
	g.data = coherence.Gathered(g.objects, size) // not by stretch, which may span several of Go's allocations
	if !c.written {
		g.original, g.array = slices.Clone(g.data), new(coherence.Array)
		g.array.Init(unsafe.Pointer(&g.data[0]), size, 0, false)
	}
	for n, o := range found {
		r.relocate(unsafe.Pointer(&g.data[g.objects[n].Offset]), g.parts, o)
	}
	for class, params := range r.more.directories {
		if i := params[0]; i >= 0 && r.more.classes[class].component == c {
			g.directories[i] = g.parts.offset(g.directories[i])
		}
	}
	if c.written {
		before := slices.Clone(g.data)
		for n, o := range found {
			if class := &r.more.classes[o.class]; class.Written && class.operand >= 0 {
				t.gathered = append(t.gathered, segment{row{o.at, g.objects[n].Size, int32(class.operand), int32(n)}, g.objects[n].Offset, before})
			}
		}
	}
	return g, nil
}

// relocate turns the pointers in the copy of an object into offsets.
func (r *run) relocate(copied unsafe.Pointer, parts layout, o object) {
	c := &r.more.classes[o.class]
	for _, l := range c.Links {
		if l.Kind == plan.ToMap { // its word is only a key
			continue
		} else if l.Kind == plan.ToInterface || l.Kind == plan.ToAny {
			l.Offset += int64(wordSize)
		}
		for e := range o.count {
			for k := range l.Count {
				at := e*c.Size + l.Offset + k*l.Stride
				*(*uint64)(unsafe.Add(copied, at)) = parts.offset(*(*uint64)(unsafe.Add(o.at, at)))
			}
		}
	}
}
