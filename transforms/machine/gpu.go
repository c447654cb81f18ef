package machine

import "github.com/nugo-gpu/nugo/internal/plan"

// OnGPU has the numbers that only a GPU's cost model reads.
type OnGPU struct {
	// LocalBytes is the local memory that a group may use.
	LocalBytes int
}

// GPU has what every OpenCL device promises.
var GPU = Machine{Target: plan.GPU, OnGPU: OnGPU{LocalBytes: 32 << 10}}
