// Package cl binds the OpenCL 1.2 calls that nugo needs, without cgo.
//
// The calls of a warm launch do not allocate. Memory that the driver keeps a
// pointer to must be on the heap, where Go does not move it, and the caller
// must keep it reachable.
package cl

import (
	"fmt"
	"sync"
	"sync/atomic"
	"unsafe"
)

// The handles of OpenCL's objects.
type (
	Device  uintptr
	Context uintptr
	Queue   uintptr
	Mem     uintptr
	Program uintptr
	Kernel  uintptr
	Event   uintptr
)

// A function is a slot in the dispatch table of the cl_khr_icd extension.
type function uint8

const (
	getPlatformIDs          function = 0
	getPlatformInfo         function = 1
	getDeviceIDs            function = 2
	getDeviceInfo           function = 3
	createContext           function = 4
	createCommandQueue      function = 9
	createBuffer            function = 14
	releaseMemObject        function = 18
	createProgramWithSource function = 26
	createProgramWithBinary function = 27
	releaseProgram          function = 29
	buildProgram            function = 30
	getProgramInfo          function = 32
	getProgramBuildInfo     function = 33
	createKernel            function = 34
	releaseKernel           function = 37
	setKernelArg            function = 38
	getKernelInfo           function = 39
	getKernelWorkGroupInfo  function = 40
	waitForEvents           function = 41
	getEventInfo            function = 42
	releaseEvent            function = 44
	getEventProfilingInfo   function = 45
	flush                   function = 46
	finish                  function = 47
	enqueueReadBuffer       function = 48
	enqueueWriteBuffer      function = 49
	enqueueCopyBuffer       function = 50
	enqueueMapBuffer        function = 56
	enqueueUnmapMemObject   function = 58
	enqueueNDRangeKernel    function = 59
	createSubBuffer         function = 82
	getKernelArgInfo        function = 101
	enqueueFillBuffer       function = 102
)

var names = [...]string{
	getPlatformIDs: "clGetPlatformIDs", getPlatformInfo: "clGetPlatformInfo",
	getDeviceIDs: "clGetDeviceIDs", getDeviceInfo: "clGetDeviceInfo",
	createContext: "clCreateContext", createCommandQueue: "clCreateCommandQueue",
	createBuffer: "clCreateBuffer", createSubBuffer: "clCreateSubBuffer", releaseMemObject: "clReleaseMemObject",
	createProgramWithSource: "clCreateProgramWithSource", createProgramWithBinary: "clCreateProgramWithBinary",
	releaseProgram: "clReleaseProgram", buildProgram: "clBuildProgram",
	getProgramInfo: "clGetProgramInfo", getProgramBuildInfo: "clGetProgramBuildInfo",
	createKernel: "clCreateKernel", releaseKernel: "clReleaseKernel", setKernelArg: "clSetKernelArg",
	getKernelInfo: "clGetKernelInfo", getKernelWorkGroupInfo: "clGetKernelWorkGroupInfo", getKernelArgInfo: "clGetKernelArgInfo",
	waitForEvents: "clWaitForEvents", getEventInfo: "clGetEventInfo", getEventProfilingInfo: "clGetEventProfilingInfo",
	releaseEvent: "clReleaseEvent", flush: "clFlush", finish: "clFinish",
	enqueueReadBuffer: "clEnqueueReadBuffer", enqueueWriteBuffer: "clEnqueueWriteBuffer", enqueueFillBuffer: "clEnqueueFillBuffer",
	enqueueMapBuffer: "clEnqueueMapBuffer", enqueueUnmapMemObject: "clEnqueueUnmapMemObject",
	enqueueCopyBuffer: "clEnqueueCopyBuffer", enqueueNDRangeKernel: "clEnqueueNDRangeKernel",
}

// A Platform is one driver, with the functions that reach it.
type Platform struct {
	id    uintptr
	table [len(names)]uintptr
	link  *link // nil unless this is a remote device's view of the driver
}

// A Status is an OpenCL error code.
type Status int32

// The codes that callers tell apart.
const (
	deviceNotFound    Status = -1
	AllocationFailure Status = -4
	OutOfResources    Status = -5
	invalidOperation  Status = -59
)

