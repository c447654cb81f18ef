package coherence

import (
	"errors"
	"sync/atomic"
	"unsafe"

	"github.com/nugo-gpu/nugo/runtime/internal/device"
	"github.com/nugo-gpu/nugo/runtime/internal/settings"
)

// An Array is the untyped part of a nu.Array: a range of a store.
type Array struct {
	// Gate says what the host may do without a call to Acquire. It is read
	// without the lock, through sync/atomic's functions, which inline more cheaply than its types.
	Gate uint32
	Len  int

	base   unsafe.Pointer
	size   int64
	first  *store // which may have been merged since
	parent *Array // of a view
	freed  bool
}

// The values of a Gate.
const (
	Closed   = iota // a device may have newer data, or still be writing
	Lent            // the host may read; a device has a copy, or may still be reading
	Fresh           // the host may read; nobody has written
	Writable        // no device has anything
)

// ErrFreed is the error for a use after Free.
var ErrFreed = errors.New("the array is used after Free")

// Init makes a the owner of size bytes, which are n elements, and which no other array has. The caller need not hold Mu.
func (a *Array) Init(base unsafe.Pointer, size int64, n int, zero bool) {
	*a = Array{Gate: Writable, Len: n, base: base, size: size}
	a.first = &store{base: base, size: size, fresh: zero, owners: 1, open: []*Array{a}}
	if zero {
		a.Gate = Fresh
	}
}

// Adopt is Init for memory that other arrays may have, now or later. The host's copy counts as current.
// The caller must not hold Mu.
func (a *Array) Adopt(base unsafe.Pointer, size int64, n int, zero bool) error {
	if a.Init(base, size, n, zero); size == 0 || a.first.enter() == nil {
		return nil
	}
	device.Mu.Lock()
	s, err := (&store{base: base, size: size}).join()
	if err == nil {
		a.Gate, a.first = Closed, s
		s.owners++
	}
	device.Mu.Unlock()
	if err != nil {
		return err
	}
	return a.Borrow(true, "another array is made over the same memory")
}

// View makes a stand for n elements of parent, which are size bytes at base. The caller must not hold Mu.
func (a *Array) View(parent *Array, base unsafe.Pointer, size int64, n int) {
	device.Mu.Lock()
	defer device.Mu.Unlock()
	*a = Array{Len: n, base: base, size: size, first: parent.store(), parent: parent}
	if parent.parent != nil {
		a.parent = parent.parent
	}
	if gate := atomic.LoadUint32(&parent.Gate); gate != Closed {
		a.first.raise(a, gate)
	}
}

func (a *Array) store() *store {
	s := a.first
	for next := s.merged.Load(); next != nil; next = s.merged.Load() {
		s = next
	}
	return s
}

// Addresses returns where the host's copy is. The caller need not hold Mu.
func (a *Array) Addresses() Span { return Span{0, a.size}.Shift(int64(uintptr(a.base))) }

// within returns a's bytes in r.
func (a *Array) within(r *Region) Span {
	if a.size == 0 {
		return Span{}
	}
	return a.Addresses().Shift(-r.address)
}

func (a *Array) isFreed() bool { return a.freed || a.parent != nil && a.parent.freed }

// Memory returns the host's copy, current or not, or ErrFreed. The caller need not hold Mu.
func (a *Array) Memory() (base unsafe.Pointer, size int64, err error) {
	if a.isFreed() {
		err = ErrFreed
	}
	return a.base, a.size, err
}

// Whole returns the addresses of the store, all of which a device must have room for. The caller need not hold Mu.
func (a *Array) Whole() Span { return a.store().addresses() }

// IsWhole reports whether the array is all of its store. The caller need not hold Mu.
func (a *Array) IsWhole() bool { return a.size == a.store().size }

// Shares reports whether two arrays are parts of one store. The caller need not hold Mu.
func (a *Array) Shares(b *Array) bool { return a.store() == b.store() }

// Lend returns the region that has the array, for a launch that reads it or writes it.
func (a *Array) Lend(write bool) *Region {
	s := a.store()
	if write {
		s.lower(a.Addresses(), Closed)
	} else {
		s.lower(a.Addresses(), Lent)
	}
	return s.lend()
}

