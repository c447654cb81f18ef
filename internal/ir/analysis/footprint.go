package analysis

import (
	"maps"
	"slices"

	"github.com/nugo-gpu/nugo/internal/ir"
	"github.com/nugo-gpu/nugo/internal/plan"
)

// A Footprint is a plan.Use whose nodes are not yet numbered.
type Footprint struct {
	Read, Write, Dense, Rest *Node
	Strides                  []*Node
}

// Bytes returns the offsets of the bytes that an access may touch.
func (x *Access) Bytes() *Node {
	return x.Guarded(x.a.Add(x.polyRange(x.offset), x.a.Span(0, x.Moved().Size()-1)))
}

// Footprint returns what the list touches of a Mem, when the loops of grid run in parallel.
func (a *Analysis) Footprint(m *ir.Mem, grid []*ir.Stmt) Footprint {
	f := Footprint{Read: a.None(), Write: a.None()}
	var all, writes []*Access
	for _, x := range a.byMem[m] {
		all = append(all, x)
		if x.Do != ir.Store {
			f.Read = a.hull(f.Read, x.Bytes())
		}
		if x.Writes() {
			f.Write, writes = a.hull(f.Write, x.Bytes()), append(writes, x)
		}
	}
	if len(all) > 0 && len(grid) > 0 && m.Table == nil {
		f.Strides, f.Rest = a.slabs(all, grid)
	}
	if len(writes) > 0 {
		f.Dense = a.dense(writes)
	}
	return f
}

// Join adds what is read outside the iterations.
func (a *Analysis) Join(f, outside Footprint) Footprint {
	if !outside.Read.isNone() {
		f.Read, f.Strides, f.Rest = a.hull(f.Read, outside.Read), nil, nil
	}
	return f
}

func (a *Analysis) counterOf(loop *ir.Stmt) *atom { return a.atom(loop.Var.Ref()) }

// slabs returns the strides along the grid that all accesses share, and the range of what is left of their offsets.
func (a *Analysis) slabs(all []*Access, grid []*ir.Stmt) (strides []*Node, rest *Node) {
	var moving poly
	for d, loop := range grid {
		counter := a.counterOf(loop)
		stride, from := all[0].offset.factorOf(counter), a.poly(loop.Args[0])
		if d == 0 {
			from = nil
		}
		moving = moving.plus(stride.times(poly{{1, []*atom{counter}}}.minus(from)))
		strides = append(strides, a.root.polyRange(stride))
	}
	rest = a.None()
	for _, x := range all {
		rest = a.hull(rest, a.Add(x.polyRange(x.offset.minus(moving)), a.Span(0, x.Moved().Size()-1)))
	}
	if !rest.Tame() {
		return nil, nil
	}
	return strides, rest
}

// dense returns the condition that some writes, which are all there are, leave no gap.
func (a *Analysis) dense(writes []*Access) *Node {
	first, bytes := writes[0], map[int64]bool{}
	for _, x := range writes {
		at, ok := x.offset.minus(first.offset).value()
		if !ok || !x.Certain || x.Do != ir.Store || !slices.Equal(x.Loops, first.Loops) {
			return nil
		}
		for k := range x.Moved().Size() {
			bytes[at+k] = true
		}
	}
	offsets := slices.Sorted(maps.Keys(bytes))
	if offsets[len(offsets)-1]-offsets[0]+1 != int64(len(offsets)) {
		return nil
	}
	cond, size, left := a.Const(1), a.Const(int64(len(offsets))), first.offset
	for _, loop := range slices.Backward(first.Loops) {
		if !a.Rectangular(loop) {
			return nil
		}
		counter, trips := a.counterOf(loop), a.Trips(loop)
		cond = a.Min(cond, a.LE(trips, trips)) // the count is known exactly
		if stride := left.factorOf(counter); stride != nil {
			left = left.minus(stride.times(poly{{1, []*atom{counter}}}))
			r := a.root.polyRange(stride)
			cond, size = a.Min(cond, a.equal(a.Max(r, a.Sub(a.Const(0), r)), size)), a.Mul(size, trips)
		}
	}
	if left.has(isVarying) || cond.Static == plan.Point(0) {
		return nil
	}
	base := a.root.polyRange(left)
	return a.Min(cond, a.LE(base, base))
}
