package machine

import "github.com/nugo-gpu/nugo/internal/plan"

// OnGPU has the numbers that only a GPU's cost model reads.
type OnGPU struct {
	// LocalBytes is the local memory that a group may use.
	LocalBytes int
	// Warp is how many work-items run an instruction together.
	Warp int
	// Resident is how many work-items keep a compute unit busy.
	Resident int
	// SumWords is how many 32-bit registers a work-item may give to sums: half of what lets two groups fit a compute unit.
	SumWords int
}

// GPU has the local memory that every OpenCL device promises, and otherwise the numbers of NVIDIA's cards.
var GPU = Machine{Target: plan.GPU, OnGPU: OnGPU{LocalBytes: 32 << 10, Warp: 32, Resident: 1024, SumWords: 64}}
