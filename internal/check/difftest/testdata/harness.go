package main

import (
	"fmt"
	"hash/fnv"
	"math"
	"math/rand/v2"
	"os"
	"reflect"
	"runtime"
	"slices"
)

// The harness: each loop named as an argument (or else every loop) runs in several trials, and prints its data.

var (
	loops = map[string]func(*trial){}
	dump  = os.Getenv("DIFFTEST_DUMP") != ""  // print each element, not a digest
	small = os.Getenv("DIFFTEST_SMALL") != "" // keep to sizes that a simulator can run
)

const trials = 8

func main() {
	names := os.Args[1:]
	if len(names) == 0 {
		for name := range loops {
			names = append(names, name)
		}
		slices.Sort(names)
	}
	for _, name := range names {
		fmt.Println("loop", name)
		for number := range trials {
			(&trial{number: number}).run(loops[name])
		}
		fmt.Println("end")
	}
}

// A trial is one run of a loop, with its own sizes and data.
type trial struct {
	*rand.Rand
	number int
	sizes  []int
	whole  bool // floats are small whole numbers, so that fusing changes nothing
	shown  []shown
}

type shown struct {
	name   string
	value  reflect.Value
	margin bool // it lies outside every slice, and so holds its value even after a panic
}

func (t *trial) run(loop func(*trial)) {
	defer func() {
		r := recover()
		fmt.Printf("trial %d, sizes %v", t.number, t.sizes)
		if r != nil {
			_, isRuntime := r.(runtime.Error)
			fmt.Printf(": panic %q, runtime.Error %t", fmt.Sprint(r), isRuntime)
		}
		fmt.Println()
		for _, s := range t.shown {
			if r == nil || s.margin {
				s.print()
			}
		}
	}()
	loop(t)
}

func (s shown) print() {
	digest, at := fnv.New64a(), 0
	walk(s.value, func(bits uint64, v reflect.Value) {
		if dump {
			fmt.Printf("%s, scalar %d: %v\n", s.name, at, v)
			at++
		}
		var b [8]byte
		for i := range b {
			b[i] = byte(bits >> (8 * i))
		}
		digest.Write(b[:])
	})
	fmt.Printf("%s: %x\n", s.name, digest.Sum64())
}

// walk visits each scalar of v. All NaNs count as one.
func walk(v reflect.Value, visit func(uint64, reflect.Value)) {
	switch {
	case v.CanInt():
		visit(uint64(v.Int()), v)
	case v.CanUint():
		visit(v.Uint(), v)
	case v.CanFloat():
		visit(bitsOf(v.Float()), v)
	case v.CanComplex():
		visit(bitsOf(real(v.Complex()))*31+bitsOf(imag(v.Complex())), v)
	case v.Kind() == reflect.Bool:
		visit(choose[uint64](v.Bool(), 1, 0), v)
	case v.Kind() == reflect.Struct:
		for i := range v.NumField() {
			walk(v.Field(i), visit)
		}
	default:
		for i := range v.Len() {
			walk(v.Index(i), visit)
		}
	}
}

var awkward = []int{1, 2, 3, 5, 7, 8, 9, 15, 16, 17, 23, 31, 32, 33, 47, 63, 64, 65, 97, 127, 128, 129, 255, 256, 257, 1000, 1023, 1025, 2051}

// start seeds the trial, and returns the extents of a nest of the given depth, and of its inner loops.
func (t *trial) start(seed uint64, depth int) (n, m, p, k int) {
	t.Rand = rand.New(rand.NewPCG(seed, uint64(t.number)))
	limit := []int{12007, 97, 23}[depth-1]
	if small {
		limit = []int{300, 33, 9}[depth-1]
	}
	sizes := awkward
	for sizes[len(sizes)-1] > limit {
		sizes = sizes[:len(sizes)-1]
	}
	if t.number < 3 {
		sizes = sizes[len(sizes)*2/3:] // large enough for whole blocks
	}
	t.sizes = []int{1, 1, 1, awkward[t.IntN(choose(small, 10, 15))]}
	for i := range depth {
		t.sizes[i] = sizes[t.IntN(len(sizes))]
	}
	switch {
	case t.number == 0 && depth == 1:
		t.sizes[0], t.sizes[3] = limit, min(t.sizes[3], 3)
	case t.number == trials-1:
		t.sizes[t.IntN(4)] = 0
	}
	return t.sizes[0], t.sizes[1], t.sizes[2], t.sizes[3]
}

// show has the variable at p printed when the trial ends.
func (t *trial) show(name string, p any) {
	t.shown = append(t.shown, shown{name: name, value: reflect.ValueOf(p).Elem()})
}

