// Package trial draws the sizes and data of one run of a random loop, and prints what the loop leaves.
//
// Its source goes into each program that the tester builds, so it imports only the standard library.
// Types are reflect's, so that a tester that builds no program draws the same data.
package trial

import (
	"encoding/binary"
	"fmt"
	"hash/fnv"
	"io"
	"math"
	"math/rand/v2"
	"reflect"
)

// Count is how many trials a loop gets. Each number has its own mix of sizes, values, overlaps and faults.
const Count = 8

// A Trial is one run of a loop.
type Trial struct {
	*rand.Rand
	Number int
	Small  bool // keep to sizes that a simulator can run
	Sizes  []int

	whole bool
	shown []shown
}

type shown struct {
	name   string
	value  reflect.Value
	margin bool // it lies outside every slice, and so holds its value even after a panic
}

var awkward = []int{1, 2, 3, 5, 7, 8, 9, 15, 16, 17, 23, 31, 32, 33, 47, 63, 64, 65, 97, 127, 128, 129, 255, 256, 257, 1000, 1023, 1025, 2051}

// Start seeds the trial, and returns the extents of a nest of the given depth, and of its inner loops.
func (t *Trial) Start(seed uint64, depth int) (n, m, p, k int) {
	t.Rand = rand.New(rand.NewPCG(seed, uint64(t.Number)))
	limit, inner, number := []int{12007, 97, 23}[depth-1], 15, t.Number%Count
	if t.Small {
		limit, inner = []int{300, 33, 9}[depth-1], 10
	}
	sizes := awkward
	for sizes[len(sizes)-1] > limit {
		sizes = sizes[:len(sizes)-1]
	}
	if number < 3 {
		sizes = sizes[len(sizes)*2/3:] // large enough for whole blocks
	}
	t.Sizes = []int{1, 1, 1, awkward[t.IntN(inner)]}
	for i := range depth {
		t.Sizes[i] = sizes[t.IntN(len(sizes))]
	}
	switch {
	case number == 0 && depth == 1:
		t.Sizes[0], t.Sizes[3] = limit, min(t.Sizes[3], 3)
	case number == Count-1:
		t.Sizes[t.IntN(4)] = 0
	}
	return t.Sizes[0], t.Sizes[1], t.Sizes[2], t.Sizes[3]
}

// Risky reports whether this trial's data may make the loop fault.
func (t *Trial) Risky() bool { return t.Number%3 == 1 }

// Whole makes the floats that are drawn from now on small whole numbers, so that fusing changes nothing.
func (t *Trial) Whole() { t.whole = true }

// Show has the variable at p printed when the trial ends.
func (t *Trial) Show(name string, p any) {
	t.shown = append(t.shown, shown{name: name, value: reflect.ValueOf(p).Elem()})
}

// Print writes a digest of each variable that is shown or, with dump set, each scalar. After a panic, it leaves out what the loop may have written.
func (t *Trial) Print(w io.Writer, panicked, dump bool) {
	for _, s := range t.shown {
		if panicked && !s.margin {
			continue
		}
		digest, at := fnv.New64a(), 0
		var word [8]byte
		walk(s.value, func(bits uint64, v reflect.Value) {
			if dump {
				_, _ = fmt.Fprintf(w, "%s, scalar %d: %v\n", s.name, at, v)
				at++
			}
			binary.LittleEndian.PutUint64(word[:], bits)
			digest.Write(word[:])
		})
		_, _ = fmt.Fprintf(w, "%s: %x\n", s.name, digest.Sum64())
	}
}

// walk visits each scalar of v. All NaNs count as one.
func walk(v reflect.Value, visit func(uint64, reflect.Value)) {
	bits := func(x float64) uint64 {
		if math.IsNaN(x) {
			return 1
		}
		return math.Float64bits(x)
	}
	switch {
	case v.CanInt():
		visit(uint64(v.Int()), v)
	case v.CanUint():
		visit(v.Uint(), v)
	case v.CanFloat():
		visit(bits(v.Float()), v)
	case v.CanComplex():
		visit(bits(real(v.Complex()))*31+bits(imag(v.Complex())), v)
	case v.Kind() == reflect.Bool:
		visit(choose[uint64](v.Bool(), 1, 0), v)
	case v.Kind() == reflect.Struct:
		for i := range v.NumField() {
			walk(v.Field(i), visit)
		}
	case v.Kind() == reflect.Pointer || v.Kind() == reflect.Interface:
		if !v.IsNil() {
			walk(v.Elem(), visit)
		}
	case v.Kind() != reflect.Map:
		for i := range v.Len() {
			walk(v.Index(i), visit)
		}
	}
}

func choose[T any](c bool, a, b T) T {
	if c {
		return a
	}
	return b
}

var (
	oddFloats = []float64{0, math.Copysign(0, -1), math.NaN(), math.Inf(1), math.Inf(-1), 5e-324, -1e-310, 1e-45, -1e-40, 3.4e38, 1e308, 0.5, -2.5, 1 << 53, 1<<24 + 1}
	oddInts   = []uint64{0, 1, 2, 7, 8, 31, 32, 63, 64, 1<<64 - 1}
)

func (t *Trial) float() float64 {
	switch {
	case t.whole || t.Number%4 == 3:
		return float64(t.IntN(9) - 4)
	case t.Number%4 == 2 && t.IntN(8) == 0:
		return oddFloats[t.IntN(len(oddFloats))]
	}
	return t.NormFloat64() * 3
}

