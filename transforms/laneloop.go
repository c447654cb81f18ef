package transforms

import "github.com/nugo-gpu/nugo/internal/ir"

// A laneChoice is a way to run a loop in vector lanes.
type laneChoice struct {
	lanes, copies int // copies of the vectors run as one
	before, rest  []*ir.Stmt
	// halves says that the two copies work in different halves of the range.
	halves bool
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

// apply adds a loop in lanes. Iterations that fit no whole block of a segment run one at a time, passed through scalar.
func (c *laneChoice) apply(b *ir.Builder, loop *ir.Stmt, scalar func([]*ir.Stmt) []*ir.Stmt) {
	lo, hi := b.Let("lo", loop.Args[0]), b.Let("hi", loop.Args[1])
	loop = &ir.Stmt{Do: ir.For, Var: loop.Var, Args: []*ir.Expr{lo, hi}, Body: scalar(c.rest)}
	run := func() {
		if len(c.setup) == 0 && !ir.Does(c.body, ir.Check) {
			split(b, loop, c.size(), func(start *ir.Expr) []*ir.Stmt {
				if !c.halves {
					return c.block(c.body, loop.Var, start, nil)
				}
				first, near := ir.NewVar(loop.Var.Name, loop.Var.Type), ir.Plus(lo, ir.Binary(ir.Shr, ir.Minus(start, lo), ir.Long(1)))
				far := ir.Plus(near, ir.Times(wholeBlocks(lo, hi, c.size()), ir.Long(c.lanes)))
				return jam(vectorize(c.body, loop.Var, first.Ref(), c.lanes, nil), first, []*ir.Expr{near, far})
			})
			return
		}
		next := b.Decl("next", lo)
		b.While(ir.Binary(ir.Lt, next.Ref(), hi), func(*ir.Label) {
			start := c.start.Ref()
			b.Add(&ir.Stmt{Do: ir.Let, Var: c.start, Args: []*ir.Expr{next.Ref()}})
			b.Add(c.setup...)
			length := ir.Choose(c.valid, ir.To(ir.I64, ir.Binary(ir.Min, span(start, hi), ir.To(ir.U64, c.length))), ir.Long(0))
			b.Block("bail", func(bail *ir.Label) {
				b.For("block", ir.Long(0), wholeBlocks(ir.Long(0), length, c.size()), func(k *ir.Expr) {
					first := b.Let(loop.Var.Name, ir.Plus(start, ir.Times(k, ir.Long(c.size()))))
					b.Add(c.block(c.body, loop.Var, first, bail)...)
					b.Assign(next, ir.Plus(first, ir.Long(c.size())))
				})
			})
			i := b.Let(loop.Var.Name, next.Ref())
			b.If(ir.Binary(ir.Lt, i, hi), func() {
				b.Add(ir.Clone(loop.Body, loop.Var, i)...)
				b.Assign(next, ir.Plus(i, ir.Long(1)))
			})
		})
	}
	b.If(ir.Binary(ir.Lt, lo, hi), func() {
		b.Add(c.before...)
		withSums(b, c.sums, c.lanes, run)
	})
}