// risky reports whether this trial's data may make the loop fault.
func (t *trial) risky() bool { return t.number%3 == 1 }

var (
	oddFloats = []float64{0, math.Copysign(0, -1), math.NaN(), math.Inf(1), math.Inf(-1), 5e-324, -1e-310, 1e-45, -1e-40, 3.4e38, 1e308, 0.5, -2.5, 1 << 53, 1<<24 + 1}
	oddInts   = []uint64{0, 1, 2, 7, 8, 31, 32, 63, 64, 1<<64 - 1}
)

func (t *trial) float() float64 {
	switch {
	case t.whole || t.number%4 == 3:
		return float64(t.IntN(9) - 4)
	case t.number%4 == 2 && t.IntN(8) == 0:
		return oddFloats[t.IntN(len(oddFloats))]
	}
	return t.NormFloat64() * 3
}

func (t *trial) integer(bits int) uint64 {
	switch {
	case t.number%4 == 3:
		return uint64(t.IntN(12) - 3)
	case t.IntN(8) == 0:
		return oddInts[t.IntN(len(oddInts))]
	case t.IntN(8) == 0:
		return 1<<(bits-1) - uint64(t.IntN(2))
	}
	return t.Uint64() >> t.IntN(choose(t.number%2 == 0, 1, 64))
}

func (t *trial) fill(v reflect.Value) {
	switch {
	case v.CanInt():
		v.SetInt(int64(t.integer(v.Type().Bits())))
	case v.CanUint():
		v.SetUint(t.integer(v.Type().Bits()))
	case v.CanFloat():
		v.SetFloat(t.float())
	case v.CanComplex():
		v.SetComplex(complex(t.float(), t.float()))
	case v.Kind() == reflect.Bool:
		v.SetBool(t.IntN(2) == 0)
	case v.Kind() == reflect.Struct:
		for i := range v.NumField() {
			t.fill(v.Field(i))
		}
	default:
		for i := range v.Len() {
			t.fill(v.Index(i))
		}
	}
}

func value[T any](t *trial) (v T) {
	t.fill(reflect.ValueOf(&v).Elem())
	return v
}

// slice returns n random elements, at an odd alignment and between margins that must not change.
func slice[T any](t *trial, name string, n int) []T {
	n = max(n, 0)
	lo := t.IntN(4)
	all := make([]T, lo+n+3)
	t.fill(reflect.ValueOf(all))
	t.shown = append(t.shown, shown{name, reflect.ValueOf(all[lo : lo+n]), false},
		shown{"around " + name, reflect.ValueOf([][]T{all[:lo], all[lo+n:]}), true})
	return all[lo : lo+n : lo+n]
}

// counts is slice for floats that must add up exactly.
func counts[T any](t *trial, name string, n int) []T {
	defer func(whole bool) { t.whole = whole }(t.whole)
	t.whole = true
	return slice[T](t, name, n)
}

// jagged returns n rows of m to m+2 elements.
func jagged[T any](t *trial, name string, n, m int) [][]T {
	rows := make([][]T, n)
	for i := range rows {
		rows[i] = make([]T, m+t.IntN(3))
	}
	t.fill(reflect.ValueOf(rows))
	t.show(name, &rows)
	return rows
}

// indices returns n numbers below limit; if spoil is set, a few are outside.
func indices[T int | int32 | uint32 | uint8](t *trial, n, limit int, spoil bool) []T {
	s := make([]T, max(n, 0))
	for i := range s {
		s[i] = T(t.IntN(limit))
	}
	for range choose(spoil && n > 0, 3, 0) {
		s[t.IntN(n)] = T(choose(t.IntN(3) == 0, -1-t.IntN(9), limit+t.IntN(9)))
	}
	return s
}

// short drops the last element of s in the risky trials.
func short[T any](t *trial, s []T) []T {
	n := len(s) - choose(t.risky() && len(s) > 0, 1, 0)
	return s[:n:n]
}

// overlap makes a and b share memory in some trials: exactly, shifted, or end to end.
func overlap[T any](t *trial, a, b []T) ([]T, []T) {
	if t.number%2 == 0 {
		return a, b
	}
	shift := []int{0, 0, 1, 5, len(a)}[t.IntN(5)]
	all := slice[T](t, "shared", max(len(a), len(b))+shift)
	if shift != len(a) && t.IntN(2) == 0 {
		return all[shift:][:len(a):len(a)], all[:len(b):len(b)]
	}
	return all[:len(a):len(a)], all[shift:][:len(b):len(b)]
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
