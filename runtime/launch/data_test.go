package launch_test

import (
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/nugo-gpu/nugo/runtime/internal/coherence"
	"github.com/nugo-gpu/nugo/runtime/internal/device"
	"github.com/nugo-gpu/nugo/runtime/internal/record"
	"github.com/nugo-gpu/nugo/runtime/launch"
	"github.com/nugo-gpu/nugo/runtime/nu"
)

func TestOnlyNeededRangesAreCopied(t *testing.T) {
	dst, src := ramp(1000), ramp(1000)
	use(t, separate)
	list := traced(t, func() { run(blurSlices, plain, 10, 1, dst, src) })
	require.EqualValues(t, 4*12, list.of(record.Upload).bytes(), "dst is only written")
	require.EqualValues(t, 4*10, list.of(record.Download).bytes())

	use(t, shared)
	list = traced(t, func() { sum(totalSlice, plain, 10, 1, src); run(lookUpSlices, plain, 1, 1, dst, src) })
	require.Empty(t, list.of(record.Copy))
	require.Len(t, list.of(record.Launch), 2)
}

func TestStencilStaysOnTheDevice(t *testing.T) {
	const n, steps = 500, 1000
	a, b := ramp(n), ramp(n)
	for range steps {
		blurInGo(b, a, n-2, 1)
		a, b = b, a
	}
	use(t, separate)
	t.Run("arrays", func(t *testing.T) {
		list := traced(t, func() {
			x, y := nu.Wrap(ramp(n)), nu.Wrap(ramp(n))
			for range steps {
				run(blurArrays, plain, n-2, 1, y, x)
				x, y = y, x
			}
			require.Equal(t, a, x.Read())
			require.Equal(t, b, y.Read())
		})
		require.Len(t, list.of(record.Upload), 2)
		require.Len(t, list.of(record.Download), 2)
	})
	t.Run("slices", func(t *testing.T) {
		x, y := ramp(n), ramp(n)
		list := traced(t, func() {
			var scope launch.Scope
			defer scope.Sync()
			for range steps {
				run(blurSlices, launch.Options{Scope: &scope}, n-2, 1, y, x)
				x, y = y, x
			}
		})
		require.Equal(t, a, x)
		require.Equal(t, b, y)
		require.Len(t, list.of(record.Upload), 2)
		require.Len(t, list.of(record.Download), 2)
	})
}

func TestNeighboursSurviveWriteBack(t *testing.T) {
	inModes(t, []string{separate, twoApart}, func(t *testing.T) {
		var scope launch.Scope
		o, x, zeros := launch.Options{Scope: &scope}, make([]uint32, 8), make([]uint32, 8)
		sum(totalSlice, o, 8, 1, x)
		x[1] = 100 // as if by the goroutine that owns the odd elements
		run(evenSlices, o, 4, 1, x, zeros)
		x[3] = 300
		run(evenSlices, o, 4, 1, x, zeros)
		scope.Sync()
		require.Equal(t, []uint32{2, 100, 2, 300, 2, 0, 2, 0}, x)
	})
}

func TestScalarsAreReadUpToDate(t *testing.T) {
	inModes(t, []string{shared, separate}, func(t *testing.T) {
		var scope launch.Scope
		defer scope.Sync()
		o, n, x, y := launch.Options{Scope: &scope}, 1, []uint32{1}, []uint32{0}
		run(addSlices, o, 1, 5, x, x)
		addSlices.Run(o, launch.Copy(&n), launch.Share(&x[0]), launch.Copy(&y), launch.Copy(&y))
		scope.Sync()
		require.Equal(t, []uint32{7}, y)
	})
}

func TestSplitStagesEachPiece(t *testing.T) {
	use(t, separate)
	list := traced(t, func() { run(blurSlices, launch.Options{Split: 4}, 400, 1, ramp(402), ramp(402)) })
	for _, kind := range []record.Kind{record.Upload, record.Launch, record.Download} {
		streams := map[int]bool{}
		for _, e := range list.of(kind) {
			streams[e.Stream] = true
		}
		require.Len(t, streams, 4, kind)
	}
	require.EqualValues(t, 4*402, list.of(record.Upload).bytes(), "halos are uploaded once")

	use(t, twoApart)
	launches := traced(t, func() { run(blurSlices, plain, 400, 1, ramp(402), ramp(402)) }).of(record.Launch)
	require.Equal(t, []int{0, 1}, []int{launches[0].Device, launches[len(launches)-1].Device})
}

