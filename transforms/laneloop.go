package transforms

import (
	"slices"

	"github.com/nugo-gpu/nugo/internal/analysis"
	"github.com/nugo-gpu/nugo/internal/ir"
)

// A laneChoice is a way to run a loop in vector lanes.
type laneChoice struct {
	lanes, copies int // copies of the vectors run as one
	before, rest  []*ir.Stmt
	// halves says that the two copies work in different halves of the range.
	halves bool
	// tail, if not 0, is the lanes of the narrower blocks that take what the whole ones leave.
	tail int
	// phase, if not nil, is the element that the loop's store would reach with its counter at 0.
	phase *ir.Expr
	segment
	sums []*sum
	cost float64 // of one iteration
}

func (c *laneChoice) size() int { return c.lanes * c.copies }

// block returns the code for c.size() iterations, of which body is one.
func (c *laneChoice) block(body []*ir.Stmt, v *ir.Var, start *ir.Expr, bail *ir.Label) []*ir.Stmt {
	if c.copies == 1 {
		return lowerSums(vectorize(body, v, start, c.lanes, bail), c.sums)
	}
	first := ir.NewVar(v.Name, v.Type)
	return lowerSums(jam(vectorize(body, v, first.Ref(), c.lanes, bail), first, steps(start, c.copies, c.lanes)), c.sums)
}

// apply adds a loop in lanes. Iterations that fit no block run one at a time, passed through scalar.
func (c *laneChoice) apply(b *ir.Builder, loop *ir.Stmt, scalar func([]*ir.Stmt) []*ir.Stmt) {
	lo, hi := b.Let("lo", loop.Args[0]), b.Let("hi", loop.Args[1])
	loop = &ir.Stmt{Do: ir.For, Var: loop.Var, Args: []*ir.Expr{lo, hi}, Body: scalar(c.rest)}
	b.If(ir.Binary(ir.Lt, lo, hi), func() {
		b.Add(c.before...)
		withSums(b, c.sums, c.lanes, func() {
			if len(c.setup) > 0 || ir.Does(c.body, ir.Check) {
				c.bySegments(b, loop)
			} else {
				oneByOne(b, loop, c.blocks(b, loop.Var, c.align(b, loop), hi, nil, func(*ir.Expr) {}), hi)
			}
		})
	})
}

// blocks adds the iterations from lo on that fill blocks, and returns the first that does not. done gets the end of each block.
func (c *laneChoice) blocks(b *ir.Builder, v *ir.Var, lo, hi *ir.Expr, bail *ir.Label, done func(end *ir.Expr)) *ir.Expr {
	next := eachBlock(b, v.Name, lo, hi, c.size(), func(start *ir.Expr) {
		if c.halves {
			first, near := ir.NewVar(v.Name, v.Type), ir.Plus(lo, ir.Binary(ir.Shr, ir.Minus(start, lo), ir.Long(1)))
			far := ir.Plus(near, ir.Times(wholeBlocks(lo, hi, c.size()), ir.Long(c.lanes)))
			b.Add(jam(vectorize(c.body, v, first.Ref(), c.lanes, nil), first, []*ir.Expr{near, far})...)
		} else {
			b.Add(c.block(c.body, v, start, bail)...)
		}
		done(ir.Plus(start, ir.Long(c.size())))
	})
	if c.tail == 0 || c.tail >= c.size() {
		return next
	}
	narrow := &laneChoice{lanes: c.tail, copies: 1, segment: c.segment, sums: c.sums}
	return narrow.blocks(b, v, next, hi, bail, done)
}

// bySegments adds a loop that runs blocks for as long as a segment lasts and no check fails, then one iteration alone, and so on.
func (c *laneChoice) bySegments(b *ir.Builder, loop *ir.Stmt) {
	next, hi := b.Decl("next", loop.Args[0]), loop.Args[1]
	b.While(ir.Binary(ir.Lt, next.Ref(), hi), func(*ir.Label) {
		start := c.start.Ref()
		b.Add(&ir.Stmt{Do: ir.Let, Var: c.start, Args: []*ir.Expr{next.Ref()}})
		b.Add(c.setup...)
		length := ir.Choose(c.valid, ir.To(ir.I64, ir.Binary(ir.Min, span(start, hi), ir.To(ir.U64, c.length))), ir.Long(0))
		end := b.Let("end", ir.Plus(start, length))
		b.Block("bail", func(bail *ir.Label) {
			c.blocks(b, loop.Var, start, end, bail, func(end *ir.Expr) { b.Assign(next, end) })
		})
		i := b.Let(loop.Var.Name, next.Ref())
		b.If(ir.Binary(ir.Lt, i, hi), func() {
			b.Add(ir.Clone(loop.Body, loop.Var, i)...)
			b.Assign(next, ir.Plus(i, ir.Long(1)))
		})
	})
}

// align adds the first few iterations of a long loop, after which its stores no longer straddle cache lines, and returns the next.
// Large slices start on a page, so the element's number tells.
func (c *laneChoice) align(b *ir.Builder, loop *ir.Stmt) *ir.Expr {
	lo, hi := loop.Args[0], loop.Args[1]
	if c.phase == nil {
		return lo
	}
	const long = 256
	head := ir.Binary(ir.And, ir.Unary(ir.Neg, ir.Plus(c.phase, lo)), ir.Long(registerBytes/elementSize(c.body)-1))
	first := b.Let("aligned", ir.Plus(lo, ir.Choose(ir.Binary(ir.Le, ir.Int(ir.U64, long), span(lo, hi)), head, ir.Long(0))))
	oneByOne(b, loop, lo, first)
	return first
}

// findPhase returns the phase of a loop that does little but move memory, or nil.
// It is that of the first row, so that rows can still run as one.
func (n *nest) findPhase(a *analysis.Analysis, loop *ir.Stmt) *ir.Expr {
	i := slices.IndexFunc(loop.Body, func(s *ir.Stmt) bool { return s.Do == ir.Store && s.Mem.Operand != nil })
	if i < 0 || listCost(loop.Body) > 40 || !a.FromIndices(loop.Body[i].Args[0]) {
		return nil
	}
	store, size := loop.Body[i], elementSize(loop.Body)
	offset, zeros := a.Expand(store.Args[0]), map[*ir.Var]*ir.Expr{}
	if stride, _ := a.Stride(store.Args[0], loop); offset == nil || stride != size || store.Moved().Size() != size {
		return nil
	}
	for _, s := range a.At(store).Loops {
		if s.Do == ir.For {
			zeros[s.Var] = ir.Long(0)
		}
	}
	phase := ir.Binary(ir.Div, offset.Replace(zeros), ir.Long(size))
	if lo := loop.Args[0]; phase.Is(0) && (lo.Is(0) || lo.Var == n.f.First) {
		return nil
	}
	return phase
}

// findTail returns the lanes of the blocks that spare a short row most of its scalar iterations, or 0.
func (c *laneChoice) findTail() int {
	const largest = 300 // operations that are worth compiling once more
	switch {
	case ir.Size(c.body) > largest:
		return 0
	case slices.ContainsFunc(c.sums, func(s *sum) bool { return !s.ordered }):
		return c.lanes // which the partial sums have
	}
	return int(registerBytes / elementSize(c.body))
}