func (t *Trial) integer(bits int) uint64 {
	switch {
	case t.Number%4 == 3:
		return uint64(t.IntN(12) - 3)
	case t.IntN(8) == 0:
		return oddInts[t.IntN(len(oddInts))]
	case t.IntN(8) == 0:
		return 1<<(bits-1) - uint64(t.IntN(2))
	}
	return t.Uint64() >> t.IntN(choose(t.Number%2 == 0, 1, 64))
}

func setInteger(v reflect.Value, x uint64) {
	if v.CanInt() {
		v.SetInt(int64(x))
	} else {
		v.SetUint(x)
	}
}

// fill draws each scalar of v, and a variable for each pointer. Maps stay nil.
func (t *Trial) fill(v reflect.Value) {
	switch {
	case v.CanInt() || v.CanUint():
		setInteger(v, t.integer(v.Type().Bits()))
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
	case v.Kind() == reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		t.fill(v.Elem())
	default:
		for i := range v.Len() {
			t.fill(v.Index(i))
		}
	}
}

// Value returns a random value.
func (t *Trial) Value(of reflect.Type) any {
	v := reflect.New(of).Elem()
	t.fill(v)
	return v.Interface()
}

// Edge returns an integer that is near 0 or an end of its type.
func (t *Trial) Edge(of reflect.Type) any {
	v, near := reflect.New(of).Elem(), uint64(t.IntN(24)-12)
	if t.IntN(3) == 0 {
		near = 1<<64 - 1
	}
	setInteger(v, near+choose[uint64](v.CanInt() && t.IntN(3) > 0, 1<<(of.Bits()-1), 0))
	return v.Interface()
}

// Optional returns a pointer, or in some trials nil.
func (t *Trial) Optional(p any) any {
	if t.IntN(3) == 0 {
		return reflect.Zero(reflect.TypeOf(p)).Interface()
	}
	return p
}

// Slice returns n random elements, at an odd alignment and between margins that must not change.
func (t *Trial) Slice(elem reflect.Type, name string, n int) any {
	n = max(n, 0)
	lo := t.IntN(4)
	all := reflect.MakeSlice(reflect.SliceOf(elem), lo+n+3, lo+n+3)
	t.fill(all)
	t.shown = append(t.shown, shown{name, all.Slice(lo, lo+n), false},
		shown{"before " + name, all.Slice(0, lo), true}, shown{"after " + name, all.Slice(lo+n, lo+n+3), true})
	return part(all, lo, n)
}

func part(s reflect.Value, from, n int) any { return s.Slice3(from, from+n, from+n).Interface() }

// Counts is Slice for floats that must add up exactly.
func (t *Trial) Counts(elem reflect.Type, name string, n int) any {
	defer func(whole bool) { t.whole = whole }(t.whole)
	t.whole = true
	return t.Slice(elem, name, n)
}

// Jagged returns n rows of m to m+2 elements.
func (t *Trial) Jagged(elem reflect.Type, name string, n, m int) any {
	rows := reflect.MakeSlice(reflect.SliceOf(reflect.SliceOf(elem)), n, n)
	for i := range n {
		length := m + t.IntN(3)
		rows.Index(i).Set(reflect.MakeSlice(reflect.SliceOf(elem), length, length))
	}
	t.fill(rows)
	t.shown = append(t.shown, shown{name: name, value: rows})
	return rows.Interface()
}

// Indices returns n numbers below limit; if spoil is set, a few are outside.
func (t *Trial) Indices(elem reflect.Type, n, limit int, spoil bool) any {
	s := reflect.MakeSlice(reflect.SliceOf(elem), max(n, 0), max(n, 0))
	for i := range n {
		setInteger(s.Index(i), uint64(t.IntN(limit)))
	}
	for range choose(spoil && n > 0, 3, 0) {
		setInteger(s.Index(t.IntN(n)), uint64(choose(t.IntN(3) == 0, -1-t.IntN(9), limit+t.IntN(9))))
	}
	return s.Interface()
}

// Letters returns a string of n bytes, of which a few are not ASCII.
func (t *Trial) Letters(n int) string {
	text := make([]byte, n)
	for i := range text {
		text[i] = "abcab z\xc3\xa9"[t.IntN(9)]
	}
	return string(text)
}

// Mask returns n bools, most of them true, but none from needed on.
func (t *Trial) Mask(n int) (mask []bool, needed int) {
	mask, needed = make([]bool, n), max(n-t.IntN(3), 0)
	for i := range needed {
		mask[i] = t.IntN(4) > 0
	}
	return mask, needed
}

// Short drops the last element of a slice in the risky trials.
func (t *Trial) Short(slice any) any {
	s := reflect.ValueOf(slice)
	return part(s, 0, s.Len()-choose(t.Risky() && s.Len() > 0, 1, 0))
}

// Twin returns, in half of the trials, the slice itself, and otherwise another like it.
func (t *Trial) Twin(name string, slice any) any {
	if s := reflect.ValueOf(slice); t.IntN(2) == 0 {
		return t.Slice(s.Type().Elem(), name, s.Len())
	}
	return slice
}

// Overlap makes two slices share memory in some trials: exactly, shifted, or end to end.
func (t *Trial) Overlap(a, b any) (_, _ any) {
	if t.Number%2 == 0 {
		return a, b
	}
	n, m := reflect.ValueOf(a).Len(), reflect.ValueOf(b).Len()
	shift := []int{0, 0, 1, 5, n}[t.IntN(5)]
	all := reflect.ValueOf(t.Slice(reflect.TypeOf(a).Elem(), "shared", max(n, m)+shift))
	if shift != n && t.IntN(2) == 0 {
		return part(all, shift, n), part(all, 0, m)
	}
	return part(all, 0, n), part(all, shift, m)
}
