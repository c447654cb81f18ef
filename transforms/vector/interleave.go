package vector

import (
	"maps"
	"slices"

	"github.com/nugo-gpu/nugo/internal/ir"
	"github.com/nugo-gpu/nugo/internal/ir/analysis"
)

// Interleave joins the vector stores that fill neighbouring fields, such as a pixel's, into one that leaves no gaps.
// It is the last pass, since no other knows a store with several values.
// It moves a store past an access to another operand only if distinct is set, and reports whether it did.
//
//	m[o, every 2] = re; ...; m[o+1, every 2] = im  =>  ...; m[o] = re, im
func Interleave(g *analysis.Graph, list []*ir.Stmt, distinct bool) (out []*ir.Stmt, needsDistinct bool) {
	if !ir.Contains(list, func(s *ir.Stmt) bool { return fieldCount(s) > 0 }) {
		return list, false
	}
	z := &interleaver{a: analysis.Skim(g, list), distinct: distinct}
	return z.list(list), z.crossed
}

type interleaver struct {
	a                 *analysis.Analysis
	distinct, crossed bool
}

// fieldCount returns how many stores like s it would take to leave no gaps, or 0 if s is not one of a few.
func fieldCount(s *ir.Stmt) int {
	if s.Do != ir.Store || s.Mask != nil || s.Args[0].Op != ir.Ramp || s.Mem.Space != ir.Global || s.Moved().Kind == ir.Bool {
		return 0
	}
	const most = 8
	stride, _ := s.Args[0].Args[1].Int()
	if size := s.Moved().Size(); stride%size == 0 && 2*size <= stride && stride <= most*size {
		return int(stride / size)
	}
	return 0
}

func (z *interleaver) list(list []*ir.Stmt) []*ir.Stmt {
	out := slices.Clone(list)
	for i, s := range list {
		if out[i] != s {
			continue
		}
		fields := z.group(list[i:])
		if fields == nil || slices.ContainsFunc(fields, func(at int) bool { return out[i+at] != list[i+at] }) {
			out[i] = s.Inside(z.list)
			continue
		}
		// After simplify, a store's operands have the same values wherever it stands.
		joined := list[i+fields[0]].Copy()
		joined.Args = []*ir.Expr{joined.Args[0].Args[0]}
		for _, at := range fields {
			joined.Args, out[i+at] = append(joined.Args, list[i+at].Args[1]), nil
		}
		out[i+slices.Max(fields)] = joined
	}
	return slices.DeleteFunc(out, func(s *ir.Stmt) bool { return s == nil })
}

// group returns where the stores stand that join the first statement of a list, in the order of their fields; or nil.
func (z *interleaver) group(list []*ir.Stmt) []int {
	first := list[0]
	count := fieldCount(first)
	if count == 0 {
		return nil
	}
	t, crossed := first.Moved(), false
	stride := t.Size() * int64(count)
	found := map[int64]int{0: 0} // by distance from first
	for i := 1; i < len(list) && len(found) < count; i++ {
		s := list[i]
		switch {
		case s.Do <= ir.Assign || s.Do == ir.Load && s.Mem.Immutable:
			continue
		case s.Do != ir.Load && s.Do != ir.Store || s.Mem != first.Mem && !z.distinct:
			return nil
		case s.Mem != first.Mem:
			crossed = true
			continue
		case s.Moved() != t || s.Args[0].Op != ir.Ramp || !s.Args[0].Args[1].Is(stride):
			return nil
		}
		d, known := z.a.Distance(s.Args[0].Args[0], first.Args[0].Args[0])
		if !known || d%t.Size() != 0 {
			return nil
		}
		for at := range found {
			if (d-at)%stride == 0 && max(d-at, at-d) < stride*int64(t.Lanes) {
				return nil // s touches what a store that would pass it writes
			}
		}
		if fieldCount(s) > 0 && max(d, -d) < stride {
			found[d] = i
		}
	}
	distances := slices.Sorted(maps.Keys(found))
	if len(found) < count || distances[count-1]-distances[0] != stride-t.Size() {
		return nil
	}
	places := make([]int, count)
	for k, d := range distances {
		places[k] = found[d]
	}
	z.crossed = z.crossed || crossed
	return places
}
