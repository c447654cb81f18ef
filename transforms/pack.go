package transforms

import (
	"slices"

	"github.com/nugo-gpu/nugo/internal/ir"
	"github.com/nugo-gpu/nugo/internal/ir/analysis"
	"github.com/nugo-gpu/nugo/transforms/pass"
	"github.com/nugo-gpu/nugo/transforms/reshape"
	"github.com/nugo-gpu/nugo/transforms/simplify"
	"github.com/nugo-gpu/nugo/transforms/vector"
)

// A staged load is one that every iteration makes in each turn of an inner
// loop, at an offset that depends on that loop and on one loop of the grid. A
// copy can hold its values in the order in which blocks of iterations read them.
type staged struct {
	load, loop *ir.Stmt
	axis       int
	offset     *ir.Expr // in terms of inputs and the two counters
	lo, hi     *ir.Expr // of loop, in terms of inputs
	depth      *analysis.Node
	alongLoop  bool // neighbouring turns of loop read neighbouring elements
	copy       *ir.Mem
}

// at returns the load's offset for values of the two counters.
func (s *staged) at(n *work, v, k *ir.Expr) *ir.Expr {
	return s.offset.Replace(map[*ir.Var]*ir.Expr{n.Grid[s.axis].Var: v, s.loop.Var: k})
}

// stageable returns the loads to stage: those that //nu:pack names or, if there
// is no such directive, all that other iterations read too.
func (n *work) stageable() (found []staged) {
	named := n.Grid[0].Info.Pack
	if !n.Test || named == nil && len(n.Grid) < 2 {
		return nil
	}
	a, loops := n.Analyze()
	written := ir.Written(n.Body)
	for _, x := range a.Accesses {
		if x.Do != ir.Load || x.Mem.Operand == nil || written[x.Mem] || named != nil && !slices.Contains(named, x.Mem) ||
			!x.Certain || len(x.Loops) != len(loops)+1 || !a.FromIndices(x.Args[0]) {
			continue
		}
		s := staged{load: x.Stmt, loop: x.Loops[len(loops)], offset: a.Expand(x.Args[0])}
		along := slices.DeleteFunc(slices.Clone(loops), func(l *ir.Stmt) bool { return !a.VariesWith(x.Args[0], l) })
		if len(along) != 1 || !a.VariesWith(x.Args[0], s.loop) || !a.Rectangular(s.loop) || !a.Trips(s.loop).Tame() ||
			!slices.Contains(n.Body, s.loop) || s.loop.Info == nil || s.loop.Info.Dmine > 1 {
			continue
		}
		stride, _ := a.Stride(x.Args[0], s.loop)
		s.axis, s.depth, s.alongLoop = slices.Index(loops, along[0]), a.Trips(s.loop), stride != 0 && max(stride, -stride) <= 64
		if s.lo, s.hi = a.Expand(s.loop.Args[0]), a.Expand(s.loop.Args[1]); s.offset != nil && s.lo != nil && s.hi != nil {
			found = append(found, s)
		}
	}
	const most = 8
	return found[:min(len(found), most)]
}

func (n *work) notePacking(done []staged) {
	for _, m := range n.Grid[0].Info.Pack {
		if !slices.ContainsFunc(done, func(s staged) bool { return s.load.Mem == m }) && n.Test {
			n.Note("%s is not packed: that takes an iteration without checks, and a read in every turn of one inner loop "+
				"whose index depends on that loop and one parallel loop", m.Name)
		}
	}
}

// redirect makes each staged load read from its copy.
func (n *work) redirect(all []staged, offset func(s *staged) *ir.Expr) {
	n.Distinct = n.Distinct || len(all) > 0
	n.Body = simplify.Dead(ir.Descend(n.Body, func(b *ir.Builder, x *ir.Stmt) bool {
		i := slices.IndexFunc(all, func(s staged) bool { return s.load == x })
		if i >= 0 {
			b.Add(&ir.Stmt{Do: ir.Load, Var: x.Var, Mem: all[i].copy, Args: []*ir.Expr{ir.Times(offset(&all[i]), ir.Long(x.Moved().Size()))}})
		}
		return i >= 0
	}))
}

