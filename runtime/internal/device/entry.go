package device

import (
	"github.com/nugo-gpu/nugo/runtime/internal/cl"
	"github.com/nugo-gpu/nugo/runtime/internal/record"
)

// PoCL compiles a CPU's kernel to a library, and loads that into this process. So the host
// can call the kernel's code itself, which takes a hundredth of the time of a launch.

// An Entry runs a kernel's tiles on the caller's thread. plan.Step describes it.
type Entry uintptr

// Call runs the tiles from first up to end. The caller need not hold Mu, and must keep alive what the arguments point to.
func (e Entry) Call(arguments []uint64, first, end int64) { cl.Call(uintptr(e), arguments, first, end) }

func (d *Device) hasEntries() bool {
	return cl.CanHold && d.Platform == "Portable Computing Language" && d.Kind() == "CPU" && !d.api.IsRemote()
}

// MayBeCalled reports whether the kernels of an open device are likely to have entries.
func (d *Device) MayBeCalled() bool { return d.Flat && d.hasEntries() }

// Entry returns k's entry, or zero if the host cannot call it. The kernel takes
// this many words, and then this many buffers. The caller must not hold Mu.
func (k *Kernel) Entry(words, buffers int) Entry {
	k.entry.once.Do(func() {
		Mu.Lock()
		defer Mu.Unlock()
		d, address := k.device, []uint64{0}
		clear(k.mems)
		// A device that fails here is met again by the launch that goes to its queue instead.
		if k.SetValue(0, bytesOf(make([]uint64, words))) != nil ||
			d.runAside(k, &cl.Range{Dims: 2, Global: [3]int64{1, 1}, Local: [3]int64{1, 1}}, bytesOf(address), 1, buffers) != nil {
			return
		}
		if record.On() {
			record.Emit(&record.Event{Kind: record.Driver, Device: d.Index, Why: "a kernel said where its code is"})
		}
		// PoCL unloads a kernel's library once it has run 128 others.
		if cl.Hold(uintptr(address[0])) {
			k.entry.address = uintptr(address[0])
		}
	})
	return Entry(k.entry.address)
}
