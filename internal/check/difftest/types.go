package difftest

import (
	"fmt"
	"slices"
)

type kind int

const (
	signed kind = iota
	unsigned
	float
	cmplx
	boolean
)

// A scalar is one of Go's basic types, or a type of the harness that is defined as one.
type scalar struct {
	name string
	kind kind
	bits int
}

func (t scalar) String() string { return t.name }

func (t scalar) integer() bool { return t.kind <= unsigned }

func (t scalar) ordered() bool { return t.kind <= float }

var (
	tInt8       = scalar{"int8", signed, 8}
	tInt16      = scalar{"int16", signed, 16}
	tInt32      = scalar{"int32", signed, 32}
	tInt64      = scalar{"int64", signed, 64}
	tInt        = scalar{"int", signed, 64}
	tUint8      = scalar{"uint8", unsigned, 8}
	tUint16     = scalar{"uint16", unsigned, 16}
	tUint32     = scalar{"uint32", unsigned, 32}
	tUint64     = scalar{"uint64", unsigned, 64}
	tFloat32    = scalar{"float32", float, 32}
	tFloat64    = scalar{"float64", float, 64}
	tComplex64  = scalar{"complex64", cmplx, 64}
	tComplex128 = scalar{"complex128", cmplx, 128}
	tBool       = scalar{"bool", boolean, 8}

	integers = []scalar{tInt8, tInt16, tInt32, tInt64, tInt, tUint8, tUint16, tUint32, tUint64, {"uint", unsigned, 64}, {"code", unsigned, 16}}
	// Types appear as often as they should be drawn.
	reals   = slices.Concat(integers, []scalar{tInt, tInt32, tUint8, tFloat32, tFloat32, tFloat32, tFloat64, tFloat64, tFloat64, {"celsius", float, 32}})
	scalars = slices.Concat(reals, []scalar{tComplex64, tComplex128, tBool})

	// cellFields are the scalars within the harness's type cell.
	cellFields = []struct {
		path string
		typ  scalar
	}{{".Tag", tInt8}, {".X", tFloat64}, {".U[0]", tUint16}, {".U[2]", tUint16}, {".Y", tFloat32}, {".Live", tBool}, {".N", tInt32}}
)

// literal returns an untyped constant that fits t and is not zero.
func (g *generator) literal(t scalar) string {
	switch t.kind {
	case signed:
		return pick(g, "1", "2", "3", "7", "8", "100", "-1", "-4", "-13", fmt.Sprint(int64(1)<<(t.bits-1)-1), fmt.Sprint(int64(-1)<<(t.bits-1)))
	case unsigned:
		return pick(g, "1", "2", "3", "5", "16", "255", fmt.Sprint(uint64(1)<<(t.bits-1)), fmt.Sprint(uint64(1)<<t.bits-1))
	case float:
		return pick(g, "1", "2", "0.5", "0.1", "-1", "-3.75", "3", "1e-40", "1e30")
	case cmplx:
		return pick(g, "2", "1i", "(0.1 - 3i)")
	}
	return pick(g, "true", "false")
}
