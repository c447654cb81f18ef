package lift

import (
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
	broken      bool // its declaration was refused
}

func holding(v value) place { return place{t: v.t, held: &v} }

func (p place) advanced(t types.Type, bytes *ir.Expr) place {
	return place{t: t, tag: p.tag, offset: ir.Plus(p.offset, bytes), site: p.site}
}

func (p place) field(i int) place {
	f := fieldsOf(p.t).Field(i)
	switch {
	case p.held != nil:
		return place{t: f.Type(), held: &p.held.fields[i], site: p.site}
	case p.host != nil:
		return place{t: f.Type(), host: p.host.step(f.Name(), "."+f.Name()), site: p.site}
	}
	return p.advanced(f.Type(), ir.Long(offsetOf(p.t, i)))
}

// element returns an element of the array at p, which is in memory.
func (p place) element(i *ir.Expr) place {
	elem := elemOf(p.t)
	return p.advanced(elem, ir.Times(i, ir.Long(sizeOf(elem))))
}

// memory returns the place that a pointer, slice, string or array value refers to, as a t.
func (v value) memory(t types.Type, site *ir.Site) place {
	return place{t: t, tag: v.tag(), offset: v.offset(), site: site}
}

// element returns an element of a slice or string, unchecked.
func (v value) element(i *ir.Expr, site *ir.Site) place { return v.memory(v.t, site).element(i) }

// newMem gives m a tag.
func (l *lifter) newMem(m *ir.Mem, t types.Type) place {
	l.Func.Tags = append(l.Func.Tags, m)
	return place{t: t, tag: ir.Int(ir.Tag, int64(len(l.Func.Tags))), offset: ir.Long(0)}
}

// memOf returns the memory that a tag names, if that is known.
func (l *lifter) memOf(tag *ir.Expr) *ir.Mem {
	if n, ok := tag.Int(); ok && n > 0 {
		return l.Func.Tags[n-1]
	}
	return nil
}

// allocate returns private memory for a t, not yet initialised.
func (l *lifter) allocate(name string, t types.Type) place {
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
	if init != nil {
		converted := l.as(*init, t)
		init = &converted
	}
	l.frame.vars[v] = l.variable(v.Name(), t, init, len(facts.Writes[v]) > 0 || v.Kind() == types.ResultVar, facts.Addressed[v])
}

func (l *lifter) access(do ir.Do, p place, at int64) *ir.Stmt {
	if m := l.memOf(p.tag); m != nil && m.NoAccess != nil && p.site != nil {
		l.fail(p.site.Pos, m.NoAccess.Cause, m.NoAccess.Remedy)
	}
	if p.site == nil {
		p.site = l.site(l.current, "")
	}
	s := &ir.Stmt{Do: do, Tag: p.tag, Args: []*ir.Expr{ir.Plus(p.offset, ir.Long(at))}, Site: p.site}
	l.Add(s)
	return s
}

func (l *lifter) read(p place, at int64, k ir.Kind) *ir.Expr {
	name := "t"
	if m := l.memOf(p.tag); m != nil {
		if name = m.Name; k == ir.Tag && m.Rows != nil {
			return l.tags[m.Rows]
		}
	}
	s := l.access(ir.Load, p, at)
	s.Var = ir.NewVar(name, ir.Scalar(k))
	return s.Var.Ref()
}

func (l *lifter) write(p place, at int64, e *ir.Expr) {
	s := l.access(ir.Store, p, at)
	s.Args = append(s.Args, e)
}

