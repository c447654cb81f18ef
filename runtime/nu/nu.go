// Package nu is what programs that use nugo import.
package nu

import "errors"

type Error struct {
	Op  string
	Err error
}

func (e *Error) Error() string { return "nu: " + e.Op + ": " + e.Err.Error() }
func (e *Error) Unwrap() error { return e.Err }

type Array[T any] struct{ data []T }

func New[T any](n int) *Array[T]     { return Wrap(make([]T, n)) }
func Wrap[T any](s []T) *Array[T]    { return &Array[T]{s[:len(s):len(s)]} }
func (a *Array[T]) Len() int         { return len(a.data) }
func (a *Array[T]) At(i int) T       { return a.data[i] }
func (a *Array[T]) Set(i int, v T)   { a.data[i] = v }
func (a *Array[T]) Read() []T        { return a.data }
func (a *Array[T]) Write() []T       { return a.data }
func (a *Array[T]) Free()            {}
func (a *Array[T]) Upload(*Stream)   {}
func (a *Array[T]) Download(*Stream) {}

type Array2[T any] struct {
	flat       *Array[T]
	rows, cols int
}

func New2[T any](rows, cols int) *Array2[T]         { return Wrap2(make([]T, rows*cols), rows, cols) }
func Wrap2[T any](s []T, rows, cols int) *Array2[T] { return &Array2[T]{Wrap(s), rows, cols} }
func (a *Array2[T]) Len() int                       { return a.flat.Len() }
func (a *Array2[T]) Dims() (rows, cols int)         { return a.rows, a.cols }
func (a *Array2[T]) At(i, j int) T                  { return a.flat.At(i*a.cols + j) }
func (a *Array2[T]) Set(i, j int, v T)              { a.flat.Set(i*a.cols+j, v) }
func (a *Array2[T]) Flat() *Array[T]                { return a.flat }
func (a *Array2[T]) Read() []T                      { return a.flat.Read() }
func (a *Array2[T]) Write() []T                     { return a.flat.Write() }
func (a *Array2[T]) Free()                          {}
func (a *Array2[T]) Upload(*Stream)                 {}
func (a *Array2[T]) Download(*Stream)               {}

type Array3[T any] struct {
	flat               *Array[T]
	planes, rows, cols int
}

func New3[T any](planes, rows, cols int) *Array3[T] {
	return Wrap3(make([]T, planes*rows*cols), planes, rows, cols)
}
func Wrap3[T any](s []T, planes, rows, cols int) *Array3[T] {
	return &Array3[T]{Wrap(s), planes, rows, cols}
}
func (a *Array3[T]) Len() int                       { return a.flat.Len() }
func (a *Array3[T]) Dims() (planes, rows, cols int) { return a.planes, a.rows, a.cols }
func (a *Array3[T]) At(i, j, k int) T               { return a.flat.At((i*a.rows+j)*a.cols + k) }
func (a *Array3[T]) Set(i, j, k int, v T)           { a.flat.Set((i*a.rows+j)*a.cols+k, v) }
func (a *Array3[T]) Flat() *Array[T]                { return a.flat }
func (a *Array3[T]) Read() []T                      { return a.flat.Read() }
func (a *Array3[T]) Write() []T                     { return a.flat.Write() }
func (a *Array3[T]) Free()                          {}
func (a *Array3[T]) Upload(*Stream)                 {}
func (a *Array3[T]) Download(*Stream)               {}

type Device struct{}

func Devices() []*Device             { return nil }
func Default() (*Device, error)      { return &Device{}, nil }
func (d *Device) Name() string       { return "goroutines" }
func (d *Device) NewStream() *Stream { return &Stream{} }

type Stream struct{}

func NewStream() *Stream      { return &Stream{} }
func (s *Stream) Wait() error { return nil }
func Wait() error             { return nil }

type Config struct{}

func Grid(sizes ...int) Config             { return Config{} }
func (c Config) Group(sizes ...int) Config { return c }
func (c Config) On(s *Stream) Config       { return c }

type Thread struct{}

func (t Thread) Global(dim int) int     { panic(errors.ErrUnsupported) }
func (t Thread) Local(dim int) int      { panic(errors.ErrUnsupported) }
func (t Thread) Group(dim int) int      { panic(errors.ErrUnsupported) }
func (t Thread) GlobalSize(dim int) int { panic(errors.ErrUnsupported) }
func (t Thread) LocalSize(dim int) int  { panic(errors.ErrUnsupported) }
func (t Thread) Barrier()               { panic(errors.ErrUnsupported) }
func Local[T any](t Thread, n int) []T  { panic(errors.ErrUnsupported) }

// AtomicAdd adds v to *p and returns the new value.
func AtomicAdd[T ~int32 | ~uint32 | ~int64 | ~uint64 | ~int | ~uint | ~float32 | ~float64](p *T, v T) T {
	panic(errors.ErrUnsupported)
}

type Kernel struct{}
type Buffer struct{}

func Compile(source, name string) (*Kernel, error)   { return nil, errors.ErrUnsupported }
func (k *Kernel) Launch(c Config, args ...any) error { return errors.ErrUnsupported }
func In[T any](a *Array[T]) Buffer                   { return Buffer{} }
func Out[T any](a *Array[T]) Buffer                  { return Buffer{} }
func InOut[T any](a *Array[T]) Buffer                { return Buffer{} }
