package draft

import (
	"github.com/nugo-gpu/nugo/internal/plan"
	"github.com/nugo-gpu/nugo/transforms/lower"
	"github.com/nugo-gpu/nugo/transforms/nest"
	"github.com/nugo-gpu/nugo/transforms/reshape"
	"github.com/nugo-gpu/nugo/transforms/simplify"
)

// Approximate makes the substitutions that fastmath allows, if the loop has that clause. Goroutines gain nothing by them.
func Approximate(d Draft) Draft {
	if d.Func.FastMath && d.Schedule.Target != plan.Host {
		d.Body = simplify.Approximate(d.Graph, d.Body)
	}
	return d
}

// Number gives prints and selections the number of their iteration, which orders them under any schedule.
func Number(d Draft) Draft {
	d.Body = lower.Numbered(d.Body, d.Iteration())
	return d
}

// Dmine carries out //nu:dmine on the loops within an iteration.
func Dmine(d Draft) Draft {
	d.Nest = nest.Dmine(d.Nest, nil)
	return d
}

// Unroll carries out //nu:unroll.
func Unroll(d Draft) Draft { return d.InMain(reshape.UnrollMarked) }

// Finish simplifies every step, and leaves only what printers know.
func Finish(d Draft) Draft { return d.InSteps(lower.Finish) }
