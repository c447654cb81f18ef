package lift

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/nugo-gpu/nugo/internal/diag"
	"github.com/nugo-gpu/nugo/internal/front/source"
	"github.com/nugo-gpu/nugo/internal/ir"
	"github.com/nugo-gpu/nugo/internal/plan"
)

// A lifter lifts one instance.
type lifter struct {
	ir.Builder
	Instance
	*unitLifter
	assumptions
	errs  diag.List
	again bool // the run has learnt something, and must be repeated

	loopStmt ast.Stmt // the marked loop
	counter  *ir.Var  // the number of its iteration
	isLast   *ir.Expr // whether no other follows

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
	ordering    ordering
	comparisons map[*ir.Var]comparison
	memTypes    map[*ir.Mem]types.Type
	tags        map[*ir.Mem]int
	standIns    map[*types.TypeParam]*types.Named // see standIn

	graph
	uses       []use
	narrowings map[*ir.Var]narrowing
	unlessNil  map[*ir.Var]*ir.Expr // the tags of pointers that were loaded from a class
	questions  []question
	converted  map[string]bool // the interface types of which a value becomes another
	inArm      *target
	comparing  int // interfaces within interfaces

	recursions    []*recursion // in progress
	recursionOf   map[*ir.LoopInfo]*recursion
	passing       map[*ir.Var]bool // the variables for their arguments
	dispatches    []string         // in progress
	sinceDispatch int              // the calls that were in progress at the last
	stacks        map[*ir.Mem]ir.Kind
	depthLimit    *ir.Var
	arenaOf       map[*ir.Mem]*arena
	cramped       bool // there is an arena or a stack
	unbounded     bool // and memory whose size is known only at run time

	disposable []*types.Var
	emptied    bool                   // some buffer starts each iteration with no capacity
	wasEmptied map[*types.Var]*ir.Var // see findEmptying
	buffers    []buffer
	rows       map[*ast.CallExpr]*ast.IndexExpr // the makes of rows; see findRows
	done       map[ast.Stmt]bool                // their assignments
	fetched    map[*ast.IndexExpr]fetch

	current             token.Pos // of the statement being lifted
	steps, loops, depth int
	guessing            bool // checks are marked Retry
	anyType             bool // an unbound type parameter takes its first choice
	anyCapacity         bool // a slice of unknown origin is cut beyond its length
	isKernel            bool
}

// A frame is one activation of a function or function literal.
type frame struct {
	pkg     *source.Package
	parent  *frame // where a literal was evaluated
	types   map[*types.TypeParam]types.Type
	vars    map[*types.Var]place
	early   map[ast.Expr]value // calls that are already evaluated; see hoist
	refused map[ast.Expr]bool  // those whose errors have been reported
	jumps   map[string]*ir.Label
	inside  []breakable
	result  *result
	strict  bool // a type parameter must be in types
}

func newFrame(pkg *source.Package, parent *frame, bound map[*types.TypeParam]types.Type) *frame {
	return &frame{pkg: pkg, parent: parent, types: bound, vars: map[*types.Var]place{},
		early: map[ast.Expr]value{}, refused: map[ast.Expr]bool{}, jumps: map[string]*ir.Label{}}
}

// find returns the place of a variable that the frame, or one around its literal, declares.
func (f *frame) find(v *types.Var) (place, bool) {
	for ; f != nil; f = f.parent {
		if p, ok := f.vars[v]; ok {
			return p, true
		}
	}
	return place{}, false
}

// A call is one that is in progress.
type call struct {
	diag.Call
	body  *ast.BlockStmt
	frame *frame
	args  []value
}

func newLifter(u *unitLifter, a assumptions) *lifter {
	pkg, unit := u.pkg, u.unit
	l := &lifter{unitLifter: u, assumptions: a, level: map[*ir.Label]int{}, infos: map[ast.Stmt]*ir.LoopInfo{},
		comparisons: map[*ir.Var]comparison{}, memTypes: map[*ir.Mem]types.Type{}, tags: map[*ir.Mem]int{}, standIns: map[*types.TypeParam]*types.Named{},
		graph: graph{classOf: map[*ir.Mem]*class{}, directories: map[string]*directory{}, words: map[string]*ir.Param{}, nestedArms: map[*ir.Param]*class{}}, uses: []use{{role: word}}, converted: map[string]bool{}, unlessNil: map[*ir.Var]*ir.Expr{}, narrowings: map[*ir.Var]narrowing{},
		recursionOf: map[*ir.LoopInfo]*recursion{}, passing: map[*ir.Var]bool{}, stacks: map[*ir.Mem]ir.Kind{}, depthLimit: ir.NewInput("depth", ir.I64),
		arenaOf: map[*ir.Mem]*arena{}, rows: map[*ast.CallExpr]*ast.IndexExpr{}, done: map[ast.Stmt]bool{}, fetched: map[*ast.IndexExpr]fetch{}}
	l.Func, l.position = &ir.Func{Name: enclosing(pkg, unit.Pos), Guesses: map[int]*ir.Site{}}, u.where
	l.captures = newCaptures()
	l.outer = newFrame(pkg, nil, map[*types.TypeParam]types.Type{})
	l.frame = l.outer
	l.allocs = new([]*ir.Stmt)
	l.Func.Site = l.site(unit.Pos, "")
	for _, b := range a.bindings {
		if l.outer.types[b.param] = b.t; b.byKind {
			l.outer.types[b.param] = l.standIn(b.param, b.t)
		}
		l.When = append(l.When, plan.TypeArg{Root: l.root(source.Root{Kind: source.TypeArg, Type: b.param}), Kind: reflectKind(b.t), Names: b.names})
	}
	l.guards()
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

func (l *lifter) info() *types.Info { return l.frame.pkg.Info }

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
	if c.Pos, c.Retry = site.Where, c.Retry || l.guessing; l.guessing {
		l.Func.Guesses[id] = site
	}
	l.Func.Checks = append(l.Func.Checks, c)
	l.Panics = append(l.Panics, source.Panic{Pos: site.Pos})
	l.Add(&ir.Stmt{Do: ir.Check, ID: id, Site: site, Args: []*ir.Expr{cond, x, y}})
}

// require adds a Check for a run-time error whose text is fixed.
func (l *lifter) require(cond *ir.Expr, site *ir.Site, text string) {
	l.check(cond, site, plan.Check{Text: text}, ir.Long(0), ir.Long(0))
}
