package lift

import (
	"go/types"

	"github.com/nugo-gpu/nugo/internal/ir"
	"github.com/nugo-gpu/nugo/internal/ir/analysis"
)

func (l *lifter) access(do ir.Do, p place, at int64) *ir.Stmt {
	return l.accessAs(do, p, at, kindOf(p.t), datum)
}

func (l *lifter) accessAs(do ir.Do, p place, at int64, k ir.Kind, r role) *ir.Stmt {
	if m := l.memOf(p.tag); m != nil && m.NoAccess != nil && p.site != nil {
		l.fail(p.site.Pos, m.NoAccess.Cause, m.NoAccess.Remedy)
	}
	if p.site == nil {
		p.site = l.site(l.current, "")
	}
	if m := l.memOf(p.tag); l.classOf[m] != nil && do == ir.Store && r != datum {
		l.errs = append(l.errs, l.pointerStore(p.site, p.t, m))
		panic(bailout{})
	}
	s := &ir.Stmt{Do: do, Tag: p.tag, Args: []*ir.Expr{ir.Plus(p.offset, ir.Long(at))}, Site: p.site, ID: len(l.uses)}
	l.uses = append(l.uses, use{r, p.via, p.t, k, do != ir.Load, l.inArm})
	l.Add(s)
	return s
}

func (l *lifter) read(p place, at int64, k ir.Kind, r role) *ir.Expr {
	name := "t"
	if m := l.memOf(p.tag); m != nil {
		if name = m.Name; k == ir.Tag && m.Rows != nil {
			return l.tagOf(m.Rows)
		}
		// The targets of an interface are looked for only if it turns out to be used.
		if c := l.classOf[m]; c != nil && r > word && !isDynamic(p.t) && r != mapWord {
			e := l.Let(name, l.foreignWord(c, use{role: r, via: p.via, t: p.t, kind: k}, ir.Plus(p.offset, ir.Long(at))))
			if to := l.linkFrom(c, p.via, p.t); r == pointerTag && to != nil {
				l.unlessNil[e.Var] = l.classTag(to.to)
			}
			return e
		}
	}
	s := l.accessAs(ir.Load, p, at, k, r)
	s.Var = ir.NewVar(name, ir.Scalar(k))
	return s.Var.Ref()
}

func (l *lifter) write(p place, at int64, e *ir.Expr, r role) {
	s := l.accessAs(ir.Store, p, at, e.Type.Kind, r)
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
		return scalar(p.t, l.read(p, 0, kindOf(p.t), datum))
	case complexShape:
		k := kindOf(p.t)
		v.parts = []*ir.Expr{l.read(p, 0, k, datum), l.read(p, k.Size(), k, datum)}
	case pointerShape:
		v.parts = []*ir.Expr{l.read(p, 0, ir.Tag, pointerTag), l.read(p, 0, ir.I64, word)}
	case sliceShape, stringShape:
		v.parts = []*ir.Expr{l.read(p, 0, ir.Tag, sliceTag), l.read(p, 0, ir.I64, word), l.read(p, 8, ir.I64, word)}
		if shapeOf(p.t) == stringShape {
			v.parts = append(v.parts, v.length(), ir.Truth(false))
			break
		}
		capacity := l.read(p, 16, ir.I64, sliceCap)
		v.parts = append(v.parts, ir.Binary(ir.Max, capacity, ir.Long(0)), ir.Binary(ir.Lt, capacity, ir.Long(0)))
	case interfaceShape:
		v.parts = []*ir.Expr{l.read(p, 8, ir.Tag, interfaceTag), l.read(p, 8, ir.I64, word), l.read(p, 0, ir.I64, interfaceID), l.read(p, 0, ir.I64, word)}
	case opaqueShape:
		if isMap(p.t) {
			v.parts = one(l.read(p, 0, ir.I64, mapWord))
		}
	case funcShape:
		both := l.read(p, 0, ir.I64, funcWord)
		v.parts = []*ir.Expr{l.read(p, 0, ir.Tag, funcTag), ir.Binary(ir.And, both, ir.Long(1<<idShift-1)),
			ir.Binary(ir.Shr, both, ir.Long(idShift)), l.read(p, 0, ir.I64, word)}
	case arrayShape:
		if !l.usedInPlace(p) {
			copied := l.allocate("copy", p.t)
			l.copyArray(copied, p)
			p = copied
		}
		v.parts = []*ir.Expr{p.tag, p.offset}
	case structShape:
		l.limitFields(p.t, maxValueFields)
		return eachField(p.t, func(i int, _ *types.Var) value { return l.load(p.field(i)) })
	}
	return v
}

// usedInPlace reports whether the value of the array at p needs no copy. For a large captured
// array that is a guess, and the loop is lifted again if it turns out to write the array.
func (l *lifter) usedInPlace(p place) bool {
	const large = 1 << 10
	m := l.memOf(p.tag)
	if m != nil && m != l.pool && m.Operand != nil && l.classOf[m] == nil && sizeOf(p.t) > large && !l.isKernel && !l.written[m.Name] {
		l.borrowed[m], l.Func.Distinct = true, true
		return true
	}
	return m != nil && m == l.pool
}

// noteWrittenLoans finds the borrowed arrays that the loop may write.
func (l *lifter) noteWrittenLoans(pointers *analysis.Pointers) {
	ir.Walk(l.Func.Body, func(s *ir.Stmt) {
		if s.Writes() {
			for _, m := range pointers.Targets(s) {
				if l.borrowed[m] {
					l.written[m.Name], l.again = true, true
				}
			}
		}
	})
}

// store assigns v to p.
func (l *lifter) store(p place, v value) {
	if l.storeRunning(p, v) {
		return
	}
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
			l.write(p, int64(i)*e.Type.Size(), e, datum)
		}
	case shape == arrayShape:
		l.copyArray(p, v.memory(p.t, nil))
	case isMap(p.t):
		l.write(p, 0, v.num(), word)
	case shape == opaqueShape:
		l.write(p, 0, ir.Long(0), word) // nothing can read this, but a write to captured memory must be seen, and refused
	case shape == interfaceShape:
		l.write(p, 0, v.id(), word)
		l.write(p, 8, v.tag(), word)
		l.write(p, 8, v.offset(), word)
	case shape == funcShape:
		l.write(p, 0, v.tag(), word)
		l.write(p, 0, ir.Binary(ir.Or, ir.Binary(ir.And, v.offset(), ir.Long(1<<idShift-1)), ir.Binary(ir.Shl, v.id(), ir.Long(idShift))), word)
	default:
		l.write(p, 0, v.tag(), word)
		l.write(p, 0, v.offset(), word)
		if shape != pointerShape {
			l.write(p, 8, v.length(), word)
		}
		if shape == sliceShape {
			l.write(p, 16, ir.Choose(v.isNil(), ir.Long(-1), v.capacity()), word)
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
		l.limitFields(p.t, maxValueFields)
		for i := range fieldsOf(p.t).NumFields() {
			l.clear(p.field(i))
		}
	default:
		l.store(p, l.zero(p.t))
	}
}
