package plan

import (
	"fmt"
	"strings"
)

// A Check is one way in which an iteration can panic.
type Check struct {
	Pos string `json:"pos"` // "file.go:line"
	// Text is the message of a runtime.Error, after "runtime error: ", with %x
	// and %y for the fault's two values. If Explicit, it only describes the
	// value of a panic statement, which generated code raises.
	Text     string `json:"text"`
	Explicit bool   `json:"explicit,omitempty"`
	// Negative replaces Text when the first value is signed and below zero.
	Negative string `json:"negative,omitempty"`
	Unsigned bool   `json:"unsigned,omitempty"` // the first value is
	// Retry marks a check that Go might not have reached, as in ok = ok && t[k] > 0.
	// If it is the first to fail, the launch's results and prints are dropped and the
	// original loop runs, from the start. Such a loop never reads what it writes.
	Retry bool `json:"retry,omitempty"`
}

// Message returns the check's text for a fault with values x and y.
func (c *Check) Message(x, y int64) string {
	if c.Explicit {
		return c.Text
	}
	text, first := c.Text, fmt.Sprint(x)
	if c.Unsigned {
		first = fmt.Sprint(uint64(x))
	} else if x < 0 && c.Negative != "" {
		text = c.Negative
	}
	return "runtime error: " + strings.NewReplacer("%x", first, "%y", fmt.Sprint(y)).Replace(text)
}

// FaultWords is the size of a fault buffer in 64-bit words. The runtime sets every bit of it before use.
//
// A faulting iteration cuts its report into parts, puts its own number above each,
// and lowers a cell to each part with an atomic minimum. So the cells end up with the
// report of the lowest iteration, and no work-item waits for another.
//
// With 64-bit atomics the cells are the first nine words, and a part has 16 bits: the
// check, then X, then Y. Without, they are the 144 halves of the words from the eleventh
// on, and a part is one bit: X, then Y, then the check. Kernels of version 1 always fill
// the nine words, and may use the tenth as a lock.
const FaultWords = 10 + 144/2

// FaultSigns is how many of a fault buffer's words [HasFault] needs.
const FaultSigns = 11

// HasFault reports whether a kernel has written a fault buffer.
func HasFault(words []uint64) bool { return words[0]&words[FaultSigns-1] != ^uint64(0) }

// NarrowIterations bounds the numbers of the iterations whose faults a device without 64-bit atomics can report.
const NarrowIterations = 1<<31 - 1

// A Fault is the first failed check of a launch.
type Fault struct {
	// Iteration orders the faults of a whole loop, across its pieces and nested
	// parallel loops, if the pieces ran the same variant. Otherwise the earliest piece wins.
	Iteration int64
	Check     int
	X, Y      int64
}

// DecodeFault returns the fault in a buffer, if there is one.
func DecodeFault(words *[FaultWords]uint64) (Fault, bool) {
	if cell := func(k int) uint32 { return uint32(words[10+k/2] >> (k % 2 * 32)) }; cell(0) != ^uint32(0) {
		var report [3]int64
		for k := range 144 {
			report[k/64] |= int64(cell(k)&1) << (k % 64)
		}
		return Fault{Iteration: int64(cell(0) >> 1), Check: int(report[2]), X: report[0], Y: report[1]}, true
	}
	f := Fault{Iteration: int64(words[0] >> 16), Check: int(uint16(words[0]))}
	for k := range 4 {
		f.X |= int64(uint16(words[1+k])) << (16 * k)
		f.Y |= int64(uint16(words[5+k])) << (16 * k)
	}
	return f, words[0] != ^uint64(0)
}

// LogWords is the size of a log buffer in 64-bit words. The runtime zeroes it
// before use. The low half of word 0 counts the words that entries have claimed,
// and its high half becomes non-zero if one did not fit. Entries start at word
// 1: the index of the Print plus one, the iteration, then the arguments. A zero
// ends them. The runtime prints them on standard error in order of iteration.
const LogWords = 1 << 17
