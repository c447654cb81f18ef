package draft

import "github.com/nugo-gpu/nugo/internal/ir"

// OnGPU is what a GPU's passes hand each other.
type OnGPU struct {
	// Places has, for each axis, a placeholder for an iteration's distance from its group's first.
	Places []*ir.Var
	// Turn stands for a staged loop's turn within its tile.
	Turn *ir.Var
}
