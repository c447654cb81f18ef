package engine

import (
	"fmt"
	"reflect"
	"slices"
	"unsafe"

	"github.com/nugo-gpu/nugo/internal/plan"
	"github.com/nugo-gpu/nugo/runtime/internal/coherence"
	"github.com/nugo-gpu/nugo/runtime/internal/device"
)

type span = coherence.Span

// An operand is a plan's operand, in one launch.
type operand struct {
	*source
	// home is the user's memory. base is what the launch uses: the same, a copy, or a table made from it.
	home, base     unsafe.Pointer
	homeSize, size int64
	array          *coherence.Array
	// demoted says that the array's host copy is used like a plain slice.
	demoted bool
	// copied says that home is only a copy of a variable on the stack.
	copied bool
	// staged says that base is one copy for the whole launch; see backUp.
	staged bool
	// scattered says that the operand is rows, used where they are.
	scattered bool
	touched   span // by all pieces
	loose     bool // some piece may write only part of its range
}

func addressOf(p unsafe.Pointer) int64 { return int64(uintptr(p)) }

func bytesAt(p unsafe.Pointer, size int64) []byte { return unsafe.Slice((*byte)(p), size) }

// extent returns the addresses of the user's memory.
func (o *operand) extent() span { return span{Hi: o.homeSize}.Shift(addressOf(o.home)) }

// resident reports whether the operand's data is followed by an array, and not by a scope.
func (o *operand) resident() bool { return o.array != nil && !o.demoted }

// A variable is a param or result that the loop's operands might reach.
type variable struct {
	addresses span
	param     *plan.Param
	isResult  bool
}

// resize returns s with length n, and whatever elements it had before.
func resize[T any](s []T, n int) []T { return slices.Grow(s[:cap(s)], max(n-cap(s), 0))[:n] }

// readsFrom reports whether any of the loop's scalars lies in memory that the scope holds.
func (in *instance) readsFrom(scope *coherence.Scope, roots []Root) bool {
	for _, list := range [...][]scalar{in.params, in.results} {
		for i := range list {
			if s := &list[i]; s.mutable && !s.onStack(roots) && scope.Overlaps(span{Hi: int64(s.size)}.Shift(addressOf(s.find(roots)))) {
				return true
			}
		}
	}
	return false
}

// bind reads the caller's variables.
func (r *run) bind(roots []Root) error {
	if err := r.bindValues(roots); err != nil {
		return err
	}
	r.values, r.watched, r.initial = resize(r.values, len(r.params)), r.watched[:0], r.initial[:0]
	watch := func(s *scalar, at unsafe.Pointer, p *plan.Param, isResult bool) {
		if s.mutable && !s.onStack(roots) && at != nil {
			r.watched = append(r.watched, variable{span{Hi: int64(s.size)}.Shift(addressOf(at)), p, isResult})
		}
	}
	for i := range r.params {
		s := &r.params[i]
		at := s.find(roots)
		r.values[i] = s.word(at)
		watch(s, at, &r.Params[i], false)
	}
	for i := range r.results {
		s := &r.results[i]
		at := s.find(roots)
		r.initial = append(r.initial, s.bits(at))
		watch(s, at, &r.Results[i], true)
	}
	r.ops = resize(r.ops, len(r.operands))
	for k := range r.ops {
		if err := r.ops[k].bind(&r.operands[k], roots); err != nil {
			return err
		}
	}
	r.demoteOverlapping()
	if r.hasTables {
		if err := r.findRows(); err != nil {
			return err
		}
	}
	if err := r.distinctResults(); err != nil {
		return err
	}
	return r.settleResults()
}

func (o *operand) bind(s *source, roots []Root) (err error) {
	*o = operand{source: s, array: s.constant}
	var at unsafe.Pointer
	if s.Kind != plan.Constant && s.Kind != plan.Rows {
		at = s.find(roots)
	}
	switch {
	case at == nil:
	case s.Kind == plan.Slice:
		var n int64
		o.home, n, _ = s.header(at)
		o.homeSize = n * s.Elem
	case s.Kind == plan.Array:
		o.array = (*coherence.Array)(at)
	case s.onStack(roots): // which may move
		o.copied = true
		copied := device.Aligned(s.Elem, 8)
		copy(copied, bytesAt(at, s.Elem))
		o.home, o.homeSize = unsafe.Pointer(unsafe.SliceData(copied)), s.Elem
	default:
		o.home, o.homeSize = at, s.Elem
	}
	if o.array != nil {
		if o.home, o.homeSize, err = o.array.Memory(); err != nil {
			return fmt.Errorf("%s: %w", s.Name, err)
		}
	}
	o.base, o.size = o.home, o.homeSize
	return nil
}

// header reads a slice or string of the operand. extent is how many elements the loop may reach.
func (s *source) header(at unsafe.Pointer) (data unsafe.Pointer, extent int64, h sliceHeader) {
	if s.isString {
		text := *(*string)(at)
		h = sliceHeader{unsafe.Pointer(unsafe.StringData(text)), len(text), len(text)}
	} else if h = *(*sliceHeader)(at); h.data == nil {
		h.cap = -1
	}
	if s.Cap {
		return h.data, int64(max(h.cap, 0)), h
	}
	return h.data, int64(h.len), h
}

// demoteOverlapping finds arrays whose host copy the launch also reaches other than through their store.
func (r *run) demoteOverlapping() {
	for again := true; again; {
		again = false
		for a := range r.ops {
			o := &r.ops[a]
			for b := 0; o.resident() && b < len(r.ops); b++ {
				other := &r.ops[b]
				if other.extent().Overlaps(o.extent()) && (!other.resident() || !other.array.Shares(o.array)) {
					o.demoted, again = true, true
				}
			}
		}
	}
}

// distinctResults refuses a loop in which a reduction's variable has a second name.
func (r *run) distinctResults() error {
	for i, a := range r.watched {
		for j := 0; a.isResult && j < i; j++ {
			if b := r.watched[j]; a.addresses.Overlaps(b.addresses) && !reflect.DeepEqual(&a.param.Path, &b.param.Path) {
				return refusal(a.param.Name + " and " + b.param.Name + " are the same variable")
			}
		}
	}
	return nil
}

// borrow brings arrays up to date on the host: all of them, or those that are demoted.
func (r *run) borrow(all bool, why string) error {
	for k := range r.ops {
		if o := &r.ops[k]; o.Kind == plan.Array && o.array != nil && (all || o.demoted) {
			if err := o.array.Borrow(o.mayWrite && !r.isolated, why); err != nil {
				return fmt.Errorf("%s: %w", o.Name, err)
			}
		}
	}
	return nil
}