// load returns the value that is at p now.
func (l *lifter) load(p place) value {
	switch {
	case p.held != nil:
		return p.held.mapParts(func(e *ir.Expr) *ir.Expr {
			if e.Op == ir.Ref {
				return l.Let(e.Var.Name, e)
			}
			return e
		})
	case p.host != nil:
		return l.loadHost(p, true)
	}
	v := value{t: p.t}
	switch shapeOf(p.t) {
	case scalarShape:
		return scalar(p.t, l.read(p, 0, kindOf(p.t)))
	case complexShape:
		k := kindOf(p.t)
		v.parts = []*ir.Expr{l.read(p, 0, k), l.read(p, k.Size(), k)}
	case pointerShape:
		v.parts = []*ir.Expr{l.read(p, 0, ir.Tag), l.read(p, 0, ir.I64)}
	case sliceShape, stringShape:
		v.parts = []*ir.Expr{l.read(p, 0, ir.Tag), l.read(p, 0, ir.I64), l.read(p, 8, ir.I64)}
		capacity := l.read(p, 16, ir.I64)
		v.parts = append(v.parts, ir.Binary(ir.Max, capacity, ir.Long(0)), ir.Binary(ir.Lt, capacity, ir.Long(0)))
	case arrayShape:
		if l.memOf(p.tag) != l.pool || l.pool == nil {
			copied := l.allocate("copy", p.t)
			l.copyArray(copied, p)
			p = copied
		}
		v.parts = []*ir.Expr{p.tag, p.offset}
	case structShape:
		return eachField(p.t, func(i int, _ *types.Var) value { return l.load(p.field(i)) })
	}
	return v
}

// store assigns v to p.
func (l *lifter) store(p place, v value) {
	if p.host != nil {
		if shapeOf(p.t) != arrayShape {
			l.refuseWrite(p)
		}
		p = l.addressable(p)
	}
	v = l.dynamic(l.as(v, p.t))
	switch shape := shapeOf(p.t); {
	case shape == structShape:
		for i, f := range v.fields {
			l.store(p.field(i), f)
		}
	case p.held != nil:
		for i, e := range v.parts {
			l.Assign(p.held.parts[i].Var, e)
		}
	case shape == scalarShape, shape == complexShape:
		for i, e := range v.parts {
			l.write(p, int64(i)*e.Type.Size(), e)
		}
	case shape == arrayShape:
		l.copyArray(p, v.memory(p.t, nil))
	case shape != opaqueShape:
		l.write(p, 0, v.tag())
		l.write(p, 0, v.offset())
		if shape != pointerShape {
			l.write(p, 8, v.length())
			l.write(p, 16, ir.Choose(v.isNil(), ir.Long(-1), v.capacity()))
		}
	}
}

// repeat runs body for each index below n: in a loop, unless they are few.
func (l *lifter) repeat(n *ir.Expr, body func(i *ir.Expr)) {
	if count, ok := n.Int(); ok && count <= 8 {
		for i := range count {
			body(ir.Long(i))
		}
		return
	}
	i := ir.NewVar("e", ir.Scalar(ir.I64))
	l.Add(&ir.Stmt{Do: ir.For, Var: i, Args: []*ir.Expr{ir.Long(0), n}, Body: l.scope(func() { body(i.Ref()) })})
}

// move copies a value between places in memory that are the same or apart.
func (l *lifter) move(dst, src place) {
	if shapeOf(dst.t) == arrayShape {
		l.copyArray(dst, src)
	} else {
		l.store(dst, l.load(src))
	}
}

func (l *lifter) copyArray(dst, src place) {
	l.repeat(ir.Long(lengthOf(dst.t)), func(i *ir.Expr) { l.move(dst.element(i), src.element(i)) })
}

// clear zeroes a place in memory.
func (l *lifter) clear(p place) {
	switch shapeOf(p.t) {
	case arrayShape:
		l.repeat(ir.Long(lengthOf(p.t)), func(i *ir.Expr) { l.clear(p.element(i)) })
	case structShape:
		for i := range fieldsOf(p.t).NumFields() {
			l.clear(p.field(i))
		}
	default:
		l.store(p, l.zero(p.t))
	}
}

// addressOf returns a pointer to p.
func (l *lifter) addressOf(p place) value {
	t := types.NewPointer(p.t)
	if p.host != nil {
		return value{t: t, host: p.host, parts: []*ir.Expr{ir.Truth(false)}}
	}
	if p.held != nil {
		panic("lift: the address of a variable that is not in memory")
	}
	return value{t: t, parts: []*ir.Expr{p.tag, p.offset}}
}

// deref returns what a pointer points to.
func (l *lifter) deref(v value, site *ir.Site) place {
	l.require(ir.Negate(v.isNil()), site, "invalid memory address or nil pointer dereference")
	if v.host != nil {
		return place{t: elemOf(v.t), host: v.host, site: site}
	}
	return v.memory(elemOf(v.t), site)
}
