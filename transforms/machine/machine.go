// Package machine describes the devices that schedules are chosen for, and estimates what code costs on a CPU.
package machine

import "github.com/nugo-gpu/nugo/internal/plan"

// A Machine is what a cost model knows about a class of device.
type Machine struct {
	Target plan.Target
	// VectorBytes is the width of a vector register, and VectorRegisters their number.
	VectorBytes, VectorRegisters int
	// LineBytes is the size of a cache line.
	LineBytes int
	// CacheWays is the lines in a set of the first cache, and so how many streams with one stride it can follow.
	CacheWays int
	// CacheBytes is the room for the panels that a core reads again and again.
	CacheBytes int
	OnGPU
}

// The machines.
var (
	// CPU has the vectors of AVX2. Its schedules also suit NEON, whose 32 registers are half as wide.
	// Its panels fill a core's share of the last cache: with fewer, the other operand would come from memory too often.
	CPU = Machine{Target: plan.CPU, VectorBytes: 32, VectorRegisters: 16, LineBytes: 64, CacheWays: 8, CacheBytes: 2 << 20}
	// AVX512 has twice as many registers, twice as wide. Only the level-2 cache can feed them.
	AVX512 = Machine{Target: plan.CPU, VectorBytes: 64, VectorRegisters: 32, LineBytes: 64, CacheWays: 8, CacheBytes: 512 << 10}
	// Host is goroutines, whose code has no vectors.
	Host = Machine{Target: plan.Host, VectorBytes: CPU.VectorBytes}
)
