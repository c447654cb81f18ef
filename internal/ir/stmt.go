package ir

import "slices"

// A Stmt is one statement. A variable or Mem is in scope from its declaration to the end of that list.
type Stmt struct {
	Do   Do
	Var  *Var
	Mem  *Mem
	Args []*Expr
	// Tag stands in for Mem, which is then nil, until pointers are resolved.
	Tag *Expr
	// Mask, if not nil, is the lanes in which a vector Load, Store or Reduce takes effect.
	Mask       *Expr
	Op         Op
	Body, Else []*Stmt
	Label      *Label
	Info       *LoopInfo
	Reduction  *Reduction
	ID         int   // of a Check, Fault or Print, in the Func's list
	Site       *Site // of a memory access or a Barrier
	Rare       bool  // of a Load: it seldom runs, so its cost does not count; of an If: its Body seldom does
	Manner     Manner
	// Ordered, of an Update of a float, says that those of one iteration of the marked loop keep their order.
	Ordered bool
}

// A Do is the action of a Stmt. An offset is in bytes.
type Do uint8

// The actions, each with its printed form.
const (
	// Let defines the immutable Var.
	//	v := Args[0]
	Let Do = iota
	// Decl declares the mutable Var.
	//	var v = Args[0]
	Decl
	// Assign changes the mutable Var.
	//	v = Args[0]
	Assign
	// Alloc declares the private Mem, whose contents are not yet defined.
	//	alloc m
	Alloc
	// Load defines Var. A vector with a scalar offset is contiguous; with a vector of offsets it is gathered.
	//	v := m[Args[0]]
	Load
	// Store is the reverse of Load. Lanes are stored in order. Several vectors, in finished code, are interleaved.
	//	m[Args[0]] = Args[1]
	Store
	// Update combines a value into memory that other iterations may update too.
	//	m[Args[0]] Op= Args[1]
	Update
	// Atomic does what Update does, indivisibly, and defines Var, if any, as the old value.
	// Op Const swaps; Op Eq stores Args[2] if the old value is Args[1].
	//	v := atomic m[Args[0]] Op Args[1:]
	Atomic
	// Reduce contributes Args to the Reduction.
	//	reduce r Args
	Reduce
	// Check faults the iteration, with the values Args[1] and Args[2], unless Args[0] holds.
	//	check Args[0]
	Check
	// Fault reports that iteration Args[0] failed a check, with the values Args[1] and Args[2].
	//	fault Args
	Fault
	// Print logs its words. Once a nest is scheduled, the iteration comes first.
	//	print Args
	Print
	// If runs Body if Args[0] holds, otherwise Else.
	If
	// Block runs Body, which an Exit with its Label may leave.
	//	label: { Body }
	Block
	// Exit leaves the enclosing Block with that Label.
	//	exit label
	Exit
	// For runs Body with the int64 Var counting up from Args[0] to below Args[1].
	// If it has more Args, it does so only if Args[2] holds. Otherwise the Go loop's index
	// might wrap, and Var counts up for as long as Args[3], which may mention it, holds.
	//	for v in Args[0]..Args[1] { Body }
	For
	// Loop repeats Body until an Exit leaves it.
	//	loop { Body }
	Loop
	// Barrier waits for the work-group.
	Barrier
	// Prefetch, in finished code, asks for memory that may soon be read. Its offset need not be valid.
	//	prefetch m[Args[0]]
	Prefetch
)

// A Label names a Block.
type Label struct{ Name string }

// IsAccess reports whether s reads or writes memory.
func (s *Stmt) IsAccess() bool { return Load <= s.Do && s.Do <= Atomic }

// Writes reports whether s writes memory.
func (s *Stmt) Writes() bool { return Store <= s.Do && s.Do <= Atomic }

// IsLoop reports whether s is a For or a Loop.
func (s *Stmt) IsLoop() bool { return s.Do == For || s.Do == Loop }

// Moved returns the type that an access reads or writes.
func (s *Stmt) Moved() Type {
	if s.Do == Load {
		return s.Var.Type
	}
	return s.Args[1].Type
}

// Describe names an access as the user wrote it.
func (s *Stmt) Describe() string {
	if s.Site == nil || s.Site.Text == "" {
		return s.Mem.Name
	}
	return s.Site.Text
}

