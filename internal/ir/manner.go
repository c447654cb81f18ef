package ir

// A Manner says how a device is to carry out a statement of finished code. Passes choose it, and printers obey.
type Manner uint8

// The manners.
const (
	// Plain is the only manner before lowering.
	Plain Manner = iota
	// InOrder, on a loop, keeps the driver from running its iterations in vector lanes.
	InOrder
	// Claimed, on a For from 0, has the work-items of the launch share out its iterations: each runs once, in any of them.
	Claimed
	// Deferred, on a Fault, has the work-item keep its lowest and report that when it ends.
	Deferred
	// LocalFence, on a Barrier, orders the accesses to local memory alone.
	LocalFence
	// Aligned, on a vector Load, promises an offset that is a multiple of the vector's size.
	Aligned
)

// OwnMath starts the Name of a Call that nugo's polynomials compute, in place of the driver's function.
const OwnMath = "nu."
