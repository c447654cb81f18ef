package lift

import (
	"go/types"

	"github.com/nugo-gpu/nugo/internal/ir"
	"github.com/nugo-gpu/nugo/internal/ir/analysis"
)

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
			return l.tagOf(m.Rows)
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
	if m != nil && m != l.pool && m.Operand != nil && sizeOf(p.t) > large && !l.isKernel && !l.written[m.Name] {
		l.borrowed[m], l.Func.Distinct = true, true
		return true
	}
	return m != nil && m == l.pool
}

// writtenLoans returns the names of the borrowed arrays that the loop may write.
func (l *lifter) writtenLoans(pointers *analysis.Pointers) map[string]bool {
	written := map[string]bool{}
	ir.Walk(l.Func.Body, func(s *ir.Stmt) {
		if s.Writes() {
			for _, m := range pointers.Targets(s) {
				if l.borrowed[m] {
					written[m.Name] = true
				}
			}
		}
	})
	return written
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
	case shape == opaqueShape:
		l.write(p, 0, ir.Long(0)) // nothing can read this, but a write to captured memory must be seen, and refused
	default:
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
		l.limitFields(p.t, maxValueFields)
		for i := range fieldsOf(p.t).NumFields() {
			l.clear(p.field(i))
		}
	default:
		l.store(p, l.zero(p.t))
	}
}