// readPanels has staged loads read contiguous panels, one for each block of their axis.
//
//	a[k*n + i]  =>  panels[(panel*K + k)*size + i-start]
func (c *cpuSchedule) readPanels() {
	for i := range c.staged {
		s := &c.staged[i]
		s.copy = &ir.Mem{Name: s.load.Mem.Name + "Packed", Space: ir.Global, Immutable: true, Stride: s.load.Moved().Size()}
		for d, trips := range c.Trips {
			c.Require(c.Graph.LE(c.Graph.Const(1), trips), "no loop is empty") // or else the reads have not been proved safe
			if d != s.axis && c.Grid[0].Info.Pack == nil {
				c.Require(c.Graph.LE(c.Graph.Const(24), trips), "the loop is long enough to repay packing")
			}
		}
	}
	c.redirect(c.staged, func(s *staged) *ir.Expr {
		x := c.axes[s.axis]
		return ir.Plus(s.panelRow(x.panel.Ref(), s.loop.Var.Ref(), x.size.Ref()), ir.Minus(x.Var.Ref(), x.start.Ref()))
	})
}

func (s *staged) panelRow(panel, k, size *ir.Expr) *ir.Expr {
	return ir.Times(ir.Plus(ir.Times(panel, ir.Minus(s.hi, s.lo)), ir.Minus(k, s.lo)), size)
}

// addPacking adds the step that fills a copy. Each work-item takes a patch that
// is a few cache lines wide both ways, since one side of the copy is always strided.
func (c *cpuSchedule) addPacking(s staged) {
	g, x, t := c.Graph, c.axes[s.axis], s.load.Moved()
	rows, width := int64(16), int64(max(512/x.block, 1))
	if s.alongLoop {
		rows, width = 1024, int64(max(32/x.block, 1))
	}
	panels := g.Ceil(g.High(x.trips), g.Const(int64(x.block)))
	across := g.Max(g.Ceil(panels, g.Const(width)), g.Const(1))
	c.Require(g.LE(g.Mul(s.depth, x.trips), g.Const(1<<32)), "the packed copy is of a sensible size")
	c.v.Scratch = append(c.v.Scratch, pass.Buffer{Mem: s.copy, Size: g.Mul(g.Mul(panels, g.High(s.depth)), g.Const(int64(x.block)*t.Size()))})

	var b ir.Builder
	item, columns := ir.Position(ir.GlobalID, 0), g.Word("across", across)
	part := func(name string, number, lo, hi *ir.Expr, size int64, body func(*ir.Expr)) {
		from := b.Let("from", ir.Plus(lo, ir.Times(number, ir.Long(size))))
		b.For(name, from, ir.Binary(ir.Min, ir.Plus(from, ir.Long(size)), hi), body)
	}
	count := reshape.WholeBlocks(x.Args[0], ir.Plus(x.Args[1], ir.Long(x.block-1)), x.block)
	part("panel", ir.Binary(ir.Rem, item, columns), ir.Long(0), count, width, func(panel *ir.Expr) {
		start := b.Let("start", x.blockStart(ir.Plus(x.Args[0], ir.Times(panel, ir.Long(x.block)))))
		part(s.loop.Var.Name, ir.Binary(ir.Div, item, columns), s.lo, s.hi, rows, func(k *ir.Expr) {
			row, r := b.Let("row", s.panelRow(panel, k, ir.Long(x.block))), ir.NewVar("r", ir.Scalar(ir.I64))
			one := b.Nested(func() {
				value := b.Load("value", t, s.load.Mem, s.at(c.work, ir.Plus(start, r.Ref()), k))
				b.Store(s.copy, ir.Times(ir.Plus(row, r.Ref()), ir.Long(t.Size())), value)
			})
			if lanes := min(x.block&-x.block, 16); lanes > 1 {
				b.Add((&vector.Choice{Lanes: lanes, Copies: x.block / lanes}).Block(one, r, ir.Long(0), nil)...)
			} else {
				b.Add(reshape.Jam(one, r, reshape.Steps(ir.Long(0), x.block, 1))...)
			}
		})
	})
	c.v.Steps = append(c.v.Steps, c.tiled("pack", b.List, g.Mul(across, g.Ceil(g.High(s.depth), g.Const(rows)))))
}