var statusNames = map[Status]string{
	-1: "DEVICE_NOT_FOUND", -2: "DEVICE_NOT_AVAILABLE", -3: "COMPILER_NOT_AVAILABLE", -4: "MEM_OBJECT_ALLOCATION_FAILURE",
	-5: "OUT_OF_RESOURCES", -6: "OUT_OF_HOST_MEMORY", -11: "BUILD_PROGRAM_FAILURE",
	-14: "EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST", -30: "INVALID_VALUE", -33: "INVALID_DEVICE", -34: "INVALID_CONTEXT",
	-36: "INVALID_COMMAND_QUEUE", -38: "INVALID_MEM_OBJECT", -42: "INVALID_BINARY", -43: "INVALID_BUILD_OPTIONS",
	-45: "INVALID_PROGRAM_EXECUTABLE", -46: "INVALID_KERNEL_NAME", -49: "INVALID_ARG_INDEX", -50: "INVALID_ARG_VALUE",
	-51: "INVALID_ARG_SIZE", -52: "INVALID_KERNEL_ARGS", -54: "INVALID_WORK_GROUP_SIZE", -55: "INVALID_WORK_ITEM_SIZE",
	-59: "INVALID_OPERATION", -61: "INVALID_BUFFER_SIZE", -63: "INVALID_GLOBAL_WORK_SIZE", -1001: "PLATFORM_NOT_FOUND_KHR",
}

// An Error is a failed call.
type Error struct {
	Call   string
	Status Status
}

func (e *Error) Error() string {
	if name, ok := statusNames[e.Status]; ok {
		return e.Call + ": CL_" + name
	}
	return fmt.Sprintf("%s: error %d", e.Call, e.Status)
}

// Intercept, if set, sees each call's name first. A status other than zero
// fails the call without making it. It is for tests.
var Intercept atomic.Pointer[func(call string) Status]

// Watch, if set, sees each call that has been made, and may change what its arguments point to. It is for tests.
var Watch atomic.Pointer[func(call string, args []uintptr, result uintptr)]

// invoke calls fn with the first n of f's arguments.
func (p *Platform) invoke(f *frame, fn function, n int) uintptr {
	args := f.args[:n]
	if p.link != nil {
		return p.link.invoke(f, p.table[fn], args)
	}
	result := invoke(p.table[fn], args)
	if watch := Watch.Load(); watch != nil {
		(*watch)(names[fn], args, result)
	}
	return result
}

// A frame holds a call's arguments, and what they point to. SyscallN moves
// both to the heap, so frames live there already, and are reused.
type frame struct {
	args    [10]uintptr
	status  Status
	result  uintptr
	word    uint64
	sizes   [6]uintptr
	pattern [16]byte
	lost    bool // a call that never returned has it
}

var frames = sync.Pool{New: func() any { return new(frame) }}

func newFrame() *frame { return frames.Get().(*frame) }

func (f *frame) free() {
	if !f.lost {
		frames.Put(f)
	}
}

// heap returns the address of memory that the caller keeps reachable, having made sure that it cannot move.
func heap[T any](p *T) uintptr {
	if escape.never {
		escape.to = unsafe.Pointer(p)
	}
	return uintptr(unsafe.Pointer(p))
}

var escape struct {
	never bool
	to    unsafe.Pointer
}

// first returns the address of s's elements, or null if there are none.
func first[T any](s []T) uintptr {
	if len(s) == 0 {
		return 0
	}
	return heap(&s[0])
}

func (p *Platform) refusal(fn function) Status {
	if p.table[fn] == 0 {
		return invalidOperation
	}
	if intercept := Intercept.Load(); intercept != nil {
		return (*intercept)(names[fn])
	}
	return 0
}

// call calls a function that returns a status.
func (p *Platform) call(f *frame, fn function, args ...uintptr) error {
	status := p.refusal(fn)
	if status == 0 {
		status = Status(p.invoke(f, fn, copy(f.args[:], args)))
	}
	return p.outcome(f, fn, status)
}

// outcome returns the error of a call that has been made.
func (p *Platform) outcome(f *frame, fn function, status Status) error {
	const unavailable = -2
	if f.lost || p.IsRemote() && status == unavailable {
		return p.link.err
	}
	if status != 0 {
		return &Error{names[fn], status}
	}
	return nil
}

// do is call for arguments that need no frame of their own.
func (p *Platform) do(fn function, args ...uintptr) error {
	f := newFrame()
	defer f.free()
	return p.call(f, fn, args...)
}

// create calls a function that returns an object, and whose last argument receives the status.
func (p *Platform) create(fn function, args ...uintptr) (uintptr, error) {
	f := newFrame()
	defer f.free()
	var object uintptr
	if f.status = p.refusal(fn); f.status == 0 {
		n := copy(f.args[:], args)
		f.args[n] = heap(&f.status)
		object = p.invoke(f, fn, n+1)
	}
	if f.lost { // the call may still write its status
		return 0, p.link.err
	}
	if err := p.outcome(f, fn, f.status); err != nil {
		return 0, err
	}
	return object, nil
}

// pointer turns an address outside Go's memory into a pointer.
func pointer(address uintptr) unsafe.Pointer { return *(*unsafe.Pointer)(unsafe.Pointer(&address)) }

func cString(s string) []byte { return append([]byte(s), 0) }
