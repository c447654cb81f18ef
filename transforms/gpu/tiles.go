package gpu

import (
	"cmp"
	"math/bits"
	"slices"

	"github.com/nugo-gpu/nugo/internal/ir"
	"github.com/nugo-gpu/nugo/internal/ir/analysis"
	"github.com/nugo-gpu/nugo/transforms/draft"
	"github.com/nugo-gpu/nugo/transforms/schedule"
	"github.com/nugo-gpu/nugo/transforms/simplify"
)

// Tiles has the operands that the schedule packs read from local memory, which the group fills together, neighbouring
// work-items reading neighbouring elements. A tile holds some turns of an inner loop for all of a group's iterations.
// Stencils, and loads that cross rows, read patches.
//
//	for k { a[i*n + k] }  =>  for K { barrier; fill tile; barrier; for turn { tile[turn][i-origin] } }; for the k left { a[i*n + k] }
func Tiles(d draft.Draft) draft.Draft {
	g := groupOf(withPlaceholders(d))
	a, loops := d.Analyze()
	packed := func(m *ir.Mem) bool { return slices.Contains(d.Schedule.Pack, schedule.Word(m.Name)) }
	tiles, patches := g.findTiles(a, loops, packed), g.findPatches(a, loops, packed)
	for _, name := range d.Schedule.Pack {
		if !slices.Contains(packedNames(tiles, patches), name) {
			return d.Refuse("%s cannot be packed: %s", name, packing)
		}
	}
	if total := g.localBytes(tiles, patches); total > mostLocal {
		return d.Refuse("its tiles would take %d bytes of local memory, and no device has over %d", total, mostLocal)
	}
	var b ir.Builder
	reads := g.fillPatches(&b, a, patches)
	for _, s := range d.Body {
		mine := slices.DeleteFunc(slices.Clone(tiles), func(t tile) bool { return t.loop != s })
		if one := []*ir.Stmt{s}; len(mine) == 0 || ir.Contains(one, func(x *ir.Stmt) bool { return reads[x] != nil }) {
			b.Add(g.readPatches(a, one, reads)...)
		} else if d.Schedule.Depth == 0 {
			return d.Refuse("a tile of an inner loop needs a depth")
		} else {
			g.Demand(counts32(a, s), countersFit)
			g.tiledLoop(&b, s, mine)
		}
	}
	g.Body = simplify.Dead(b.List)
	return g.Draft
}

const packing = "that takes a read in every turn of one inner loop whose index depends on that loop and at most one parallel loop, " +
	"a store along a row in every such turn, or reads that cross rows, cover neighbours, or go over a row again and again"

const mostLocal = 256 << 10

func (g group) localBytes(tiles []tile, patches []patch) (total int) {
	for _, t := range tiles {
		total += t.elements(g.Schedule.Depth) * int(t.load.Moved().Size())
	}
	for _, p := range patches {
		elements, _ := g.layout(&p, ir.Long(0), ir.Long(0))
		total += elements * int(p.loads[0].Moved().Size())
	}
	return total
}

