package launch_test

import (
	"fmt"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/nugo-gpu/nugo/runtime/internal/cl"
	"github.com/nugo-gpu/nugo/runtime/internal/settings"
	"github.com/nugo-gpu/nugo/runtime/launch"
	"github.com/nugo-gpu/nugo/runtime/nu"
)

// intercept fails the calls that refuse picks, until it is told to stop.
func intercept(refuse func(call string) cl.Status) (stop func()) {
	cl.Intercept.Store(&refuse)
	return func() { cl.Intercept.Store(nil) }
}

// tour uses most of the runtime. Whatever it gets without an error must be right.
func tour(t *testing.T) {
	const n = 100
	s, a, b, want := nu.NewStream(), nu.Wrap(ramp(n)), nu.New[uint32](n), make([]uint32, n)
	defer a.Free()
	defer b.Free()
	a.Upload(s)
	require.True(t, run(blurArrays, launch.Options{On: s}, n-2, 1, b, a))
	blurInGo(want, ramp(n), n-2, 1)
	require.Equal(t, totalInGo(want, 1), sum(totalArray, plain, n, 1, b))

	got := ramp(n)
	var scope launch.Scope
	defer scope.Sync()
	require.True(t, run(blurMixed, launch.Options{Scope: &scope, Split: 2}, n-2, 1, got, b))
	scope.Sync()
	second := ramp(n)
	blurInGo(second, want, n-2, 1)
	require.Equal(t, second, got)
	require.Equal(t, want, b.Read())
}

func TestFailureAtEachCall(t *testing.T) {
	for _, mode := range []string{shared, separate} {
		use(t, mode)
		tour(t) // fills the cache of kernels
		seen := map[string]int{}
		for target := int64(1); ; target++ {
			var calls atomic.Int64
			var failed atomic.Value
			stop := intercept(func(call string) cl.Status {
				// Questions about a device are many and alike, and each new device costs builds.
				if call == "clGetDeviceInfo" && seen[call] > 1 || calls.Add(1) != target {
					return 0
				}
				failed.Store(call)
				return cl.OutOfResources
			})
			settings.Set(parse(mode)) // a failure may lose the device for good
			v := recovered(func() { tour(t) })
			stop()
			_ = nu.Wait() // drains what the failure left
			call, _ := failed.Load().(string)
			if seen[call]++; v != nil {
				require.IsType(t, &nu.Error{}, v, "%s, call %d: %v", call, target, v)
				require.Regexp(t, "CL_OUT_OF_RESOURCES|no OpenCL device|matches no device", fmt.Sprint(v))
			}
			if call == "" {
				require.Nil(t, v)
				break
			}
		}
		for _, call := range []string{"clCreateContext", "clBuildProgram", "clSetKernelArg", "clEnqueueNDRangeKernel", "clWaitForEvents"} {
			require.Positive(t, seen[call], call)
		}
	}
}

func TestDriverRunsOutOfMemory(t *testing.T) {
	for _, where := range []string{"clCreateBuffer", "clEnqueueWriteBuffer", "clEnqueueNDRangeKernel"} {
		settings.Set(parse(separate))
		a, want := nu.Wrap(ramp(100)), ramp(100)
		run(evenArrays, plain, 50, 1, a, a)
		addInGo(2, want, want, 50, 1)

		var failures atomic.Int64
		failures.Store(1)
		stop := intercept(func(call string) cl.Status {
			if call == where && failures.Add(-1) >= 0 {
				return cl.AllocationFailure
			}
			return 0
		})
		require.Equal(t, totalInGo(ramp(5000), 1), sum(totalSlice, plain, 5000, 1, ramp(5000)), "evicting cures it")
		require.LessOrEqual(t, failures.Load(), int64(0))

		failures.Store(1)
		nu.Wrap(ramp(7000)).Upload(nil)

		failures.Store(1000)
		requireFailure(t, func() { run(evenArrays, plain, 50, 1, a, nu.Wrap(ramp(9000))) }, "MEM_OBJECT_ALLOCATION_FAILURE")
		stop()
		require.True(t, slices.Equal(want, a.Read()), where)
	}
}
