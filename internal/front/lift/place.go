package lift

import (
	"fmt"
	"go/types"

	"github.com/nugo-gpu/nugo/internal/ir"
)

// A place is where a value is: in IR variables, on the host, or in memory.
type place struct {
	t           types.Type
	held        *value // its parts are mutable variables if the place is ever assigned
	host        *hostRef
	tag, offset *ir.Expr
	site        *ir.Site
	via         string // how it was reached in memory; see anyWay
	broken      bool   // its declaration was refused
}

func holding(v value) place { return place{t: v.t, held: &v} }

func (p place) advanced(t types.Type, via string, bytes *ir.Expr) place {
	return place{t: t, tag: p.tag, offset: ir.Plus(p.offset, bytes), site: p.site, via: via}
}

func (p place) field(i int) place {
	f := fieldsOf(p.t).Field(i)
	switch {
	case p.held != nil:
		return place{t: f.Type(), held: &p.held.fields[i], site: p.site}
	case p.host != nil && p.host.raw():
		return place{t: f.Type(), host: p.host.step(fmt.Sprintf("%+d", offsetOf(p.t, i)), "."+f.Name()), site: p.site}
	case p.host != nil:
		return place{t: f.Type(), host: p.host.step(f.Name(), "."+f.Name()), site: p.site}
	}
	return p.advanced(f.Type(), f.Name(), ir.Long(offsetOf(p.t, i)))
}

// element returns an element of the array at p, which is in memory.
func (p place) element(i *ir.Expr) place {
	elem := elemOf(p.t)
	return p.advanced(elem, asElement, ir.Times(i, ir.Long(sizeOf(elem))))
}

// memory returns the place that a pointer, slice, string or array value refers to, as a t.
func (v value) memory(t types.Type, site *ir.Site) place {
	return place{t: t, tag: v.tag(), offset: v.offset(), site: site}
}

// element returns an element of a slice or string, unchecked.
func (v value) element(i *ir.Expr, site *ir.Site) place { return v.memory(v.t, site).element(i) }

// newMem gives m a tag.
func (l *lifter) newMem(m *ir.Mem, t types.Type) place {
	l.Func.Tags, l.memTypes[m], l.tags[m] = append(l.Func.Tags, m), t, len(l.Func.Tags)+1
	return place{t: t, tag: ir.Int(ir.Tag, int64(len(l.Func.Tags))), offset: ir.Long(0)}
}

func (l *lifter) tagOf(m *ir.Mem) *ir.Expr {
	return ir.Int(ir.Tag, int64(l.tags[m]))
}

// memOf returns the memory that a tag names, if that is known.
func (l *lifter) memOf(tag *ir.Expr) *ir.Mem {
	if n, ok := tag.Int(); ok && n > 0 {
		return l.Func.Tags[n-1]
	}
	return nil
}

// isPrivate reports whether a tag is known to name the iteration's own memory.
func (l *lifter) isPrivate(tag *ir.Expr) bool {
	m := l.memOf(tag)
	return m != nil && m.Space == ir.Private
}

// allocate returns private memory for a t, not yet initialised.
func (l *lifter) allocate(name string, t types.Type) place {
	if len(l.recursions) > 0 || l.arenas[l.current] {
		return l.reserve(name, t, ir.Long(1))
	}
	m := &ir.Mem{Name: name, Size: sizeOf(t)}
	*l.allocs = append(*l.allocs, &ir.Stmt{Do: ir.Alloc, Mem: m, Site: l.site(l.current, name)})
	return l.newMem(m, t)
}

// addressable returns p as a place in memory. p is not a variable held in IR variables, unless it is an array.
func (l *lifter) addressable(p place) place {
	switch {
	case p.held != nil:
		return p.held.memory(p.t, p.site)
	case p.host != nil:
		m := l.hostMemory(p.host, p.t)
		m.site = p.site
		return m
	}
	return p
}

// variable returns a place for a new variable, with a value or zero.
func (l *lifter) variable(name string, t types.Type, init *value, changes, addressed bool) place {
	if addressed || changes && holdsArray(t) {
		p := l.allocate(name, t)
		if init == nil {
			l.clear(p)
		} else {
			l.store(p, *init)
		}
		return p
	}
	if init == nil {
		zero := l.zero(t)
		init = &zero
	}
	if !changes {
		return holding(l.pin(name, *init))
	}
	return holding(l.dynamic(*init).mapParts(func(e *ir.Expr) *ir.Expr { return l.Decl(name, e).Ref() }))
}

// declare brings a Go variable into scope.
func (l *lifter) declare(v *types.Var, init *value) {
	if v == nil || v.Name() == "_" || v.Name() == "" {
		return
	}
	t, facts := l.concrete(v.Type()), l.frame.pkg.Facts()
	if init != nil && init.broken {
		l.frame.vars[v] = place{broken: true}
		return
	} else if init != nil {
		converted := l.as(*init, t)
		init = &converted
	}
	l.frame.vars[v] = l.variable(v.Name(), t, init, len(facts.Writes[v]) > 0 || v.Kind() == types.ResultVar, facts.Addressed[v])
}

// addressOf returns a pointer to p.
func (l *lifter) addressOf(p place) value {
	t := types.NewPointer(p.t)
	if p.host != nil {
		return value{t: t, host: p.host, parts: []*ir.Expr{ir.Truth(false)}}
	}
	if p.held != nil { // every variable of the user's whose address is taken is in memory
		l.fail(l.current, "this takes the address of a table of another package", "call it outside the loop")
	}
	return value{t: t, parts: []*ir.Expr{p.tag, p.offset}}
}

// deref returns what a pointer points to.
func (l *lifter) deref(v value, site *ir.Site) place {
	l.require(ir.Negate(v.isNil()), site, nilDereference)
	if v.host != nil {
		return place{t: elemOf(v.t), host: v.host, site: site}
	}
	p := v.memory(elemOf(v.t), site)
	if sure := l.unlessNil[p.tag.Var]; sure != nil {
		p.tag = sure
	}
	return p
}
