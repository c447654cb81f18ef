package tracetool

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/nugo-gpu/nugo/runtime/tracefile"
)

// An array is what the trace says of one. Plain memory is a new array each time
// it goes to the device; all that are the same memory share one of these.
type array struct {
	name   string // unlike any other's
	family string // its owner's name for it, which others may have too
	owner  string // the position at which that name is declared, if the source is at hand
	plain  bool
	kept   bool

	used    string   // the first name that a loop had for it
	callers []string // when it came to be
}

// label names the array's family for a sentence.
func (a *array) label() string {
	if a.owner == "" {
		return a.family
	}
	return fmt.Sprintf("%s (%s)", a.family, short(a.owner))
}

// nameArrays calls each array as its owner does, and numbers those that would be confused.
func (r *run) nameArrays() {
	type origin struct{ used, callers string }
	known, uses := map[origin]variable{}, map[string]int{}
	for _, a := range r.findArrays() {
		o := origin{a.used, strings.Join(a.callers, "\n")}
		v, ok := known[o]
		if !ok {
			v = r.sources.owner(a.used, a.callers)
			known[o] = v
		}
		a.family, a.owner = cmp.Or(v.name, "array"), v.pos
		a.name = a.family
		if uses[a.name]++; uses[a.name] > 1 {
			a.name = fmt.Sprint(a.name, "#", uses[a.name])
		}
	}
}

// findArrays fills in r.arrays, and returns them in order of appearance.
func (r *run) findArrays() (all []*array) {
	type memory struct {
		addr  uint64
		bytes int64
	}
	plain := map[memory]*array{}
	mention := func(id int64, name string) {
		if id != 0 && r.arrays[id] == nil {
			r.arrays[id] = new(array)
			all = append(all, r.arrays[id])
		}
		if a := r.arrays[id]; a != nil && a.used == "" {
			a.used = name
		}
	}
	for _, e := range r.events[1:] {
		m := memory{e.Addr, e.Bytes}
		if a := plain[m]; e.Kind == tracefile.Declare && a != nil {
			r.arrays[e.Array], a.kept = a, a.kept || e.Kept
			continue
		}
		mention(e.Array, e.Name)
		if a := r.arrays[e.Array]; e.Kind == tracefile.Declare && a != nil {
			a.callers, a.kept, a.plain = e.Callers, e.Kept, e.Class == tracefile.Plain
			if a.callers == nil { // The first release recorded only the nearest.
				a.callers = []string{e.Pos}
			}
			if a.plain && e.Addr != 0 {
				plain[m] = a
			}
		}
		for _, u := range e.Uses {
			mention(u.Array, u.Name)
		}
	}
	return all
}

// subject returns the name of what e is about.
func (r *run) subject(e *event) string {
	if a := r.arrays[e.Array]; a != nil && e.Kind != tracefile.Header {
		return a.name
	}
	name := e.Name
	if len(e.Fused) > 0 {
		name += fmt.Sprint(", ", 1+len(e.Fused), " loops fused")
	}
	if e.Steps > 1 {
		name += fmt.Sprint(", ", e.Steps, " steps")
	}
	return name
}

// token is like subject, for the net, where kept data is a colour of its own.
func (r *run) token(e *event) string {
	if e.Kept {
		return "kept " + r.subject(e)
	}
	return r.subject(e)
}

// family is like subject, for adding up over arrays that the program treats alike.
func (r *run) family(e *event) string {
	if a := r.arrays[e.Array]; a != nil {
		return a.family
	}
	return e.Name
}

// title says what an event did, in a few words.
func (r *run) title(e *event) string {
	verb := e.verb()
	switch e.Kind {
	case tracefile.Header:
		verb = "start of"
	case tracefile.Declare:
		verb = "declare"
	case tracefile.Host:
		verb = "host loop in"
	case tracefile.Driver:
		verb = "load the driver"
	}
	return strings.TrimSpace(verb + " " + r.token(e))
}
