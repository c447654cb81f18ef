package engine

import "math"

// A Late is a float that a device is still computing: a loop's sum, or the host's arithmetic on such sums.
// A later loop can take it from the device's memory, so the host need not wait for it. It belongs to one goroutine.
type Late struct {
	backlog *backlog // nil once bits is its value
	bits    uint64   // a float32's are the low half; until then, the value that a sum starts from
	single  bool     // it is a float32
	slot    int      // its place in the backlog, and on the device

	op      Operator
	a, b    *Late
	records *records // of a sum
	word    int      // in each record
}

// An Operator makes a Late. The binary ones are '+', '-', '*' and '/'.
type Operator byte

// The other operators.
const (
	Negate  Operator = 'n'
	Convert Operator = 'c' // to the other size
	Sqrt    Operator = 'r' // of a float64
	addUp   Operator = 's'
)

func floatBits(v float64, single bool) uint64 {
	if single {
		return uint64(math.Float32bits(float32(v)))
	}
	return math.Float64bits(v)
}

func floatOf(bits uint64, single bool) float64 {
	if single {
		return float64(math.Float32frombits(uint32(bits)))
	}
	return math.Float64frombits(bits)
}

func signBit(single bool) uint64 {
	if single {
		return 1 << 31
	}
	return 1 << 63
}

// Constant returns a Late that is known already.
func Constant(v float64, single bool) *Late {
	return &Late{bits: floatBits(v, single), single: single}
}

// Value returns l, and waits for it if need be. It panics if a loop that the host has run ahead of does.
func (l *Late) Value() (float64, error) {
	err := l.backlog.catchUp()
	return floatOf(l.bits, l.single), err
}

// Peek returns l, if that needs no wait.
func (l *Late) Peek() (v float64, known bool) { return floatOf(l.bits, l.single), l.backlog == nil }

// Derive returns the result of an operator. b is nil unless that is binary.
func Derive(op Operator, a, b *Late) (*Late, error) {
	l := &Late{op: op, a: a, b: b, single: a.single != (op == Convert)}
	owner := a.backlog
	if owner == nil && b != nil {
		owner = b.backlog
	}
	if owner != nil && len(owner.lates) < mostLates && (l.single || owner.device.Float64) {
		owner.add(l)
		return l, nil
	}
	err := owner.catchUp()
	l.know(l.calculate())
	return l, err
}

func (l *Late) know(bits uint64) { *l = Late{bits: bits, single: l.single} }

// calculate returns the bits of l, whose operands or records the host has.
func (l *Late) calculate() uint64 {
	switch l.op {
	case addUp:
		sum := l.bits
		for words, i := l.records.Words(), l.word; i < len(words); i += l.records.width {
			sum = arithmetic('+', sum, words[i], l.single)
		}
		return sum
	case Negate:
		return l.a.bits ^ signBit(l.single)
	case Convert:
		return floatBits(floatOf(l.a.bits, l.a.single), l.single)
	case Sqrt:
		return math.Float64bits(math.Sqrt(math.Float64frombits(l.a.bits)))
	}
	return arithmetic(l.op, l.a.bits, l.b.bits, l.single)
}

func arithmetic(op Operator, a, b uint64, single bool) uint64 {
	if single {
		return uint64(math.Float32bits(Arithmetic(op, math.Float32frombits(uint32(a)), math.Float32frombits(uint32(b)))))
	}
	return math.Float64bits(Arithmetic(op, math.Float64frombits(a), math.Float64frombits(b)))
}

// Arithmetic applies a binary operator.
func Arithmetic[T ~float32 | ~float64](op Operator, a, b T) T {
	switch op {
	case '+':
		return a + b
	case '-':
		return a - b
	case '*':
		return T(a * b) // the conversion keeps Go from fusing it with a later sum, as the device would not
	}
	return a / b
}
