package cl

import (
	"runtime"
	"unsafe"
)

// NewContext returns a context for one device.
func (p *Platform) NewContext(d Device) (Context, error) {
	const platform = 0x1084
	properties := []uintptr{platform, p.id, 0}
	c, err := p.create(createContext, first(properties), 1, heap(&d), 0, 0)
	runtime.KeepAlive(properties)
	runtime.KeepAlive(&d)
	return Context(c), err
}

// NewQueue returns an in-order queue that times its commands.
func (p *Platform) NewQueue(c Context, d Device) (Queue, error) {
	const profiling = 1 << 1
	q, err := p.create(createCommandQueue, uintptr(c), uintptr(d), profiling)
	return Queue(q), err
}

const (
	readWrite    = 1 << 0
	readOnly     = 1 << 2
	useHostPtr   = 1 << 3
	allocHostPtr = 1 << 4
	copyHostPtr  = 1 << 5
)

// NewBuffer allocates device memory.
func (p *Platform) NewBuffer(c Context, size int64) (Mem, error) {
	m, err := p.create(createBuffer, uintptr(c), readWrite, uintptr(size), 0)
	return Mem(m), err
}

// NewFilledBuffer allocates device memory that starts as a copy of data.
func (p *Platform) NewFilledBuffer(c Context, data []byte) (Mem, error) {
	m, err := p.create(createBuffer, uintptr(c), readWrite|copyHostPtr, uintptr(len(data)), first(data))
	runtime.KeepAlive(data)
	return Mem(m), err
}

// NewHostBuffer returns a buffer over the host's memory.
func (p *Platform) NewHostBuffer(c Context, address uintptr, size int64, write bool) (Mem, error) {
	var access uintptr = readOnly
	if write {
		access = readWrite
	}
	m, err := p.create(createBuffer, uintptr(c), access|useHostPtr, uintptr(size), address)
	return Mem(m), err
}

// NewSubBuffer returns a part of m.
func (p *Platform) NewSubBuffer(m Mem, offset, size int64) (Mem, error) {
	const region = 0x1220
	bounds := []int64{offset, size}
	sub, err := p.create(createSubBuffer, uintptr(m), readWrite, region, first(bounds))
	runtime.KeepAlive(bounds)
	return Mem(sub), err
}

// NewPinned allocates host memory that the device can copy from and to at full speed. q should be idle.
func (p *Platform) NewPinned(c Context, q Queue, size int64) (Mem, []byte, error) {
	const blocking, mapReadWrite = 1, 3
	m, err := p.create(createBuffer, uintptr(c), readWrite|allocHostPtr, uintptr(size), 0)
	if err != nil {
		return 0, nil, err
	}
	address, err := p.create(enqueueMapBuffer, uintptr(q), m, blocking, mapReadWrite, 0, uintptr(size), 0, 0, 0)
	if err != nil {
		p.ReleaseMem(Mem(m))
		return 0, nil, err
	}
	return Mem(m), unsafe.Slice((*byte)(pointer(address)), size), nil
}

// Nothing can be done about a failed release, and only memory is lost by it.

// ReleasePinned frees what NewPinned returned.
func (p *Platform) ReleasePinned(q Queue, m Mem, host []byte) {
	_ = p.do(enqueueUnmapMemObject, uintptr(q), uintptr(m), first(host), 0, 0, 0)
	_ = p.Finish(q)
	p.ReleaseMem(m)
}

// ReleaseMem frees m once the commands that use it have ended.
func (p *Platform) ReleaseMem(m Mem) { _ = p.do(releaseMemObject, uintptr(m)) }

// ReleaseProgram frees prog once its kernels are released.
func (p *Platform) ReleaseProgram(prog Program) { _ = p.do(releaseProgram, uintptr(prog)) }

// ReleaseKernel frees k.
func (p *Platform) ReleaseKernel(k Kernel) { _ = p.do(releaseKernel, uintptr(k)) }

// ReleaseEvent frees e.
func (p *Platform) ReleaseEvent(e Event) { _ = p.do(releaseEvent, uintptr(e)) }

// NewProgram returns an unbuilt program.
func (p *Platform) NewProgram(c Context, source string) (Program, error) {
	text := cString(source)
	list := []uintptr{first(text)}
	prog, err := p.create(createProgramWithSource, uintptr(c), 1, first(list), 0)
	runtime.KeepAlive(text)
	runtime.KeepAlive(list)
	return Program(prog), err
}

// LoadProgram returns an unbuilt program from what Binary returned.
func (p *Platform) LoadProgram(c Context, d Device, binary []byte) (Program, error) {
	lists := []uintptr{uintptr(d), uintptr(len(binary)), first(binary)}
	prog, err := p.create(createProgramWithBinary, uintptr(c), 1, first(lists), first(lists[1:]), first(lists[2:]), 0)
	runtime.KeepAlive(binary)
	runtime.KeepAlive(lists)
	return Program(prog), err
}

// Build compiles prog for every device of its context.
func (p *Platform) Build(prog Program, options string) error {
	text := cString(options)
	defer runtime.KeepAlive(text)
	return p.do(buildProgram, uintptr(prog), 0, 0, first(text), 0, 0)
}

// NewKernel returns a kernel of a built program.
func (p *Platform) NewKernel(prog Program, name string) (Kernel, error) {
	text := cString(name)
	k, err := p.create(createKernel, uintptr(prog), first(text))
	runtime.KeepAlive(text)
	return Kernel(k), err
}

// SetValue sets an argument that is passed by value. Like SetMem, it is not safe for concurrent use with k.
func (p *Platform) SetValue(k Kernel, index int, value []byte) error {
	err := p.do(setKernelArg, uintptr(k), uintptr(index), uintptr(len(value)), first(value))
	runtime.KeepAlive(value)
	return err
}

// SetMem sets a buffer argument.
func (p *Platform) SetMem(k Kernel, index int, m Mem) error {
	f := newFrame()
	defer f.free()
	f.result = uintptr(m)
	return p.call(f, setKernelArg, uintptr(k), uintptr(index), unsafe.Sizeof(m), heap(&f.result))
}
