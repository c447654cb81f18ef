package launch_test

import (
	"os"
	"slices"
	"sync"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nugo-gpu/nugo/runtime/internal/cl"
	"github.com/nugo-gpu/nugo/runtime/internal/settings"
	"github.com/nugo-gpu/nugo/runtime/launch"
	"github.com/nugo-gpu/nugo/runtime/nu"
)

// A standIn dresses PoCL as a GPU. It behaves in other ways that OpenCL allows, and fails the test on calls that OpenCL does not.
type standIn struct {
	maxBuffer   uintptr
	failKernels int // counts down; the launch that takes it to zero is reported to have failed

	mu       sync.Mutex
	buffers  map[uintptr]hostBuffer
	args     map[uintptr]map[uintptr]uintptr // by kernel and index
	failed   uintptr                         // an event
	writable []hostBuffer                    // all that there have been
}

type hostBuffer struct{ lo, hi uintptr }

func (b hostBuffer) overlaps(c hostBuffer) bool { return b.lo < c.hi && c.lo < b.hi }

func at[T any](address uintptr) *T { return *(**T)(unsafe.Pointer(&address)) }

func (s *standIn) install(t *testing.T, vars string) {
	s.buffers, s.args = map[uintptr]hostBuffer{}, map[uintptr]map[uintptr]uintptr{}
	watch := func(call string, a []uintptr, result uintptr) {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.see(t, call, a, result)
	}
	cl.Watch.Store(&watch)
	t.Cleanup(func() { cl.Watch.Store(nil) })
	settings.Set(parse(vars))
	usedDevice(t)
}

func (s *standIn) see(t *testing.T, call string, a []uintptr, result uintptr) {
	const deviceType, maxBuffer, readOnly, useHostPtr = 0x1000, 0x1010, 1 << 2, 1 << 3
	switch call {
	case "clGetDeviceInfo":
		if a[1] == deviceType {
			*at[uint64](a[3]) = cl.GPU
		} else if a[1] == maxBuffer && s.maxBuffer > 0 {
			*at[uintptr](a[3]) = s.maxBuffer
		}
	case "clCreateBuffer":
		assert.False(t, s.maxBuffer > 0 && a[2] > s.maxBuffer, "a buffer of %d bytes", a[2])
		if a[1]&useHostPtr != 0 {
			if s.buffers[result] = (hostBuffer{a[3], a[3] + a[2]}); a[1]&readOnly == 0 {
				s.writable = append(s.writable, s.buffers[result])
			}
		}
	case "clReleaseMemObject":
		delete(s.buffers, a[0])
	case "clCreateKernel":
		s.args[result] = map[uintptr]uintptr{}
	case "clSetKernelArg":
		if a[2] == unsafe.Sizeof(cl.Mem(0)) {
			s.args[a[0]][a[1]] = *at[uintptr](a[3])
		}
	case "clEnqueueNDRangeKernel":
		for _, m := range s.args[a[1]] {
			for other, b := range s.buffers {
				assert.False(t, m != other && b.overlaps(s.buffers[m]), "two buffers lie over the same memory")
			}
		}
		if s.failKernels--; s.failKernels == 0 {
			s.failed = *at[uintptr](a[8])
		}
	case "clGetEventInfo":
		if a[0] == s.failed {
			*at[cl.Status](a[3]) = cl.OutOfResources
		}
	}
}

func TestBuffersOverHostMemoryDoNotOverlap(t *testing.T) {
	new(standIn).install(t, "NU_DEVICE=gpu")
	const n = 3001
	got, want := ramp(3*n), ramp(3*n)
	var scope launch.Scope
	list := traced(t, func() {
		for _, o := range []launch.Options{plain, {Scope: &scope}} {
			for _, parts := range [][2]int{{0, 1}, {1, 2}, {2, 0}, {1, 0}} {
				dst, src := parts[0]*n, parts[1]*n
				require.True(t, run(addSlices, o, n, 1, got[dst:dst+n], got[src:src+n]))
				addInGo(1, want[dst:], want[src:], n, 1)
			}
		}
		scope.Sync()
	})
	require.Equal(t, want, got)
	require.Empty(t, list.of("copy"), "the device still works in place")
}

func TestWhatIsOnlyReadMayBeReadOnly(t *testing.T) {
	var s standIn
	s.install(t, "NU_DEVICE=gpu")
	src := ramp(1 << 16)
	require.Equal(t, totalInGo(src, 1), sum(totalSlice, plain, len(src), 1, src))
	start := uintptr(unsafe.Pointer(&src[0]))
	require.False(t, slices.ContainsFunc(s.writable, hostBuffer{start, start + 4<<16}.overlaps))
}

func TestPaddingStaysWithinTheLargestBuffer(t *testing.T) {
	(&standIn{maxBuffer: 1 << 20}).install(t, "NU_DEVICE=gpu")
	for _, n := range []int{1<<18 - 100, 1<<17 + 1, 1 << 18} {
		skip := os.Getpagesize()/4 - 1
		got, want := ramp(skip + 2*n)[skip:], ramp(skip + 2*n)[skip:]
		require.True(t, run(addSlices, plain, n, 1, got[:n], got[n:]))
		addInGo(1, want, want[n:], n, 1)
		require.True(t, slices.Equal(want, got))
	}
}

func TestFailedKernelIsReportedThoughLaterCommandsSucceed(t *testing.T) {
	for _, vars := range []string{"NU_DEVICE=gpu", "NU_DEVICE=gpu NU_ZEROCOPY=0"} {
		for _, second := range []*nu.Stream{nil, nu.NewStream()} {
			var s standIn
			s.install(t, vars)
			s.failKernels = 1
			a, b := nu.New[uint32](9), nu.New[uint32](9)
			run(blurArrays, plain, 7, 1, a, nu.Wrap(ramp(9)))
			run(blurArrays, launch.Options{On: second}, 7, 1, b, a)
			requireFailure(t, func() { b.At(1) }, "CL_OUT_OF_RESOURCES")
			_ = nu.Wait() // says so once more
		}
	}
}

func TestNoGoroutinesOnDataThatWasNotReadBack(t *testing.T) {
	settings.Set(parse("NU_ZEROCOPY=0"))
	const n = 1 << 20
	a, on := ramp(n), usedDevice(t).Index
	var scope launch.Scope
	run(addSlices, launch.Options{Scope: &scope, On: nu.Devices()[on].NewStream()}, n, 1, a, ramp(n))
	defer intercept(func(call string) cl.Status {
		if call == "clEnqueueReadBuffer" {
			return cl.OutOfResources
		}
		return 0
	})()
	requireFailure(t, func() {
		run(blurMixed, launch.Options{Scope: &scope}, n-2, 1, make([]uint32, n), nu.Wrap(a))
	}, "CL_OUT_OF_RESOURCES")
}
