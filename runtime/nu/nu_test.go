package nu_test

import (
	"runtime"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/nugo-gpu/nugo/runtime/internal/settings"
	"github.com/nugo-gpu/nugo/runtime/nu"
)

func recovered(f func()) (v any) {
	defer func() { v = recover() }()
	f()
	return nil
}

// use sets the runtime's variables for one test.
func use(t *testing.T, env map[string]string) {
	old := settings.Get()
	t.Cleanup(func() { settings.Set(old) })
	settings.Set(settings.Parse(func(name string) string { return env[name] }))
}

func TestIndexingPanicsAsSlicesDo(t *testing.T) {
	a, b, c := nu.New[int](3), nu.New2[int](2, 5), nu.New3[int](2, 3, 4)
	for want, f := range map[string]func(){
		"[3] with length 3": func() { a.At(3) },
		"[-1]":              func() { a.Set(-1, 0) },
		"[5] with length 5": func() { b.At(0, 5) },
		"[2] with length 2": func() { b.Set(2, 9, 0) },
		"[7] with length 3": func() { c.At(1, 7, 9) },
		"[4] with length 4": func() { c.Set(0, 0, 4, 0) },
	} {
		v := recovered(f)
		require.Implements(t, (*runtime.Error)(nil), v)
		require.EqualError(t, v.(error), "runtime error: index out of range "+want)
	}
}

func TestShapesShareTheirElements(t *testing.T) {
	s := make([]int, 24, 30)
	a := nu.Wrap3(s, 2, 3, 4)
	a.Set(1, 2, 1, 7)
	require.Equal(t, 7, s[21])
	require.Equal(t, 7, nu.Wrap2(s, 6, 4).At(5, 1))
	require.Equal(t, 7, a.Flat().At(21))
	require.Equal(t, 24, cap(a.Read()))
	planes, rows, cols := a.Dims()
	require.Equal(t, []int{2, 3, 4, 24}, []int{planes, rows, cols, a.Len()})
}

func TestMisuse(t *testing.T) {
	freed := nu.New[int](1)
	freed.Free()
	freed.Free()
	for want, f := range map[string]func(){
		"New: the length -1 is negative":              func() { nu.New[int](-1) },
		"holds pointers":                              func() { nu.New[struct{ S [1]string }](1) },
		"too large":                                   func() { nu.New2[int](1<<40, 1<<40) },
		"has 5 elements, but the extents [2 3] need":  func() { nu.Wrap2(make([]int, 5), 2, 3) },
		"reading an array: the array is used after F": func() { freed.At(0) },
		"writing an array: the array is used after F": func() { freed.Write() },
		"Download: the array is used after Free":      func() { freed.Download(nil) },
	} {
		v := recovered(f)
		require.IsType(t, &nu.Error{}, v, want)
		require.ErrorContains(t, v.(error), want)
	}
}

func TestAtomicAdd(t *testing.T) {
	var (
		f  float32
		n  int64
		wg sync.WaitGroup
	)
	for range 8 {
		wg.Go(func() {
			for range 1000 {
				nu.AtomicAdd(&f, 0.25)
				nu.AtomicAdd(&n, -1)
			}
		})
	}
	wg.Wait()
	require.EqualValues(t, 2001, nu.AtomicAdd(&f, 1))
	require.EqualValues(t, -8000, n)
}

const axpy = `__kernel void axpy(__global float *out, __global const float *x, __global float *y, float a, int2 shift) {
	int i = get_global_id(0);
	out[i] = y[i] = a*x[i] + y[i] + shift.y;
}`

func TestCompile(t *testing.T) {
	for _, zeroCopy := range []string{"1", "0"} {
		use(t, map[string]string{"NU_DEVICE": "opencl", "NU_ZEROCOPY": zeroCopy})
		k, err := nu.Compile(axpy, "axpy")
		require.NoError(t, err)
		// x and y start where no device can use them in place.
		out, x, y := nu.New[float32](2), nu.Wrap([]float32{0, 1, 2}[1:]), nu.Wrap([]float32{0, 10, 20}[1:])
		good := []any{nu.Out(out), nu.In(x), nu.InOut(y), float32(2), [2]int32{0, 100}}
		for range 2 {
			require.NoError(t, k.Launch(nu.Grid(2).On(nu.NewStream()), good...))
		}

		freed := nu.New[float32](2)
		freed.Free()
		for _, bad := range []struct {
			at   int
			arg  any
			want string
		}{
			{0, out, "argument 1 (float* out): it is a *nu.Array[float32]; pass nu.In"},
			{0, int64(1), "pass nu.In"},
			{1, nu.In(nu.New[float64](2)), "an array of float64, not of float32"},
			{1, nu.In[float32](nil), "the array is nil"},
			{1, nu.In(freed), "after Free"},
			{3, 2.0, "it is a float64; convert it to float32"},
			{3, int32(2), "convert it to float32"},
			{3, nu.In(x), "not a pointer"},
			{3, nil, "pass a number"},
			{4, [3]int32{}, "argument 5 (int2 shift)"},
		} {
			args := append([]any(nil), good...)
			args[bad.at] = bad.arg
			require.ErrorContains(t, k.Launch(nu.Grid(2), args...), bad.want)
		}
		require.ErrorContains(t, k.Launch(nu.Grid(2), good[:2]...), "takes 5 arguments, not 2")
		require.ErrorContains(t, k.Launch(nu.Grid(2).Group(1<<20), good...), "too large")
		require.Equal(t, []float32{214, 228}, out.Read())
		require.Equal(t, []float32{214, 228}, y.Read())
	}
}

func TestCompileErrors(t *testing.T) {
	use(t, map[string]string{"NU_DEVICE": "opencl"})
	_, err := nu.Compile("__kernel void f() { nonsense; }", "f")
	require.ErrorContains(t, err, "nonsense")
	_, err = nu.Compile(axpy, "other")
	require.ErrorContains(t, err, `the kernel "other"`)

	use(t, map[string]string{"NU_DEVICE": "host"})
	_, err = nu.Compile(axpy, "axpy")
	require.ErrorContains(t, err, "NU_DEVICE=host")
	d, err := nu.Default()
	require.NoError(t, err)
	require.Equal(t, "goroutines", d.Name())
}

var nowhere *int

// Drivers install signal handlers under which this kills the process.
func TestNilDereferencesStayRecoverable(t *testing.T) {
	TestCompile(t)
	var wg sync.WaitGroup
	for range 8 {
		wg.Go(func() {
			for range 500 {
				if _, ok := recovered(func() { *nowhere++ }).(runtime.Error); !ok {
					t.Error("no runtime error")
				}
			}
		})
	}
	wg.Wait()
}

func BenchmarkAt(b *testing.B) {
	a := nu.New[int](1000)
	b.Run("array", func(b *testing.B) {
		for b.Loop() {
			shift(a)
		}
	})
	b.Run("slice", func(b *testing.B) {
		for s := a.Write(); b.Loop(); {
			shiftSlice(s)
		}
	})
}

//go:noinline
func shift(a *nu.Array[int]) {
	for i := range 999 {
		a.Set(i, a.At(i+1))
	}
}

//go:noinline
func shiftSlice(s []int) {
	for i := range 999 {
		s[i] = s[i+1]
	}
}
