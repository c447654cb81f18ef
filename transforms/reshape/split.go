// Package reshape cuts loops into blocks, and runs a block's iterations in order or as one.
package reshape

import (
	"slices"

	"github.com/nugo-gpu/nugo/internal/ir"
)

// Span returns the number of iterations from lo to hi, which may not fit an int64.
func Span(lo, hi *ir.Expr) *ir.Expr { return ir.To(ir.U64, ir.Minus(ir.Binary(ir.Max, hi, lo), lo)) }

// WholeBlocks returns how many blocks of a size fit from lo to hi.
func WholeBlocks(lo, hi *ir.Expr, size int) *ir.Expr {
	return ir.To(ir.I64, ir.Binary(ir.Div, Span(lo, hi), ir.Int(ir.U64, int64(size))))
}

// split is how every transformation cuts a loop: whole blocks, which block
// builds given their first iteration, and then the remainder one at a time.
//
//	for i in lo..hi { B(i) }  =>  for b in 0..n { block(lo + b*size) }; for i in lo+n*size..hi { B(i) }
func split(b *ir.Builder, loop *ir.Stmt, size int, block func(start *ir.Expr) []*ir.Stmt) {
	lo, hi := b.Let("lo", loop.Args[0]), b.Let("hi", loop.Args[1])
	OneByOne(b, loop, EachBlock(b, loop.Var.Name, lo, hi, size, func(start *ir.Expr) { b.Add(block(start)...) }), hi)
}

// EachBlock adds a loop over the whole blocks from lo to hi, and returns where they end.
func EachBlock(b *ir.Builder, name string, lo, hi *ir.Expr, size int, block func(start *ir.Expr)) *ir.Expr {
	n := b.Let("blocks", WholeBlocks(lo, hi, size))
	at := func(blocks *ir.Expr) *ir.Expr { return ir.Plus(lo, ir.Times(blocks, ir.Long(size))) }
	b.For("block", ir.Long(0), n, func(k *ir.Expr) { block(b.Let(name, at(k))) })
	return b.Let("rest", at(n))
}

// OneByOne adds a copy of a loop with other bounds.
func OneByOne(b *ir.Builder, loop *ir.Stmt, lo, hi *ir.Expr) {
	b.For(loop.Var.Name, lo, hi, func(i *ir.Expr) { b.Add(ir.Clone(loop.Body, loop.Var, i)...) })
}

// Steps returns start, start+step, and so on.
func Steps(start *ir.Expr, count, step int) []*ir.Expr {
	values := make([]*ir.Expr, count)
	for i := range values {
		values[i] = ir.Plus(start, ir.Long(i*step))
	}
	return values
}

// Nested puts a body into the headers of some loops, outermost first.
func Nested(loops []*ir.Stmt, body []*ir.Stmt) []*ir.Stmt {
	for _, s := range slices.Backward(loops) {
		body = []*ir.Stmt{s.WithBody(body)}
	}
	return body
}
