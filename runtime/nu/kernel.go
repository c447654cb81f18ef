package nu

import (
	"sync/atomic"
	"unsafe"

	"github.com/nugo-gpu/nugo/runtime/internal/engine"
	"github.com/nugo-gpu/nugo/runtime/internal/threads"
)

// A Config says how many threads a kernel runs, and where. A bad one is reported by the launch.
type Config engine.Config

// Grid returns a configuration of 1 to 3 dimensions. Dimension 0 varies fastest.
// Exactly these threads run, unless Group is given. An empty grid runs nothing.
func Grid(sizes ...int) (c Config) {
	(*engine.Config)(&c).SetGrid(sizes)
	return c
}

// Group sets the shape of a group, with as many sizes as the grid has. The grid is rounded up to whole groups.
func (c Config) Group(sizes ...int) Config {
	(*engine.Config)(&c).SetGroup(sizes)
	return c
}

// On sets the stream.
func (c Config) On(s *Stream) Config {
	(*engine.Config)(&c).SetStream(s.internal())
	return c
}

// A Thread tells a kernel which of its threads it is. In a dimension that the
// grid lacks, an index is 0 and a size is 1.
type Thread threads.Handle

func (t Thread) state() *threads.Thread { return threads.Handle(t).Thread() }

func pick(values *[3]int, dim, otherwise int) int {
	if uint(dim) >= 3 {
		return otherwise
	}
	return values[dim]
}

// Global returns the thread's index in the grid.
func (t Thread) Global(dim int) int { return t.Group(dim)*t.LocalSize(dim) + t.Local(dim) }

// Local returns the thread's index in its group.
func (t Thread) Local(dim int) int { return pick(&t.state().Local, dim, 0) }

// Group returns the index of the thread's group.
func (t Thread) Group(dim int) int { return pick(&t.state().Group, dim, 0) }

// GlobalSize returns the size of the grid, in whole groups.
func (t Thread) GlobalSize(dim int) int { return pick(&t.state().Grid.Global, dim, 1) }

// LocalSize returns the size of a group.
func (t Thread) LocalSize(dim int) int { return pick(&t.state().Grid.Local, dim, 1) }

// Barrier waits for the rest of the group, and makes their writes visible. All of a group must reach it.
func (t Thread) Barrier() { t.state().Barrier() }

// Local returns n zeroed elements that t's group shares. n must be a constant.
func Local[T any](t Thread, n int) []T { return threads.Local[T](t.state(), n) }

// AtomicAdd atomically adds v to *p, and returns the new value.
func AtomicAdd[T ~int32 | ~uint32 | ~int64 | ~uint64 | ~int | ~uint | ~float32 | ~float64](p *T, v T) T {
	for {
		var old, sum T
		if unsafe.Sizeof(v) == 4 {
			word, bits := (*uint32)(unsafe.Pointer(p)), (*uint32)(unsafe.Pointer(&old))
			*bits = atomic.LoadUint32(word)
			if sum = old + v; atomic.CompareAndSwapUint32(word, *bits, *(*uint32)(unsafe.Pointer(&sum))) {
				return sum
			}
		} else {
			word, bits := (*uint64)(unsafe.Pointer(p)), (*uint64)(unsafe.Pointer(&old))
			*bits = atomic.LoadUint64(word)
			if sum = old + v; atomic.CompareAndSwapUint64(word, *bits, *(*uint64)(unsafe.Pointer(&sum))) {
				return sum
			}
		}
	}
}
