package gpu

import (
	"math/bits"

	"github.com/nugo-gpu/nugo/internal/ir"
	"github.com/nugo-gpu/nugo/transforms/draft"
	"github.com/nugo-gpu/nugo/transforms/simplify"
)

// widest is the most bytes that a GPU loads in one instruction. Local memory starts at a multiple of it.
const widest = 16

// Join reads neighbouring elements of local memory in one aligned load, and an element that several iterations of a block need once.
//
//	a := m[8*t]; b := m[8*t + 4]; c := m[8*t]  =>  v := m[8*t] aligned; a := lane0(v); b := lane1(v); c := a
func Join(d draft.Draft) draft.Draft {
	return d.InMain(func(list []*ir.Stmt) []*ir.Stmt { return join(list, d.Distinct) })
}

// join takes a finished list. Unless operands are distinct, it leaves global memory alone.
func join(list []*ir.Stmt, distinct bool) []*ir.Stmt {
	j := joiner{zeros: map[*ir.Var]int{}, written: ir.Written(list), distinct: distinct}
	ir.Walk(list, func(s *ir.Stmt) {
		if s.Do == ir.Let {
			j.zeros[s.Var] = j.lowZeros(s.Args[0])
		}
	})
	return simplify.Dead(j.list(list))
}

type joiner struct {
	zeros    map[*ir.Var]int
	written  map[*ir.Mem]bool
	distinct bool
}

// An element is what a load reads. Its epoch counts the statements before it that may change local memory.
type element struct {
	mem   *ir.Mem
	kind  ir.Kind
	epoch int
	base  string
	fixed int64
}

func (j *joiner) list(list []*ir.Stmt) []*ir.Stmt {
	reads, values, epoch := map[*ir.Stmt]element{}, map[element]*ir.Expr{}, 0
	for _, s := range list {
		if s.Do == ir.Load && s.Var.Type.Lanes == 0 && (s.Mem.Space == ir.Local || j.distinct && s.Mem.Space == ir.Global && !j.written[s.Mem]) {
			base, fixed := apart(s.Args[0])
			e := element{s.Mem, s.Var.Type.Kind, epoch, base.Key(), fixed}
			reads[s], values[e] = e, nil
		} else if ir.Contains([]*ir.Stmt{s}, func(x *ir.Stmt) bool { return x.Do == ir.Barrier || x.Writes() && x.Mem.Space == ir.Local }) {
			epoch++
		}
	}
	var b ir.Builder
	for _, s := range list {
		e, ok := reads[s]
		switch {
		case !ok:
			b.Add(s.Inside(j.list))
		case values[e] != nil || j.loadAround(&b, s, e, values):
			b.Add(&ir.Stmt{Do: ir.Let, Var: s.Var, Args: []*ir.Expr{values[e]}})
		default:
			values[e] = s.Var.Ref()
			b.Add(s)
		}
	}
	return b.List
}

// loadAround adds the widest aligned load that holds an element and only others that are wanted, if there is one.
func (j *joiner) loadAround(b *ir.Builder, s *ir.Stmt, e element, values map[element]*ir.Expr) bool {
	base, _ := apart(s.Args[0])
	size := e.kind.Size()
	for width := min(int64(1)<<min(j.lowZeros(base), 8), widest); width > size && size >= 4 && s.Mem.Space == ir.Local; width /= 2 {
		var lanes []element
		for at := e.fixed &^ (width - 1); at < e.fixed|(width-1); at += size {
			lane := e
			lane.fixed = at
			if _, wanted := values[lane]; wanted {
				lanes = append(lanes, lane)
			}
		}
		if int64(len(lanes))*size == width && e.fixed%size == 0 {
			v := ir.NewVar(s.Var.Name, ir.Type{Kind: e.kind, Lanes: len(lanes)})
			b.Add(&ir.Stmt{Do: ir.Load, Manner: ir.Aligned, Var: v, Mem: s.Mem, Args: []*ir.Expr{ir.Plus(base, ir.Long(lanes[0].fixed))}})
			for i, lane := range lanes {
				values[lane] = ir.Extract(v.Ref(), i)
			}
			return true
		}
	}
	return false
}

// apart splits an offset, as Lean leaves it, into a base and a constant.
func apart(offset *ir.Expr) (base *ir.Expr, fixed int64) {
	if c, ok := offset.Int(); ok {
		return ir.Long(0), c
	} else if offset.Op == ir.Add && offset.Args[1].Op == ir.Const {
		return offset.Args[0], int64(offset.Args[1].Bits)
	}
	return offset, 0
}

// lowZeros returns how many of an integer's low bits are surely zero.
func (j *joiner) lowZeros(e *ir.Expr) int {
	if !e.Type.IsInt() {
		return 0
	}
	switch e.Op {
	case ir.Const:
		return bits.TrailingZeros64(e.Bits)
	case ir.Ref:
		return j.zeros[e.Var]
	case ir.Convert:
		return j.lowZeros(e.Args[0])
	case ir.Add:
		return min(j.lowZeros(e.Args[0]), j.lowZeros(e.Args[1]))
	case ir.Mul:
		return min(j.lowZeros(e.Args[0])+j.lowZeros(e.Args[1]), 64)
	}
	return 0
}
