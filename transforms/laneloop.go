package transforms

import "github.com/nugo-gpu/nugo/internal/ir"

// A laneChoice is a way to run a loop in vector lanes.
type laneChoice struct {
	lanes, copies int // copies of the vectors run as one
	before, rest  []*ir.Stmt
	// halves says that the two copies work in different halves of the range.
	halves bool
	ends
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
				first := lo
				if !c.overlap {
					first = c.aligned(b, lo, hi)
					oneByOne(b, loop, lo, first)
				}
				oneByOne(b, loop, c.blocks(b, loop.Var, first, hi, nil, func(*ir.Expr) {}), hi)
			}
		})
	})
}

// blocks adds the iterations from lo on that fill blocks, and returns the first that does not. done gets the end of each block.
func (c *laneChoice) blocks(b *ir.Builder, v *ir.Var, lo, hi *ir.Expr, bail *ir.Label, done func(end *ir.Expr)) *ir.Expr {
	from := lo
	if c.overlap {
		lo = c.aligned(b, lo, hi)
	}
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
	narrow := &laneChoice{lanes: c.tail, copies: 1, segment: c.segment, sums: c.sums}
	switch {
	case c.overlap:
		next = c.cover(b, from, lo, next, hi, func(start *ir.Expr) { b.Add(narrow.block(c.body, v, start, nil)...) })
		done(next)
	case 0 < c.tail && c.tail < c.size():
		next = narrow.blocks(b, v, next, hi, bail, done)
	}
	return next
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
