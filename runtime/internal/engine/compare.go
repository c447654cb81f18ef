package engine

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/nugo-gpu/nugo/internal/plan"
)

// The relative differences that rounding may explain, for float32 and float64.
const (
	tolerance32 = 1e-4
	tolerance64 = 1e-10
)

func float(typ string, w uint64) (x float64, isFloat bool) {
	switch typ {
	case "float32":
		return float64(math.Float32frombits(uint32(w))), true
	case "float64":
		return math.Float64frombits(w), true
	}
	return 0, false
}

func isFinite(x float64) bool { return !math.IsNaN(x) && !math.IsInf(x, 0) }

func sizeOf(typ string) int64 {
	bits, _ := strconv.Atoi(strings.TrimLeft(typ, "abefilnotu")) // bool has no number
	return max(int64(bits)/8, 1)
}

func format(typ string, w uint64) string {
	size := sizeOf(typ)
	shift := 64 - 8*size
	switch x, isFloat := float(typ, w); {
	case isFloat:
		return strconv.FormatFloat(x, 'g', -1, 8*int(size))
	case typ == "bool":
		return strconv.FormatBool(uint8(w) != 0)
	case typ[0] == 'i':
		return strconv.FormatInt(int64(w)<<shift>>shift, 10)
	}
	return strconv.FormatUint(w<<shift>>shift, 10)
}

// An allowance says how far two floats may be apart. The zero allowance wants the same bits, but for NaNs.
type allowance struct {
	rounded bool
	scale   float64 // errors are relative to this, if the values are smaller
	terms   float64 // how many roundings may add up
}

// A difference is two values of a scalar that should be the same.
type difference struct {
	name, got, want string
	tolerance       float64
}

func (a allowance) compare(typ string, got, want uint64) *difference {
	if (got^want)<<(64-8*sizeOf(typ)) == 0 {
		return nil
	}
	var tolerance float64
	if x, isFloat := float(typ, got); isFloat {
		y, _ := float(typ, want)
		if a.rounded {
			if tolerance = max(tolerance64, min(a.terms*0x1p-53, 1e-4)); typ == "float32" {
				tolerance = max(tolerance32, min(a.terms*0x1p-24, 0.1))
			}
			tolerance *= max(a.scale, min(math.Abs(x), math.Abs(y)))
		}
		if math.IsNaN(x) && math.IsNaN(y) || a.rounded && isFinite(x-y) && math.Abs(x-y) <= tolerance {
			return nil
		}
	}
	return &difference{got: format(typ, got), want: format(typ, want), tolerance: tolerance}
}

// describe says what the difference is, between two ways of running the loop.
func (d *difference) describe(got, want string) string {
	text := fmt.Sprintf("%s is %s %s, but %s %s", d.name, d.got, got, d.want, want)
	if d.tolerance > 0 {
		text += fmt.Sprintf(" (rounding would allow a difference of %.3g)", d.tolerance)
	}
	return text
}

// compareResults returns the first reduction whose values differ.
func (in *instance) compareResults(got, want []uint64, magnitudes []float64, terms int64) *difference {
	for i, p := range in.Results {
		a := allowance{rounded: true, terms: float64(terms)}
		if magnitudes != nil {
			a.scale = magnitudes[i]
		}
		if d := a.compare(p.Type, got[i], want[i]); d != nil {
			d.name = p.Name
			return d
		}
	}
	return nil
}

// An output is elements of an operand, as one way of running the loop left them.
type output struct {
	name  string
	first int64 // the number of the first
	elem  int64
	use   *plan.Use
	data  []byte
}

// scalars calls f for each scalar of the output, until it returns false.
func (o *output) scalars(f func(typ string, at int64, read func(data []byte) uint64) bool) {
	fields := o.use.Fields
	if len(fields) == 0 {
		fields = []plan.Field{{Count: o.elem, Type: "uint8"}}
	}
	sizes := make([]int64, len(fields))
	for i, field := range fields {
		sizes[i] = sizeOf(field.Type)
	}
	var at, size int64
	read := func(data []byte) uint64 {
		var word [8]byte
		copy(word[:size], data[at:])
		return binary.LittleEndian.Uint64(word[:])
	}
	for start := int64(0); start < int64(len(o.data)); start += o.elem {
		for i, field := range fields {
			for n := range field.Count {
				if at, size = start+field.Offset+n*sizes[i], sizes[i]; !f(field.Type, at, read) {
					return
				}
			}
		}
	}
}

// compare returns the first element that differs from want's.
func (o *output) compare(want []byte) (d *difference) {
	if bytes.Equal(o.data, want) {
		return nil
	}
	a := allowance{rounded: o.use.Rounded}
	if a.rounded {
		// An element near zero may be the difference of two large numbers.
		o.scalars(func(typ string, _ int64, read func([]byte) uint64) bool {
			if x, _ := float(typ, read(want)); isFinite(x) {
				a.scale = max(a.scale, math.Abs(x))
			}
			return true
		})
	}
	o.scalars(func(typ string, at int64, read func([]byte) uint64) bool {
		if got, want := read(o.data), read(want); got != want {
			if d = a.compare(typ, got, want); d != nil {
				d.name = o.element(at, sizeOf(typ))
			}
		}
		return d == nil
	})
	return d
}

// element names the scalar at a byte offset.
func (o *output) element(at, size int64) string {
	fields := o.use.Fields
	switch {
	case o.first >= 0 && size == o.elem:
		return fmt.Sprintf("%s[%d]", o.name, o.first+at/o.elem)
	case o.first >= 0:
		return fmt.Sprintf("%s[%d], at byte %d,", o.name, o.first+at/o.elem, at%o.elem)
	case len(fields) == 1 && fields[0].Count > 1:
		return fmt.Sprintf("%s[%d]", o.name, at/size)
	}
	return fmt.Sprintf("%s, at byte %d,", o.name, at)
}
