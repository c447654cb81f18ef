package device

import (
	"errors"
	"math/bits"
	"slices"
	"unsafe"

	"github.com/nugo-gpu/nugo/runtime/internal/cl"
	"github.com/nugo-gpu/nugo/runtime/internal/record"
)

// A Mem can be a kernel's buffer argument.
type Mem struct {
	handle cl.Mem
	serial uint64 // drivers reuse handles
}

var mems uint64

func newMem(handle cl.Mem) Mem {
	mems++
	return Mem{handle, mems}
}

// A Buffer is pooled memory: the device's, or, for staging, the host's.
type Buffer struct {
	Mem  Mem
	Host []byte // the same memory, if the host can reach it
	// Busy lists the commands that use the buffer. The owner adds to it before Release.
	Busy []Ticket

	device          *Device
	size            int64
	staging, pinned bool
}

// MaxStaging is the size above which staging memory is not pinned, nor worth an extra copy.
const MaxStaging = 64 << 20

// ErrNoRoom says that the device's memory is full.
var ErrNoRoom = errors.New("the device is out of memory")

// IsNoRoom reports whether freeing memory may cure err. OpenCL lets a driver give either status.
func IsNoRoom(err error) bool {
	e, ok := errors.AsType[*cl.Error](err)
	return errors.Is(err, ErrNoRoom) || ok && (e.Status == cl.AllocationFailure || e.Status == cl.OutOfResources)
}

// Round returns the memory that a buffer of n bytes takes. Few sizes make reuse likely.
func Round(n int64) int64 {
	step := int64(1) << max(bits.Len64(uint64(n))-5, 7)
	return (max(n, 1) + step - 1) &^ (step - 1)
}

// A pool holds released buffers, oldest first.
type pool []*Buffer

// take returns a buffer that is idle, or in use only on q.
func (p *pool) take(size int64, q *Queue) *Buffer {
	for _, ask := range [...]bool{false, true} {
		for i, b := range slices.Backward(*p) {
			if b.size != size {
				continue
			}
			b.Busy = slices.DeleteFunc(b.Busy, func(t Ticket) bool { return t.Done() || ask && t.Poll() })
			if !slices.ContainsFunc(b.Busy, func(t Ticket) bool { return t.Queue != q }) {
				*p = slices.Delete(*p, i, i+1)
				return b
			}
		}
	}
	return nil
}

// Alloc returns device memory with any contents, which commands on q may use
// at once. If q is nil, so may anyone.
func (d *Device) Alloc(size int64, q *Queue) (*Buffer, error) {
	size = Round(size)
	for {
		if b := d.pool.take(size, q); b != nil {
			return b, nil
		}
		err := ErrNoRoom
		if d.used+size <= d.Capacity {
			var b *Buffer
			if b, err = d.newBuffer(size); err == nil {
				d.used += size
				return b, nil
			}
		}
		if !IsNoRoom(err) || len(d.pool) == 0 {
			return nil, err
		}
		oldest := d.pool[0]
		if err := oldest.drain(); err != nil {
			return nil, err
		}
		if oldest.size != size {
			d.pool.destroyOldest()
		}
	}
}

func (b *Buffer) drain() error {
	for _, t := range b.Busy {
		if err := t.Block("memory is short"); err != nil {
			return err
		}
	}
	return nil
}

// Trim gives all pooled device memory back to the driver.
func (d *Device) Trim() error {
	for len(d.pool) > 0 {
		if err := d.pool[0].drain(); err != nil {
			return err
		}
		d.pool.destroyOldest()
	}
	return nil
}

func (d *Device) newBuffer(size int64) (b *Buffer, err error) {
	b = &Buffer{device: d, size: size}
	var handle cl.Mem
	if d.Shared {
		// The last page is taken whole, or a view of a neighbour would overlap the buffer.
		align := d.HostAlign()
		b.Host = Aligned((size+align-1)&^(align-1), align)[:size]
		handle, err = d.api.NewHostBuffer(d.context, address(b.Host), size, true)
	} else {
		handle, err = d.api.NewBuffer(d.context, size)
	}
	if err != nil {
		return nil, d.wrap(err)
	}
	b.Mem = newMem(handle)
	return b, nil
}

// Staging returns idle host memory that the device copies quickly. A shared device can use it as a buffer.
func (d *Device) Staging(size int64) (b *Buffer, err error) {
	size = Round(size)
	if b = d.stagings.take(size, nil); b != nil {
		return b, nil
	}
	if d.Shared {
		if b, err = d.newBuffer(size); err != nil {
			return nil, err
		}
		b.staging = true
		return b, nil
	}
	b = &Buffer{device: d, size: size, staging: true}
	if d.Kind() != "CPU" && size <= MaxStaging {
		// Pinned memory is scarce, and ordinary memory only slower.
		b.Mem.handle, b.Host, err = d.api.NewPinned(d.context, d.utility, size)
		b.pinned = err == nil
	}
	if !b.pinned {
		b.Host = Aligned(size, 128)
	}
	return b, nil
}

// Release returns b to its pool.
func (b *Buffer) Release() {
	const maxBuffers, maxBytes = 64, 512 << 20
	p := &b.device.pool
	if b.staging {
		p = &b.device.stagings
	}
	*p = append(*p, b)
	// The newest few are likely to be wanted again, however large they are.
	var idle int64
	for _, old := range (*p)[:max(len(*p)-4, 0)] {
		idle += old.size
	}
	for len(*p) > maxBuffers || idle > maxBytes {
		if slices.ContainsFunc((*p)[0].Busy, func(t Ticket) bool { return !t.Poll() }) {
			break
		}
		idle -= (*p)[0].size
		p.destroyOldest()
	}
}

// destroyOldest frees the first buffer, which is idle.
func (p *pool) destroyOldest() {
	b, d := (*p)[0], (*p)[0].device
	*p = slices.Delete(*p, 0, 1)
	if !b.staging {
		d.used -= b.size
	}
	if b.pinned {
		d.api.ReleasePinned(d.utility, b.Mem.handle, b.Host)
	} else if b.Mem.handle != 0 {
		d.api.ReleaseMem(b.Mem.handle)
	}
}

// fill sets the first bytes of an idle buffer, before q's next command.
func (b *Buffer) fill(q *Queue, size int64, value byte, name string) error {
	if b.Host == nil {
		_, err := q.Fill(b.Mem, 0, size, value, &record.Event{Name: name, Why: "it starts empty"})
		return err
	}
	host := b.Host[:size]
	host[0] = value
	for n := 1; n < len(host); n *= 2 {
		copy(host[n:], host[:n])
	}
	return nil
}

// Used returns the bytes in the device's buffers.
func (d *Device) Used() int64 { return d.used }

// Anchor returns a small buffer that stands for unused arguments. On a flat
// device it stands for all the host's memory, which kernels reach by offsets
// from the address returned: a launch then creates no buffer, and buffers
// cannot overlap.
func (q *Queue) Anchor() (m Mem, start uintptr, err error) {
	if q.anchor == nil {
		if q.anchor, err = q.Device.newBuffer(q.Device.HostAlign()); err != nil {
			return Mem{}, 0, err
		}
	}
	return q.anchor.Mem, uintptr(unsafe.Pointer(unsafe.SliceData(q.anchor.Host))), nil
}
