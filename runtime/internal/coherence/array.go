package coherence

import (
	"errors"
	"runtime"
	"sync/atomic"
	"unsafe"
	"weak"

	"github.com/nugo-gpu/nugo/runtime/internal/device"
	"github.com/nugo-gpu/nugo/runtime/internal/record"
	"github.com/nugo-gpu/nugo/runtime/internal/settings"
)

// An Array is the untyped part of a nu.Array.
type Array struct {
	// Gate says what the host may do without a call to Acquire. It is read
	// without the lock, through sync/atomic's functions, which inline more cheaply than its types.
	Gate uint32
	Len  int

	base   unsafe.Pointer
	size   int64
	region *Region // nil until a device uses the array
	freed  bool

	suspects device.Suspects
}

// The values of a Gate.
const (
	Closed   = iota // a device has newer data, or may still be writing
	Lent            // the host may read; a device has a copy, or may still be reading
	Fresh           // the host may read; nobody has written
	Writable        // no device has anything
)

// ErrFreed is the error for a use after Free.
var ErrFreed = errors.New("the array is used after Free")

// Init makes a the owner of size bytes, which are n elements. The caller need not hold Mu.
func (a *Array) Init(base unsafe.Pointer, size int64, n int, zero bool) {
	*a = Array{Gate: Writable, Len: n, base: base, size: size}
	if zero {
		a.Gate = Fresh
	}
}

// Memory returns the host's copy, current or not, or ErrFreed. The caller need not hold Mu.
func (a *Array) Memory() (base unsafe.Pointer, size int64, err error) {
	if a.freed {
		err = ErrFreed
	}
	return a.base, a.size, err
}

// Lend returns the array's region, for a launch that reads it or writes it.
func (a *Array) Lend(write bool) *Region {
	gate := atomic.LoadUint32(&a.Gate)
	if a.region == nil {
		r := &Region{id: record.NewArray(), address: int64(uintptr(a.base)), size: a.size, owner: weak.Make(a), isArray: true}
		if gate == Fresh {
			r.zero.add(r.all())
		}
		if record.On() {
			r.emit(record.Declare, r.all(), "", func(e *record.Event) { e.Class, e.Zero = record.Lazy, gate == Fresh })
		}
		a.region = r
		runtime.AddCleanup(a, func(r *Region) {
			device.Mu.Lock()
			defer device.Mu.Unlock()
			r.discard("the array was collected")
		}, r)
	}
	if write {
		atomic.StoreUint32(&a.Gate, Closed)
	} else if gate > Lent {
		atomic.StoreUint32(&a.Gate, Lent)
	}
	return a.region
}

// Acquire brings the array up to date on the host, to be read or written. It
// also reports the fault of a kernel that the elements rest on. The caller must not hold Mu.
func (a *Array) Acquire(write bool, why string) error { return a.acquire(write, why, true) }

// Borrow is Acquire for a launch that uses the host's copy. Like any launch, it leaves faults for later.
func (a *Array) Borrow(write bool, why string) error { return a.acquire(write, why, false) }

func (a *Array) acquire(write bool, why string, report bool) error {
	device.Mu.Lock()
	defer device.Mu.Unlock()
	if a.freed {
		return ErrFreed
	}
	r := a.region
	if r != nil {
		if err := r.home(r.all(), write, why, device.Ticket.Wait); err != nil {
			return err
		}
	}
	if report && (r != nil || atomic.LoadUint32(&a.Gate) == Closed) {
		if err := a.suspects.Fault(); err != nil {
			return err
		}
	}
	kind := record.Read
	if write {
		kind = record.Write
		atomic.StoreUint32(&a.Gate, Writable)
	} else {
		atomic.CompareAndSwapUint32(&a.Gate, Closed, Lent)
	}
	if r == nil {
		return nil
	}
	if write {
		r.written(nil, r.all(), true)
	}
	if record.On() {
		r.emit(kind, r.all(), "", nil)
	}
	return nil
}

// Suspects returns the streams on whose kernels the elements rest.
func (a *Array) Suspects() *device.Suspects { return &a.suspects }

// Close makes the next host access call Acquire.
func (a *Array) Close() { atomic.StoreUint32(&a.Gate, Closed) }

// Upload starts to copy the array to the stream's devices. The caller must not hold Mu.
func (a *Array) Upload(s device.Stream) error {
	devices, err := s.Devices(settings.Get())
	device.Mu.Lock()
	defer device.Mu.Unlock()
	if a.freed {
		return ErrFreed
	}
	for _, d := range devices {
		q, err := s.Queue(d)
		if err != nil {
			return err
		}
		if size := Footprint(a.size); a.size == 0 || d.Shared || size > min(d.Capacity, d.MaxBuffer) {
			continue // loops will take an array that is too large in pieces
		}
		if err := errors.Join(WithRoom(d, func() error { return a.upload(q) }), q.Flush()); err != nil {
			return err
		}
	}
	return err
}

func (a *Array) upload(q *device.Queue) error {
	r := a.Lend(false)
	u := Use{Region: r, Name: r.name}
	Begin()
	u.Pin()
	if err := u.Prepare(q); err != nil {
		return err
	}
	return r.upload(q, r.replicaOn(q.Device), r.all(), "Upload was called")
}

// Download starts to copy back what is newer on a device. The caller must not hold Mu.
func (a *Array) Download(s device.Stream) error {
	device.Mu.Lock()
	defer device.Mu.Unlock()
	if a.freed {
		return ErrFreed
	}
	r := a.region
	for i := 0; r != nil && i < len(r.replicas); i++ {
		q, err := s.Queue(r.replicas[i].device)
		if err == nil {
			err = r.Download(q, r.all(), "Download was called")
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Free gives up the array's memory. The caller must not hold Mu.
func (a *Array) Free() {
	device.Mu.Lock()
	defer device.Mu.Unlock()
	if r := a.region; r != nil {
		// The program may go on to use a slice that the array adopted. A device
		// that has failed is reported to whoever needs something of it.
		for t, busy := r.conflict(r.all(), true); busy && t.Wait("Free was called") == nil; {
			t, busy = r.conflict(r.all(), true)
		}
		r.discard("Free was called")
	}
	a.Close()
	a.freed, a.base, a.region = true, nil, nil
}
