package order

import (
	"slices"

	"github.com/nugo-gpu/nugo/internal/ir"
	"github.com/nugo-gpu/nugo/transforms/prove"
)

// Each tile works on a row of its own, in the place of buckets. A row has the values; then a copy, if a pass
// runs from the tile's starts; then a bool for each, if they may be replaced.

// bytes is what a row needs for each element.
func (b *buckets) bytes() int64 {
	if b.replaces {
		return b.values()*b.element.Size() + 1
	}
	return b.values() * b.element.Size()
}

// values is how many a row has for each element.
func (b *buckets) values() int64 {
	if b.copied {
		return 2
	}
	return 1
}

// home returns the place of element k in the operand.
func (b *buckets) home(k *ir.Expr) *ir.Expr {
	return ir.Plus(ir.Times(k, ir.Long(b.Stride)), ir.Long(b.field))
}

// value returns the place of element k in a row. The copies count on from Len.
func (b *buckets) value(row, k *ir.Expr) *ir.Expr {
	return ir.Plus(ir.Times(row, b.pitch), ir.Times(k, ir.Long(b.element.Size())))
}

// flag returns the place in a row that says whether element k is replaced.
func (b *buckets) flag(row, k *ir.Expr) *ir.Expr {
	return ir.Plus(b.value(row, ir.Times(b.Len, ir.Long(b.values()))), k)
}

// index returns the element at an offset in the operand.
func (b *buckets) index(offset *ir.Expr) *ir.Expr {
	if offset.Op == ir.Add && offset.Args[1].Is(b.field) {
		offset = offset.Args[0]
	}
	if offset.Op == ir.Mul && offset.Args[1].Is(b.Stride) {
		return offset.Args[0]
	}
	return ir.Binary(ir.Div, offset, ir.Long(b.Stride))
}

func (b *buckets) each(to *ir.Builder, body func(k *ir.Expr)) {
	to.For("bucket", ir.Long(0), b.Len, body)
}

// inRows has a list use a tile's rows in the place of the buckets. An early phase gives those whose totals it finds:
// it notes which of their elements are replaced, and works on the copies of the others.
func (s *splitter) inRows(list []*ir.Stmt, tile *ir.Expr, early *pass) []*ir.Stmt {
	return ir.Descend(list, func(to *ir.Builder, x *ir.Stmt) bool {
		b := s.bucketsOf(x.Mem)
		if b == nil {
			return false
		}
		c, k, sums := x.Copy(), b.index(x.Args[0]), early != nil && slices.Contains(early.sums, &b.carried)
		if early != nil && !sums {
			k = ir.Plus(b.Len, k)
		}
		if c.Mem, c.Args[0] = b.rows, b.value(tile, k); x.Do == ir.Update {
			prove.PlainUpdate(to, c)
			return true
		}
		if to.Add(c); sums && x.Do == ir.Store {
			to.Store(b.rows, b.flag(tile, k), ir.Truth(true))
		}
		return true
	})
}
