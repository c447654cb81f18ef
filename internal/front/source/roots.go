package source

import (
	"go/ast"
	"go/token"
	"go/types"
)

// A Root is one argument of a launch: a pointer to a variable.
type Root struct {
	Kind RootKind
	// Var is for Copied, Result, Shared and Last, and for a Low or Start that is declared before the loop.
	// Another declaration may hide it at the loop.
	Var *types.Var
	// Expr is for the kinds from Low on. It is nil for the Step of ++ and --, and where Var has its first value already.
	Expr ast.Expr
	// Op is + or - for Shifted. For Step it is the comparison, with the index on its left.
	Op   token.Token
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
	Start    // the first value of another variable of the header; as Low
	Shifted  // the first value of what is compared with the bound: Low Op Expr, which is free of side effects
	Last     // a copy of Var's Low or Start, which is assigned to Var after the launch
)

// A Panic says where a failed check panics, and with what.
// With no other field set, the value is the runtime.Error that the runtime made.
type Panic struct {
	Pos    token.Pos
	Global *types.Var      // the value of this package variable, which is nameable as Globals are
	Value  string          // a constant, as Go source: "text", int8(3)
	Type   *types.TypeName // if not nil, convert Value to this package-level type, which is nameable too
	Error  bool            // errors.New(Value)
}
