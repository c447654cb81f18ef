package gpu

import (
	"math/bits"

	"github.com/nugo-gpu/nugo/internal/ir"
)

// A tally is some variables of which each member of a team has a share.
type tally struct {
	parts []*ir.Var
	// combine returns the parts after another share has gone into them.
	combine func(b *ir.Builder, have, add []*ir.Expr) []*ir.Expr
}

// A tree combines the shares of the members of each team in a group, through local memory.
type tree struct {
	// slot is this member's among slots, and the next member's lies stride further.
	slot          *ir.Expr
	slots, stride int
	member        *ir.Expr
	members       int
	// present, if not nil, is how many of the members the launch really has.
	present *ir.Expr
}

// radix is how many shares a member takes in at each level. Pairs would need three times the barriers, and twice the accesses.
const radix = 8

// reduce leaves the totals with the first member or, if toAll is set, with every one.
func (t tree) reduce(b *ir.Builder, tallies []tally, toAll bool) {
	mems := map[*ir.Var]*ir.Mem{}
	each := func(f func(v *ir.Var)) {
		for _, x := range tallies {
			for _, v := range x.parts {
				f(v)
			}
		}
	}
	each(func(v *ir.Var) { mems[v] = localArray(v.Name+"Shares", v.Type, t.slots) })
	store := func(v *ir.Var) { b.Store(mems[v], at(v.Type, t.slot), v.Ref()) }
	load := func(v *ir.Var, distance *ir.Expr) *ir.Expr {
		return b.Load("share", v.Type, mems[v], at(v.Type, ir.Plus(t.slot, ir.Times(distance, ir.Long(t.stride)))))
	}
	takeIn := func(distance *ir.Expr) {
		for _, x := range tallies {
			var have, add []*ir.Expr
			for _, v := range x.parts {
				have, add = append(have, b.Let(v.Name, v.Ref())), append(add, load(v, distance))
			}
			for i, part := range x.combine(b, have, add) {
				b.Assign(x.parts[i], part)
			}
		}
	}
	below := func(n, limit *ir.Expr) *ir.Expr { return ir.Binary(ir.Lt, ir.To(ir.I32, n), ir.To(ir.I32, limit)) }
	each(store)
	for width := 1 << bits.Len(uint(t.members-1)); width > 1; width = max(width/radix, 1) {
		next := max(width/radix, 1)
		meet(b)
		b.If(below(t.member, ir.Long(next)), func() {
			if t.present == nil {
				for distance := next; distance < width; distance += next {
					takeIn(ir.Long(distance))
				}
			} else {
				b.For("other", ir.Long(1), ir.Long(width/next), func(other *ir.Expr) {
					distance := ir.Times(other, ir.Long(next))
					b.If(below(ir.Plus(t.member, distance), t.present), func() { takeIn(distance) })
				})
			}
			if next > 1 || toAll {
				each(store)
			}
		})
	}
	if toAll {
		meet(b)
		each(func(v *ir.Var) { b.Assign(v, load(v, ir.Unary(ir.Neg, t.member))) })
	}
}
