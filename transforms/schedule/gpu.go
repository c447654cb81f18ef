package schedule

// OnGPU has the parts of a Schedule that only a GPU has.
type OnGPU struct {
	// Jam runs the iterations of a block as one. Otherwise they run one after another.
	Jam bool `part:"jam" on:"gpu"`
	// Depth is how many turns of an inner loop a tile holds.
	Depth int `part:"depth" on:"gpu"`
}

// LoopOnGPU has the parts of a Loop that only a GPU has.
type LoopOnGPU struct {
	// Group is the work-group's size along the loop.
	Group int `part:"group" on:"gpu"`
}

// WishOnGPU has the fields of a Wish that only a GPU's cost model reads.
type WishOnGPU struct{}
