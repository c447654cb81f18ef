// Package offload takes one marked loop or kernel through lifting, the
// transformations and the printers, and returns all that launch code needs.
package offload

import (
	"go/ast"
	"go/token"
	"go/types"

	"github.com/nugo-gpu/nugo/internal/plan"
)

// Options adjust a translation.
type Options struct {
	// Trials adds the candidate schedules that nugo tune tries.
	Trials bool
}

// A Unit is a translated loop or kernel.
type Unit struct {
	// Roots are the arguments of a launch, in order. A kernel's are its parameters after the nu.Thread.
	Roots []Root
	// Globals are package variables, which launch code must name at package
	// level, where no local hides them. Their addresses follow Roots.
	// Each belongs to the unit's package or is exported by one that it may import.
	Globals []*types.Var
	// Instances has one entry, or one for each choice of type arguments.
	Instances []*Instance
}

// A Root is one argument of a launch: a pointer to a variable.
type Root struct {
	Kind RootKind
	Var  *types.Var       // for Copied, Result and Shared. Another declaration may hide it at the loop.
	Expr ast.Expr         // for the kinds from Low on; nil for the Step of ++ and --
	Type *types.TypeParam // for TypeArg
}

// A RootKind says what a Root points to.
type RootKind int

// The kinds of root. Those from Low on are parts of the loop's header, which
// launch code evaluates once, in order, into new variables.
const (
	Copied  RootKind = iota // a copy of Var, so that Var stays off the heap
	Result                  // a copy of Var, assigned back after the launch
	Shared                  // Var itself
	TypeArg                 // a nil *Type

	Low      // the index's first value. The original loop must not evaluate Expr again.
	High     // the bound, with the index's type; free of side effects
	Step     // the step, with the index's type; free of side effects, and evaluated only if the loop is not empty
	Range    // the range operand. The original loop must not evaluate Expr again.
	RangeLen // Expr.Len(), where the loop ranges over Expr.Read() or Expr.Write(); free of side effects
)

// An Instance is a unit for one choice of type arguments.
type Instance struct {
	// Plan has each variant's Source filled in.
	Plan *plan.Plan
	// Steps has, for each variant whose target is plan.Host, a Go function
	// literal for each step, of type func(*launch.Frame, int64); otherwise nil.
	Steps [][]string
	// Merge is a literal of type func(state, record []uint64), if the plan has a Record.
	Merge string
	// Imports maps each package name that Steps and Merge use to its path. The names start with "nu_".
	Imports map[string]string
	// Panics has an entry for each of the plan's Checks.
	Panics []Panic
	// Report is what nugo explain prints under the loop's position, line by line.
	Report []string
}

// A Panic says where a failed check panics, and with what.
// With no other field set, the value is the runtime.Error that the runtime made.
type Panic struct {
	Pos    token.Pos
	Global *types.Var      // the value of this package variable, which is nameable as Globals are
	Value  string          // a constant, as Go source: "text", int8(3)
	Type   *types.TypeName // if not nil, convert Value to this package-level type, which is nameable too
	Error  bool            // errors.New(Value)
}
