// Package annotate parses //nu: directives and binds them to the loops and functions that they mark.
package annotate

import (
	"go/ast"
	"go/token"
)

// A Set holds the directives of a package.
type Set struct {
	Loops map[ast.Stmt]*Loop // by *ast.ForStmt or *ast.RangeStmt
	Funcs map[*ast.FuncDecl]*Func
}

// A Loop is the directives above one for statement. An absent one is nil or token.NoPos.
type Loop struct {
	Stmt  ast.Stmt
	Label *ast.LabeledStmt // the label directly on Stmt

	Work    *Work
	Inline  token.Pos
	Dmine   *Sizes
	Unroll  *Sizes
	Tile    *Sizes
	Permute *Names
	Pack    *Names
	// Schedules has each //nu:schedule, in order.
	Schedules []Text
}

// A Func is the directives on one function.
type Func struct {
	Decl   *ast.FuncDecl
	Kernel *Work // without sizes, On or Split
	Code   token.Pos
	Inline token.Pos
}

// Sizes is a directive with a number for each nested loop, outermost first.
// A number is positive, or 0 where the user wrote _.
type Sizes struct {
	Pos token.Pos
	N   []int
}

// Names is a directive that lists variables, or fields such as m.data, as written.
type Names struct {
	Pos   token.Pos
	Names []string
}

// Text is a directive whose words a later stage reads.
type Text struct {
	Pos  token.Pos
	Text string
}

// Work is a //nu:work or //nu:kernel directive.
type Work struct {
	Sizes
	FMA, FastMath bool
	// FTZ lets a device flush float32 denormals to zero.
	FTZ bool
	// On and Split are Go expressions that type-check at the loop, or empty.
	On, Split string
}
