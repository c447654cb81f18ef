// Package lift turns typed Go into IR. It is the only definition of the Go that runs on a device.
//
// It works as an interpreter would, on values whose numbers are IR expressions.
// So every call is inlined, and generics, closures and structs leave no trace.
package lift

import (
	"fmt"
	"go/token"
	"go/types"
	"maps"
	"slices"

	"github.com/nugo-gpu/nugo/annotate"
	"github.com/nugo-gpu/nugo/internal/diag"
	"github.com/nugo-gpu/nugo/internal/front/source"
	"github.com/nugo-gpu/nugo/internal/ir"
	"github.com/nugo-gpu/nugo/internal/ir/analysis"
	"github.com/nugo-gpu/nugo/internal/plan"
)

// Limits on what is lifted, far above real use.
const (
	maxCallDepth = 64
	maxNesting   = 32      // loops within loops, across calls
	maxSteps     = 100_000 // statements, with every call inlined
	maxInstances = 256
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

// An Instance is a unit for one choice of type arguments.
type Instance struct {
	Func   *ir.Func
	When   []plan.TypeArg
	Header *plan.Header // its bounds index Func.Params
	Panics []source.Panic
	Values plan.Values
	// Notes are lines for nugo explain.
	Notes []string
	// Rounds says that the original loop may round differently, since it calls assembly.
	Rounds bool
}

// Each calls f for each instance, and returns the errors that refuse the unit. An instance for which f has errors may only be left out.
func (u *Unit) Each(f func(*Instance) diag.List) diag.List {
	for _, in := range u.Instances {
		if errs := f(in); len(errs) > 0 {
			return errs.Sorted()
		}
	}
	return nil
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

// assumptions are what one run of a lifter takes from earlier ones.
type assumptions struct {
	bindings []binding
	written  map[string]bool // by operand name; see usedInPlace
}

// liftAll runs lift for each choice of the type arguments that it turns out to depend on.
func liftAll(prog source.Program, pkg *source.Package, pos token.Pos, lift func(*lifter)) (*Unit, diag.List) {
	unit := &Unit{Pos: pos}
	for queue := []assumptions{{}}; len(queue) > 0; queue = queue[1:] {
		l := newLifter(prog, pkg, unit, queue[0])
		l.try(func() {
			queue = append(queue, l.instance(queue[0], lift)...)
			if len(queue)-1+len(unit.Instances) > maxInstances {
				l.fail(pos, fmt.Sprintf("the loop would be translated for over %d combinations of type arguments", maxInstances),
					"narrow the constraints of its type parameters")
			}
		})
		if len(l.errs) > 0 {
			return nil, l.errs.Sorted()
		}
	}
	unit.numberGlobals()
	return unit, nil
}

// instance adds an instance to the unit, or returns the assumptions to try instead of a.
func (l *lifter) instance(a assumptions, lift func(*lifter)) (instead []assumptions) {
	if missing := l.run(lift); missing != nil {
		l.errs = nil
		for _, b := range l.choices(missing) {
			instead = append(instead, assumptions{bindings: append(slices.Clone(a.bindings), b)})
		}
		return instead
	}
	if len(l.errs) > 0 {
		return nil
	}
	pointers := analysis.FindPointers(l.Func, l.Func.Body)
	if written := l.writtenLoans(pointers); len(written) > 0 {
		maps.Copy(written, a.written)
		return []assumptions{{a.bindings, written}}
	}
	l.settleComparisons(pointers)
	l.prolong(pointers)
	l.unit.Instances = append(l.unit.Instances, &l.Instance)
	return nil
}

// numberGlobals places the globals after the roots, now that those are all known.
func (u *Unit) numberGlobals() {
	number := func(p *plan.Path) {
		if p.Root < 0 {
			p.Root = len(u.Roots) + ^p.Root
		}
	}
	for _, in := range u.Instances {
		for _, p := range in.Func.Params {
			number(&p.Path)
		}
		for _, m := range in.Func.Operands {
			number(&m.Operand.Path)
		}
	}
}

// run returns the type parameter that must be bound before lift can succeed, if any.
func (l *lifter) run(lift func(*lifter)) (missing *types.TypeParam) {
	defer func() {
		switch r := recover().(type) {
		case nil:
		case unbound:
			missing = r.param
		default:
			panic(r)
		}
	}()
	lift(l)
	return nil
}