func TestDefaultStreamOrdersOthers(t *testing.T) {
	use(t, separate)
	// A collected array's buffer could show the runtime that a launch has ended, and so needs no waiting for.
	var kept []*nu.Array[uint32]
	defer runtime.KeepAlive(&kept)
	fresh := func(s *nu.Stream) {
		dst, src := nu.New[uint32](3), nu.New[uint32](3)
		kept = append(kept, dst, src)
		run(blurArrays, launch.Options{On: s}, 1, 1, dst, src)
	}
	s1, s2 := nu.NewStream(), nu.NewStream()
	list := traced(t, func() { fresh(s1); fresh(s2); fresh(nil); fresh(s1); require.NoError(t, nu.Wait()) })
	launches := list.of(record.Launch)
	// waitsFor reports whether the ith launch, or a command queued for it, waits for the jth.
	waitsFor := func(i, j int) bool {
		return slices.ContainsFunc(list, func(e record.Event) bool {
			return launches[i-1].T < e.T && e.T <= launches[i].T && slices.Contains(e.After, launches[j].ID)
		})
	}
	require.NotEqual(t, launches[0].Stream, launches[1].Stream)
	require.True(t, waitsFor(2, 0) && waitsFor(2, 1) && waitsFor(3, 2))
}

func TestMemoryLimit(t *testing.T) {
	use(t, small)
	table, kept := nu.Wrap(ramp(30000)), nu.New[uint32](1000)
	run(blurArrays, plain, 998, 1, kept, table)
	requireFailure(t, func() { run(lookUp("dst", "*table").loop(), plain, 9, 0, make([]uint32, 9), table) }, "lookup.go:7", "of table", "NU_MEMORY")
	want := make([]uint32, 1000)
	blurInGo(want, ramp(1000), 998, 1)
	require.Equal(t, want, kept.Read())

	list := traced(t, func() {
		for range 100 {
			run(blurArrays, plain, 998, 1, nu.New[uint32](1000), kept)
			require.LessOrEqual(t, deviceBytes(t), int64(96<<10))
		}
	})
	require.Empty(t, list.of(record.Download), "dropped arrays are collected, not evicted")
}

func deviceBytes(t testing.TB) int64 {
	d := usedDevice(t)
	device.Mu.Lock()
	defer device.Mu.Unlock()
	return d.Used()
}

func TestUseAfterFree(t *testing.T) {
	inModes(t, []string{shared, separate, host}, func(t *testing.T) {
		a, b := nu.New[uint32](3), nu.Wrap([]uint32{1, 2, 3})
		run(blurArrays, plain, 1, 1, a, b)
		b.Free()
		requireFailure(t, func() { run(blurArrays, plain, b.Len()-2, 1, a, b) }, "src", "after Free")
		require.Equal(t, []uint32{0, 5, 0}, a.Read())
	})
}

// A download too large for staging goes straight to the adopted slice, which is the program's again after Free.
func TestFreeWaitsForADirectDownload(t *testing.T) {
	use(t, separate)
	const n = device.MaxStaging/4 + 1
	a := nu.Wrap(make([]uint32, n+2))
	run(blurArrays, plain, n, 1, a, nu.New[uint32](n+2))
	list := traced(t, func() { a.Download(nil); a.Free() })
	download := list.of(record.Download)[0]
	require.False(t, download.Staged)
	require.True(t, slices.ContainsFunc(list.of(record.Wait), func(e record.Event) bool { return slices.Contains(e.After, download.ID) }))
}

