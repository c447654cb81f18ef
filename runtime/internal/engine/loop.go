// Package engine runs translated loops and kernels.
//
// Unless a loop is too small (small.go), a launch (run.go) binds the plan to the
// caller's variables (bind.go), decides where it runs (place.go), a slice at a time if
// it is long (slices.go), picks a variant whose requirements hold (choose.go),
// cuts the loop into pieces if need be (cut.go), runs them on devices (enqueue.go) or
// goroutines (host.go), and delivers reductions, prints and faults (outcome.go).
// NU_CHECK (check.go) and tuning (tune.go) first run it on a copy of its data (isolate.go).
package engine

import (
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/nugo-gpu/nugo/internal/plan"
)

// Code is launch.Code.
type Code struct {
	Plan    string
	Sources []string
	Steps   [][]func(f *Frame, item int64)
	Merge   func(state, record []uint64)
	Raise   func(check int, err error)
}

// A Root points to a variable that a loop captures.
//
// A Copied variable may be on the caller's stack, unknown to the compiler. So
// roots are only ever passed down as arguments, and neither they nor pointers
// into their variables are stored.
type Root struct {
	Type   any // a nil pointer to the variable's type
	Ptr    unsafe.Pointer
	Copied bool
}

// A Loop is a marked loop or an explicit kernel.
type Loop struct {
	Codes   []Code
	Globals []any

	parse     sync.Once
	instances []instance
	err       error
	recent    atomic.Pointer[instance] // the last that was ready
}

// An instance is a loop for one choice of type arguments.
type instance struct {
	plan.Plan
	code    *Code
	globals []any

	prepare  sync.Once
	err      error
	params   []scalar
	results  []scalar
	operands []source
	variants []*variant
	small    shortcut
	more     values

	hasTables, hasArrays, hasRetry, hasAtomics bool

	history history
	warned  atomic.Bool
	tunings perDevice[tuning]
}

// A variant is a plan's variant, with what runs it.
type variant struct {
	*plan.Variant
	steps  []func(*Frame, int64)
	groups [][]int64 // shapes that tuning chose for the steps, if any
	builds *perDevice[build]
	memo   *memo
}

func newVariant(v *plan.Variant) *variant {
	return &variant{Variant: v, builds: new(perDevice[build]), memo: newMemo(v.Program)}
}

// A Failure is an error, with the loop or kernel that met it.
type Failure struct {
	Op  string
	Err error
}

func (in *instance) what() string {
	if in.Header == nil {
		return "kernel " + in.Name + " at " + in.Pos
	}
	return "loop at " + in.Pos
}

func (in *instance) failure(err error) *Failure {
	if err == nil {
		return nil
	}
	return &Failure{in.what(), err}
}

func stale(format string, args ...any) error {
	return fmt.Errorf("the generated code is out of date: "+format+"; run nugo generate again", args...)
}

// instance returns the instance for the roots, ready to run. With neither it nor a failure, the original loop must run.
func (l *Loop) instance(roots []Root) (*instance, *Failure) {
	if in := l.again(roots); in != nil {
		return in, nil
	}
	l.parse.Do(l.readPlans)
	if l.err != nil {
		return nil, &Failure{"generated code", l.err}
	}
	for i := range l.instances {
		in := &l.instances[i]
		if !in.suits(roots) {
			continue
		}
		in.prepare.Do(func() { in.err = in.resolve(roots) })
		if in.err == nil {
			l.recent.Store(in)
		}
		return in, in.failure(in.err)
	}
	return nil, l.unsuited(roots)
}

// again returns the instance that ran last, if it is the one for these roots.
func (l *Loop) again(roots []Root) *instance {
	if in := l.recent.Load(); in != nil && in.suits(roots) {
		return in
	}
	return nil
}

func (in *instance) suits(roots []Root) bool { return in.suitsTypes(roots) && in.more.hold(roots) }

func (in *instance) suitsTypes(roots []Root) bool {
	for i, arg := range in.When {
		if arg.Root >= len(roots) || reflect.TypeOf(roots[arg.Root].Type).Elem().Kind().String() != arg.Kind || !isNamed(&in.When[i], roots[arg.Root].Type) {
			return false
		}
	}
	return true
}

func (l *Loop) readPlans() {
	if len(l.Codes) == 0 {
		l.err = stale("it has no plan")
	}
	l.instances = make([]instance, len(l.Codes))
	for i := range l.Codes {
		in := &l.instances[i]
		in.code, in.globals = &l.Codes[i], l.Globals
		err := json.Unmarshal([]byte(in.code.Plan), &in.Plan)
		in.more.start(&in.Plan, l.Globals)
		if in.Version > plan.Version {
			l.err = fmt.Errorf("its plan has version %d, and this runtime reads up to %d; update github.com/nugo-gpu/nugo", in.Version, plan.Version)
		} else if err != nil || in.Version < 1 {
			l.err = stale("%w", errors.Join(errors.New("its plan cannot be read"), err))
		}
	}
}

// resolve finds the plan's variables in the roots' types.
func (in *instance) resolve(roots []Root) (err error) {
	r := resolver{roots: make([]reflect.Type, len(roots)), globals: in.globals}
	for i, root := range roots {
		r.roots[i] = reflect.TypeOf(root.Type)
	}
	if err = in.more.resolve(&r, &in.Plan); err != nil {
		return err
	}
	if in.params, err = r.scalars(in.Params); err != nil {
		return err
	}
	if in.results, err = r.scalars(in.Results); err != nil {
		return err
	}
	if in.operands, err = r.sources(in.Operands); err != nil {
		return err
	}
	for i := range in.Variants {
		v := newVariant(&in.Variants[i])
		if v.Source == "" && i < len(in.code.Sources) {
			v.Source = in.code.Sources[i]
		}
		if i < len(in.code.Steps) {
			v.steps = in.code.Steps[i]
		}
		if len(v.Uses) != len(in.Operands) || v.Target == plan.Host && len(v.steps) != len(v.Steps) {
			return stale("its variant %s is incomplete", v.Name)
		}
		for k, use := range v.Uses {
			in.operands[k].mayWrite = in.operands[k].mayWrite || use.Write != 0
		}
		in.variants = append(in.variants, v)
	}
	in.hasTables = slices.ContainsFunc(in.Operands, func(op plan.Operand) bool { return op.Table || op.Class > 0 })
	in.hasArrays = slices.ContainsFunc(in.Operands, func(op plan.Operand) bool { return op.Kind == plan.Array })
	in.hasAtomics = slices.ContainsFunc(in.Operands, func(op plan.Operand) bool { return op.Atomic.Size > 0 && op.Kind != plan.Array })
	in.hasRetry = slices.ContainsFunc(in.Checks, func(c plan.Check) bool { return c.Retry })
	if in.Header != nil {
		in.small.prepare(in, roots)
	}
	return nil
}
