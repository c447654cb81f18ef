package nu

import (
	"fmt"
	"math"
)

// An extent takes no memory, and indexing it panics just as indexing a slice of that length does.
type extent []struct{}

func product(op string, dims ...int) int {
	n := 1
	for _, d := range dims {
		if d < 0 || d > 0 && n > math.MaxInt/d {
			must(op, fmt.Errorf("the extents %v are negative or too large", dims))
		}
		n *= d
	}
	return n
}

func checkShape(op string, n int, dims ...int) {
	if want := product(op, dims...); n != want {
		must(op, fmt.Errorf("the slice has %d elements, but the extents %v need %d", n, dims, want))
	}
}

// An Array2 is an [Array] with two indices, the last of which varies fastest.
type Array2[T any] struct {
	flat       *Array[T]
	dim0, dim1 extent
}

// New2 returns an array of zeros.
func New2[T any](rows, cols int) *Array2[T] {
	return &Array2[T]{New[T](product("New2", rows, cols)), make(extent, rows), make(extent, cols)}
}

// Wrap2 is like [Wrap]. s must have exactly rows*cols elements.
func Wrap2[T any](s []T, rows, cols int) *Array2[T] {
	checkShape("Wrap2", len(s), rows, cols)
	return &Array2[T]{Wrap(s), make(extent, rows), make(extent, cols)}
}

// Dims returns the extents.
func (a *Array2[T]) Dims() (rows, cols int) { return len(a.dim0), len(a.dim1) }

// At returns an element. Each index is checked against its own extent.
func (a *Array2[T]) At(i, j int) T {
	_ = a.dim0[i]
	_ = a.dim1[j]
	return a.flat.At(i*len(a.dim1) + j)
}

// Set sets an element.
func (a *Array2[T]) Set(i, j int, v T) {
	_ = a.dim0[i]
	_ = a.dim1[j]
	a.flat.Set(i*len(a.dim1)+j, v)
}

// Flat returns the same elements, shared, in row-major order.
func (a *Array2[T]) Flat() *Array[T] { return a.flat }

// Len is a.Flat().Len.
func (a *Array2[T]) Len() int { return a.flat.Len() }

// Read is a.Flat().Read.
func (a *Array2[T]) Read() []T { return a.flat.Read() }

// Write is a.Flat().Write.
func (a *Array2[T]) Write() []T { return a.flat.Write() }

// Upload is a.Flat().Upload.
func (a *Array2[T]) Upload(s *Stream) { a.flat.Upload(s) }

// Download is a.Flat().Download.
func (a *Array2[T]) Download(s *Stream) { a.flat.Download(s) }

// Free is a.Flat().Free.
func (a *Array2[T]) Free() { a.flat.Free() }

// An Array3 is an [Array] with three indices, the last of which varies fastest.
type Array3[T any] struct {
	flat             *Array[T]
	dim0, dim1, dim2 extent
}

// New3 returns an array of zeros.
func New3[T any](planes, rows, cols int) *Array3[T] {
	return &Array3[T]{New[T](product("New3", planes, rows, cols)), make(extent, planes), make(extent, rows), make(extent, cols)}
}

// Wrap3 is like [Wrap]. s must have exactly planes*rows*cols elements.
func Wrap3[T any](s []T, planes, rows, cols int) *Array3[T] {
	checkShape("Wrap3", len(s), planes, rows, cols)
	return &Array3[T]{Wrap(s), make(extent, planes), make(extent, rows), make(extent, cols)}
}

// Dims returns the extents.
func (a *Array3[T]) Dims() (planes, rows, cols int) { return len(a.dim0), len(a.dim1), len(a.dim2) }

// At returns an element. Each index is checked against its own extent.
func (a *Array3[T]) At(i, j, k int) T {
	_ = a.dim0[i]
	_ = a.dim1[j]
	_ = a.dim2[k]
	return a.flat.At((i*len(a.dim1)+j)*len(a.dim2) + k)
}

// Set sets an element.
func (a *Array3[T]) Set(i, j, k int, v T) {
	_ = a.dim0[i]
	_ = a.dim1[j]
	_ = a.dim2[k]
	a.flat.Set((i*len(a.dim1)+j)*len(a.dim2)+k, v)
}

// Flat returns the same elements, shared, in row-major order.
func (a *Array3[T]) Flat() *Array[T] { return a.flat }

// Len is a.Flat().Len.
func (a *Array3[T]) Len() int { return a.flat.Len() }

// Read is a.Flat().Read.
func (a *Array3[T]) Read() []T { return a.flat.Read() }

// Write is a.Flat().Write.
func (a *Array3[T]) Write() []T { return a.flat.Write() }

// Upload is a.Flat().Upload.
func (a *Array3[T]) Upload(s *Stream) { a.flat.Upload(s) }

// Download is a.Flat().Download.
func (a *Array3[T]) Download(s *Stream) { a.flat.Download(s) }

// Free is a.Flat().Free.
func (a *Array3[T]) Free() { a.flat.Free() }
