package engine

import (
	"slices"
	"sync"
	"sync/atomic"

	"github.com/nugo-gpu/nugo/internal/plan"
)

// A memo is a variant's program, with its last values. Evaluating a program is the
// dearest part of a warm launch, and most launches have the sizes of the one before.
type memo struct {
	serial  uint64 // no other has it
	program plan.Program
	reads   []int // the params that the program uses; the others change nothing

	mu     sync.Mutex
	inputs plan.Inputs
	vals   []plan.Interval // empty until the first evaluation
}

var memos atomic.Uint64

func newMemo(p plan.Program) *memo {
	m := &memo{serial: memos.Add(1), program: p}
	for _, instr := range p {
		if instr.Op == plan.OpParam {
			m.reads = append(m.reads, int(instr.Args[0]))
		}
	}
	return m
}

// eval is [plan.Program.Eval].
func (m *memo) eval(vals []plan.Interval, in *plan.Inputs) {
	if !m.mu.TryLock() { // waiting for another goroutine would cost more than it could save
		m.program.Eval(vals, in)
		return
	}
	defer m.mu.Unlock()
	if !m.holds(in) {
		m.inputs = plan.Inputs{Params: append(m.inputs.Params[:0], in.Params...), First: in.First, Count: in.Count, Units: in.Units}
		m.vals = resize(m.vals, len(vals))
		m.program.Eval(m.vals, in)
	}
	copy(vals, m.vals)
}

func (m *memo) holds(in *plan.Inputs) bool {
	last := &m.inputs
	return len(m.vals) > 0 && in.First == last.First && in.Count == last.Count && in.Units == last.Units &&
		!slices.ContainsFunc(m.reads, func(p int) bool { return in.Params[p] != last.Params[p] })
}
