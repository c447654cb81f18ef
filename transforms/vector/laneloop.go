package vector

import (
	"github.com/nugo-gpu/nugo/internal/ir"
	"github.com/nugo-gpu/nugo/transforms/reshape"
)

// A Choice is a way to run a loop in vector lanes.
type Choice struct {
	Lanes, Copies int // copies of the vectors run as one
	Before, Rest  []*ir.Stmt
	// Halves says that the two copies work in different halves of the range.
	Halves bool
	Ends
	Segment
	Sums []*Sum
	Cost float64 // of one iteration
}

func (c *Choice) Size() int { return c.Lanes * c.Copies }

// Block returns the code for c.Size() iterations, of which body is one.
func (c *Choice) Block(body []*ir.Stmt, v *ir.Var, start *ir.Expr, bail *ir.Label) []*ir.Stmt {
	if c.Copies == 1 {
		return lowerSums(Lanes(body, v, start, c.Lanes, bail), c.Sums)
	}
	first := ir.NewVar(v.Name, v.Type)
	return lowerSums(reshape.Jam(Lanes(body, v, first.Ref(), c.Lanes, bail), first, reshape.Steps(start, c.Copies, c.Lanes)), c.Sums)
}

// Apply adds a loop in lanes. Iterations that fit no block run one at a time, passed through scalar.
func (c *Choice) Apply(b *ir.Builder, loop *ir.Stmt, scalar func([]*ir.Stmt) []*ir.Stmt) {
	lo, hi := b.Let("lo", loop.Args[0]), b.Let("hi", loop.Args[1])
	loop = &ir.Stmt{Do: ir.For, Var: loop.Var, Args: []*ir.Expr{lo, hi}, Body: scalar(c.Rest)}
	b.If(ir.Binary(ir.Lt, lo, hi), func() {
		b.Add(c.Before...)
		withSums(b, c.Sums, c.Lanes, func() {
			if len(c.Setup) > 0 || ir.Does(c.Body, ir.Check) {
				c.bySegments(b, loop)
			} else {
				first := lo
				if !c.Overlap && c.Phase != nil {
					first = c.aligned(b, lo, hi)
					reshape.OneByOne(b, loop, lo, first)
				}
				reshape.OneByOne(b, loop, c.blocks(b, loop.Var, first, hi, nil, func(*ir.Expr) {}), hi)
			}
		})
	})
}

// blocks adds the iterations from lo on that fill blocks, and returns the first that does not. done gets the end of each block.
func (c *Choice) blocks(b *ir.Builder, v *ir.Var, lo, hi *ir.Expr, bail *ir.Label, done func(end *ir.Expr)) *ir.Expr {
	from := lo
	if c.Overlap {
		lo = c.aligned(b, lo, hi)
	}
	next := reshape.EachBlock(b, v.Name, lo, hi, c.Size(), func(start *ir.Expr) {
		if c.Halves {
			first, near := ir.NewVar(v.Name, v.Type), ir.Plus(lo, ir.Binary(ir.Shr, ir.Minus(start, lo), ir.Long(1)))
			far := ir.Plus(near, ir.Times(reshape.WholeBlocks(lo, hi, c.Size()), ir.Long(c.Lanes)))
			b.Add(reshape.Jam(Lanes(c.Body, v, first.Ref(), c.Lanes, nil), first, []*ir.Expr{near, far})...)
		} else {
			b.Add(c.Block(c.Body, v, start, bail)...)
		}
		done(ir.Plus(start, ir.Long(c.Size())))
	})
	narrow := &Choice{Lanes: c.Tail, Copies: 1, Segment: c.Segment, Sums: c.Sums}
	switch {
	case c.Overlap:
		next = c.cover(b, from, lo, next, hi, func(start *ir.Expr) { b.Add(narrow.Block(c.Body, v, start, nil)...) })
		done(next)
	case 0 < c.Tail && c.Tail < c.Size():
		next = narrow.blocks(b, v, next, hi, bail, done)
	}
	return next
}

// bySegments adds a loop that runs blocks for as long as a segment lasts and no check fails, then one iteration alone, and so on.
func (c *Choice) bySegments(b *ir.Builder, loop *ir.Stmt) {
	next, hi := b.Decl("next", loop.Args[0]), loop.Args[1]
	b.While(ir.Binary(ir.Lt, next.Ref(), hi), func(*ir.Label) {
		start := c.start.Ref()
		b.Add(&ir.Stmt{Do: ir.Let, Var: c.start, Args: []*ir.Expr{next.Ref()}})
		b.Add(c.Setup...)
		length := ir.Choose(c.valid, ir.To(ir.I64, ir.Binary(ir.Min, reshape.Span(start, hi), ir.To(ir.U64, c.length))), ir.Long(0))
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
