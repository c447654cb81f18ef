package draft

import "github.com/nugo-gpu/nugo/internal/ir"

// OnGPU is what a GPU's passes hand each other. Its variables are placeholders in Body, which spreading fills in.
type OnGPU struct {
	// ID is a work-item's number in its group, and Member its number in its team.
	ID, Member *ir.Var
	// Fresh says that the iteration is not one that another group runs too.
	Fresh *ir.Var
	// Places has one for each axis.
	Places []Place
}

// A Place says where an iteration lies along an axis.
type Place struct {
	Origin *ir.Var // the counter of the group's first iteration
	Lane   *ir.Var // the work-item's number along the axis
	Copy   *ir.Var // the iteration's number in its block
}
