package transforms

import (
	"fmt"

	"github.com/nugo-gpu/nugo/internal/diag"
	"github.com/nugo-gpu/nugo/internal/ir"
)

// Limits on what directives may ask for, far above real use.
const (
	maxFactor = 4096    // copies of one loop's body
	maxSize   = 200_000 // statements and operations after unrolling
)

// directed reports whether the user has said how a loop is to be transformed, short of inlining it.
func directed(s *ir.Stmt) bool {
	i := s.Info
	return i != nil && (i.Declared || i.Unroll > 0 || i.DmineAt != nil || i.TileAt != nil || i.PermuteAt != nil)
}

// unrolledSize estimates a list's size once its short loops are unrolled.
func unrolledSize(list []*ir.Stmt) (n int64) {
	for _, s := range list {
		inner := unrolledSize(s.Body) + unrolledSize(s.Else)
		if trips, ok := s.Trips(); ok && trips <= 32 {
			inner *= trips
		}
		n += inner + int64(ir.Size([]*ir.Stmt{s.WithBody(nil)}))
	}
	return n
}

// isSmall reports whether a loop is short enough to unroll unasked.
func isSmall(s *ir.Stmt, trips int64) bool {
	size := trips * unrolledSize(s.Body)
	return !directed(s) && (trips <= 1 || trips <= 32 && size <= 400 || trips <= 16 && size <= 1500)
}

// unrollFully simplifies a list, replacing the loops with a constant trip count
// for which want holds by copies of their bodies. If errs is not nil, it does so
// for every loop marked //nu:inline, or says why it cannot.
//
//	for i in 0..2 { B(i) }  =>  B(0); B(1)
func unrollFully(list []*ir.Stmt, want func(s *ir.Stmt, trips int64) bool, errs *diag.List) []*ir.Stmt {
	z, budget := newSimplifier(list), int64(maxSize)
	z.expand = func(s *ir.Stmt) bool {
		trips, constant := s.Trips()
		size := int64(ir.Size(s.Body)) + 1
		if errs != nil && s.Info != nil && s.Info.Inline != nil {
			refuse := func(cause, remedy string) bool {
				*errs, budget = append(*errs, s.Info.Inline.Error(cause, remedy)), -1
				return true
			}
			const notConstant = "//nu:inline needs a loop whose trip count is constant"
			switch {
			case budget < 0:
				return true
			case s.Do == ir.Loop:
				for range maxFactor {
					if budget -= size; budget < 0 || ir.Terminates(z.List) || !z.startsKnown(s.Body) {
						break
					}
					z.list(ir.Clone(s.Body, nil, nil))
				}
				return ir.Terminates(z.List) || refuse(notConstant, "use //nu:unroll n")
			case !constant:
				return refuse(notConstant, "use //nu:unroll n")
			case trips > maxFactor || trips*size > budget:
				return refuse(fmt.Sprintf("unrolling %d iterations completely is over the limit of %d copies or %d operations", trips, maxFactor, maxSize),
					"use //nu:unroll n")
			}
		} else if !constant || !want(s, trips) || trips*size > budget {
			return false
		}
		budget -= trips * size
		for i := range trips {
			z.list(ir.Clone(s.Body, s.Var, ir.Plus(s.Args[0], ir.Long(i))))
		}
		return true
	}
	return z.run(list)
}

// startsKnown reports whether the first test in a loop's body has a known outcome, so that unrolling may end.
func (z *simplifier) startsKnown(body []*ir.Stmt) bool {
	before, known := z.mark(), false
	z.Nested(func() {
		for _, s := range ir.Clone(body, nil, nil) {
			if s.Do == ir.If {
				known = z.expr(s.Args[0]).Op == ir.Const
				return
			}
			z.stmt(s)
		}
	})
	z.rewind(before)
	return known
}

// unrollShort carries out //nu:inline, and unrolls the loops that are too short to be worth running as loops.
func unrollShort(list []*ir.Stmt, errs *diag.List) []*ir.Stmt {
	return unrollFully(list, func(s *ir.Stmt, trips int64) bool {
		// A longer loop that writes is better in vector lanes.
		writes := ir.Contains(s.Body, func(x *ir.Stmt) bool { return x.Writes() && x.Mem.Space == ir.Global })
		return isSmall(s, trips) && (trips < 8 || !writes) && !ir.Contains(s.Body, directed) &&
			!ir.Contains(s.Body, func(x *ir.Stmt) bool { _, ok := x.Trips(); return x.IsLoop() && !ok && trips > 4 })
	}, errs)
}

