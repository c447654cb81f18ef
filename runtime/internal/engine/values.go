package engine

import (
	"reflect"
	"slices"
	"strconv"
	"sync/atomic"
	"unsafe"

	"github.com/nugo-gpu/nugo/internal/plan"
)

// values is an instance's plan.Values, ready for use.
type values struct {
	*plan.Values
	globals []any
	guards  []guard
	// outgrown says that the next instance, which has more room, has taken over.
	outgrown, told atomic.Bool

	classes []class // the first is no class
	entries []entry
	refs    []int // the params that are places in the graph
	cases   []int // the param for each case, or -1
	// directories has, for each class that is one, the params for its place and its mask.
	directories map[int]*[2]int
	components  []*component
	made        []madeRows
}

// A class is a plan.Class, with what follows from the plan's operands.
type class struct {
	plan.Class
	operand   int // or -1
	component *component
	// wanted says that a copy of the graph must hold it; sought, that each launch must find it, to test it or what it leads to.
	wanted, sought bool
	// listed says that its objects may meet those of a class, or rows. others are the remaining operands that they may meet.
	listed bool
	others []int
	// unique says that it leads to what is written, so each object may be reached only once.
	unique, cyclic, toCapacity bool
}

// An entry is a plan.Entry, as offsets.
type entry struct {
	*plan.Entry
	path
	table   *mapTable
	content reflect.Type // of its objects, if that is known
}

// A reach is what one launch's variables say about its graph.
type reach struct {
	starts []object
	refs   []uint64 // addresses, for values.refs
	maps   map[unsafe.Pointer]builtMap
	// directories has the values of their params, and listed keeps what those point to from the collector.
	directories map[int]uint64
	listed      [][]builtMap
	looseMaps   bool  // some map is not under nu.Keep
	broken      error // under NU_CHECK, a map that is has changed
	made        []madeTable
}

func (v *values) start(p *plan.Plan, globals []any) {
	if v.Values, v.globals = &p.Values, globals; len(v.Guards) > 0 {
		v.guards = make([]guard, len(v.Guards))
	}
}

func (v *values) resolve(r *resolver, p *plan.Plan) error {
	r.values = v
	if err := v.resolveMade(r); err != nil || len(v.Classes) == 0 {
		return err
	}
	v.cases = slices.Repeat([]int{-1}, len(v.Cases)+1)
	for i, param := range p.Params {
		switch param.Part {
		case plan.Ref, plan.Elements, plan.Slots:
			v.refs = append(v.refs, i)
		case plan.CaseWord:
			n, _ := strconv.Atoi(param.Path.Steps[0])
			v.cases[n] = i
		case plan.Directory, plan.DirectoryMask:
			n, _ := strconv.Atoi(param.Path.Steps[0])
			v.directory(v.Directories[n])[map[plan.Part]int{plan.DirectoryMask: 1}[param.Part]] = i
		}
	}
	v.describeClasses(p.Operands)
	v.findComponents(p.Params)
	for i := range v.Entries {
		e := entry{Entry: &v.Entries[i]}
		if !v.classes[e.To].wanted {
			continue
		}
		c, size := r.follow(e.Name, e.Path), v.classes[e.To].Size
		switch e.Kind {
		case plan.ToObject:
			c.expect(int64(c.typ.Size()) == size, "of the size it had")
		case plan.ToSlice:
			c.expect(c.typ.Kind() == reflect.Slice && int64(c.typ.Elem().Size()) == size, "the slice it was")
		case plan.ToString:
			c.expect(c.typ.Kind() == reflect.String, "a string")
		default:
			if c.typ.Kind() == reflect.Map {
				e.table = newMapTable(c.typ)
			}
			c.expect(e.table != nil && int64(e.table.slot.Size()) == size, "the map it was")
		}
		if c.err != nil {
			return stale("%s: %w", e.Name, c.err)
		}
		if e.path = c.path; !c.raw {
			e.content = c.typ
		}
		if e.table != nil {
			e.content = e.table.slot
		} else if e.Kind == plan.ToSlice && !c.raw {
			e.content = c.typ.Elem()
		}
		v.entries = append(v.entries, e)
	}
	return nil
}

