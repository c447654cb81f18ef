// Package lift turns typed Go into IR. It is the only definition of the Go that runs on a device.
//
// It works as an interpreter would, on values whose numbers are IR expressions.
// So every call is inlined, and generics, closures and structs leave no trace.
package lift

import (
	"go/token"
	"go/types"

	"github.com/nugo-gpu/nugo/annotate"
	"github.com/nugo-gpu/nugo/internal/diag"
	"github.com/nugo-gpu/nugo/internal/front/source"
	"github.com/nugo-gpu/nugo/internal/ir"
	"github.com/nugo-gpu/nugo/internal/plan"
)

// Limits on what is lifted, far above real use.
const (
	maxCallDepth = 64
	maxNesting   = 32      // loops within loops, across calls
	maxSteps     = 100_000 // statements, with every call inlined
	maxInstances = 256
	maxRuns      = 4096 // of a lifter, for one unit
	maxTargets   = 64   // that a value from outside the loop may hold
	maxWays      = 32   // instances for what captured values hold; beyond that they are dynamic
	maxGuards    = 48   // captured values that one instance knows
)

// A Unit is a lifted loop or kernel.
type Unit struct {
	Pos       token.Pos
	Roots     []source.Root
	Globals   []*types.Var
	Instances []*Instance
	// Notes are lines for nugo explain. They are complete once Each has returned.
	Notes []string
}

// An Instance is a unit for one choice of type arguments, and of what captured interfaces and function values hold.
type Instance struct {
	Func   *ir.Func
	When   []plan.TypeArg
	Header *plan.Header // its bounds index Func.Params
	Panics []source.Panic
	Values plan.Values
	// Notes are lines for nugo explain.
	Notes []string
	// Rounds says that the original loop may round differently, since it calls assembly or another marked loop.
	Rounds bool

	when     string // what its guards say
	position func(token.Pos) string
	idle     bool // a guard says that a value is nil
	roomiest bool
}

// Loop lifts a loop marked //nu:work.
func Loop(prog source.Program, pkg *source.Package, loop *annotate.Loop) (*Unit, diag.List) {
	return liftAll(prog, pkg, loop.Stmt.Pos(), func(l *lifter) { l.marked(loop) })
}

// Kernel lifts a function marked //nu:kernel.
func Kernel(prog source.Program, pkg *source.Package, fn *annotate.Func) (*Unit, diag.List) {
	return liftAll(prog, pkg, fn.Decl.Pos(), func(l *lifter) { l.kernel(fn) })
}

// Code reports why a function marked //nu:code cannot run on a device, whatever its arguments.
func Code(prog source.Program, pkg *source.Package, fn *annotate.Func) diag.List {
	_, errs := liftAll(prog, pkg, fn.Decl.Pos(), func(l *lifter) { l.code(fn.Decl) })
	return errs
}
