package gpu

import (
	"slices"

	"github.com/nugo-gpu/nugo/internal/ir"
	"github.com/nugo-gpu/nugo/transforms/draft"
	"github.com/nugo-gpu/nugo/transforms/reshape"
)

// Tiles has staged loads read tiles in local memory, which hold a few turns of their loop for all
// of a group's iterations. Spread adds the code that fills them.
//
//	for k { a[k*n + i] }  =>  for K { barrier; fill tile together; barrier; for turn { tile[turn][i-origin] } }
func Tiles(d draft.Draft) draft.Draft {
	staged, err := d.ToStage()
	if err != nil {
		return d.Refuse("%w", err)
	}
	const room = 32 << 10 // all that every device promises
	depth := int64(d.Schedule.Depth)
	if depth*rowBytes(d, staged) > room {
		return d.Refuse("its tiles would take over %d KiB of local memory", room>>10)
	}
	d.Turn, d.Places, d.Pending = ir.NewInput("turn", ir.I64), nil, true
	for _, x := range d.Axes { // the tiles are filled even for iterations that do not exist
		d.Require(d.Graph.LE(d.Graph.Const(1), x.Count), "no loop is empty")
		d.Places = append(d.Places, ir.NewInput("place", ir.I64))
	}
	for i := range staged {
		x := &staged[i]
		x.Copy = &ir.Mem{Name: x.Load.Mem.Name + "Tile", Space: ir.Local, Size: depth * pitch(d, x) * x.Load.Moved().Size()}
	}
	return d.Redirect(staged, func(x *draft.Staged) *ir.Expr {
		return ir.Plus(ir.Times(d.Turn.Ref(), ir.Long(pitch(d, x))), d.Places[x.Axis].Ref())
	})
}

// rowBytes returns what one turn takes in all tiles.
func rowBytes(d draft.Draft, staged []draft.Staged) (bytes int64) {
	for _, x := range staged {
		bytes += pitch(d, &x) * x.Load.Moved().Size()
	}
	return bytes
}

// pitch returns the elements in a row of a tile. One more keeps a fill that runs down columns out of a single bank.
func pitch(d draft.Draft, x *draft.Staged) int64 {
	width := int64(d.Axes[x.Axis].Group * d.Axes[x.Axis].Block)
	if x.AlongLoop {
		return width + 1
	}
	return width
}

// fillTiles cuts each loop that reads tiles into runs of s.Schedule.Depth turns, and fills the tiles before each.
func (s *spreader) fillTiles(list []*ir.Stmt) []*ir.Stmt {
	return ir.Descend(list, func(b *ir.Builder, loop *ir.Stmt) bool {
		mine := slices.DeleteFunc(slices.Clone(s.Staged), func(x draft.Staged) bool {
			return !ir.Contains(loop.Body, func(l *ir.Stmt) bool { return l.Mem == x.Copy })
		})
		if len(mine) == 0 {
			return false
		}
		lo, hi, depth := mine[0].Lo, mine[0].Hi, ir.Long(s.Schedule.Depth)
		b.For("run", ir.Long(0), reshape.WholeBlocks(lo, ir.Plus(hi, ir.Long(s.Schedule.Depth-1)), s.Schedule.Depth), func(run *ir.Expr) {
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
						c.Vars[s.Turn] = turn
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
func (s *spreader) fill(b *ir.Builder, x *draft.Staged, first *ir.Expr) {
	d, size, t := s.dims[x.Axis], groupSize(s.Axes), x.Load.Moved()
	width, id := d.Group*d.Block, s.localID()
	for base := 0; base < width*s.Schedule.Depth; base += size {
		e := b.Let("e", ir.To(ir.U32, ir.Plus(id, ir.Long(base))))
		part := func(op ir.Op, by int) *ir.Expr {
			return b.Let("part", ir.To(ir.I64, ir.Binary(op, e, ir.Int(ir.U32, int64(by)))))
		}
		turn, place := part(ir.Div, width), part(ir.Rem, width)
		if x.AlongLoop {
			turn, place = part(ir.Rem, s.Schedule.Depth), part(ir.Div, s.Schedule.Depth)
		}
		needed := ir.Truth(true)
		if base+size > width*s.Schedule.Depth {
			needed = ir.Binary(ir.Lt, e, ir.Int(ir.U32, int64(width*s.Schedule.Depth)))
		}
		b.If(needed, func() {
			clamp := func(v, hi *ir.Expr) *ir.Expr { return ir.Binary(ir.Min, v, ir.Minus(hi, ir.Long(1))) }
			value := b.Load("value", t, x.Load.Mem, x.At(s.Draft, clamp(ir.Plus(d.origin, place), d.Args[1]), clamp(ir.Plus(first, turn), x.Hi)))
			b.Store(x.Copy, ir.Times(ir.Plus(ir.Times(turn, ir.Long(pitch(s.Draft, x))), place), ir.Long(t.Size())), value)
		})
	}
}
