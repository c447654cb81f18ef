package launch_test

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/nugo-gpu/nugo/internal/plan"
	"github.com/nugo-gpu/nugo/runtime/internal/record"
	"github.com/nugo-gpu/nugo/runtime/launch"
	"github.com/nugo-gpu/nugo/runtime/nu"
)

// reverse reverses each group's part of a, and adds k.
func reverse(t nu.Thread, a []uint32, k uint32) {
	tile := nu.Local[uint32](t, 64)
	tile[t.Local(0)] = a[t.Global(0)]
	t.Barrier()
	a[t.Global(0)] = tile[t.LocalSize(0)-1-t.Local(0)] + k
}

var reverseKernel = func() *launch.Loop {
	text, _ := json.Marshal(plan.Plan{
		Version: plan.Version, Name: "test.reverse", Pos: "kernel_test.go:16",
		Params:   []plan.Param{{Name: "len(a)", Part: plan.Len}, {Name: "k", Path: plan.Path{Root: 1}, Type: "uint32"}},
		Operands: []plan.Operand{{Name: "a", Kind: plan.Array, Elem: 4}},
		Checks:   []plan.Check{{Pos: "kernel_test.go:18", Text: "index out of range [%x] with length %y"}},
		Variants: []plan.Variant{{
			Name: "gpu", Target: plan.GPU, Faults: true, Program: plan.Program{{Op: plan.OpRange, Args: []int64{0, 0}}},
			Uses: []plan.Use{{Read: 1, Write: 1}}, Steps: []plan.Step{{Kernel: "reverse"}},
		}},
	})
	return launch.New([]launch.Code{{Plan: string(text), Sources: []string{`
typedef struct { long len, k, a; } Words;` + reportText + `
__kernel void reverse(Words w, __global char *buffer, __global ulong *fault) {
	__local uint tile[64];
	__global uint *a = (__global uint *)(buffer + w.a);
	long i = get_global_id(0);
	if (i < w.len) tile[get_local_id(0)] = a[i]; else report(fault, i, i, w.len);
	barrier(CLK_LOCAL_MEM_FENCE);
	if (i < w.len) a[i] = tile[get_local_size(0) - 1 - get_local_id(0)] + w.k;
}`}}})
}()

func launchReverse(c nu.Config, a *nu.Array[uint32], k uint32) error {
	return reverseKernel.Launch(c, func() func(nu.Thread) {
		s := a.Write()
		return func(t nu.Thread) { reverse(t, s, k) }
	}, launch.Copy(&a), launch.Copy(&k))
}

var kernelModes = []string{shared, views, separate, twoApart, host, "NU_DEVICE=serial"}

func TestKernel(t *testing.T) {
	inModes(t, kernelModes, func(t *testing.T) {
		a := nu.Wrap([]uint32{0, 1, 2, 3, 4, 5, 6, 7})
		list := traced(t, func() {
			for range 601 {
				require.NoError(t, launchReverse(nu.Grid(7).Group(4), a, 1))
			}
			require.NoError(t, launchReverse(nu.Grid(0), a, 1))
			require.Equal(t, []uint32{604, 603, 602, 601, 608, 607, 606, 605}, a.Read())
		})
		require.LessOrEqual(t, len(list.of(record.Copy)), 5, "faults are checked many launches at a time")
	})
}

func TestKernelFaultSurfacesLaterAndOnce(t *testing.T) {
	const want = "kernel_test.go:18: kernel test.reverse panicked: runtime error: index out of range [6] with length 6"
	inModes(t, kernelModes, func(t *testing.T) {
		s, other, a := nu.NewStream(), nu.NewStream(), nu.New[uint32](6)
		require.NoError(t, launchReverse(nu.Grid(8).Group(4).On(s), a, 1))
		require.NoError(t, launchReverse(nu.Grid(4).Group(4).On(s), nu.New[uint32](2), 1), "the first fault is kept")
		require.NoError(t, other.Wait())
		require.ErrorContains(t, s.Wait(), want)
		require.NoError(t, s.Wait())

		require.NoError(t, launchReverse(nu.Grid(8).Group(4), a, 1))
		require.NoError(t, launchReverse(nu.Grid(4).Group(4), a, 1))
		requireFailure(t, func() { a.At(0) }, want)
		require.Len(t, a.Read(), 6)
	})
}

func TestBadConfigurations(t *testing.T) {
	inModes(t, []string{separate, host}, func(t *testing.T) {
		a := nu.Wrap([]uint32{1, 2})
		for text, c := range map[string]nu.Config{
			"0 sizes": {}, "4 sizes": nu.Grid(1, 1, 1, 1), "negative": nu.Grid(-1), "not positive": nu.Grid(2).Group(0),
			"the group 2": nu.Grid(2).Group(1, 2), "too large": nu.Grid(2).Group(1 << 20), "over": nu.Grid(1<<30, 1<<30, 1<<30),
		} {
			err := launchReverse(c, a, 1)
			require.IsType(t, &nu.Error{}, err)
			require.ErrorContains(t, err, text)
		}
		require.ErrorContains(t, launchReverse(nu.Grid(1), nil, 1), "the array a is nil")
		require.Equal(t, []uint32{1, 2}, a.Read())
	})
}
