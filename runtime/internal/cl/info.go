package cl

import (
	"bytes"
	"errors"
	"runtime"
	"strings"
	"unsafe"
)

// A query asks one clGet...Info function about one object, and keeps the first error.
type query struct {
	p      *Platform
	fn     function
	object []uintptr
	err    error
}

func (p *Platform) query(fn function, object ...uintptr) *query {
	return &query{p: p, fn: fn, object: object}
}

func (q *query) read(name uintptr, into []byte) int {
	f := newFrame()
	defer f.free()
	if q.err == nil {
		q.err = q.p.call(f, q.fn, append(q.object, name, uintptr(len(into)), first(into), heap(&f.result))...)
		runtime.KeepAlive(into)
	}
	if q.err != nil {
		return 0
	}
	return int(f.result)
}

func (q *query) text(name uintptr) string {
	b := make([]byte, q.read(name, nil))
	q.read(name, b)
	b, _, _ = bytes.Cut(b, []byte{0})
	return strings.TrimSpace(string(b))
}

func (q *query) numbers(name uintptr, into []int64) {
	q.read(name, unsafe.Slice((*byte)(unsafe.Pointer(&into[0])), 8*len(into)))
}

// number reads an integer of any width. Every supported platform is little-endian.
func (q *query) number(name uintptr) int64 {
	var n [1]int64
	q.numbers(name, n[:])
	return n[0]
}

// The bits of DeviceInfo.Type.
const (
	CPU         = 1 << 1
	GPU         = 1 << 2
	Accelerator = 1 << 3
)

// DeviceInfo is what a device says of itself.
type DeviceInfo struct {
	Name, Vendor, Version, Driver, Platform, PlatformVersion string

	Type              int64
	Usable            bool // available, little-endian, and has a compiler
	Units             int64
	Memory, MaxBuffer int64
	LocalMemory       int64
	Cache             int64 // of global memory
	Align             int64 // of a sub-buffer, in bytes
	MaxItems          [3]int64
	Unified           bool

	Float64, Denormals, ExactDivide, Atomics64 bool
}

// Devices lists the platform's devices.
func (p *Platform) Devices() ([]Device, error) {
	const all = 0xffffffff
	f := newFrame()
	defer f.free()
	list := make([]Device, 64)
	f.word = 0
	err := p.call(f, getDeviceIDs, p.id, all, uintptr(len(list)), first(list), heap(&f.word))
	if e, ok := errors.AsType[*Error](err); ok && e.Status == deviceNotFound {
		return nil, nil
	}
	return list[:min(int(f.word), len(list))], err
}

// Name returns the platform's name, or nothing if it will not say.
func (p *Platform) Name() string { return p.query(getPlatformInfo, p.id).text(0x0902) }

// Describe asks a device about itself.
func (p *Platform) Describe(d Device) (DeviceInfo, error) {
	q, platform := p.query(getDeviceInfo, uintptr(d)), p.query(getPlatformInfo, p.id)
	const denormals, exactDivide = 1 << 0, 1 << 7
	single, extensions := q.number(0x101B), q.text(0x1030)
	info := DeviceInfo{
		Name:            q.text(0x102B),
		Vendor:          q.text(0x102C),
		Driver:          q.text(0x102D),
		Version:         q.text(0x102F),
		Platform:        platform.text(0x0902),
		PlatformVersion: platform.text(0x0901),
		Type:            q.number(0x1000),
		Usable:          q.number(0x1026) != 0 && q.number(0x1027) != 0 && q.number(0x1028) != 0,
		Units:           max(q.number(0x1002), 1),
		Memory:          q.number(0x101F),
		MaxBuffer:       q.number(0x1010),
		Cache:           q.number(0x101E),
		LocalMemory:     q.number(0x1023),
		Align:           max(q.number(0x1019)/8, 128),
		Unified:         q.number(0x1035) != 0,
		Float64:         strings.Contains(extensions, "cl_khr_fp64"),
		Denormals:       single&denormals != 0,
		ExactDivide:     single&exactDivide != 0,
		Atomics64:       strings.Contains(extensions, "cl_khr_int64_base_atomics"),
	}
	items := make([]int64, max(q.number(0x1003), 3))
	q.numbers(0x1005, items)
	copy(info.MaxItems[:], items)
	return info, errors.Join(q.err, platform.err)
}

// GroupLimit returns the most work-items that a group of k may have.
func (p *Platform) GroupLimit(k Kernel, d Device) (int64, error) {
	q := p.query(getKernelWorkGroupInfo, uintptr(k), uintptr(d))
	n := q.number(0x11B0)
	return n, q.err
}

// A Parameter is one of a kernel's.
type Parameter struct {
	Name  string
	Type  string // without qualifiers, such as "float*"
	Local bool   // a pointer to local memory
}

// Parameters describes the parameters of a kernel that was built with -cl-kernel-arg-info.
func (p *Platform) Parameters(k Kernel) ([]Parameter, error) {
	const local = 0x119C
	q := p.query(getKernelInfo, uintptr(k))
	list := make([]Parameter, q.number(0x1191))
	for i := 0; i < len(list) && q.err == nil; i++ {
		q = p.query(getKernelArgInfo, uintptr(k), uintptr(i))
		list[i] = Parameter{Name: q.text(0x119A), Type: q.text(0x1198), Local: q.number(0x1196) == local}
	}
	return list, q.err
}

// BuildLog returns what the compiler said, if anything.
func (p *Platform) BuildLog(prog Program, d Device) string {
	return p.query(getProgramBuildInfo, uintptr(prog), uintptr(d)).text(0x1183)
}

// Binary returns the compiled form of a program that was built for one device.
func (p *Platform) Binary(prog Program) ([]byte, error) {
	q := p.query(getProgramInfo, uintptr(prog))
	binary := make([]byte, q.number(0x1165))
	q.numbers(0x1166, []int64{int64(first(binary))})
	return binary, q.err
}

// Finished reports whether e's command has ended. The error is the command's own, or the query's.
func (p *Platform) Finished(e Event) (bool, error) {
	f := newFrame()
	defer f.free()
	if err := p.call(f, getEventInfo, uintptr(e), 0x11D3, 4, heap(&f.status), 0); err != nil {
		return false, err
	}
	if f.status < 0 {
		return true, &Error{"a queued command", f.status}
	}
	return f.status == 0, nil
}

// Times returns when a finished command was queued, began and ended, on the device's clock, or zeros.
func (p *Platform) Times(e Event) (queued, start, end int64) {
	const profilingQueued, profilingStart, profilingEnd = 0x1280, 0x1282, 0x1283
	const mock = 3 // Mesa 22 has no clock, and says that every command ends then
	f := newFrame()
	defer f.free()
	var t [3]int64
	for i, name := range [...]uintptr{profilingEnd, profilingStart, profilingQueued} {
		if p.call(f, getEventProfilingInfo, uintptr(e), name, 8, heap(&f.word), 0) != nil || i == 0 && f.word <= mock {
			return 0, 0, 0
		}
		t[i] = int64(f.word)
	}
	return t[2], t[1], t[0]
}
