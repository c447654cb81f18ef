package ir

import (
	"math"
	"strconv"
	"strings"
	"sync/atomic"
)

// A Var is a variable, known by identity. Its name is only for people.
type Var struct {
	Name string
	Type Type
	// Mutable variables come from Decl, and only they are assigned.
	Mutable bool
	// Input variables have no declaration: the host supplies them, and they do not change during a launch.
	Input bool
	id    int64
}

var lastID atomic.Int64

// NewVar returns an immutable variable.
func NewVar(name string, t Type) *Var { return &Var{Name: name, Type: t, id: lastID.Add(1)} }

// NewMutable returns a variable for a Decl.
func NewMutable(name string, t Type) *Var {
	v := NewVar(name, t)
	v.Mutable = true
	return v
}

// NewInput returns a variable that the host supplies.
func NewInput(name string, k Kind) *Var {
	v := NewVar(name, Scalar(k))
	v.Input = true
	return v
}

// Like returns a new variable of type t, with v's name and mutability.
func (v *Var) Like(t Type) *Var {
	w := NewVar(v.Name, t)
	w.Mutable = v.Mutable
	return w
}

// Ref returns the expression for v's value.
func (v *Var) Ref() *Expr { return &Expr{Op: Ref, Type: v.Type, Var: v} }

// An Expr has no effects and is defined for all arguments, so it may be
// evaluated early, or in a lane that is switched off.
type Expr struct {
	Op   Op
	Type Type
	Args []*Expr
	Var  *Var   // of a Ref
	Bits uint64 // of a Const: an integer extended to 64 bits, or a float64's bits; the number of a Lane or a dimension
	Name string // of a Call
	key  string
}

// An Op is the operation of an Expr. Integer arithmetic wraps. Operands have the type of the result, except as noted.
type Op uint8

// The operations.
const (
	Const Op = iota
	Ref
	Add
	Sub
	Mul
	Div // for integers, 0 if the divisor is
	Rem // likewise
	And // on integers or bools, as are Or, Xor and Not
	Or
	Xor
	Shl // by a count below the width; any other count gives some value
	Shr
	Min // Go's built-in
	Max
	MathMin // math.Min, for which an infinity beats NaN
	MathMax
	MulHigh // the high half of an unsigned product
	Eq      // Eq, Ne, Lt and Le give a bool
	Ne
	Lt
	Le
	Neg
	Not
	PopCount
	LeadingZeros
	Convert // Go's conversion; from a bool, 0 or 1
	Exact   // a Convert from int64 whose operand is known to fit
	Bitcast
	Select // Args[1] if the bool Args[0] holds, else Args[2]
	Call   // the function Name of package math, or InverseSqrt, in float32 or float64

	Splat    // a scalar in every lane
	Ramp     // the scalars Args[0] + lane*Args[1]
	Lane     // lane Bits of a vector
	AnyLane  // whether some lane of a bool vector holds
	AllLanes // whether all do

	// The position of a work-item in dimension Bits, as an int64.
	GlobalID
	LocalID
	GroupID
	GlobalSize
	LocalSize
)

var opNames = strings.Fields("const ref + - * / % & | ^ << >> min max math.Min math.Max mulhigh == != < <= neg not popcount " +
	"leadingzeros convert exact bitcast select call splat ramp lane any all globalid localid groupid globalsize localsize")

func (o Op) String() string { return opNames[o] }

// IsCompare reports whether o is a comparison.
func (o Op) IsCompare() bool { return Eq <= o && o <= Le }

// IsPosition reports whether o asks about the work-item or its grid.
func (o Op) IsPosition() bool { return o >= GlobalID }

// Int returns a constant of a bool, integer or tag kind, wrapped to fit.
func Int(k Kind, v int64) *Expr {
	spare := 64 - k.Bits()
	if k.IsSigned() {
		v = v << spare >> spare
	} else {
		v = int64(uint64(v) << spare >> spare)
	}
	return &Expr{Op: Const, Type: Scalar(k), Bits: uint64(v)}
}

