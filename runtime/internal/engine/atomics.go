package engine

import (
	"fmt"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/nugo-gpu/nugo/internal/plan"
	"github.com/nugo-gpu/nugo/runtime/internal/device"
)

// Other goroutines may use the words that a loop changes through sync/atomic while it runs.
// Unless the device works on those very words, it is given a copy, and what it has changed there is
// applied to the original atomically. Sums, unions and intersections commute with what others did
// meanwhile. Any other change holds only if the word is still as it was, so such loops take turns.

// atomicTurn is held by a launch whose changes to a copy do not commute, and shared by those that it must not meet.
var atomicTurn sync.RWMutex

// An atomicCopy stands in for the part of an operand that a launch may touch.
type atomicCopy struct {
	*operand
	before, after []byte
}

func (o *operand) isAtomic() bool { return o.Atomic.Size > 0 && o.Kind != plan.Array }

func (o *operand) commutes() bool { return o.Atomic.Op != "" && o.Kind != plan.Rows }

// atomically calls launch, which runs on devices or, if there are none, on goroutines.
func (r *run) atomically(devices []*device.Device, launch func() error) error {
	if !r.hasAtomics || r.isolated || r.grid != nil || r.tables.backup.atomics != nil {
		return launch()
	}
	direct, commutes := true, true
	for _, d := range devices {
		direct = direct && d.Flat && (!r.hasTables || r.rowsInPlace())
	}
	for k := range r.ops {
		o := &r.ops[k]
		commutes = commutes && (!o.isAtomic() || o.commutes())
	}
	if direct || commutes {
		atomicTurn.RLock()
		defer atomicTurn.RUnlock()
	} else {
		atomicTurn.Lock()
		defer atomicTurn.Unlock()
	}
	if direct {
		return launch()
	}
	copies, err := r.copyAtomics()
	if err == nil {
		err = launch()
	}
	return applyAtomics(copies, err)
}

// applyAtomics ends the use of some copies. It applies their changes, unless the launch has failed with err.
func applyAtomics(copies []atomicCopy, err error) error {
	for _, c := range copies {
		if c.base, c.copied = c.home, false; err == nil {
			err = c.apply()
		}
	}
	return err
}

func (r *run) copyAtomics() (copies []atomicCopy, err error) {
	if err := syncScope(r.scope, "a loop uses atomic operations", r.Pos); err != nil {
		return nil, err
	}
	for k := range r.ops {
		o := &r.ops[k]
		if !o.isAtomic() || o.Kind == plan.Rows || o.copied || o.size == 0 {
			continue
		}
		for other := range r.ops {
			if other != k && r.ops[other].extent().Overlaps(o.extent()) {
				return copies, refusal("what it updates atomically overlaps other data that it uses")
			}
		}
		pad := addressOf(o.home) % 8
		c := atomicCopy{o, device.Aligned(pad+o.size, 8)[pad:], device.Aligned(pad+o.size, 8)[pad:]}
		for at := int64(0); at < o.size; at += o.Atomic.Size {
			if o.Atomic.Size == 4 {
				*(*uint32)(unsafe.Pointer(&c.before[at])) = atomic.LoadUint32((*uint32)(unsafe.Add(o.home, at)))
			} else {
				*(*uint64)(unsafe.Pointer(&c.before[at])) = atomic.LoadUint64((*uint64)(unsafe.Add(o.home, at)))
			}
		}
		copy(c.after, c.before)
		// As for a variable on the stack, the copy is current when the launch returns.
		o.base, o.copied = unsafe.Pointer(&c.after[0]), true
		copies = append(copies, c)
	}
	return copies, nil
}

func (c *atomicCopy) apply() error {
	var ok bool
	if c.Atomic.Size == 4 {
		ok = applyChanges(c, atomic.AddUint32, atomic.OrUint32, atomic.AndUint32, atomic.CompareAndSwapUint32)
	} else {
		ok = applyChanges(c, atomic.AddUint64, atomic.OrUint64, atomic.AndUint64, atomic.CompareAndSwapUint64)
	}
	if !ok {
		return fmt.Errorf("another goroutine changed %s while the device worked on a copy of it; "+
			"keep the two apart, or only add to it and ignore the result", c.Name)
	}
	return nil
}

func applyChanges[T uint32 | uint64](c *atomicCopy, add, or, and func(*T, T) T, swap func(*T, T, T) bool) bool {
	words := func(p unsafe.Pointer) []T { return unsafe.Slice((*T)(p), c.size/c.Atomic.Size) }
	home, after := words(c.home), words(unsafe.Pointer(&c.after[0]))
	for i, before := range words(unsafe.Pointer(&c.before[0])) {
		switch now := after[i]; {
		case now == before:
		case c.Atomic.Op == "+":
			add(&home[i], now-before)
		case c.Atomic.Op == "|":
			or(&home[i], now&^before)
		case c.Atomic.Op == "&":
			and(&home[i], now|^before)
		case !swap(&home[i], before, now):
			return false
		}
	}
	return true
}
