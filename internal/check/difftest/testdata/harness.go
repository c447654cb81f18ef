package main

import (
	"fmt"
	"maps"
	"math"
	"os"
	"reflect"
	"runtime"
	"slices"

	data "example.com/difftest/trial"
)

// The harness: each loop named as an argument (or else every loop) runs in several trials, and prints its data.

type trial = data.Trial

var loops = map[string]func(*trial){}

func main() {
	names := os.Args[1:]
	if len(names) == 0 {
		names = slices.Sorted(maps.Keys(loops))
	}
	for _, name := range names {
		fmt.Println("loop", name)
		for number := range data.Count {
			run(&trial{Number: number, Small: os.Getenv("DIFFTEST_SMALL") != ""}, loops[name])
		}
		fmt.Println("end")
	}
}

func run(t *trial, loop func(*trial)) {
	defer func() {
		r := recover()
		fmt.Printf("trial %d, sizes %v", t.Number, t.Sizes)
		if r != nil {
			_, isRuntime := r.(runtime.Error)
			fmt.Printf(": panic %q, runtime.Error %t", fmt.Sprint(r), isRuntime)
		}
		fmt.Println()
		t.Print(os.Stdout, r != nil, os.Getenv("DIFFTEST_DUMP") != "")
	}()
	loop(t)
}

// Each of these is the trial's method of the same name, with types. A type argument that must be written out is the method's first.

func value[T any](t *trial) T          { return t.Value(reflect.TypeFor[T]()).(T) }
func edge[T any](t *trial) T           { return t.Edge(reflect.TypeFor[T]()).(T) }
func optional[T any](t *trial, p T) T  { return t.Optional(p).(T) }
func short[T any](t *trial, s []T) []T { return t.Short(s).([]T) }

func slice[T any](t *trial, name string, n int) []T {
	return t.Slice(reflect.TypeFor[T](), name, n).([]T)
}

func counts[T any](t *trial, name string, n int) []T {
	return t.Counts(reflect.TypeFor[T](), name, n).([]T)
}

func jagged[T any](t *trial, name string, n, m int) [][]T {
	return t.Jagged(reflect.TypeFor[T](), name, n, m).([][]T)
}

func indices[T any](t *trial, n, limit int, spoil bool) []T {
	return t.Indices(reflect.TypeFor[T](), n, limit, spoil).([]T)
}

func twin[T any](t *trial, name string, s []T) []T { return t.Twin(name, s).([]T) }

func overlap[T any](t *trial, a, b []T) ([]T, []T) {
	x, y := t.Overlap(a, b)
	return x.([]T), y.([]T)
}

// What the loops themselves use.

type (
	celsius float32
	code    uint16
)

type cell struct {
	Tag  int8
	X    float64
	U    [3]uint16
	Y    float32
	Live bool
	N    int32
}

func (c cell) scaled(f float32) cell { c.Y *= f; c.Tag++; return c }

func (c *cell) bump(n int32) { c.N += n; c.U[uint32(n)%3]++ }

type number interface {
	~int8 | ~int16 | ~int32 | ~int64 | ~int | ~uint8 | ~uint16 | ~uint32 | ~uint64 | ~uint | ~float32 | ~float64
}

type applier[V number] interface{ apply(V) V }

func through[V number, F applier[V]](f F, x V) V { return f.apply(x) }

// The place of K depends on U.
type tagged[U any, V number] struct {
	Tag U
	K   V
}

func (f tagged[U, V]) apply(x V) V { return max(x, f.K) }

// The types that embed Offset have one layout, and all but kept replace its method.
type (
	Offset[V number] struct{ K V }
	kept[V number]   struct{ Offset[V] }
	scale[V number]  struct{ Offset[V] }
	mirror[V number] struct{ Offset[V] }
)

func (f Offset[V]) apply(x V) V { return x + f.K }
func (f scale[V]) apply(x V) V  { return x * f.K }
func (f mirror[V]) apply(x V) V { return f.K - f.Offset.apply(x) }

var table = [8]int16{3, -1, 400, 1, -5, 9000, 2, -32768}

const text = "héllo, wörld\x00\xff!"

func choose[T any](c bool, a, b T) T {
	if c {
		return a
	}
	return b
}

// bounded brings x into the range in which conversion to any signed integer is defined.
func bounded[T ~float32 | ~float64](x T) T {
	if x > -127 && x < 127 {
		return x
	}
	return 1
}

func bitsOf(x float64) uint64 {
	if x != x {
		return 1
	}
	return math.Float64bits(x)
}
