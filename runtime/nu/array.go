package nu

import (
	"fmt"
	"reflect"
	"sync/atomic"
	"unsafe"

	"github.com/nugo-gpu/nugo/runtime/internal/coherence"
	"github.com/nugo-gpu/nugo/runtime/internal/engine"
)

// An Array is a sequence of elements that stays on the device from launch to
// launch. T must hold no pointers. An Array must not be copied.
//
// Inside a marked loop, Len, At, Set, Read and Write are plain device accesses.
type Array[T any] struct {
	// Launches find these fields by name.
	core coherence.Array
	data []T
}

// New returns an array of n zeros.
func New[T any](n int) *Array[T] {
	if n < 0 {
		must("New", fmt.Errorf("the length %d is negative", n))
	}
	return adopt("New", aligned[T](n), true)
}

// aligned returns elements that start where a device can use them in place, if their size allows.
func aligned[T any](n int) []T {
	const align, large = 128, 32 << 10 // Go starts large objects on a page
	size := int(unsafe.Sizeof(*new(T)))
	if size == 0 || size > align || n > large/size {
		return make([]T, n)
	}
	s := make([]T, n+align/(size&-size))
	for skip := range len(s) - n {
		if uintptr(unsafe.Pointer(&s[skip]))%align == 0 {
			return s[skip:][:n]
		}
	}
	return s[:n]
}

// Wrap returns an array whose host copy is s. From then on, s is up to date
// only as the result of [Array.Read] or [Array.Write] is. Arrays that overlap share their elements.
func Wrap[T any](s []T) *Array[T] { return adopt("Wrap", s, false) }

func adopt[T any](op string, s []T, zero bool) *Array[T] {
	t := reflect.TypeFor[T]()
	if engine.HasPointers(t) {
		must(op, fmt.Errorf("the element type %s holds pointers, which mean nothing on a device", t))
	}
	a := &Array[T]{data: s[:len(s):len(s)]}
	must(op, a.core.Adopt(unsafe.Pointer(unsafe.SliceData(s)), int64(len(s))*int64(t.Size()), len(s), zero))
	return a
}

// View returns an array of the elements from lo up to hi, which it shares with a, on the host and on
// the device. It copies nothing, and panics as a.Read()[lo:hi] would. Freeing a ends its views too.
func (a *Array[T]) View(lo, hi int) *Array[T] {
	_, _, err := a.core.Memory()
	must("View", err)
	s := a.data[lo:hi]
	v := &Array[T]{data: s[:len(s):len(s)]}
	v.core.View(&a.core, unsafe.Pointer(unsafe.SliceData(s)), int64(len(s))*int64(unsafe.Sizeof(s[0])), len(s))
	return v
}

// The accessors are written out in full so that they stay within the compiler's budget for inlining.

//go:noinline
func toRead(a *coherence.Array) { must("reading an array", a.Acquire(false, "the host reads it")) }

//go:noinline
func toWrite(a *coherence.Array) { must("writing an array", a.Acquire(true, "the host writes it")) }

//go:noinline
func toSet(a *coherence.Array, i int) {
	must("writing an array", a.AcquireElement(i, "the host sets an element"))
}

// Len returns the number of elements.
func (a *Array[T]) Len() int { return a.core.Len }

// At returns element i.
func (a *Array[T]) At(i int) T {
	if atomic.LoadUint32(&a.core.Gate) == coherence.Closed {
		toRead(&a.core)
	}
	return a.data[i]
}

// Set sets element i. If the array is on a device, only that element goes there again.
func (a *Array[T]) Set(i int, v T) {
	if atomic.LoadUint32(&a.core.Gate) != coherence.Writable {
		toSet(&a.core, i)
	}
	a.data[i] = v
}

// Read returns the elements, up to date, to look at until the next launch that writes a.
func (a *Array[T]) Read() []T {
	if atomic.LoadUint32(&a.core.Gate) == coherence.Closed {
		toRead(&a.core)
	}
	return a.data
}

// Write returns the elements, up to date, to change until the next launch that uses a.
func (a *Array[T]) Write() []T {
	if atomic.LoadUint32(&a.core.Gate) != coherence.Writable {
		toWrite(&a.core)
	}
	return a.data
}

// Upload starts to copy a to the device, on s, ahead of the launch that needs it. A nil s is the default stream.
func (a *Array[T]) Upload(s *Stream) { must("Upload", a.core.Upload(s.internal())) }

// Download starts to copy a back, on s, ahead of the host access that needs it. A nil s is the default stream.
func (a *Array[T]) Download(s *Stream) { must("Download", a.core.Download(s.internal())) }

// Free gives up a's memory now, without copying anything back, instead of
// leaving it to the collector. Any later use but Len and Free is an error.
func (a *Array[T]) Free() {
	a.core.Free()
	a.data = nil
}
