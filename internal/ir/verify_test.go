package ir_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/nugo-gpu/nugo/internal/ir"
)

func TestVerifyNamesThePassAndTheFault(t *testing.T) {
	n, cond := ir.NewInput("n", ir.I64).Ref(), ir.NewInput("c", ir.Bool).Ref()
	global := &ir.Mem{Name: "a", Space: ir.Global}
	for fault, build := range map[string]func(b *ir.Builder){
		"variable x out of scope": func(b *ir.Builder) {
			var x *ir.Expr
			b.If(cond, func() { x = b.Let("x", ir.Times(n, n)) })
			b.Store(global, n, x)
		},
		"variable i out of scope": func(b *ir.Builder) {
			var last *ir.Expr
			b.For("i", n, n, func(i *ir.Expr) { last = i })
			b.Store(global, n, last)
		},
		"a variable out of scope": func(b *ir.Builder) { b.Assign(ir.NewMutable("x", n.Type), n) },
		"memory out of scope":     func(b *ir.Builder) { b.Store(&ir.Mem{Name: "own"}, n, n) },
		"an exit from outside its block": func(b *ir.Builder) {
			var done *ir.Label
			b.Block("done", func(l *ir.Label) { done = l })
			b.Exit(done)
		},
		"a second declaration": func(b *ir.Builder) {
			b.Decl("x", n)
			b.Add(b.List...)
		},
		"a value of the wrong type":          func(b *ir.Builder) { b.Assign(b.Decl("x", n), cond) },
		"a variable of the wrong mutability": func(b *ir.Builder) { b.Assign(b.Let("x", ir.Times(n, n)).Var, n) },
		"a condition that is not a bool":     func(b *ir.Builder) { b.If(n, func() {}) },
		"a bound that is not an int64":       func(b *ir.Builder) { b.For("i", n, ir.To(ir.I32, n), func(*ir.Expr) {}) },
		"an offset that is not an int64":     func(b *ir.Builder) { b.Store(global, ir.To(ir.U64, n), n) },
		"operands of mixed types":            func(b *ir.Builder) { b.Let("x", ir.Times(n, ir.To(ir.I32, n))) },
		"too few arguments":                  func(b *ir.Builder) { b.Add(&ir.Stmt{Do: ir.Store, Mem: global, Args: []*ir.Expr{n}}) },
		"a body that never runs":             func(b *ir.Builder) { b.Add(&ir.Stmt{Do: ir.Barrier, Body: []*ir.Stmt{{Do: ir.Barrier}}}) },
		"a mask that has no effect":          func(b *ir.Builder) { b.Add(&ir.Stmt{Do: ir.Barrier, Mask: cond}) },
		"offsets for other lanes":            func(b *ir.Builder) { b.Store(global, ir.Spread(n, 4), ir.Spread(n, 8)) },
		"a mask of the wrong type": func(b *ir.Builder) {
			b.Store(global, n, ir.Spread(n, 8))
			b.List[0].Mask = ir.Spread(cond, 4)
		},
		"an access with both or neither of memory and a tag": func(b *ir.Builder) { b.Store(nil, n, n) },
		"an operand that the operation does not take":        func(b *ir.Builder) { b.Let("x", ir.Cast(ir.Bitcast, ir.F32, n)) },
		"a result of the wrong type": func(b *ir.Builder) {
			b.Let("x", &ir.Expr{Op: ir.Lt, Type: n.Type, Args: []*ir.Expr{n, n}})
		},
		"variable k out of scope": func(b *ir.Builder) {
			b.For("k", n, n, func(*ir.Expr) {})
			b.List[0].Args[1] = b.List[0].Var.Ref()
		},
		"a select of mixed types": func(b *ir.Builder) { b.Let("x", ir.Choose(cond, n, ir.To(ir.I32, n))) },
	} {
		var b ir.Builder
		build(&b)
		func() {
			defer func() { assert.Contains(t, fmt.Sprint(recover()), "after pass test: "+fault) }()
			ir.Verify("test", b.List)
		}()
	}
}
