package engine

import (
	"slices"
	"unsafe"

	"github.com/nugo-gpu/nugo/internal/plan"
	"github.com/nugo-gpu/nugo/runtime/internal/device"
)

// appending runs the Final phase of a loop that appends, once the slices have their new lengths.
func (o *ordered) appending(scope *Scope, final plan.Phase) (done bool, failure *Failure) {
	var old [plan.MaxLists]sliceHeader
	var lists [plan.MaxLists]*sliceHeader
	for k, operand := range o.head.Order.Appended {
		source, need := &o.head.operands[operand], int(o.Lengths[k])
		list := (*sliceHeader)(source.find(o.roots))
		if list == nil { // an append would fail its check
			continue
		}
		if slices.Contains(lists[:], list) {
			restore(lists[:], old[:])
			return false, o.head.original(scope, source.Name+" is appended to under two names")
		}
		if lists[k], old[k] = list, *list; need > list.cap {
			if err := scope.Sync("a slice grows"); err != nil {
				return false, o.head.failure(err)
			}
			list.cap = o.capacity(list, need)
			grown := device.Aligned(int64(list.cap)*source.Elem, 8)
			copy(grown, bytesAt(list.data, int64(list.len)*source.Elem))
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
			if err := scope.Sync("a slice grows"); err != nil {
				return false, o.head.failure(err)
			}
			size := o.head.operands[operand].Elem
			from, to := int64(was.len)*size, int64(was.cap)*size
			copy(bytesAt(was.data, to)[from:], bytesAt(lists[k].data, to)[from:])
		}
	}
	return true, nil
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