// Long returns an int64 constant.
func Long[T int | int64](v T) *Expr { return Int(I64, int64(v)) }

// Float returns a floating-point constant, rounded to fit.
func Float(k Kind, v float64) *Expr {
	if k == F32 {
		v = float64(float32(v))
	}
	return &Expr{Op: Const, Type: Scalar(k), Bits: math.Float64bits(v)}
}

// Truth returns a bool constant.
func Truth(b bool) *Expr {
	if b {
		return Int(Bool, 1)
	}
	return Int(Bool, 0)
}

// Number returns v as a constant of type t, in every lane.
func Number(t Type, v int64) *Expr {
	if t.IsFloat() {
		return Spread(Float(t.Kind, float64(v)), t.Lanes)
	}
	return Spread(Int(t.Kind, v), t.Lanes)
}

// Position returns one of the operations from GlobalID on.
func Position(op Op, dim int) *Expr { return &Expr{Op: op, Type: Scalar(I64), Bits: uint64(dim)} }

// Int returns the value of a bool, integer or tag constant, which may be in every lane.
func (e *Expr) Int() (int64, bool) {
	if e.Op == Splat {
		e = e.Args[0]
	}
	return int64(e.Bits), e.Op == Const && !e.Type.IsFloat()
}

// Is reports whether e is the bool, integer or tag constant v.
func (e *Expr) Is(v int64) bool {
	c, ok := e.Int()
	return ok && c == v
}

// Float returns the value of a floating-point Const.
func (e *Expr) Float() float64 { return math.Float64frombits(e.Bits) }

// Key returns a string that two expressions share if and only if they are written alike.
func (e *Expr) Key() string {
	if e.key != "" {
		return e.key
	}
	if e.Op == Ref {
		e.key = "v" + strconv.FormatInt(e.Var.id, 36)
		return e.key
	}
	b := append(make([]byte, 0, 64), '(', byte(e.Op), byte(e.Type.Kind), byte(e.Type.Lanes))
	b = append(strconv.AppendUint(b, e.Bits, 36), e.Name...)
	for _, a := range e.Args {
		b = append(append(b, ' '), a.Key()...)
	}
	e.key = string(append(b, ')'))
	return e.key
}

// Same reports whether a and b are written alike.
func Same(a, b *Expr) bool { return a == b || a.Op == b.Op && a.Key() == b.Key() }

// Has reports whether f holds for e or any expression in it.
func (e *Expr) Has(f func(*Expr) bool) bool {
	if f(e) {
		return true
	}
	for _, a := range e.Args {
		if a.Has(f) {
			return true
		}
	}
	return false
}

// Uses reports whether e mentions a variable in the set.
func (e *Expr) Uses(set map[*Var]bool) bool {
	return e.Has(func(x *Expr) bool { return x.Op == Ref && set[x.Var] })
}

// Visit calls f for e and every expression in it.
func (e *Expr) Visit(f func(*Expr)) {
	e.Has(func(x *Expr) bool { f(x); return false })
}

// Rewrite rebuilds e from the leaves up, passing each node through f.
func (e *Expr) Rewrite(f func(*Expr) *Expr) *Expr {
	return f(e.Map(func(a *Expr) *Expr { return a.Rewrite(f) }))
}

// Map returns e with each argument passed through f, folded again.
func (e *Expr) Map(f func(*Expr) *Expr) *Expr {
	var args []*Expr
	for i, a := range e.Args {
		b := f(a)
		if b != a && args == nil {
			args = append([]*Expr(nil), e.Args...)
		}
		if args != nil {
			args[i] = b
		}
	}
	if args == nil {
		return e
	}
	return e.With(args...)
}

// Replace returns e with the variables in the map replaced. It does not look into what takes their place.
func (e *Expr) Replace(with map[*Var]*Expr) *Expr {
	if r := with[e.Var]; r != nil {
		return r
	}
	return e.Map(func(a *Expr) *Expr { return a.Replace(with) })
}