func TestViewsShareTheDevicesCopy(t *testing.T) {
	use(t, separate)
	a, want := nu.Wrap(ramp(300)), ramp(300)
	list := traced(t, func() {
		run(addArrays, plain, 300, 1, a, a)
		run(blurArrays, plain, 98, 2, a.View(0, 100), a.View(100, 300).View(100, 200))
		addInGo(1, want, want, 300, 1)
		blurInGo(want, want[200:], 98, 2)
		require.Equal(t, want[:100], a.View(0, 100).Read())
	})
	require.EqualValues(t, 4*300, list.of(record.Upload).bytes())
	require.EqualValues(t, 4*100, list.of(record.Download).bytes())
	require.Equal(t, want, a.Read())

	view := a.View(1, 2)
	a.Free()
	requireFailure(t, func() { view.At(0) }, "after Free")
}

func TestHandWrittenKernelTakesViews(t *testing.T) {
	inModes(t, []string{shared, separate}, func(t *testing.T) {
		k, err := nu.Compile(`kernel void twice(global uint *out, global const uint *in) { out[get_global_id(0)] = 2 * in[get_global_id(0)]; }`, "twice")
		require.NoError(t, err)
		a := nu.Wrap([]uint32{1, 2, 3, 4, 5})
		require.NoError(t, k.Launch(nu.Grid(5), nu.InOut(a), nu.In(a)))
		require.NoError(t, k.Launch(nu.Grid(2), nu.Out(a.View(3, 5)), nu.In(a.View(1, 3))))
		require.Equal(t, []uint32{2, 4, 6, 8, 12}, a.Read())
		require.ErrorContains(t, k.Launch(nu.Grid(2), nu.Out(a.View(1, 3)), nu.In(a)), "overlap")
	})
}

func TestSetMovesOneElement(t *testing.T) {
	use(t, separate)
	a, want := nu.Wrap(ramp(1000)), ramp(1000)
	run(addArrays, plain, 1000, 1, a, a)
	addInGo(1, want, want, 1000, 1)
	list := traced(t, func() {
		for i := range 10 {
			a.Set(7*i, 5)
			want[7*i] = 5
			run(addArrays, plain, 1000, 1, a, a)
			addInGo(1, want, want, 1000, 1)
		}
	})
	require.EqualValues(t, 4*10, list.of(record.Upload).bytes())
	require.Empty(t, list.of(record.Download))
	require.Equal(t, want, a.Read())
}

// A slice that is filled again and wrapped again has what the program put there, whatever became of the first array.
func TestWrapTakesTheSliceAsItIs(t *testing.T) {
	use(t, separate)
	for _, read := range []bool{false, true} {
		s := make([]uint32, 4)
		first := nu.Wrap(s)
		if run(addArrays, plain, 4, 1, first, first); read {
			first.Read()
		}
		copy(s, []uint32{1, 2, 3, 4})
		require.Equal(t, totalInGo([]uint32{1, 2, 3, 4}, 1), sum(totalArray, plain, 4, 1, nu.Wrap(s)))
		runtime.KeepAlive(first)
	}
}

var addArrays = add(1, "*dst", "*src").loop()

// A world is arrays and slices, beside a model of them in plain Go.
type world struct {
	*testing.T
	*rand.Rand
	arrays        []*nu.Array[uint32]
	models        [][]uint32
	memory, model []uint32 // the slices are parts of these
	// Some arrays overlap: they are in viewed, or are views of its first.
	viewed               []*nu.Array[uint32]
	wrapped, viewedModel []uint32
	streams              []*nu.Stream
	scope                launch.Scope
}

const worldSize = 4000

func (w *world) options() launch.Options {
	o := launch.Options{On: w.streams[w.IntN(len(w.streams))]}
	if w.IntN(4) == 0 {
		o.Split = w.IntN(6)
	}
	if w.IntN(8) > 0 {
		o.Scope = &w.scope
	} else {
		w.scope.Sync()
	}
	return o
}

