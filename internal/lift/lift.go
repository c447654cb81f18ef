// Package lift turns typed Go into IR. It is the only definition of the Go that runs on a device.
//
// It works as an interpreter would, on values whose numbers are IR expressions.
// So every call is inlined, and generics, closures and structs leave no trace.
package lift

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"path/filepath"
	"slices"
	"strings"

	"github.com/nugo-gpu/nugo/annotate"
	"github.com/nugo-gpu/nugo/internal/diag"
	"github.com/nugo-gpu/nugo/internal/ir"
	"github.com/nugo-gpu/nugo/internal/plan"
	"github.com/nugo-gpu/nugo/internal/source"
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
	Roots     []Root
	Globals   []*types.Var
	Instances []*Instance
}

// An Instance is a unit for one choice of type arguments.
type Instance struct {
	Func   *ir.Func
	When   []plan.TypeArg
	Header *plan.Header // its bounds index Func.Params
	Panics []Panic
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

// liftAll runs lift for each choice of the type arguments that it turns out to depend on.
func liftAll(prog source.Program, pkg *source.Package, pos token.Pos, lift func(*lifter)) (*Unit, diag.List) {
	unit := &Unit{Pos: pos}
	var errs diag.List
	for queue := [][]binding{nil}; len(queue) > 0 && len(errs) == 0; queue = queue[1:] {
		l := newLifter(prog, pkg, unit, queue[0])
		l.try(func() {
			missing := l.run(lift)
			if missing == nil {
				unit.Instances = append(unit.Instances, &l.Instance)
				return
			}
			l.errs = nil
			for _, t := range l.choices(missing) {
				queue = append(queue, append(slices.Clone(queue[0]), binding{missing, t}))
			}
			if len(queue)+len(unit.Instances) > maxInstances {
				l.fail(pos, fmt.Sprintf("the loop would be translated for over %d combinations of type arguments", maxInstances),
					"narrow the constraints of its type parameters")
			}
		})
		errs = l.errs
	}
	if len(errs) > 0 {
		return nil, errs.Sorted()
	}
	unit.numberGlobals()
	return unit, nil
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

// A lifter lifts one instance.
type lifter struct {
	ir.Builder
	Instance
	prog source.Program
	pkg  *source.Package
	unit *Unit
	errs diag.List

	frame *frame
	outer *frame // the function around the marked loop, whose variables are captured
	calls []call
	// allocs collects the private memory of the innermost loop's body. It is
	// declared at the top, since a pointer may outlive the call that made it.
	allocs   *[]*ir.Stmt
	prologue []*ir.Stmt
	yields   []*yield
	level    map[*ir.Label]int // how many yields enclose a label
	infos    map[ast.Stmt]*ir.LoopInfo

	captures
	current             token.Pos // of the statement being lifted
	steps, loops, depth int
	guessing            bool // checks are marked Retry
	anyType             bool // an unbound type parameter takes its first choice
	anyCapacity         bool // a slice of unknown origin is cut beyond its length
	isKernel            bool
}

// A frame is one activation of a function or function literal.
type frame struct {
	pkg    *source.Package
	parent *frame // where a literal was evaluated
	types  map[*types.TypeParam]types.Type
	vars   map[*types.Var]place
	early  map[ast.Expr]value // calls that are already evaluated; see hoist
	jumps  map[string]*ir.Label
	inside []breakable
	result *result
}

func newFrame(pkg *source.Package, parent *frame, bound map[*types.TypeParam]types.Type) *frame {
	return &frame{pkg: pkg, parent: parent, types: bound, vars: map[*types.Var]place{},
		early: map[ast.Expr]value{}, jumps: map[string]*ir.Label{}}
}

type call struct {
	diag.Call
	body *ast.BlockStmt
}

func newLifter(prog source.Program, pkg *source.Package, unit *Unit, bindings []binding) *lifter {
	l := &lifter{prog: prog, pkg: pkg, unit: unit, level: map[*ir.Label]int{}, infos: map[ast.Stmt]*ir.LoopInfo{}}
	l.Func = &ir.Func{Name: enclosing(pkg, unit.Pos), Guesses: map[int]*ir.Site{}}
	l.captures = newCaptures()
	l.outer = newFrame(pkg, nil, map[*types.TypeParam]types.Type{})
	l.frame = l.outer
	l.allocs = new([]*ir.Stmt)
	l.Func.Site = l.site(unit.Pos, "")
	for _, b := range bindings {
		l.outer.types[b.param] = b.t
		l.When = append(l.When, plan.TypeArg{Root: l.root(Root{Kind: TypeArg, Type: b.param}), Kind: reflectKind(b.t)})
	}
	return l
}

func enclosing(pkg *source.Package, pos token.Pos) string {
	for _, file := range pkg.Files {
		i, _ := slices.BinarySearchFunc(file.Decls, pos, func(d ast.Decl, pos token.Pos) int { return int(d.End() - pos) })
		if i < len(file.Decls) && file.Decls[i].Pos() <= pos {
			if decl, ok := file.Decls[i].(*ast.FuncDecl); ok {
				return pkg.Types.Name() + "." + source.FuncKey(pkg.Info.Defs[decl.Name].(*types.Func))
			}
		}
	}
	return pkg.Types.Name() + ".init"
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

// A bailout abandons a statement, whose error has been recorded.
type bailout struct{}

func (l *lifter) fail(pos token.Pos, cause, remedy string) {
	l.errs = append(l.errs, l.site(pos, "").Error(cause, remedy))
	panic(bailout{})
}

// try reports whether f ran without an error.
func (l *lifter) try(f func()) (ok bool) {
	frame, calls, inside := l.frame, l.calls, l.frame.inside
	allocs, yields, loops, depth, guessing := l.allocs, l.yields, l.loops, l.depth, l.guessing
	defer func() {
		if ok {
			return
		}
		if r := recover(); r != (bailout{}) {
			panic(r)
		}
		l.frame, l.calls, frame.inside = frame, calls, inside
		l.allocs, l.yields, l.loops, l.depth, l.guessing = allocs, yields, loops, depth, guessing
		clear(frame.early)
	}()
	f()
	return true
}

// attempt runs f and carries on after an error, so that all are reported. In
// someone else's package the first error says enough, and ends the call.
func (l *lifter) attempt(f func()) bool {
	if l.foreign() || l.steps > maxSteps {
		f()
		return true
	}
	return l.try(f)
}

func (l *lifter) foreign() bool {
	owner := func(p *source.Package) string {
		parts := strings.SplitN(p.Types.Path(), "/", 3)
		if len(parts) > 1 && strings.Contains(parts[0], ".") {
			return parts[0] + "/" + parts[1]
		}
		return parts[0]
	}
	return l.frame.pkg != l.pkg && owner(l.frame.pkg) != owner(l.pkg)
}

func (l *lifter) info() *types.Info { return l.frame.pkg.Info }

func (l *lifter) where(pos token.Pos) string {
	p := l.prog.FileSet().Position(pos)
	return fmt.Sprintf("%s:%d", filepath.Base(p.Filename), p.Line)
}

func (l *lifter) site(pos token.Pos, text string) *ir.Site {
	s := &ir.Site{Pos: pos, Where: l.where(pos), Text: text}
	for _, c := range slices.Backward(l.calls) {
		s.Calls = append(s.Calls, c.Call)
	}
	return s
}

func (l *lifter) at(e ast.Expr) *ir.Site { return l.site(e.Pos(), types.ExprString(e)) }

// nested returns the statements that f adds, as a list of their own.
func (l *lifter) nested(f func()) []*ir.Stmt {
	l.depth++
	defer func() { l.depth-- }()
	return l.Nested(f)
}

// branch adds an If, unless the condition is constant.
func (l *lifter) branch(cond *ir.Expr, then, otherwise func()) {
	if cond.Op != ir.Const {
		l.depth++
		defer func() { l.depth-- }()
	}
	l.IfElse(cond, then, otherwise)
}

// block adds a Block.
func (l *lifter) block(name string, body func(*ir.Label)) {
	label := l.label(name)
	l.Add(&ir.Stmt{Do: ir.Block, Label: label, Body: l.nested(func() { body(label) })})
}

func (l *lifter) label(name string) *ir.Label {
	label := &ir.Label{Name: name}
	l.level[label] = len(l.yields)
	return label
}

// scope returns the statements that f adds, after the private memory that it asks for.
func (l *lifter) scope(f func()) []*ir.Stmt {
	outer, allocs := l.allocs, []*ir.Stmt(nil)
	l.allocs = &allocs
	defer func() { l.allocs = outer }()
	body := l.nested(f)
	return append(allocs, body...)
}

// check adds a Check with the values x and y.
func (l *lifter) check(cond *ir.Expr, site *ir.Site, c plan.Check, x, y *ir.Expr) {
	if cond.Is(1) {
		return
	}
	id := len(l.Func.Checks)
	c.Pos, c.Retry = site.Where, l.guessing
	if c.Retry {
		l.Func.Guesses[id] = site
	}
	l.Func.Checks = append(l.Func.Checks, c)
	l.Panics = append(l.Panics, Panic{Pos: site.Pos})
	l.Add(&ir.Stmt{Do: ir.Check, ID: id, Site: site, Args: []*ir.Expr{cond, x, y}})
}

// require adds a Check for a run-time error whose text is fixed.
func (l *lifter) require(cond *ir.Expr, site *ir.Site, text string) {
	l.check(cond, site, plan.Check{Text: text}, ir.Long(0), ir.Long(0))
}