// span returns the number of iterations from lo to hi, which may not fit an int64.
func span(lo, hi *ir.Expr) *ir.Expr { return ir.To(ir.U64, ir.Minus(ir.Binary(ir.Max, hi, lo), lo)) }

// wholeBlocks returns how many blocks of a size fit from lo to hi.
func wholeBlocks(lo, hi *ir.Expr, size int) *ir.Expr {
	return ir.To(ir.I64, ir.Binary(ir.Div, span(lo, hi), ir.Int(ir.U64, int64(size))))
}

// split is how every transformation cuts a loop: whole blocks, which block
// builds given their first iteration, and then the remainder one at a time.
//
//	for i in lo..hi { B(i) }  =>  for b in 0..n { block(lo + b*size) }; for i in lo+n*size..hi { B(i) }
func split(b *ir.Builder, loop *ir.Stmt, size int, block func(start *ir.Expr) []*ir.Stmt) {
	lo, hi := b.Let("lo", loop.Args[0]), b.Let("hi", loop.Args[1])
	oneByOne(b, loop, eachBlock(b, loop.Var.Name, lo, hi, size, func(start *ir.Expr) { b.Add(block(start)...) }), hi)
}

// eachBlock adds a loop over the whole blocks from lo to hi, and returns where they end.
func eachBlock(b *ir.Builder, name string, lo, hi *ir.Expr, size int, block func(start *ir.Expr)) *ir.Expr {
	n := b.Let("blocks", wholeBlocks(lo, hi, size))
	at := func(blocks *ir.Expr) *ir.Expr { return ir.Plus(lo, ir.Times(blocks, ir.Long(size))) }
	b.For("block", ir.Long(0), n, func(k *ir.Expr) { block(b.Let(name, at(k))) })
	return b.Let("rest", at(n))
}

// oneByOne adds a copy of a loop with other bounds.
func oneByOne(b *ir.Builder, loop *ir.Stmt, lo, hi *ir.Expr) {
	b.For(loop.Var.Name, lo, hi, func(i *ir.Expr) { b.Add(ir.Clone(loop.Body, loop.Var, i)...) })
}

// steps returns start, start+step, and so on.
func steps(start *ir.Expr, count, step int) []*ir.Expr {
	values := make([]*ir.Expr, count)
	for i := range values {
		values[i] = ir.Plus(start, ir.Long(i*step))
	}
	return values
}

// unrollBy runs n iterations of a loop in each of its own, in order.
func unrollBy(b *ir.Builder, s *ir.Stmt, n int) {
	if s.Do == ir.Loop {
		var body []*ir.Stmt
		for range n {
			body = append(body, ir.Clone(s.Body, nil, nil)...)
		}
		b.Add(&ir.Stmt{Do: ir.Loop, Body: body})
		return
	}
	split(b, s, n, func(start *ir.Expr) (body []*ir.Stmt) {
		for _, i := range steps(start, n, 1) {
			body = append(body, ir.Clone(s.Body, s.Var, i)...)
		}
		return body
	})
}

// unrollMarked carries out //nu:unroll.
func unrollMarked(list []*ir.Stmt) []*ir.Stmt {
	return ir.Rewrite(list, func(b *ir.Builder, s *ir.Stmt) {
		if s.IsLoop() && s.Info != nil && s.Info.Unroll > 1 {
			unrollBy(b, s, s.Info.Unroll)
		} else {
			b.Add(s)
		}
	})
}

// factorErrors reports the directives that would make more code than a driver can build.
func factorErrors(list []*ir.Stmt, errs *diag.List) (size int64) {
	for _, s := range list {
		inner := factorErrors(s.Body, errs) + factorErrors(s.Else, errs)
		if i := s.Info; i != nil && (i.Unroll > 1 || i.Dmine > 1) {
			if i.Unroll > maxFactor || i.Dmine > maxFactor || inner*int64(max(i.Unroll, 1)*max(i.Dmine, 1)) > maxSize {
				site := i.Site
				if i.Dmine > i.Unroll {
					site = i.DmineAt
				} else if i.UnrollAt != nil {
					site = i.UnrollAt
				}
				*errs = append(*errs, site.Error(fmt.Sprintf("unrolling this loop is over the limit of %d copies or %d operations", maxFactor, maxSize),
					"use smaller factors"))
				continue
			}
			inner *= int64(max(i.Unroll, 1) * max(i.Dmine, 1))
		}
		size += inner + int64(ir.Size([]*ir.Stmt{{Args: s.Args}}))
	}
	return size
}
