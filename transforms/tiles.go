package transforms

import (
	"slices"

	"github.com/nugo-gpu/nugo/internal/ir"
	"github.com/nugo-gpu/nugo/transforms/reshape"
)

// readTiles has staged loads read tiles in local memory, which hold a few turns
// of their loop for all of a group's iterations. It reports whether they fit.
//
//	for k { a[k*n + i] }  =>  for K { barrier; fill tile together; barrier; for turn { tile[turn][i-origin] } }
func (s *gpuSchedule) readTiles() bool {
	const room = 32 << 10 // all that every device promises
	var row int64
	for _, x := range s.staged {
		row += s.pitch(&x) * x.load.Moved().Size()
	}
	for s.depth = 16; int64(s.depth)*row > room*3/4; {
		if s.depth /= 2; s.depth < 2 {
			return false
		}
	}
	for _, trips := range s.Trips { // the tiles are filled even for iterations that do not exist
		s.Require(s.Graph.LE(s.Graph.Const(1), trips), "no loop is empty")
	}
	s.turn = ir.NewInput("turn", ir.I64)
	for i := range s.staged {
		x := &s.staged[i]
		x.copy = &ir.Mem{Name: x.load.Mem.Name + "Tile", Space: ir.Local, Size: int64(s.depth) * s.pitch(x) * x.load.Moved().Size()}
	}
	s.redirect(s.staged, func(x *staged) *ir.Expr {
		return ir.Plus(ir.Times(s.turn.Ref(), ir.Long(s.pitch(x))), s.dims[x.axis].place.Ref())
	})
	return true
}

// pitch returns the elements in a row of a tile. One more keeps a fill that runs down columns out of a single bank.
func (s *gpuSchedule) pitch(x *staged) int64 {
	d := s.dims[x.axis]
	if x.alongLoop {
		return int64(d.group*d.block) + 1
	}
	return int64(d.group * d.block)
}

// fillTiles cuts each loop that reads tiles into runs of s.depth turns, and fills the tiles before each.
func (s *gpuSchedule) fillTiles(list []*ir.Stmt) []*ir.Stmt {
	return ir.Descend(list, func(b *ir.Builder, loop *ir.Stmt) bool {
		mine := slices.DeleteFunc(slices.Clone(s.staged), func(x staged) bool {
			return !ir.Contains(loop.Body, func(l *ir.Stmt) bool { return l.Mem == x.copy })
		})
		if len(mine) == 0 {
			return false
		}
		lo, hi, depth := mine[0].lo, mine[0].hi, ir.Long(s.depth)
		b.For("run", ir.Long(0), reshape.WholeBlocks(lo, ir.Plus(hi, ir.Long(s.depth-1)), s.depth), func(run *ir.Expr) {
			first := b.Let("first", ir.Plus(lo, ir.Times(run, depth)))
			b.Add(&ir.Stmt{Do: ir.Barrier})
			for i := range mine {
				s.fill(b, &mine[i], first)
			}
			b.Add(&ir.Stmt{Do: ir.Barrier})
			turns := func(count *ir.Expr) func() {
				return func() {
					b.For("turn", ir.Long(0), count, func(turn *ir.Expr) {
						c := ir.NewCloner(loop.Var, ir.Plus(first, turn))
						c.Vars[s.turn] = turn
						b.Add(c.List(loop.Body)...)
					})
				}
			}
			// A constant count lets the driver unroll.
			left := b.Let("left", ir.Minus(hi, first))
			b.IfElse(ir.Binary(ir.Le, depth, left), turns(depth), turns(left))
		})
		return true
	})
}

// fill copies a tile, with neighbouring work-items reading neighbouring elements. Beyond the ends it repeats the last.
func (s *gpuSchedule) fill(b *ir.Builder, x *staged, first *ir.Expr) {
	d, size, t := s.dims[x.axis], s.groupSize(), x.load.Moved()
	width, id := d.group*d.block, s.localID()
	for base := 0; base < width*s.depth; base += size {
		e := b.Let("e", ir.To(ir.U32, ir.Plus(id, ir.Long(base))))
		part := func(op ir.Op, by int) *ir.Expr {
			return b.Let("part", ir.To(ir.I64, ir.Binary(op, e, ir.Int(ir.U32, int64(by)))))
		}
		turn, place := part(ir.Div, width), part(ir.Rem, width)
		if x.alongLoop {
			turn, place = part(ir.Rem, s.depth), part(ir.Div, s.depth)
		}
		needed := ir.Truth(true)
		if base+size > width*s.depth {
			needed = ir.Binary(ir.Lt, e, ir.Int(ir.U32, int64(width*s.depth)))
		}
		b.If(needed, func() {
			clamp := func(v, hi *ir.Expr) *ir.Expr { return ir.Binary(ir.Min, v, ir.Minus(hi, ir.Long(1))) }
			value := b.Load("value", t, x.load.Mem, x.at(s.work, clamp(ir.Plus(d.origin, place), d.Args[1]), clamp(ir.Plus(first, turn), x.hi)))
			b.Store(x.copy, ir.Times(ir.Plus(ir.Times(turn, ir.Long(s.pitch(x))), place), ir.Long(t.Size())), value)
		})
	}
}
