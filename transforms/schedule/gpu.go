package schedule

// OnGPU has the parts of a Schedule that only a GPU has.
type OnGPU struct {
	// Flat adds to the parallel loops a nested one whose bounds depend on them.
	Flat bool `part:"flat" on:"cpu gpu"`
	// Narrow counts and addresses in 32 bits.
	Narrow bool `part:"narrow" on:"gpu"`
	// Jam gives every work-item of a fixed group a whole block, whose iterations run as one.
	Jam bool `part:"jam" on:"gpu"`
	// Across gives neighbouring work-items neighbouring iterations, in place of neighbouring turns of a shared loop.
	Across bool `part:"across" on:"gpu"`
	// Depth is how many turns of an inner loop a tile holds.
	Depth int `part:"depth" on:"gpu"`
	// Halo is how far a patch reaches beyond its group, along an axis that a loop of unknown length slides along.
	Halo int `part:"halo" on:"gpu"`
	// Stream has a group read together the turns of an inner loop that starts where that of the iteration before ends.
	Stream bool `part:"stream" on:"gpu"`
	// Fill leaves launches with fewer groups than this for each compute unit to the next variant.
	Fill int `part:"fill" on:"gpu"`
	// Few leaves launches with more iterations than this for each compute unit to the next variant.
	Few int `part:"few" on:"gpu"`
}

// LoopOnGPU has the parts of a Loop that only a GPU has.
type LoopOnGPU struct {
	// Group is the work-group's size along the loop. An inner loop that has one is shared by a team of so many.
	Group int `part:"group" on:"gpu"`
	// Long, on an inner loop, leaves a launch to the next variant unless it has so many turns for each iteration that a compute unit gets.
	Long int `part:"long" on:"gpu"`
}

// WishOnGPU has the fields of a Wish that only a GPU's cost model reads. A Wish with Jam is for any size.
type WishOnGPU struct {
	Team    int // work-items for each iteration
	Stream  bool
	Blocked bool // several iterations for each work-item
	Smaller int  // with Pack: how often to halve the blocks, for a launch too small for the usual ones
	Line    bool // with Pack: a group along one loop
}
