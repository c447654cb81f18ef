package engine

import (
	"math"
	"reflect"
	"slices"
	"sort"
	"sync/atomic"
	"unsafe"

	"github.com/nugo-gpu/nugo/internal/plan"
	"github.com/nugo-gpu/nugo/runtime/internal/coherence"
	"github.com/nugo-gpu/nugo/runtime/internal/record"
	"github.com/nugo-gpu/nugo/runtime/internal/settings"
)

const (
	// minParallelCost is the work, in simple operations, that repays waking goroutines. It takes about quick seconds.
	minParallelCost = 100_000
	quick           = minParallelCost * perOperation
	// minTimedCost repays goroutines that are still awake from the launch before. Only timing tells whether they are.
	minTimedCost = 20_000
)

// A shortcut tells small loops without binding them. It reads only the
// params that the header and the cost need, and numbers them afresh.
type shortcut struct {
	params          []scalar
	low, high, step plan.Bound
	cost            plan.Program
	arrays          []*source

	// The loop is small whenever every param is below limit. Most small launches are told by that alone.
	limit atomic.Uint64
	// Launches that cost less than this are small. For an exact loop it rises, as launches prove to be quickest so.
	cheap atomic.Int64
	// The params again, in the order in which IsSmall reads them: the plainest, then the rest.
	words []rootWord
	rest  []scalar
	// The type arguments with which a generic loop was first launched.
	types []rootType

	// last is the key of the last launch that was measured and found small. It serves
	// lopsided nests and loops that start far from zero, if their sizes seldom change.
	last atomic.Uint64
}

// A rootWord is a 64-bit param that lies in a root, or in what a root points to.
type rootWord struct {
	root     int
	offset   uintptr
	indirect bool
}

// A rootType is the Type of a root that stands for a type argument.
type rootType struct {
	root int
	typ  any
}

// IsSmall reports whether Run, with no scope and no stream, is known to leave the loop to its caller.
// Every launch of a small loop pays for it, so its common cases make no call.
func (l *Loop) IsSmall(roots []Root) bool {
	in := l.recent.Load()
	if in == nil || !settings.IsAutomatic() || record.On() {
		return false
	}
	s, largest := &in.small, uint64(0)
	for _, t := range s.types {
		if roots[t.root].Type != t.typ && !in.suits(roots) {
			return false
		}
	}
	if in.Values.Guards != nil && !in.more.hold(roots) { // the params lie behind what the guards test
		return false
	}
	for _, w := range s.words {
		at := roots[w.root].Ptr
		if w.indirect {
			if at = *(*unsafe.Pointer)(at); at == nil {
				return false
			}
		}
		largest = max(largest, *(*uint64)(unsafe.Add(at, w.offset)))
	}
	for i := range s.rest {
		p := &s.rest[i]
		largest = max(largest, p.word(p.find(roots)))
	}
	return (largest < s.limit.Load() || s.isLast(roots)) && (s.arrays == nil || in.arraysAtHome(roots))
}

func (s *shortcut) isLast(roots []Root) bool {
	key := s.key(roots)
	return key != 0 && key == s.last.Load()
}

// key packs the params into one word, or returns zero if one is too large.
func (s *shortcut) key(roots []Root) uint64 {
	key, all, bits := uint64(1), uint64(0), 63/max(len(s.params), 1)
	for i := range s.params {
		p := &s.params[i]
		w := p.word(p.find(roots))
		key, all = key<<bits|w, all|w
	}
	if all>>bits != 0 {
		return 0
	}
	return key
}

func (s *shortcut) prepare(in *instance, roots []Root) {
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
	for i := range in.operands {
		if in.operands[i].Kind == plan.Array {
			s.arrays = append(s.arrays, &in.operands[i])
		}
	}
	for _, p := range s.params {
		indirect := slices.Equal(p.derefs, []uintptr{0})
		if p.size == 8 && !p.isNil && !p.isAddress && p.global == nil && (indirect || len(p.derefs) == 0) {
			s.words = append(s.words, rootWord{p.root, p.offset, indirect})
		} else {
			s.rest = append(s.rest, p)
		}
	}
	for _, arg := range in.When {
		// Not the root's own Type, of which escape analysis would conclude that the root escapes.
		s.types = append(s.types, rootType{arg.Root, reflect.Zero(reflect.TypeOf(roots[arg.Root].Type)).Interface()})
	}
	if !in.Exact || settings.Get().WantsDevice() {
		in.raiseCheap(minParallelCost)
	} else if !in.Guessed {
		in.raiseCheap(minTimedCost)
	}
}

// raiseCheap makes launches below a cost small.
func (in *instance) raiseCheap(cost int64) {
	s := &in.small
	if cost = min(cost, minParallelCost); cost <= s.cheap.Load() {
		return
	}
	s.cheap.Store(cost)
	if !in.roundsUnlikeGo() && !in.isWatched(settings.Get()) { // otherwise Run must see every launch
		s.limit.Store(uint64(sort.Search(minParallelCost, func(n int) bool { return s.worstCost(int64(n)) >= cost })))
	}
}

// worstCost bounds the cost of any launch whose params are from 0 to n.
func (s *shortcut) worstCost(n int64) int64 {
	// A step is at least 1, so the trips are at most the distance between the bounds.
	var reach plan.Interval
	for _, b := range [...]plan.Bound{s.low, s.high} {
		if b.Param < 0 {
			reach = reach.Hull(plan.Point(b.Const))
		} else {
			reach = reach.Hull(plan.Point(n))
		}
	}
	if len(s.cost) == 0 || !reach.Within(plan.Interval{Lo: -minParallelCost, Hi: minParallelCost}) {
		return math.MaxInt64
	}
	p := slices.Clone(s.cost)
	for i := range p {
		switch p[i].Op {
		case plan.OpParam:
			p[i] = plan.Instr{Op: plan.OpRange, Args: []int64{0, n}}
		case plan.OpCount:
			p[i] = plan.Instr{Op: plan.OpRange, Args: []int64{0, reach.Hi - reach.Lo + 1}}
		case plan.OpLow, plan.OpHigh: // either end of one launch's range may be anywhere in that of all
			p[i].Op = plan.OpHull
		}
	}
	return longCost(p, &plan.Inputs{Units: 1})
}

func bound(b plan.Bound, params []uint64) uint64 {
	if b.Param < 0 {
		return uint64(b.Const)
	}
	return params[b.Param]
}

// measure returns the loop's trips and its cost. ok is as for plan.Header.Trips.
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

// cost returns the estimated work of a bound launch.
func (r *run) cost() int64 {
	if r.work != 0 {
		return r.work // r.trips may be those of a slice
	}
	if len(r.Cost) == 0 {
		return math.MaxInt64
	}
	return longCost(r.Cost, &plan.Inputs{Params: r.values, Count: r.trips, Units: 1})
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
