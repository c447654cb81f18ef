// Package ir is the translator's representation of device code: a typed,
// structured, immutable tree. Calls are inlined and aggregates are split into
// scalars before code gets here, so there are only numbers, memory and control flow.
package ir

import (
	"fmt"
	"math"
)

// A Kind is a scalar type.
type Kind uint8

// The kinds.
const (
	Bool Kind = iota
	I8
	I16
	I32
	I64
	U8
	U16
	U32
	U64
	F32
	F64
	// Tag is the half of a pointer or slice that names its Mem; 0 is none.
	// In memory, a tag lies in a shadow of the word that holds the other half.
	Tag
)

var kindNames = [...]string{"bool", "int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64", "float32", "float64", "tag"}

// String returns the kind's name in Go.
func (k Kind) String() string { return kindNames[k] }

// Size returns the kind's size in bytes.
func (k Kind) Size() int64 { return [...]int64{1, 1, 2, 4, 8, 1, 2, 4, 8, 4, 8, 8}[k] }

// Bits returns the kind's size in bits.
func (k Kind) Bits() int { return 8 * int(k.Size()) }

// IsInt reports whether k is an integer kind.
func (k Kind) IsInt() bool { return I8 <= k && k <= U64 }

// IsSigned reports whether k is a signed integer kind.
func (k Kind) IsSigned() bool { return I8 <= k && k <= I64 }

// IsFloat reports whether k is a floating-point kind.
func (k Kind) IsFloat() bool { return k == F32 || k == F64 }

// IsWide reports whether k is a 64-bit integer kind.
func (k Kind) IsWide() bool { return k == I64 || k == U64 }

// Unsigned returns the unsigned integer kind of k's size.
func (k Kind) Unsigned() Kind { return [...]Kind{1: U8, 2: U16, 4: U32, 8: U64}[k.Size()] }

// Limits returns the least and greatest value of a bool or integer kind. Those
// of U64 are of its bits, read as an int64.
func (k Kind) Limits() (lo, hi int64) {
	switch {
	case k == Bool:
		return 0, 1
	case k.Size() == 8 || k.IsFloat():
		return math.MinInt64, math.MaxInt64
	case k.IsSigned():
		return -1 << (k.Bits() - 1), 1<<(k.Bits()-1) - 1
	}
	return 0, 1<<k.Bits() - 1
}

// A Type is a scalar or, if Lanes is not zero, a vector.
// Printed: float32x8
type Type struct {
	Kind
	Lanes int
}

// Scalar returns the scalar type of kind k.
func Scalar(k Kind) Type { return Type{Kind: k} }

// With returns the type with t's lanes and kind k.
func (t Type) With(k Kind) Type { return Type{k, t.Lanes} }

func (t Type) String() string {
	if t.Lanes == 0 {
		return t.Kind.String()
	}
	return fmt.Sprintf("%vx%d", t.Kind, t.Lanes)
}
