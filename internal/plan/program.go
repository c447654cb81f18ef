package plan

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// A Program is straight-line code over intervals, which the host runs before a
// launch to prove checks, find footprints and size the grid.
type Program []Instr

// A Node names the value of a Program's instruction Node-1. Node 0 is always empty.
type Node int

// An Instr is one operation. Its arguments are earlier Nodes, except for the inputs.
// Printed: mul 3 4
type Instr struct {
	Op   Op
	Args []int64
}

// An Op is an operation on intervals. But for OpHull and OpSolve, an empty argument gives an empty result.
type Op uint8

// The operations. A condition is 0 or 1.
const (
	OpRange Op = iota // the literal interval from Args[0] to Args[1]
	OpParam           // the word of Param Args[0]
	OpFirst           // the number of the launch's first iteration of the outermost loop
	OpCount           // how many of those iterations the launch covers
	OpUnits           // the device's compute units, or the number of goroutines
	OpAdd
	OpSub
	OpMul
	OpDiv
	OpRem
	OpURem // the remainder of uint64s
	OpShl
	OpShr
	OpUShr // the shift of a uint64
	OpAnd
	OpMix // a|b or a^b
	OpMin
	OpMax
	OpHull
	OpMeet
	OpBetween // from the least a to the greatest b
	OpLow     // the least a
	OpHigh    // the greatest a
	OpFit     // a if it lies within b, else b: wrapping to a narrow type
	OpLE      // the condition a <= b
	OpWhen    // b, unless condition a is surely false
	OpSolve   // the condition that some s1*x1 + s2*x2 + ... lies in t, for arguments t, s1, x1, s2, x2, ...
)

var opNames = strings.Fields("range param first count units add sub mul div rem urem shl shr ushr and mix " +
	"min max hull meet between low high fit le when solve")

func (o Op) String() string { return opNames[o] }

// Inputs are the values that a Program starts from.
type Inputs struct {
	Params              []uint64
	First, Count, Units int64
}

// Eval stores the value of each Node of p in vals, which has room for len(p)+1.
func (p Program) Eval(vals []Interval, in *Inputs) {
	vals[0] = None
	for i := range p {
		var r Interval
		switch op, args := p[i].Op, p[i].Args; op {
		case OpRange:
			r = Interval{args[0], args[1]}
		case OpParam:
			r = Point(int64(in.Params[args[0]]))
		case OpFirst:
			r = Point(in.First)
		case OpCount:
			r = Point(in.Count)
		case OpUnits:
			r = Point(in.Units)
		case OpSolve:
			var buf [1 + 2*maxTerms]Interval
			for k, n := range args {
				buf[k] = vals[n]
			}
			r = Solve(buf[:len(args)])
		default:
			r = op.Apply(vals[args[0]], vals[args[len(args)-1]])
		}
		vals[i+1] = r
	}
}

// Apply returns the value of an operation with one or two arguments.
func (o Op) Apply(a, b Interval) Interval {
	if o == OpHull {
		return a.Hull(b)
	}
	if a.IsEmpty() || b.IsEmpty() {
		return None
	}
	switch o {
	case OpAdd:
		return a.add(b)
	case OpSub:
		return a.sub(b)
	case OpMul:
		return a.mul(b)
	case OpDiv:
		return a.div(b)
	case OpRem:
		return a.rem(b)
	case OpURem:
		return a.urem(b)
	case OpShl:
		return a.shl(b)
	case OpShr:
		return a.shr(b)
	case OpUShr:
		return a.ushr(b)
	case OpAnd:
		return a.and(b)
	case OpMix:
		return a.mix(b)
	case OpMin:
		return Interval{min(a.Lo, b.Lo), min(a.Hi, b.Hi)}
	case OpMax:
		return Interval{max(a.Lo, b.Lo), max(a.Hi, b.Hi)}
	case OpMeet:
		return a.Meet(b)
	case OpBetween:
		return Interval{a.Lo, b.Hi}.Meet(Any)
	case OpLow:
		return Point(a.Lo)
	case OpHigh:
		return Point(a.Hi)
	case OpFit:
		if a.Within(b) {
			return a
		}
		return b
	case OpLE:
		return truth(a.Hi <= b.Lo, a.Lo <= b.Hi)
	case OpWhen:
		if a.Hi <= 0 {
			return None
		}
		return b
	}
	panic("plan: " + o.String() + " is not an operation on intervals")
}

// MarshalText implements encoding.TextMarshaler.
func (in Instr) MarshalText() ([]byte, error) {
	text := []byte(in.Op.String())
	for _, a := range in.Args {
		text = strconv.AppendInt(append(text, ' '), a, 10)
	}
	return text, nil
}

// UnmarshalText implements encoding.TextUnmarshaler.
func (in *Instr) UnmarshalText(text []byte) error {
	name, rest, _ := strings.Cut(string(text), " ")
	op := slices.Index(opNames, name)
	if op < 0 {
		return fmt.Errorf("unknown operation %q", name)
	}
	*in = Instr{Op: Op(op)}
	for field := range strings.FieldsSeq(rest) {
		a, err := strconv.ParseInt(field, 10, 64)
		if err != nil {
			return fmt.Errorf("operation %q: %w", text, err)
		}
		in.Args = append(in.Args, a)
	}
	return nil
}
