package nu

import (
	"reflect"

	"github.com/nugo-gpu/nugo/runtime/internal/engine"
)

// A Kernel is a kernel written in OpenCL C. Nothing checks its accesses.
type Kernel struct{ kernel *engine.HandWritten }

// Compile builds the kernel called name in source. Without OpenCL it returns an error.
func Compile(source, name string) (*Kernel, error) {
	k, err := engine.Compile(source, name)
	if err != nil {
		return nil, wrap("compiling "+name, err)
	}
	return &Kernel{k}, nil
}

// Launch starts the kernel, and does not wait. A pointer parameter takes [In],
// [Out] or [InOut] of an array; any other, a value of the same layout, such as
// an int32 for an int or a [4]float32 for a float4.
func (k *Kernel) Launch(c Config, args ...any) error {
	err := k.kernel.Launch((*engine.Config)(&c), args, func(arg any) (engine.Buffer, bool) {
		b, ok := arg.(Buffer)
		return b.buffer, ok
	})
	if err != nil {
		return wrap("launching "+k.kernel.Name, err)
	}
	return nil
}

// A Buffer is an array as an argument of [Kernel.Launch].
type Buffer struct{ buffer engine.Buffer }

func buffer[T any](a *Array[T], read, write bool) Buffer {
	b := engine.Buffer{Elem: reflect.TypeFor[T](), Read: read, Write: write}
	if a != nil {
		b.Array = &a.core
	}
	return Buffer{b}
}

// In passes an array that the kernel does not write.
func In[T any](a *Array[T]) Buffer { return buffer(a, true, false) }

// Out passes an array of which the kernel writes every element, before it reads it. Its contents are not uploaded.
func Out[T any](a *Array[T]) Buffer { return buffer(a, false, true) }

// InOut passes an array that the kernel may read and write.
func InOut[T any](a *Array[T]) Buffer { return buffer(a, true, true) }