func packedNames(tiles []tile, patches []patch) (names []string) {
	add := func(m *ir.Mem) {
		if name := schedule.Word(m.Name); !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	for _, t := range tiles {
		add(t.load.Mem)
	}
	for _, p := range patches {
		add(p.loads[0].Mem)
	}
	return names
}

// A tile is a load, or a store (drain.go), that every iteration makes in each turn of an inner loop.
type tile struct {
	load, loop *ir.Stmt
	offset     *ir.Expr    // in terms of inputs and counters
	axis       *draft.Axis // the one along which it differs within a group, if any
	alongLoop  bool        // neighbouring turns read neighbouring elements
}

// near reports whether neighbouring iterations of a loop make an access to neighbouring memory.
func near(a *analysis.Analysis, x *ir.Stmt, loop *ir.Stmt) bool {
	const sector = 32 // bytes that a GPU's cache moves at a time
	stride, ok := a.Stride(x.Args[0], loop)
	return ok && stride != 0 && max(stride, -stride) <= max(sector, x.Mem.Stride)
}

// stageable returns the offset of a load that a group could make ahead of its iterations, in terms of inputs and counters; or nil.
func stageable(a *analysis.Analysis, x *analysis.Access, written map[*ir.Mem]bool) *ir.Expr {
	if x.Do != ir.Load || x.Mem.Operand == nil || written[x.Mem] || !a.FromIndices(x.Args[0]) {
		return nil
	}
	return a.Expand(x.Args[0])
}

// findTiles returns the loads that a tile serves better: those that a group's iterations share, or make rows apart.
func (g group) findTiles(a *analysis.Analysis, loops []*ir.Stmt, packed func(*ir.Mem) bool) (found []tile) {
	written := ir.Written(g.Body)
	for _, x := range a.Accesses {
		if len(x.Loops) != len(loops)+1 || !packed(x.Mem) || !x.Certain {
			continue
		}
		t := tile{load: x.Stmt, loop: x.Loops[len(loops)], offset: cmp.Or(stageable(a, x, written), g.drainable(a, x))}
		if t.offset == nil || !slices.Contains(g.Body, t.loop) || !slices.Contains(t.loop.Body, t.load) || !a.VariesWith(t.offset, t.loop) ||
			!g.uniform(a, loops, t.loop) || t.loop.Info == nil || t.loop.Info.Dmine > 1 {
			continue
		}
		wide := slices.DeleteFunc(slices.Clone(g.byDim), func(y draft.Axis) bool { return extent(y) == 1 })
		along := slices.DeleteFunc(slices.Clone(wide), func(y draft.Axis) bool { return !a.VariesWith(t.offset, loops[y.Depth]) })
		if t.alongLoop = near(a, t.load, t.loop); len(along) == 1 {
			t.axis = &along[0]
			t.alongLoop = t.alongLoop && !near(a, t.load, loops[t.axis.Depth])
		}
		if len(along) == 0 || len(along) == 1 && (len(wide) > 1 || t.alongLoop) {
			found = append(found, t)
		}
	}
	const most = 8
	return found[:min(len(found), most)]
}

// uniform reports whether a loop has the same turns in all of a group's iterations, so that it may hold barriers.
func (g group) uniform(a *analysis.Analysis, loops []*ir.Stmt, loop *ir.Stmt) bool {
	return draft.Countable(a, loop) && len(ir.Escapes(loop.Body)) == 0 && !slices.ContainsFunc(g.Axes, func(x draft.Axis) bool {
		return extent(x) > 1 && (a.VariesWith(loop.Args[0], loops[x.Depth]) || a.VariesWith(loop.Args[1], loops[x.Depth]))
	})
}

// places returns how many of a group's iterations differ in what they read from a tile.
func (t *tile) places() int {
	if t.axis == nil {
		return 1
	}
	return extent(*t.axis)
}

// byTurn reports whether each row of a tile is a turn. A wide load then serves a block's iterations; otherwise it serves several turns.
func (t *tile) byTurn() bool { return t.axis != nil && (t.axis.Block > 1 || !t.alongLoop) }

func (t *tile) elements(depth int) int {
	if t.byTurn() {
		return depth * padded(t.load.Moved(), t.places())
	}
	return t.places() * t.pitch(depth)
}

// pitch returns the elements from one iteration's row to the next. Stores are not joined, so their rows need only start in different banks.
func (t *tile) pitch(depth int) int {
	if t.load.Do == ir.Store {
		return depth + 1
	}
	return padded(t.load.Moved(), depth)
}

// index returns an element's number in a tile, given its turn and its column.
func (t *tile) index(depth int, turn, column *ir.Expr) *ir.Expr {
	if t.byTurn() {
		return ir.Plus(ir.Times(turn, ir.Long(padded(t.load.Moved(), t.places()))), column)
	}
	return ir.Plus(ir.Times(column, ir.Long(t.pitch(depth))), turn)
}

// column returns where the iteration with a lane and a copy finds its elements. Those of a strided block are
// brought together, as many as one load takes.
func (g group) column(t *tile, lane, copy *ir.Expr) *ir.Expr {
	x := *t.axis
	run := min(x.Block&-x.Block, widest/int(max(t.load.Moved().Size(), 4)))
	return ir.Plus(ir.Times(digit(copy, run, x.Block, x.Block), ir.Long(run*x.Group)), ir.Times(lane, ir.Long(run)), digit(copy, 1, run, x.Block))
}

func (g group) tiledLoop(b *ir.Builder, loop *ir.Stmt, tiles []tile) {
	depth, lo := g.Schedule.Depth, loop.Args[0]
	rest := wholeRuns(b, lo, loop.Args[1], depth)
	g.stride(b, "first", lo, rest, ir.Long(depth), func(first *ir.Expr) {
		meet(b)
		turn := ir.NewVar("turn", loop.Var.Type)
		body := slices.Clone(loop.Body)
		var drains ir.Builder
		for _, t := range tiles {
			mem, column := localArray(t.load.Mem.Name+"Tile", t.load.Moved(), t.elements(depth)), ir.Long(0)
			if t.axis != nil && g.strided(*t.axis) {
				column = g.column(&t, g.Places[t.axis.Depth].Lane.Ref(), g.Places[t.axis.Depth].Copy.Ref())
			} else if t.axis != nil {
				column = g.place(*t.axis)
			}
			body[slices.Index(body, t.load)] = &ir.Stmt{Do: t.load.Do, Var: t.load.Var, Mem: mem,
				Args: append([]*ir.Expr{at(t.load.Moved(), t.index(depth, turn.Ref(), column))}, t.load.Args[1:]...)}
			if t.load.Do == ir.Store {
				g.drainTile(&drains, &t, mem, first)
			} else {
				g.fillTile(b, &t, mem, first)
			}
		}
		meet(b)
		unrolled(b, depth, g.inner(loop).Block, func(now *ir.Expr) {
			c := ir.NewCloner(loop.Var, ir.Plus(first, now))
			c.Vars[turn] = now
			b.Add(c.List(body)...)
		})
		if len(drains.List) > 0 {
			meet(b)
			b.Add(drains.List...)
		}
	})
	b.For(loop.Var.Name, g.fitted(rest), g.fitted(loop.Args[1]), func(k *ir.Expr) { b.Add(ir.Clone(loop.Body, loop.Var, k)...) })
}

// inner returns what the schedule says about a loop within an iteration.
func (g group) inner(loop *ir.Stmt) (l schedule.Loop) {
	if i := slices.IndexFunc(g.Inner(), func(l schedule.Loop) bool { return loop.Do == ir.For && l.Name == g.Names[loop.Var] }); i >= 0 {
		l = g.Inner()[i]
	}
	l.Block = max(l.Block, 1)
	return l
}

// unrolled adds a loop over the turns below count, a block of them at a time. That must leave none over.
func unrolled(b *ir.Builder, count, block int, body func(turn *ir.Expr)) {
	block = min(block, count)
	run := func(number *ir.Expr) {
		for u := range block {
			body(ir.Plus(ir.Times(number, ir.Long(block)), ir.Long(u)))
		}
	}
	if block == count {
		run(ir.Long(0))
	} else {
		b.For("turn", ir.Long(0), ir.Long(count/block), run)
	}
}

func (g group) fillTile(b *ir.Builder, t *tile, mem *ir.Mem, first *ir.Expr) {
	depth := g.Schedule.Depth
	move := func(turn, place split) {
		counters, column := g.origins(), place.sum()
		counters[t.loop.Var] = ir.Plus(first, turn.sum())
		if x := t.axis; x != nil {
			counters[x.Var] = ir.Plus(counters[x.Var], place.sum())
			if g.strided(*x) { // a column only rearranges the bits of a place, and its two parts have none in common
				of := func(p *ir.Expr) *ir.Expr {
					return g.column(t, digit(p, 1, x.Group, extent(*x)), digit(p, x.Group, x.Block, extent(*x)))
				}
				column = ir.Plus(b.Let("column", of(place.own)), of(ir.Long(place.fixed)))
			}
		}
		value := b.Load("value", t.load.Moved(), t.load.Mem, t.offset.Replace(counters))
		b.Store(mem, at(t.load.Moved(), t.index(depth, turn.sum(), column)), value)
	}
	if t.alongLoop || t.axis == nil {
		g.cover(b, depth, t.places(), move)
	} else {
		g.cover(b, t.places(), depth, func(place, turn split) { move(turn, place) })
	}
}

// origins returns the counters of the group's first iteration.
func (g group) origins() map[*ir.Var]*ir.Expr {
	counters := map[*ir.Var]*ir.Expr{}
	for _, x := range g.Axes {
		counters[x.Var] = g.Places[x.Depth].Origin.Ref()
	}
	return counters
}

// A split is a work-item's own number, below some power of two, plus a multiple of that.
type split struct {
	own   *ir.Expr
	fixed int
}

func (s split) sum() *ir.Expr { return ir.Plus(s.own, ir.Long(s.fixed)) }

// cover shares out the cells of a rectangle among the group, with neighbouring work-items along its rows.
func (g group) cover(b *ir.Builder, width, height int, cell func(x, y split)) {
	across := min(1<<(bits.Len(uint(width))-1), g.size)
	down := g.size / across
	x, y := b.Let("x", digit(g.ID.Ref(), 1, across, g.size)), b.Let("y", digit(g.ID.Ref(), across, down, g.size))
	within := func(own *ir.Expr, span, left int) *ir.Expr {
		if left >= span {
			return ir.Truth(true)
		}
		return g.less(own, ir.Long(left))
	}
	for left := 0; left < width; left += across {
		b.If(within(x, across, width-left), func() {
			for top := 0; top < height; top += down {
				b.If(within(y, down, height-top), func() { cell(split{x, left}, split{y, top}) })
			}
		})
	}
}