// Trips returns the number of iterations of a For whose bounds are constants.
func (s *Stmt) Trips() (int64, bool) {
	if s.Do != For || len(s.Args) > 2 {
		return 0, false
	}
	lo, ok1 := s.Args[0].Int()
	hi, ok2 := s.Args[1].Int()
	if hi <= lo {
		return 0, ok1 && ok2
	}
	return hi - lo, ok1 && ok2 && hi-lo > 0
}

// Copy returns a shallow copy of s, to change before anything else sees it.
func (s *Stmt) Copy() *Stmt {
	c := *s
	c.Args = slices.Clone(s.Args)
	return &c
}

// WithBody returns s with another Body.
func (s *Stmt) WithBody(body []*Stmt) *Stmt {
	c := *s
	c.Body = body
	return &c
}

// A Builder collects statements.
type Builder struct{ List []*Stmt }

// Add appends statements.
func (b *Builder) Add(s ...*Stmt) { b.List = append(b.List, s...) }

// Nested returns the statements that f adds, instead of adding them.
func (b *Builder) Nested(f func()) []*Stmt {
	outer := b.List
	defer func() { b.List = outer }()
	b.List = nil
	f()
	return b.List
}

// Let returns an expression that keeps e's present value and costs nothing to repeat.
func (b *Builder) Let(name string, e *Expr) *Expr {
	if e.IsAtom() {
		return e
	}
	v := NewVar(name, e.Type)
	b.Add(&Stmt{Do: Let, Var: v, Args: []*Expr{e}})
	return v.Ref()
}

// IsAtom reports whether e is a constant or an immutable variable, perhaps in every lane.
func (e *Expr) IsAtom() bool {
	return e.Op == Const || e.Op == Ref && !e.Var.Mutable || e.Op == Splat && e.Args[0].IsAtom()
}

// Decl declares a mutable variable.
func (b *Builder) Decl(name string, e *Expr) *Var {
	v := NewMutable(name, e.Type)
	b.Add(&Stmt{Do: Decl, Var: v, Args: []*Expr{e}})
	return v
}

// Assign adds v = e.
func (b *Builder) Assign(v *Var, e *Expr) { b.Add(&Stmt{Do: Assign, Var: v, Args: []*Expr{e}}) }

// Load reads memory.
func (b *Builder) Load(name string, t Type, m *Mem, offset *Expr) *Expr {
	v := NewVar(name, t)
	b.Add(&Stmt{Do: Load, Var: v, Mem: m, Args: []*Expr{offset}})
	return v.Ref()
}

// Store writes memory.
func (b *Builder) Store(m *Mem, offset, value *Expr) {
	b.Add(&Stmt{Do: Store, Mem: m, Args: []*Expr{offset, value}})
}

// Exit adds an Exit.
func (b *Builder) Exit(l *Label) { b.Add(&Stmt{Do: Exit, Label: l}) }

// If adds the statements of then, under a condition.
func (b *Builder) If(cond *Expr, then func()) { b.IfElse(cond, then, func() {}) }

// IfElse adds an If. It calls only the function that a constant condition selects.
func (b *Builder) IfElse(cond *Expr, then, otherwise func()) {
	switch {
	case cond.Is(1):
		then()
	case cond.Is(0):
		otherwise()
	default:
		b.Add(&Stmt{Do: If, Args: []*Expr{cond}, Body: b.Nested(then), Else: b.Nested(otherwise)})
	}
}

// Block adds a Block.
func (b *Builder) Block(name string, body func(*Label)) {
	l := &Label{name}
	b.Add(&Stmt{Do: Block, Label: l, Body: b.Nested(func() { body(l) })})
}

// For adds a For.
func (b *Builder) For(name string, lo, hi *Expr, body func(*Expr)) {
	v := NewVar(name, Scalar(I64))
	b.Add(&Stmt{Do: For, Var: v, Args: []*Expr{lo, hi}, Body: b.Nested(func() { body(v.Ref()) })})
}

// While adds a Loop that runs for as long as cond holds. body gets the label that leaves it.
func (b *Builder) While(cond *Expr, body func(done *Label)) {
	b.Block("done", func(done *Label) {
		b.Add(&Stmt{Do: Loop, Body: b.Nested(func() {
			b.If(Negate(cond), func() { b.Exit(done) })
			body(done)
		})})
	})
}
