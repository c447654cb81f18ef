package device

import (
	"fmt"
	"math"
	"os"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/nugo-gpu/nugo/internal/plan"
	"github.com/nugo-gpu/nugo/runtime/internal/cl"
	"github.com/nugo-gpu/nugo/runtime/internal/record"
	"github.com/nugo-gpu/nugo/runtime/internal/settings"
)

// A Device is an OpenCL device, with a context of its own.
type Device struct {
	cl.DeviceInfo
	Index int

	// Open sets these.

	// Shared says that the device works in the host's memory.
	Shared bool
	// Flat says, further, that kernels run in this process's address space, so
	// that an offset from any buffer reaches any memory. See [Queue.Anchor].
	Flat bool
	// CutsLoops says that the driver ends a work-item's loops after some 65,000 turns, without a word.
	CutsLoops bool
	// Capacity is the most memory that buffers may take.
	Capacity int64

	api      *cl.Platform
	id       cl.Device
	settings *settings.Settings
	context  cl.Context
	utility  cl.Queue // for calls that must not wait behind the program's work
	isOpen   atomic.Bool
	unfit    error // it gave a wrong answer
	lost     error // a command failed, so nothing on the device can be trusted

	division struct {
		once  sync.Once
		exact bool
	}

	main    *Queue            // the default stream's
	queues  [maxQueues]*Queue // for the user's streams
	streams []*Queue          // those of them that may be busy
	lanes   []*Queue          // for the pieces of a cut loop

	used           int64 // bytes in buffers, pooled ones included
	pool, stagings pool
	views          []view
	signals        *cl.Signals // to restore once a kernel's first launch has ended
}

var opened []*Device

// Kind returns "GPU", "CPU", "accelerator" or "simulator".
func (d *Device) Kind() string {
	switch d.Type & (cl.CPU | cl.GPU) {
	case cl.CPU:
		return "CPU"
	case cl.GPU:
		return "GPU"
	case 0:
		return "accelerator"
	}
	return "simulator"
}

// Target returns the class of variants that the device runs.
func (d *Device) Target() plan.Target {
	switch {
	case d.settings.Schedule != "":
		return d.settings.Schedule
	case d.Kind() == "CPU":
		return plan.CPU
	}
	return plan.GPU
}

// Lacks says which of the needs an open device cannot meet, if any. The caller need not hold Mu.
func (d *Device) Lacks(n *plan.Needs) error {
	var what string
	switch {
	case n.Float64 && !d.Float64:
		what = "float64; use float32"
	case n.Denormals && !d.Denormals && !d.settings.Flush:
		what = "float32 denormals; add the clause ftz, or set NU_DENORMALS=flush, if they may become zero"
	case n.ExactDivide && !d.Float64 && !d.DividesExactly():
		what = "correctly rounded float32 division; add the clause fastmath if the last bit does not matter"
	case n.Atomics64 && !d.Atomics64:
		what = "64-bit atomics; use 32-bit counters"
	case n.Local > d.LocalMemory:
		what = fmt.Sprintf("%d bytes of local memory (it has %d)", n.Local, d.LocalMemory)
	default:
		return nil
	}
	return fmt.Errorf("%s lacks %s", d.Name, what)
}

// HostAlign returns the alignment of host memory that a shared device uses in place.
func (d *Device) HostAlign() int64 {
	if d.Kind() == "CPU" {
		return d.Align
	}
	return int64(os.Getpagesize())
}

// Open readies the device, if that has not been done. The caller must not hold Mu.
func (d *Device) Open() error {
	if d.isOpen.Load() {
		return nil
	}
	opening.Lock()
	defer opening.Unlock()
	if d.isOpen.Load() || d.unfit != nil {
		return d.unfit
	}
	return d.open()
}

// opening stands in for Mu while a device is opened, which takes too long to keep others waiting.
var opening sync.Mutex

func (d *Device) open() (err error) {
	defer cl.SaveSignals().Restore()
	if d.context == 0 {
		if d.context, err = d.api.NewContext(d.id); err != nil {
			return d.wrap(err)
		}
	}
	if d.utility == 0 {
		if d.utility, err = d.api.NewQueue(d.context, d.id); err != nil {
			return d.wrap(err)
		}
	}
	if err := d.examine(); err != nil {
		return err
	}
	d.Shared = !d.settings.Separate && d.Unified && d.worksInPlace()
	d.Flat = d.Shared && d.Kind() == "CPU"
	d.Capacity = d.Memory / 8 * 7 // the driver and the display need some
	if d.Flat {
		d.Capacity = math.MaxInt64 / 2
	}
	if limit := d.settings.Memory; limit != 0 {
		d.Capacity = min(d.Capacity, limit)
	}
	if d.main, err = d.newQueue(); err != nil {
		return err
	}
	Mu.Lock()
	defer Mu.Unlock()
	opened = append(opened, d)
	d.isOpen.Store(true)
	record.NameDevice(d.Index, d.Name)
	return nil
}

// Aligned returns size zero bytes that start at a multiple of align.
func Aligned(size, align int64) []byte {
	b := make([]byte, size+align)
	return b[-int64(address(b))&(align-1):][:size:size]
}

// address makes b escape, so that it stays where it is.
func address(b []byte) uintptr {
	if sink != nil {
		sink = b
	}
	return uintptr(unsafe.Pointer(unsafe.SliceData(b)))
}

var sink []byte

func (d *Device) wrap(err error) error { return fmt.Errorf("%s: %w", d.Name, err) }

// lose marks the device as failed for good.
func (d *Device) lose(err error) error {
	if d.lost == nil {
		d.lost = fmt.Errorf("%s failed, and data that only it held is lost: %w", d.Name, err)
	}
	return d.lost
}
