package pass

import (
	"github.com/nugo-gpu/nugo/internal/ir"
	"github.com/nugo-gpu/nugo/internal/ir/analysis"
	"github.com/nugo-gpu/nugo/transforms/prove"
)

// A Program is code that can be run: its steps, in order, for a launch that meets its requirements.
type Program struct {
	Steps   []Step
	Require []prove.Requirement
	// Distinct says that no written operand may overlap another.
	Distinct bool
	Scratch  []Buffer
	// Records has no Mem until reductions are lowered. Its Size counts records.
	Records Buffer
	// Pending says that the code reads memory which a later pass will fill, so that it cannot be run yet.
	Pending bool
}

// Sequential returns the program that runs a list once, on some terms.
func Sequential(list []*ir.Stmt, t prove.Terms) Program {
	return Program{Steps: []Step{{Kernel: ir.Kernel{Name: "main", Body: list}}}, Require: t.Requires, Distinct: t.Distinct}
}

// A Step is a kernel and its grid, dimension 0 first. A marked loop's step without a grid runs once.
type Step struct {
	ir.Kernel
	Global []*analysis.Node
	Local  []int
	Fixed  bool
	Tiles  *analysis.Node // that the work-items claim, if they do
}

// A Buffer is memory that a variant needs besides the operands.
type Buffer struct {
	Mem  *ir.Mem
	Size *analysis.Node
}
