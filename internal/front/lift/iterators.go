package lift

import (
	"go/ast"
	"go/types"
	"slices"

	"github.com/nugo-gpu/nugo/internal/ir"
)

// A yield is the body of a loop over a function. To leave the loop, the body notes where to go and returns false.
type yield struct {
	pending *ir.Var // the index in targets, from 1
	targets []*ir.Label
	done    *ir.Label
}

func (l *lifter) rangeFunc(s *ast.RangeStmt, iterator *closure, body func()) {
	y := &yield{pending: l.Decl("pending", ir.Long(0))}
	leavesFor := func(target int) *ir.Expr { return ir.Binary(ir.Eq, l.Let("pending", y.pending.Ref()), ir.Long(target)) }
	f, calls := l.frame, l.calls
	callback := &closure{native: func(args []value) value {
		inner, innerCalls, yields := l.frame, l.calls, l.yields
		l.frame, l.calls, l.yields = f, calls, append(slices.Clip(yields), y)
		l.block("yield", func(done *ir.Label) {
			y.done = done
			list := l.Nested(func() {
				l.bindRange(s, args)
				body()
			})
			if len(y.targets) > 0 {
				l.require(leavesFor(0), l.site(s.Pos(), ""), "range function continued iteration after function for loop body returned false")
			}
			l.Add(list...)
		})
		l.frame, l.calls, l.yields = inner, innerCalls, yields
		return scalar(boolType, leavesFor(0))
	}}
	sig := l.typeOf(s.X).Underlying().(*types.Signature)
	l.apply(iterator, []value{{t: sig.Params().At(0).Type(), fn: callback}}, s.X)
	for i, target := range y.targets {
		l.branch(leavesFor(i+1), func() { l.exit(target) }, func() {})
	}
}

// exit leaves the block with a label.
func (l *lifter) exit(label *ir.Label) {
	if l.level[label] < len(l.yields) {
		y := l.yields[len(l.yields)-1]
		y.targets = append(y.targets, label)
		l.Assign(y.pending, ir.Long(len(y.targets)))
		label = y.done
	}
	l.Exit(label)
}
