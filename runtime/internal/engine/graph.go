package engine

import (
	"cmp"
	"math/bits"
	"reflect"
	"slices"
	"unsafe"

	"github.com/nugo-gpu/nugo/internal/plan"
)

// Goroutines and a CPU device follow Go's pointers where they are. A launch then walks only as much of its graph as it
// must: to see that what it writes is reached in one way alone, and what its interfaces and function values hold.
// Any other device gets a copy (layout.go).

// An object is one that a pointer leads to, or the elements of a slice.
type object struct {
	at    unsafe.Pointer
	count int64
	class int32
}

// A graph is the state of a walk.
type graph struct {
	found, pending, spare []object
	seen                  map[object]struct{}
	words                 []unsafe.Pointer // for each case
	// If there are directories, these have for each class the type of its objects, and for each directory its maps.
	types  []reflect.Type
	tables []*mapTable
	listed [][]builtMap
	// whole says that the walk is for a copy, and lists everything; wary, that a reduction's variable might be in any object.
	whole, wary bool
	why         string // the first reason for the original loop to run
}

func (g *graph) reset() {
	clear(g.found)
	clear(g.spare)
	g.spare = g.spare[:0]
	clear(g.pending[:cap(g.pending)])
	clear(g.seen)
	g.types, g.tables, g.listed = nil, nil, nil
	g.found, g.pending, g.why = g.found[:0], g.pending[:0], ""
}

func (r *run) addresses(o object) span {
	return span{Hi: o.count * r.more.classes[o.class].Size}.Shift(addressOf(o.at))
}

// findObjects walks the graph, and refuses a launch whose objects are not as the kernels take them to be.
func (r *run) findObjects() error {
	v, g := &r.more, &r.tables.graph
	if len(v.Classes) == 0 {
		return nil
	}
	g.wary = slices.ContainsFunc(r.watched, func(w variable) bool { return w.isResult && w.param.Meets != nil })
	if r.reach.directories = r.walk(r.reach.starts, nil); g.why == "" {
		r.findMeetings()
	}
	r.reach.listed = g.listed
	if g.why != "" {
		return r.tell(g.why)
	}
	for n, i := range v.cases {
		if i >= 0 {
			r.values[i] = max(uint64(addressOf(g.words[n])), 1) // a case that does not occur must not pass for nil
		}
	}
	for k, i := range v.refs {
		r.values[i] = r.reach.refs[k]
	}
	for i, word := range r.reach.directories {
		r.values[i] = word
	}
	if r.config.Check {
		return r.verifyPromises()
	}
	return nil
}

// walk goes through all of a component, to copy it, or if that is nil as much of the graph as a launch must see.
// It returns the values of the params for directories.
func (r *run) walk(starts []object, whole *component) map[int]uint64 {
	v, g := &r.more, &r.tables.graph
	g.reset()
	g.whole, g.words = whole != nil, resize(g.words, len(v.cases))
	clear(g.words)
	if n := len(v.classes); v.directories != nil {
		g.types, g.tables, g.listed = make([]reflect.Type, n), make([]*mapTable, n), make([][]builtMap, n)
		for _, e := range v.entries {
			g.types[e.To] = cmp.Or(g.types[e.To], e.content)
		}
	}
	for _, o := range starts {
		r.visit(o)
	}
	for len(g.pending) > 0 && g.why == "" {
		o := g.pending[len(g.pending)-1]
		g.pending = g.pending[:len(g.pending)-1]
		c := &v.classes[o.class]
		for i := range c.Links {
			if l := &c.Links[i]; isDynamic(*l) || g.needs(&v.classes[l.To]) {
				r.followLink(o, c, l)
			}
		}
	}
	defer g.sort()
	return r.makeDirectories(whole)
}

// sort puts what was found in the order of addresses. Many objects are sorted by radix, since a launch waits for this.
func (g *graph) sort() {
	const digit, few = 11, 512
	byAddress := func(a, b object) int { return cmp.Compare(uintptr(a.at), uintptr(b.at)) }
	if len(g.found) < few || slices.IsSortedFunc(g.found, byAddress) {
		slices.SortFunc(g.found, byAddress)
		return
	}
	var differing uint64
	for _, o := range g.found {
		differing |= uint64(addressOf(o.at) ^ addressOf(g.found[0].at))
	}
	g.spare = resize(g.spare, len(g.found))
	for differing != 0 {
		shift := bits.TrailingZeros64(differing)
		differing &^= (1<<digit - 1) << shift
		var starts [1 << digit]int
		for _, o := range g.found {
			starts[addressOf(o.at)>>shift&(1<<digit-1)]++
		}
		total := 0
		for d, n := range starts {
			starts[d], total = total, total+n
		}
		for _, o := range g.found {
			start := &starts[addressOf(o.at)>>shift&(1<<digit-1)]
			g.spare[*start] = o
			*start++
		}
		g.found, g.spare = g.spare, g.found
	}
}

func (g *graph) needs(c *class) bool { return c.sought || (g.whole || g.wary) && c.wanted }

