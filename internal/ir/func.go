package ir

import (
	"go/token"
	"math"

	"github.com/nugo-gpu/nugo/internal/diag"
	"github.com/nugo-gpu/nugo/internal/plan"
)

// A Func is a marked loop or an explicit kernel, with everything that it calls.
type Func struct {
	Name string
	Site *Site
	// Body is, for a marked loop, one For from First to First+Count.
	Body []*Stmt
	// First and Count are nil for an explicit kernel.
	First, Count *Var
	// Trips is the number of iterations, if that is a constant; otherwise 0.
	Trips int64

	Params     []*Param
	Operands   []*Mem
	Reductions []*Reduction
	Checks     []plan.Check
	Prints     []plan.Print

	// Tags has the Mem for each tag from 1 on.
	Tags []*Mem
	// HeaderOnly, if not nil, guards the first statement of the loop's body, which
	// reads what the loop's bound and step read. It is there for analysis, and never runs.
	HeaderOnly *Var
	// Guesses has the site of each check that is marked Retry, by ID.
	Guesses map[int]*Site

	// Leaves has the checks, by ID, that do not panic: where one fails, the host must run the iteration as plain Go.
	Leaves map[int]bool

	FMA, FastMath bool
	// Distinct says that the code is only right if no written operand overlaps another.
	Distinct bool
}

// A Param is a scalar that the host supplies.
type Param struct {
	plan.Param
	Var *Var
	// Reads are the places that name it, to report if it turns out to be a reduction's variable.
	Reads []*Site
}

// A Site is a place in the user's program.
type Site struct {
	Pos   token.Pos
	Where string // "file.go:line"
	Text  string // the Go expression
	Calls []diag.Call
	// Product marks z *= w for a complex z, an update of two words that cannot be made atomic.
	Product bool
	// Flag marks the accesses of x = x || e and x = x && e, in which iterations that meet store the same value.
	Flag bool
	// Appends marks the stores of x = append(x, ...), for a captured x.
	Appends bool
}

// Error returns a diagnostic at s.
func (s *Site) Error(cause, remedy string) diag.Error {
	return diag.Error{Pos: s.Pos, Cause: cause, Remedy: remedy, Calls: s.Calls}
}

// A Space is where a Mem lives.
type Space uint8

// The spaces.
const (
	Private Space = iota // to a work-item
	Local                // to a work-group
	Global
)

// A Mem is a region of memory, addressed in bytes.
type Mem struct {
	Name  string
	Space Space
	Size  int64 // of private and local memory

	// Operand is nil for global memory that a schedule adds.
	Operand *plan.Operand
	// Fields lays out one element, of Stride bytes. There are Len of them, or Cap if the Operand says so.
	Fields   []plan.Field
	Stride   int64
	Len, Cap *Expr
	// Rows and Table link a table of slices and the memory that they refer to.
	Rows, Table *Mem
	// Immutable memory does not change during a launch, even through an alias.
	Immutable bool
	// Parted says that no two iterations of the marked loop touch the same element, whatever their offsets look like.
	Parted bool

	// NoAccess and NoWrite, if set, say why such a use must be refused.
	NoAccess, NoWrite *Refusal
}

// A Refusal is a diagnostic that waits for a position.
type Refusal struct{ Cause, Remedy string }

// LoopInfo is what the user wrote about a loop.
type LoopInfo struct {
	Site *Site // its Text is the name of the index
	// Marked says that this is the loop under //nu:work.
	Marked bool
	// Declared says that the user vouches for independent iterations.
	Declared bool
	// Long says that the loop is a tile of one whose order matters, and so usually has many turns.
	Long     bool
	Group    int // the work-group's size along this loop
	Inline   *Site
	Unroll   int
	UnrollAt *Site
	Dmine    int
	DmineAt  *Site
	// InMarkedNest says that Dmine comes from a directive on the marked loop.
	InMarkedNest bool
	// TileSize is this loop's number in a tile directive on the marked loop.
	TileSize int
	// Tile has a size for this loop and for each of those that are directly nested in it; 0 leaves one whole.
	Tile   []int
	TileAt *Site
	// Permute lists the depths of the nest that starts here, in their new order.
	Permute   []int
	PermuteAt *Site
	Pack      []*Mem
	PackAt    *Site
}

// A Reduction combines a value from each iteration into captured variables.
type Reduction struct {
	// Op is Add, Mul, And, Or, Xor, Min, Max, MathMin or MathMax; a Mul with
	// two targets is a complex product. Lt and Le keep the values that came with
	// the least first value (the greatest, if Greatest), from the first such
	// iteration for Lt and from the last for Le.
	//
	// Const, in lifted code only, marks a variable that each iteration hands to the next: its param
	// stands for the value that an iteration starts with, and the iteration ends by contributing the new one.
	Op       Op
	Greatest bool
	// Last, with Le, compares nothing: the last values that are contributed stay.
	Last    bool
	Targets []*Param
}

// Carries reports whether r stands for a variable that each iteration hands to the next.
func (r *Reduction) Carries() bool { return r.Op == Const }

// Selects reports whether r keeps the values of one iteration.
func (r *Reduction) Selects() bool { return r.Op == Lt || r.Op == Le }

// Identity returns the value that leaves any other unchanged under op.
func Identity(op Op, k Kind) *Expr {
	least := op == Max || op == MathMax
	switch {
	case op == Add && k.IsFloat():
		return Float(k, math.Copysign(0, -1))
	case op == Add || op == Or || op == Xor:
		return Int(k, 0)
	case op == Mul || k == Bool:
		return Number(Scalar(k), 1)
	case op == And:
		return Int(k, -1)
	case k.IsFloat() && least:
		return Float(k, math.Inf(-1))
	case k.IsFloat():
		return Float(k, math.Inf(1))
	}
	lo, hi := k.Limits()
	if k == U64 {
		lo, hi = 0, -1
	}
	if least {
		return Int(k, lo)
	}
	return Int(k, hi)
}

// ComplexProduct returns (a+bi)(c+di) as Go computes it, in float64 even for float32 parts.
func ComplexProduct(a, b, c, d *Expr) (re, im *Expr) {
	k := a.Type.Kind
	a, b, c, d = To(F64, a), To(F64, b), To(F64, c), To(F64, d)
	return To(k, Minus(Times(a, c), Times(b, d))), To(k, Plus(Times(a, d), Times(b, c)))
}

// A Kernel is the code of one launch.
type Kernel struct {
	Name string
	Body []*Stmt
}

// A Module is the kernels of one variant, and the arguments that they share, as plan.Variant orders them.
type Module struct {
	Name    string // of the Go function
	Title   string
	Kernels []Kernel
	// Words has the variable for each word. Those of operands' offsets are nil.
	Words []*Var
	// Buffers are the operands, then the scratch buffers, then the records.
	Buffers []*Mem
	// Offsets is the index of the word that holds the offset of the first operand.
	Offsets int

	Indirect, Faults, Prints bool
	Distinct                 bool // no written buffer overlaps another
	Contract                 bool // multiplications and additions may fuse
	FastMath                 bool
	ForCPU                   bool
}