func (v *values) describeClasses(operands []plan.Operand) {
	v.classes = []class{{operand: -1}}
	for _, c := range v.Classes {
		v.classes = append(v.classes, class{Class: c, operand: -1, wanted: c.Compared})
	}
	for k, o := range operands {
		if c := &v.classes[o.Class]; o.Class > 0 {
			c.operand, c.wanted, c.toCapacity = k, true, o.Cap
			c.unique, c.listed = c.Written, c.Written
		}
	}
	for k, o := range operands {
		for _, n := range o.Meets {
			if c := &v.classes[n]; c.operand >= 0 && o.Kind == plan.Rows {
				c.listed, v.classes[o.Class].listed = true, o.Class > 0
			} else if c.operand >= 0 {
				c.others = append(c.others, k)
			}
		}
	}
	// Kernels take it for granted that an interface holds one of its arms, even if they then read nothing of it.
	for i := range v.classes {
		c := &v.classes[i]
		c.sought = c.listed || v.directories[i] != nil || c.others != nil || slices.ContainsFunc(c.Links, isDynamic)
		c.wanted = c.wanted || c.sought
	}
	for i := range v.classes {
		c := &v.classes[i]
		for n := range v.beyond(i, map[int]bool{}) {
			later := &v.classes[n]
			c.wanted, c.sought, c.unique, c.cyclic = c.wanted || later.wanted, c.sought || later.sought, c.unique || later.unique, c.cyclic || n == i
		}
	}
	for i := range v.classes {
		c := &v.classes[i]
		c.Links = slices.DeleteFunc(slices.Clone(c.Links), func(l plan.Link) bool { return !isDynamic(l) && !v.classes[l.To].wanted })
	}
}

func isDynamic(l plan.Link) bool {
	return l.Kind == plan.ToInterface || l.Kind == plan.ToAny || l.Kind == plan.ToFunc
}

// beyond adds the classes that one leads to.
func (v *values) beyond(from int, found map[int]bool) map[int]bool {
	for _, l := range v.classes[from].Links {
		for _, a := range append([]plan.Arm{{To: l.To}}, l.Arms...) {
			if a.To > 0 && !found[a.To] {
				found[a.To] = true
				v.beyond(a.To, found)
			}
		}
	}
	return found
}

func (v *values) isOutgrown() bool { return v.outgrown.Load() }

// bindValues makes the rows that the loop would, and finds where its graph starts.
func (r *run) bindValues(roots []Root) error {
	v := &r.more
	if len(v.Classes) == 0 && len(v.made) == 0 {
		return nil
	}
	if r.reach = (reach{}); v.directories != nil {
		r.reach.maps = map[unsafe.Pointer]builtMap{}
	}
	if err := r.makeRows(roots); err != nil {
		return err
	}
	for _, i := range v.refs {
		r.reach.refs = append(r.reach.refs, r.params[i].word(r.params[i].find(roots)))
	}
	for i := range v.entries {
		e := &v.entries[i]
		at := e.find(roots)
		o := object{class: int32(e.To)}
		switch {
		case e.table != nil:
			m := r.tableOf(e.table, at)
			o.at, o.count = m.slots.data, int64(m.slots.len)
			for k, n := range v.refs {
				if p := &r.Params[n]; p.Part == plan.Slots && samePath(p.Path, e.Path) {
					r.reach.refs[k] = uint64(addressOf(o.at))
				}
			}
		case at == nil:
		case e.Kind == plan.ToObject:
			o.at, o.count = at, 1
		default:
			o = v.target(at, e.Kind, e.To)
		}
		r.reach.starts = append(r.reach.starts, o)
	}
	if !r.hasTables { // no operand is a class, so findObjects will not be called
		defer r.tables.graph.reset()
		r.tables.graph.wary = false
		if r.walk(r.reach.starts, nil); r.tables.graph.why != "" {
			return r.tell(r.tables.graph.why)
		}
	}
	return r.distinctMade(roots)
}

// target returns what the pointer, slice or string at p leads to.
func (v *values) target(p unsafe.Pointer, kind plan.LinkKind, class int) object {
	o := object{at: *(*unsafe.Pointer)(p), count: 1, class: int32(class)}
	if kind == plan.ToSlice && v.classes[class].toCapacity {
		o.count = int64((*sliceHeader)(p).cap)
	} else if kind == plan.ToSlice || kind == plan.ToString {
		o.count = *(*int64)(unsafe.Add(p, wordSize))
	}
	return o
}