func (r *run) followLink(o object, c *class, l *plan.Link) {
	g, dynamic := &r.tables.graph, isDynamic(*l)
	if g.types != nil {
		g.followType(o.class, l)
	}
	for e := range o.count {
		for k := range l.Count {
			p := unsafe.Add(o.at, e*c.Size+l.Offset+k*l.Stride)
			if l.Kind == plan.ToMap {
				r.visitMap(p, o.class, l)
			} else if !dynamic {
				r.visit(r.more.target(p, l.Kind, l.To))
			} else if arm := r.arm(p, l, c); arm == nil {
				continue
			} else if l.Kind == plan.ToFunc {
				r.visit(r.more.target(p, plan.ToObject, l.To))
				r.visit(r.more.target(p, plan.ToObject, arm.To))
			} else {
				if g.types != nil && g.types[arm.To] == nil {
					if g.types[arm.To] = identify(firstWord(p, l.Kind), l.Kind).typ; g.types[arm.To].Kind() == reflect.Pointer {
						g.types[arm.To] = g.types[arm.To].Elem()
					}
				}
				r.visit(r.more.target(unsafe.Add(p, wordSize), plan.ToObject, arm.To))
			}
		}
	}
}

// arm returns the arm for what the interface or function value at p holds, or nil.
func (r *run) arm(p unsafe.Pointer, l *plan.Link, c *class) *plan.Arm {
	g, word := &r.tables.graph, firstWord(p, l.Kind)
	if word == nil || g.why != "" {
		return nil
	}
	for i, a := range l.Arms {
		if g.words[a.Case] == word {
			return &l.Arms[i]
		}
	}
	held := identify(word, l.Kind)
	for i, a := range l.Arms {
		if !held.is(&r.Values.Cases[a.Case-1]) {
			continue
		} else if g.words[a.Case] != nil {
			g.why = c.Name + " holds two copies that the compiler has made of " + held.name
			return nil
		}
		g.words[a.Case] = word
		return &l.Arms[i]
	}
	g.why = held.unforeseen(c.Name)
	return nil
}

func (r *run) visit(o object) {
	g, c := &r.tables.graph, &r.more.classes[o.class]
	if o.at == nil || o.count*c.Size == 0 || !g.needs(c) {
		return
	}
	// To walk a small object again is cheaper than to remember it. What it leads to is then found twice, as it should be.
	if len(c.Links) > 0 && (c.cyclic || o.count > 4) {
		if _, again := g.seen[o]; again {
			if c.unique && !g.whole {
				g.why = cmp.Or(g.why, "it writes what "+c.Name+" leads to, and reaches that in more than one way")
			}
			return
		}
		if g.seen == nil {
			g.seen = map[object]struct{}{}
		}
		g.seen[o] = struct{}{}
	}
	if len(c.Links) > 0 {
		g.pending = append(g.pending, o)
	}
	if c.listed || g.whole {
		g.found = append(g.found, o)
	}
	if g.whole {
		return
	}
	at := r.addresses(o)
	for _, k := range c.others {
		if at.Overlaps(r.ops[k].extent()) {
			g.why = cmp.Or(g.why, c.Name+" overlaps "+r.ops[k].Name+", and it writes one of them")
		}
	}
	for i := 0; (c.Written || g.wary) && i < len(r.watched); i++ {
		if w := &r.watched[i]; (c.Written || w.isResult) && at.Overlaps(w.addresses) && slices.Contains(w.param.Meets, int(o.class)) {
			g.why = cmp.Or(g.why, w.param.Name+" lies in "+c.Name+", and it writes one of them")
		}
	}
}

// findMeetings goes through the listed objects and the rows of tables, in the order of their addresses.
func (r *run) findMeetings() {
	g, rows := &r.tables.graph, r.tables.rows
	if len(g.found) == 0 {
		return
	}
	ends, meets := make([]int64, len(r.ops)), make([][]int, len(r.ops))
	for k := range r.ops {
		for _, n := range r.ops[k].Meets {
			if other := r.more.classes[n].operand; other >= 0 {
				meets[k], meets[other] = append(meets[k], other), append(meets[other], k)
			}
		}
	}
	pass := func(k int, at span) {
		for _, other := range meets[k] {
			if at.Lo < ends[other] && g.why == "" {
				if g.why = r.ops[k].Name + " overlaps " + r.ops[other].Name + ", and it writes one of them"; k == other {
					g.why = "it writes " + r.ops[k].Name + ", and reaches one of them in more than one way"
				}
			}
		}
		ends[k] = max(ends[k], at.Hi)
	}
	for _, o := range g.found {
		for ; len(rows) > 0 && addressOf(rows[0].home) <= addressOf(o.at); rows = rows[1:] {
			pass(int(rows[0].operand), rows[0].addresses())
		}
		pass(r.more.classes[o.class].operand, r.addresses(o))
	}
	for _, w := range rows {
		pass(int(w.operand), w.addresses())
	}
}
