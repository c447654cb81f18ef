package launch

import (
	"math"
	"unsafe"

	"github.com/nugo-gpu/nugo/runtime/internal/engine"
	"github.com/nugo-gpu/nugo/runtime/nu"
)

// A float variable is late while a device is still computing its value. It then holds a NaN, and has a Shadow that stands for
// the value. Generated code reads such a variable only through Get, and sets the shadow wherever it assigns the variable:
//
//	alpha := rr / dot(p, q)     alpha := Both(Get(rr, &shadows[0]), '/', Returned(dot(p, q), &scope)).Put(&shadows[1])
//	axpy(x, alpha, p)           axpy(x, Get(alpha, &shadows[1]).Pass(&scope, 0), p)
//	if rr < limit {             if Get(rr, &shadows[0]).Known() < limit {

// A Shadow goes with a variable that may be late. The zero value says that it is not.
type Shadow struct{ held engine.Shadow }

// A Number is the value of an expression that may be late.
type Number[T ~float32 | ~float64] struct {
	value T
	late  *engine.Late
}

// Get reads a variable.
func Get[T ~float32 | ~float64](v T, s *Shadow) Number[T] { return Number[T]{v, s.held.Late} }

// Put returns what to assign to the variable that s goes with.
func (n Number[T]) Put(s *Shadow) T {
	s.held.Late = n.late
	return n.value
}

// Known returns the value, and waits for it if need be.
func (n Number[T]) Known() T {
	if n.late != nil {
		return T(await(n.late))
	}
	return n.value
}

// Take is Known for a variable, which is no longer late once the result is assigned to it.
func Take[T ~float32 | ~float64](v T, s *Shadow) T {
	v, s.held.Late = Get(v, s).Known(), nil
	return v
}

func await(l *engine.Late) float64 {
	v, err := l.Value()
	mustWait(err)
	return v
}

func mustWait(err error) {
	if err != nil {
		panic(&nu.Error{Op: "waiting for earlier loops", Err: err})
	}
}

func (n Number[T]) operand() *engine.Late {
	if n.late != nil {
		return n.late
	}
	return engine.Constant(float64(n.value), unsafe.Sizeof(n.value) == 4)
}

func derive[T ~float32 | ~float64](op engine.Operator, a, b *engine.Late) Number[T] {
	l, err := engine.Derive(op, a, b)
	mustWait(err)
	if v, ok := l.Peek(); ok {
		return Number[T]{value: T(v)}
	}
	return Number[T]{T(math.NaN()), l}
}

// Both applies one of the operators + - * and /.
func Both[T ~float32 | ~float64](a Number[T], op byte, b Number[T]) Number[T] {
	if a.late == nil && b.late == nil {
		return Number[T]{value: engine.Arithmetic(engine.Operator(op), a.value, b.value)}
	}
	return derive[T](engine.Operator(op), a.operand(), b.operand())
}

// Left is Both where only the left operand may be late. The other may be an untyped constant.
func Left[T ~float32 | ~float64](a Number[T], op byte, b T) Number[T] {
	return Both(a, op, Number[T]{value: b})
}

// Right is Both where only the right operand may be late.
func Right[T ~float32 | ~float64](a T, op byte, b Number[T]) Number[T] {
	return Both(Number[T]{value: a}, op, b)
}

// Negated returns -n.
func (n Number[T]) Negated() Number[T] {
	if n.late == nil {
		return Number[T]{value: -n.value}
	}
	return derive[T](engine.Negate, n.late, nil)
}

// Convert returns T(n).
func Convert[T, From ~float32 | ~float64](n Number[From]) Number[T] {
	if n.late == nil || unsafe.Sizeof(T(0)) == unsafe.Sizeof(n.value) {
		return Number[T]{T(n.value), n.late}
	}
	return derive[T](engine.Convert, n.late, nil)
}

// Sqrt returns the square root. It is given math.Sqrt, so that the caller's import is still used.
func Sqrt(_ func(float64) float64, n Number[float64]) Number[float64] {
	if n.late == nil {
		return Number[float64]{value: math.Sqrt(n.value)}
	}
	return derive[float64](engine.Sqrt, n.late, nil)
}

// Pass returns the argument for the kth of a callee's parameters that may be late. No other call may come before that one.
func (n Number[T]) Pass(s *Scope, k int) T {
	if n.late == nil || s.line == nil || !s.line.Open || k >= len(s.line.Arguments) {
		return n.Known()
	}
	s.line.Arguments[k] = n.late
	return n.value
}

// Passed sets the shadows of the parameters that may be late. It comes just after Enter.
func (s *Scope) Passed(shadows []Shadow) {
	for k := 0; s.joined && k < min(len(shadows), len(s.line.Arguments)); k++ {
		shadows[k].held.Late, s.line.Arguments[k] = s.line.Arguments[k], nil
	}
}

// Give returns a function's result. It stays late if the caller has said Ahead.
func (n Number[T]) Give(s *Scope) T {
	if n.late == nil || !s.ahead || s.held().IsEmpty() {
		return n.Known()
	}
	s.line.Result = n.late
	return n.value
}

// Returned takes the result of a function that may Give it.
func Returned[T ~float32 | ~float64](v T, s *Scope) Number[T] {
	n := Number[T]{value: v}
	if s.line != nil {
		n.late, s.line.Result = s.line.Result, nil
	}
	return n
}
