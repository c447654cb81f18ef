package engine

import (
	"math"
	"slices"
	"sync/atomic"

	"github.com/nugo-gpu/nugo/internal/plan"
	"github.com/nugo-gpu/nugo/runtime/internal/coherence"
	"github.com/nugo-gpu/nugo/runtime/internal/record"
	"github.com/nugo-gpu/nugo/runtime/internal/settings"
)

// With NU_DEVICE unset, a loop goes where its cost, in simple operations, repays the start.
const (
	// Waking goroutines, or a launch and its wait, takes some tens of microseconds.
	minParallelCost = 100_000
	// Below this a loop does not open the driver, which takes some tenths of a second,
	minDeviceCost = 2_000_000
	// until its launches have spent about as long on goroutines.
	maxHostWork = 200_000_000
)

// A shortcut tells small loops without binding them. It reads only the
// params that the header and the cost need, and numbers them afresh.
type shortcut struct {
	params          []scalar
	low, high, step plan.Bound
	cost            plan.Program
	arrays          []*source

	// last is the key of the last launch found to be small. A loop that is
	// called often enough for this to matter mostly has the same size each time.
	last    atomic.Uint64
	keyBits uint8 // for each param
}

// key packs the params into one word, or returns zero if one is too large.
func (s *shortcut) key(roots []Root) uint64 {
	key, all, bits := uint64(1), uint64(0), s.keyBits&63
	for i := range s.params {
		p := &s.params[i]
		w := p.bits(p.find(roots))
		key, all = key<<bits|w, all|w
	}
	if all>>bits != 0 {
		return 0
	}
	return key
}

// IsSmall reports whether Run, with no scope and no stream, is known to leave the loop to its caller.
func (l *Loop) IsSmall(roots []Root) bool {
	in := l.again(roots)
	if in == nil {
		return false
	}
	key := in.small.key(roots)
	return key != 0 && key == in.small.last.Load() && settings.Get().Automatic() && !record.On() && in.arraysAtHome(roots)
}

func (s *shortcut) prepare(in *instance) {
	var used []int
	number := func(param int) int {
		if !slices.Contains(used, param) {
			used, s.params = append(used, param), append(s.params, in.params[param])
		}
		return slices.Index(used, param)
	}
	s.low, s.high, s.step = in.Header.Low, in.Header.High, in.Header.Step
	for _, b := range []*plan.Bound{&s.low, &s.high, &s.step} {
		if b.Param >= 0 {
			b.Param = number(b.Param)
		}
	}
	s.cost = slices.Clone(in.Cost)
	for i, instr := range s.cost {
		if instr.Op == plan.OpParam {
			s.cost[i].Args = []int64{int64(number(int(instr.Args[0])))}
		}
	}
	s.keyBits = uint8(63 / max(len(s.params), 1))
	for i := range in.operands {
		if in.operands[i].Kind == plan.Array {
			s.arrays = append(s.arrays, &in.operands[i])
		}
	}
}

func bound(b plan.Bound, params []uint64) uint64 {
	if b.Param < 0 {
		return uint64(b.Const)
	}
	return params[b.Param]
}

// measure returns the loop's trips and cost. ok is as for plan.Header.Trips.
func (in *instance) measure(roots []Root) (trips, cost int64, ok bool) {
	s := &in.small
	var paramRoom [8]uint64
	params := paramRoom[:]
	if len(s.params) > len(params) {
		params = make([]uint64, len(s.params))
	}
	for i := range s.params {
		p := &s.params[i]
		params[i] = p.word(p.find(roots))
	}
	trips, ok = in.Header.Trips(bound(s.low, params), bound(s.high, params), bound(s.step, params))
	if trips == 0 || len(s.cost) == 0 {
		return trips, math.MaxInt64, ok
	}
	inputs := plan.Inputs{Params: params, Count: trips, Units: 1}
	var room [8]plan.Interval
	if len(s.cost) >= len(room) {
		return trips, longCost(s.cost, &inputs), ok
	}
	s.cost.Eval(room[:], &inputs)
	return trips, room[len(s.cost)].Hi, ok
}

// longCost is apart so that short programs do not pay for clearing its room.
//
//go:noinline
func longCost(p plan.Program, inputs *plan.Inputs) int64 {
	var room [64]plan.Interval
	vals := room[:]
	if len(p) >= len(room) {
		vals = make([]plan.Interval, len(p)+1)
	}
	p.Eval(vals, inputs)
	return vals[len(p)].Hi
}

// arraysAtHome reports whether running on the host would cause no copy, now or at the next launch.
func (in *instance) arraysAtHome(roots []Root) bool {
	for _, s := range in.small.arrays {
		if a := (*coherence.Array)(s.find(roots)); a != nil {
			if gate := atomic.LoadUint32(&a.Gate); gate == coherence.Closed || gate == coherence.Lent && s.mayWrite {
				return false
			}
		}
	}
	return true
}

// staysOnGoroutines reports whether a loop of this cost is not worth the driver yet.
func (in *instance) staysOnGoroutines(cost int64) bool {
	if cost >= minDeviceCost {
		return false
	}
	// A float sum must not change its bits from one call to the next.
	floats := slices.ContainsFunc(in.Results, func(p plan.Param) bool { return p.Type == "float32" || p.Type == "float64" })
	return floats || in.hostWork.Add(cost) < maxHostWork
}
