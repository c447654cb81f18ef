package launch_test

import (
	"encoding/binary"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nugo-gpu/nugo/internal/plan"
	"github.com/nugo-gpu/nugo/runtime/internal/record"
	"github.com/nugo-gpu/nugo/runtime/launch"
	"github.com/nugo-gpu/nugo/runtime/nu"
)

func TestResultsAreGos(t *testing.T) {
	inModes(t, everyMode, func(t *testing.T) {
		for _, n := range []int{0, 1, 3, 4, 5, 1000, 70001} {
			for _, split := range []int{0, 3, 9} {
				o := launch.Options{Split: split}
				src, got := ramp(2*n + 5)[1:], ramp(2*n+2)
				want := slices.Clone(got)
				require.True(t, run(blurSlices, o, n, 7, got, src))
				require.True(t, run(evenSlices, o, n, 9, got, src))
				blurInGo(want, src, n, 7)
				addInGo(2, want, src, n, 9)
				require.True(t, slices.Equal(want, got), "n=%d split=%d", n, split)
				require.Equal(t, totalInGo(want, 3), sum(totalSlice, o, len(got), 3, got))
			}
		}
	})
}

func TestFirstFaultIsRaised(t *testing.T) {
	inModes(t, everyMode, func(t *testing.T) {
		for _, split := range []int{0, 5} {
			dst := make([]uint32, 50000)
			dst[49000], dst[30000], dst[30001] = 11, 1<<31, 13
			v := recovered(func() { run(lookUpSlices, launch.Options{Split: split}, len(dst), 0, dst, ramp(10)) })
			require.Implements(t, (*runtime.Error)(nil), v)
			require.EqualError(t, v.(error), "runtime error: index out of range [2147483648] with length 10")
		}
		dst := []uint32{2, 1}
		require.True(t, run(lookUpSlices, plain, 2, 0, dst, []uint32{5, 6, 7}))
		require.Equal(t, []uint32{7, 6}, dst, "a fault must not outlive its launch")
	})
}

func TestSpeculativeFaultRunsTheOriginal(t *testing.T) {
	l := lookUp("dst", "table").with(func(p *plan.Plan) { p.Checks[0].Retry = true }).loop()
	inModes(t, []string{separate, host}, func(t *testing.T) {
		require.False(t, run(l, plain, 1, 0, []uint32{9}, ramp(3)))
	})
}

func TestOverlap(t *testing.T) {
	inModes(t, everyMode, func(t *testing.T) {
		x, want := ramp(100), ramp(100)
		require.True(t, run(addSlices, plain, 100, 1, x, x), "the same slice twice is harmless")
		addInGo(1, want, want, 100, 1)
		require.True(t, run(evenSlices, plain, 49, 1, x, x[1:]), "so are interleaved elements")
		addInGo(2, want, want[1:], 49, 1)
		require.False(t, run(addSlices, plain, 99, 1, x[1:], x))
		require.False(t, run(addSlices, launch.Options{Split: 99}, 99, 1, x[1:], x), "pieces of one iteration do not hide a dependence")

		n := 100
		done, _ := addSlices.Run(plain, launch.Copy(&n), launch.Share(&x[5]), launch.Copy(&x), launch.Copy(new(ramp(100))))
		require.False(t, done, "k is an element that the loop writes")
		done, _ = totalSlice.Run(plain, launch.Copy(&n), launch.Copy(new(uint32(1))), launch.Copy(&x), launch.Share(&x[5]))
		require.False(t, done, "the sum is an element that the loop reads")
		done, _ = totalSlice.Run(plain, launch.Copy(&n), launch.Share(&x[5]), launch.Copy(new(ramp(100))), launch.Share(&x[5]))
		require.False(t, done, "k is the sum")
		require.Equal(t, want, x)
	})
}

func TestArrayAndItsHostCopyInOneLoop(t *testing.T) {
	l := add(1, "dst", "*src").loop()
	inModes(t, []string{shared, separate}, func(t *testing.T) {
		a, want := nu.Wrap(ramp(64)), ramp(64)
		require.True(t, run(l, plain, 64, 1, a.Write(), a))
		addInGo(1, want, want, 64, 1)
		require.Equal(t, totalInGo(want, 1), sum(totalArray, plain, 64, 1, a))
	})
}

var globalTable = struct {
	pad    byte
	values *[3][4]uint32
}{values: &[3][4]uint32{1: {10, 20, 30, 40}}}