// Acquire brings the array up to date on the host, to be read or written. It
// also reports the fault of a kernel that the elements rest on. The caller must not hold Mu.
func (a *Array) Acquire(write bool, why string) error {
	device.Mu.Lock()
	defer device.Mu.Unlock()
	return a.acquire(a.Addresses(), accessOf(write), why, true)
}

// Borrow is Acquire for a launch that uses the host's copy. Like any launch, it leaves faults for later.
func (a *Array) Borrow(write bool, why string) error {
	device.Mu.Lock()
	defer device.Mu.Unlock()
	return a.acquire(a.Addresses(), accessOf(write), why, false)
}

// AcquireElement is Acquire for a host that is about to set element i, if there is one.
func (a *Array) AcquireElement(i int, why string) error {
	device.Mu.Lock()
	defer device.Mu.Unlock()
	s := a.store()
	// Each element will be a copy of its own, which costs as much as moving some tens of kilobytes.
	const bytesPerCopy, most = 32 << 10, 1024
	if s.sets++; s.region == nil || len(s.region.replicas) == 0 || uint(i) >= uint(a.Len) || s.sets > min(2+a.size/bytesPerCopy, most) {
		return a.acquire(a.Addresses(), Update, why, true)
	}
	each := a.size / int64(a.Len)
	return a.acquire(Span{0, each}.Shift(a.Addresses().Lo+int64(i)*each), Overwrite, why, true)
}

func (a *Array) acquire(addresses Span, how Access, why string, report bool) error {
	if a.isFreed() {
		return ErrFreed
	}
	s := a.store()
	for r := s.region; r != nil && !addresses.IsEmpty(); r = s.region {
		if err := r.ready(addresses.Shift(-r.address), how, why, device.Ticket.Wait); err != nil {
			return err
		}
		if s = a.store(); s.region == r { // otherwise it was merged during the wait
			break
		}
	}
	gate := atomic.LoadUint32(&a.Gate)
	if report && (s.region != nil || gate == Closed) {
		if err := s.suspects.Fault(); err != nil {
			return err
		}
	}
	if r := s.region; r != nil && !addresses.IsEmpty() {
		r.taken(addresses.Shift(-r.address), how)
	}
	if how == Update {
		s.fresh = false
		s.raise(a, Writable)
	} else if how == Read && gate == Closed {
		s.raise(a, Lent)
	}
	return nil
}

// Suspects returns the streams on whose kernels the elements rest.
func (a *Array) Suspects() *device.Suspects { return &a.store().suspects }

// Close makes the next host access call Acquire.
func (a *Array) Close() { a.store().lower(a.Addresses(), Closed) }

// Upload starts to copy the array to the stream's devices. The caller must not hold Mu.
func (a *Array) Upload(s device.Stream) error {
	devices, err := s.Devices(settings.Get())
	device.Mu.Lock()
	defer device.Mu.Unlock()
	if a.isFreed() {
		return ErrFreed
	}
	for _, d := range devices {
		q, err := s.Queue(d)
		if err != nil {
			return err
		}
		if size := Footprint(a.store().size); a.size == 0 || d.Shared || size > min(d.Capacity, d.MaxBuffer) {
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
	return r.upload(q, r.replicaOn(q.Device), a.within(r), "Upload was called")
}

// Download starts to copy back what is newer on a device. The caller must not hold Mu.
func (a *Array) Download(s device.Stream) error {
	device.Mu.Lock()
	defer device.Mu.Unlock()
	if a.isFreed() {
		return ErrFreed
	}
	r := a.store().region
	for i := 0; r != nil && i < len(r.replicas); i++ {
		q, err := s.Queue(r.replicas[i].device)
		if err == nil {
			err = r.Download(q, a.within(r), "Download was called")
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Free ends the array and its views, and gives up the memory unless another array has it too. The caller must not hold Mu.
func (a *Array) Free() {
	const why = "Free was called"
	device.Mu.Lock()
	defer device.Mu.Unlock()
	if a.isFreed() {
		return
	}
	// The program may go on to use a slice that the array adopted.
	for r := a.store().region; r != nil; r = a.store().region {
		if t, busy := r.conflict(a.within(r), true); !busy || t.Wait(why) != nil {
			break
		}
	}
	a.Close()
	s := a.store()
	if a.parent == nil {
		s.owners--
	}
	if s.owners == 0 {
		s.leave()
		s.discard(why)
	}
	a.freed, a.base, a.first = true, nil, new(store)
}