func (w *world) step() {
	i, j, k := w.IntN(len(w.arrays)), w.IntN(len(w.arrays)), w.Uint32()
	a, b, n := w.arrays[i], w.arrays[j], w.IntN(worldSize-2)
	p, q := w.IntN(7)*worldSize/2, w.IntN(7)*worldSize/2+w.IntN(2)
	slice := func(s []uint32, at int) []uint32 { return s[at : at+worldSize] }
	switch s := w.streams[w.IntN(len(w.streams))]; w.IntN(19) {
	case 0:
		require.True(w, slices.Equal(w.models[i], a.Read()))
	case 1:
		a.Set(n, k)
		w.models[i][n] = k
	case 2:
		a.Upload(s)
	case 3:
		a.Download(s)
	case 4:
		require.NoError(w, s.Wait())
	case 5:
		if w.IntN(2) == 0 && !slices.Contains(w.viewed, a) {
			a.Free()
		}
		w.arrays[i], w.models[i] = nu.New[uint32](worldSize), make([]uint32, worldSize)
	case 6:
		if devices := nu.Devices(); len(devices) > 0 && w.IntN(4) == 0 {
			d := usedDevice(w)
			device.Mu.Lock()
			defer device.Mu.Unlock()
			require.NoError(w, coherence.EvictAll(d))
		}
	case 7, 8:
		if run(blurArrays, w.options(), n, k, a, b) {
			blurInGo(w.models[i], w.models[j], n, k)
		}
	case 17: // a view
		at := w.IntN(worldSize)
		w.arrays[i], w.models[i] = w.viewed[0].View(at, at+worldSize), slice(w.viewedModel, at)
	case 18: // an array over memory that others have
		at := w.IntN(2 * worldSize)
		for _, v := range w.viewed {
			v.Read()
		}
		w.arrays[i], w.models[i] = nu.Wrap(slice(w.wrapped, at)), slice(w.viewedModel, at)
		w.viewed = append(w.viewed, w.arrays[i])
	case 9:
		if !run(evenArrays, w.options(), n/2, k, a, b) {
			addInGo(2, a.Write(), b.Read(), n/2, k)
		}
		addInGo(2, w.models[i], w.models[j], n/2, k)
	case 10:
		require.Equal(w, totalInGo(w.models[i][:n], k), sum(totalArray, w.options(), n, k, a))
	case 11:
		require.True(w, run(blurMixed, w.options(), n, k, slice(w.memory, p), a))
		blurInGo(slice(w.model, p), w.models[i], n, k)
	case 12:
		if !run(blurSlices, w.options(), n, k, slice(w.memory, p), slice(w.memory, q)) {
			blurInGo(slice(w.memory, p), slice(w.memory, q), n, k)
		}
		blurInGo(slice(w.model, p), slice(w.model, q), n, k)
	case 13, 14:
		if !run(evenSlices, w.options(), n/2, k, slice(w.memory, q), slice(w.memory, p)) {
			addInGo(2, slice(w.memory, q), slice(w.memory, p), n/2, k)
		}
		addInGo(2, slice(w.model, q), slice(w.model, p), n/2, k)
	case 15:
		require.Equal(w, totalInGo(w.model[p:p+n], k), sum(totalSlice, w.options(), n, k, slice(w.memory, p)))
	case 16:
		w.scope.Sync()
		require.True(w, slices.Equal(w.model, w.memory))
		w.memory[p], w.model[p] = k, k
	}
}

func newWorld(t *testing.T, seed uint64) *world {
	w := &world{T: t, Rand: rand.New(rand.NewPCG(seed, 1)), memory: ramp(4*worldSize + 1), model: ramp(4*worldSize + 1)}
	w.streams = []*nu.Stream{nil, nil, nu.NewStream(), nu.NewStream()}
	if devices := nu.Devices(); len(devices) > 1 && seed%2 == 1 {
		w.streams = append(w.streams, devices[1].NewStream())
	}
	w.wrapped, w.viewedModel = ramp(3*worldSize), ramp(3*worldSize)
	w.viewed = append(w.viewed, nu.Wrap(w.wrapped[:2*worldSize]))
	for range 7 {
		w.arrays, w.models = append(w.arrays, nu.Wrap(ramp(worldSize))), append(w.models, ramp(worldSize))
	}
	return w
}

func TestRandomUsesMatchPlainSlices(t *testing.T) {
	inModes(t, everyMode, func(t *testing.T) {
		for seed := range uint64(4) {
			t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
				w := newWorld(t, seed)
				defer w.scope.Sync()
				for range 500 {
					w.step()
				}
				runtime.GC()
				for i, a := range w.arrays {
					require.True(t, slices.Equal(w.models[i], a.Read()))
				}
			})
		}
	})
}