func TestPathsAndKindsOfOperand(t *testing.T) {
	type image struct {
		name string
		pix  []uint32
	}
	from := func(src plan.Operand, edit func(v *plan.Variant)) *launch.Loop {
		s := add(1, "dst", "src")
		src.Name, s.operands[0].Path.Steps = "src", []string{"*", "pix"}
		s.operands[1] = src
		s.edit = func(p *plan.Plan) {
			for i := range p.Variants {
				edit(&p.Variants[i])
			}
		}
		return launch.New([]launch.Code{s.code()}, &globalTable)
	}
	asIs := func(*plan.Variant) {}
	data, _ := binary.Append(nil, binary.LittleEndian, []uint32{10, 20, 30, 40})
	loops := map[string]*launch.Loop{
		"global":   from(plan.Operand{Kind: plan.InPlace, Elem: 16, Path: plan.Path{Root: 4, Steps: []string{"values", "*", "1"}}}, asIs),
		"stack":    from(plan.Operand{Kind: plan.InPlace, Elem: 16, Path: plan.Path{Root: 3}}, asIs),
		"constant": from(plan.Operand{Kind: plan.Constant, Data: data}, asIs),
		"indirect": from(plan.Operand{Kind: plan.Constant, Data: data}, func(v *plan.Variant) {
			v.Indirect = true
			v.Source = strings.Replace(v.Source, "(Words words, __global char *buffer_dst, __global char *buffer_src) {",
				"(__global Words *p, __global char *buffer_dst, __global char *buffer_src) { Words words = *p;", 1)
		}),
	}
	inModes(t, []string{shared, separate, host}, func(t *testing.T) {
		for name, l := range loops {
			img := &image{name, []uint32{1, 2, 3, 4}}
			require.True(t, run(l, plain, 4, 100, img, [4]uint32{10, 20, 30, 40}), name)
			require.Equal(t, []uint32{111, 122, 133, 144}, img.pix, name)
		}
	})
	use(t, separate)
	list := traced(t, func() { run(loops["constant"], plain, 4, 0, &image{pix: ramp(4)}, [4]uint32{}) })
	require.Len(t, list.of(record.Upload), 1, "a constant is uploaded once")
}

// rows is: for j := range table[i] { table[i][j] += k }.
var rows = sketch{
	name: "rows",
	operands: []plan.Operand{
		{Name: "table", Kind: plan.Slice, Path: plan.Path{Root: 2}, Elem: 24, Table: true},
		{Name: "row", Kind: plan.Rows, Elem: 4},
	},
	uses: func(b *builder) []plan.Use {
		return []plan.Use{b.strided(6, 0, 5, true, false), {Read: b.everything(), Write: b.everything(), Fields: []plan.Field{{Count: 1, Type: "uint32"}}}}
	},
	c: "__global long *e = (__global long *)table + 3*i; for (long j = 0; j < e[1]; j++) row[e[0]/4 + j] += k;",
	body: func(w *item) {
		e := (*[3]int64)(unsafe.Pointer(w.at(0, 6*w.i)))
		for j := range e[1] {
			*w.at(1, e[0]/4+j) += w.k
		}
	},
}.loop()

func TestTables(t *testing.T) {
	inModes(t, everyMode, func(t *testing.T) {
		all := []uint32{1, 2, 3, 4, 5, 6}
		table := [][]uint32{all[4:], nil, {7, 8, 9}, all[:1], {}, all[1:3]}
		require.True(t, run(rows, plain, len(table), 10, table, 0))
		require.Equal(t, []uint32{11, 12, 13, 4, 15, 16}, all)
		require.Equal(t, []uint32{17, 18, 19}, table[2])
		require.False(t, run(rows, plain, 2, 10, [][]uint32{all[:3], all[2:]}, 0), "the rows overlap")
	})
}

func TestVariantsAreTriedInOrder(t *testing.T) {
	wrong := func(v plan.Variant, name string) plan.Variant {
		v.Name, v.Source = name, strings.Replace(v.Source, "+ k;", "+ 999;", 1)
		return v
	}
	l := add(1, "dst", "src").with(func(p *plan.Plan) {
		b := builder{slices.Clone(p.Variants[0].Program)}
		no, huge := b.number(0), b.number(1<<40)
		p.Variants[0].Program = b.Program
		unmet, needy, fixed, greedy, trial := wrong(p.Variants[0], "unmet"), wrong(p.Variants[0], "needy"),
			wrong(p.Variants[0], "fixed"), wrong(p.Variants[0], "greedy"), wrong(p.Variants[0], "trial")
		unmet.Require = []plan.Requirement{{Node: no}}
		needy.Needs.Local = 1 << 40
		fixed.Steps = []plan.Step{{Kernel: "loop", Global: []plan.Node{huge}, Local: []plan.Node{huge}, Fixed: true}}
		greedy.Scratch = []plan.Node{huge}
		trial.Trial = true
		p.Variants[0].Steps = []plan.Step{{Kernel: "loop", Global: p.Variants[1].Steps[0].Global, Local: []plan.Node{huge}}}
		p.Variants = append([]plan.Variant{unmet, needy, fixed, greedy, trial}, p.Variants...)
	}).loop()
	for mode, want := range map[string]string{separate: "cpu", separate + " NU_SCHEDULE=gpu": "gpu"} {
		use(t, mode)
		dst := []uint32{1}
		list := traced(t, func() { require.True(t, run(l, plain, 1, 1, dst, []uint32{1})) })
		require.Equal(t, []uint32{3}, dst)
		require.Equal(t, want, list.of(record.Launch)[0].Why)
	}
}

