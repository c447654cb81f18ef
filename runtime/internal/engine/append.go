package engine

import (
	"cmp"
	"slices"
	"unsafe"

	"github.com/nugo-gpu/nugo/internal/plan"
	"github.com/nugo-gpu/nugo/runtime/internal/coherence"
	"github.com/nugo-gpu/nugo/runtime/internal/device"
)

const grows = "a slice grows"

// appending runs the Final phase of a loop that appends, once the slices have their new lengths.
func (o *ordered) appending(scope *Scope, final plan.Phase) (done bool, failure *Failure) {
	var old [plan.MaxLists]sliceHeader
	var lists [plan.MaxLists]*sliceHeader
	moves := false
	for k, operand := range o.head.Order.Appended {
		source := &o.head.operands[operand]
		list := (*sliceHeader)(source.find(o.roots))
		if list == nil { // an append would fail its check
			continue
		}
		if slices.Contains(lists[:], list) {
			return false, o.head.original(scope, source.Name+" is appended to under two names")
		}
		lists[k], old[k], moves = list, *list, moves || int(o.Lengths[k]) > list.cap && list.cap > 0
	}
	if moves {
		if shared, failure := o.sharesLists(scope, final, lists[:]); shared || failure != nil {
			return false, cmp.Or(failure, o.head.original(scope, "a slice that it outgrows overlaps other data that it uses"))
		}
	}
	for k, operand := range o.head.Order.Appended {
		list, source, need := lists[k], &o.head.operands[operand], int(o.Lengths[k])
		if list == nil {
			continue
		}
		if need > list.cap {
			held := bytesAt(list.data, int64(list.len)*source.Elem)
			if err := scope.hand(held, coherence.Read, grows); err != nil {
				restore(lists[:], old[:])
				return false, o.head.failure(err)
			}
			list.cap = o.capacity(list, need)
			grown := device.Aligned(int64(list.cap)*source.Elem, 8)
			copy(grown, held)
			list.data = unsafe.Pointer(unsafe.SliceData(grown))
		}
		list.len = need
	}
	if done, failure = o.phase(scope, final); !done {
		restore(lists[:], old[:])
		return false, failure
	}
	// Go fills the spare capacity before it moves a slice.
	for k, operand := range o.head.Order.Appended {
		if was := old[k]; lists[k] != nil && lists[k].data != was.data && was.cap > was.len {
			size := o.head.operands[operand].Elem
			from, to := int64(was.len)*size, int64(was.cap)*size
			spare, appended := bytesAt(was.data, to)[from:], bytesAt(lists[k].data, to)[from:]
			if err := cmp.Or(scope.hand(appended, coherence.Read, grows), scope.hand(spare, coherence.Overwrite, grows)); err != nil {
				return false, o.head.failure(err)
			}
			copy(spare, appended)
		}
	}
	return true, nil
}

// sharesLists reports whether anything else that the loop uses may depend on where the slices are now. Go would first fill
// their spare capacity, and then copy what they hold by that time; the Final phase sees only where they have moved.
func (o *ordered) sharesLists(scope *Scope, final plan.Phase, lists []*sliceHeader) (shared bool, failure *Failure) {
	in, failure := o.ready(final)
	if failure != nil {
		return false, failure
	}
	lengths := map[*sliceHeader]int64{}
	for _, list := range lists {
		if list != nil {
			lengths[list], list.len = int64(list.len), list.cap
		}
	}
	r := newRun(in, o.config, o.stream)
	defer r.free()
	if !scope.IsEmpty() {
		r.scope = scope.held
	}
	shared = r.bind(o.roots) != nil // which looks at rows and objects
	for k := 0; !shared && k < len(r.ops); k++ {
		list := &r.ops[k]
		if list.Kind != plan.Slice {
			continue
		}
		length, is := lengths[(*sliceHeader)(list.find(o.roots))]
		whole := list.extent()
		spare := span{Lo: whole.Lo + length*list.Elem, Hi: whole.Hi}
		shared = is && (slices.ContainsFunc(r.watched, func(v variable) bool { return v.addresses.Overlaps(whole) }) ||
			slices.ContainsFunc(r.ops, func(other operand) bool {
				return other.source != list.source && (other.extent().Overlaps(spare) || other.mayWrite && other.extent().Overlaps(whole))
			}))
	}
	for list, length := range lengths {
		list.len = int(length)
	}
	return shared, nil
}

func restore(lists []*sliceHeader, old []sliceHeader) {
	for k, list := range lists {
		if list != nil {
			*list = old[k]
		}
	}
}

// capacity returns the room for a slice that must grow: enough for the iterations that are left, if they append as many.
func (o *ordered) capacity(list *sliceHeader, need int) int {
	count := o.Tiles * o.Size
	left := min(o.trips-o.From-count, count)
	return max(need+int(float64(need-list.len)/float64(count)*float64(left)*1.25)+int(min(left, o.Size)), list.cap+list.cap/4)
}