func TestDeviceThatCannotRunALoop(t *testing.T) {
	broken := add(1, "dst", "src").with(func(p *plan.Plan) { p.Variants[0].Source, p.Variants[1].Source = "not C", "not C" })
	needy := add(1, "dst", "src").with(func(p *plan.Plan) { p.Variants[0].Needs.Local, p.Variants[1].Needs.Local = 1<<40, 1<<40 })
	for text, s := range map[string]sketch{"does not compile": broken, "local memory": needy} {
		const n = 1 << 20
		use(t, separate)
		requireFailure(t, func() { run(s.loop(), plain, 1, 1, ramp(1), ramp(1)) }, "add.go:7", text)

		use(t, "NU_ZEROCOPY=0")
		var scope launch.Scope
		l, o, src, got, want := s.loop(), launch.Options{Scope: &scope}, ramp(n), ramp(n), ramp(n)
		said := stderrOf(t, func() {
			for _, l := range []*launch.Loop{addSlices, l, l} {
				require.True(t, run(l, o, n, 1, got, src))
				addInGo(1, want, src, n, 1)
			}
		})
		scope.Sync()
		require.True(t, slices.Equal(want, got), "goroutines must see what the device wrote")
		require.Equal(t, 1, strings.Count(said, "add.go:7 runs on goroutines"), said)
	}
}

func TestGenericInstances(t *testing.T) {
	use(t, host)
	var codes []launch.Code
	for i, kind := range []string{"float32", "int8"} {
		s := add(1, "dst", "src").with(func(p *plan.Plan) { p.Version, p.When = 1, []plan.TypeArg{{Root: 4, Kind: kind}} })
		s.body = func(w *item) { *w.at(0, w.i) = uint32(10 + i) }
		codes = append(codes, s.code())
	}
	l, n, k, dst := launch.New(codes), 1, uint32(0), ramp(1)
	with := func(t launch.Arg) uint32 {
		l.Run(plain, launch.Copy(&n), launch.Copy(&k), launch.Copy(&dst), launch.Copy(&dst), t)
		return dst[0]
	}
	type level int8
	require.EqualValues(t, 10, with(launch.Copy((*float32)(nil))))
	require.EqualValues(t, 11, with(launch.Copy((*level)(nil))))
	requireFailure(t, func() { with(launch.Copy((*int)(nil))) }, "type arguments")
}

func TestStaleCodeIsAnError(t *testing.T) {
	use(t, host)
	s := add(1, "dst", "src")
	requireFailure(t, func() { run(s.loop(), plain, 1, 1, []uint64{1}, ramp(1)) }, "out of date", "dst", "nugo generate")
	requireFailure(t, func() { run(s.loop(), plain, 1, 1, 7, ramp(1)) }, "out of date", "not a slice")
	newer := s.with(func(p *plan.Plan) { p.Version++ }).loop()
	requireFailure(t, func() { run(newer, plain, 1, 1, ramp(1), ramp(1)) }, fmt.Sprint("version ", plan.Version+1), "update")
}

func TestBadSettingsAreErrors(t *testing.T) {
	for vars, text := range map[string]string{"NU_MEMORY=lots": "256MiB", "NU_DEVICE=abacus": "opencl, gpu, cpu, host, serial", "NU_DEVICE=0,7": "the devices are 0: "} {
		use(t, vars)
		requireFailure(t, func() { run(addSlices, plain, 1, 1, ramp(1), ramp(1)) }, vars, text)
	}
}

// Each goroutine owns every sixteenth element, so all their ranges interleave.
func TestSixteenGoroutinesLaunchAtOnce(t *testing.T) {
	const n, rounds = 300, 12
	l := add(16, "dst", "src").loop()
	inModes(t, everyMode, func(t *testing.T) {
		all, src, common := make([]uint32, 16*n), ramp(16*n), nu.Wrap(ramp(n))
		var wg sync.WaitGroup
		for g := range 16 {
			wg.Go(func() {
				var scope launch.Scope
				defer scope.Sync()
				o := launch.Options{Split: g % 3}
				if g%2 == 0 {
					o.Scope = &scope
				}
				if g%4 < 2 {
					o.On = nu.NewStream()
				}
				for range rounds {
					assert.True(t, run(l, o, n, uint32(g), all[g:], src))
					assert.Equal(t, totalInGo(common.Read(), 3), sum(totalArray, o, n, 3, common))
				}
			})
		}
		wg.Wait()
		for i, v := range all {
			require.Equal(t, rounds*(src[i-i%16]+uint32(i%16)), v, "element %d", i)
		}
	})
}
