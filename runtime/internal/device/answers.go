package device

import (
	"cmp"
	"fmt"
	"math"
	"math/bits"
	"os"
	"runtime"
	"unsafe"

	"github.com/nugo-gpu/nugo/internal/plan"
	"github.com/nugo-gpu/nugo/runtime/internal/cache"
	"github.com/nugo-gpu/nugo/runtime/internal/cl"
	"github.com/nugo-gpu/nugo/runtime/internal/record"
)

// Before a device is used, each version of its driver answers a few questions of the kinds
// that translated kernels rest on. The arguments keep the compiler from folding them.
const questionsSource = `#pragma OPENCL FP_CONTRACT OFF
__kernel void questions(__global ulong *out, ulong x, float f, uint turns) {
	__local uint tile[2];
	uint id = get_local_id(0), last = get_local_size(0) - 1;
	tile[id] = id + 7;
	barrier(CLK_LOCAL_MEM_FENCE);
	atomic_add((__global uint *)(out + 5), 3);
	if (get_global_id(0) != 0) return;
	out[0] = (x * x >> (x & 63)) + mul_hi(x, x) + (ulong)((long)x / (long)turns);
	out[1] = as_uint(f * f - (f + f - 1.0f));
	out[2] = tile[last] - last;
	((__global uchar *)(out + 3))[1] = x;
	uint8 lanes = (uint8)(0, 1, 2, 3, 4, 5, 6, 7) * turns;
	lanes = select(lanes, lanes + 1, lanes > 2 * turns);
	out[4] = lanes.s1 + lanes.s7;
	uint h = 1;
	for (uint n = 0; n < turns; n++) h = h * 31 + (h >> 7);
	out[6] = h;
}`

const (
	questionX     = uint64(0xfedcba9876543215)
	questionF     = float32(1 + 1.0/(1<<12))
	questionTurns = uint32(200_000)
	questionItems = 8
	longLoop      = "a long loop"
)

type answer struct {
	topic string
	value uint64
}

// rightAnswers is what Go makes of questionsSource.
func rightAnswers() []answer {
	x, f, h := questionX, questionF, uint32(1)
	for range questionTurns {
		h = h*31 + h>>7
	}
	high, low := bits.Mul64(x, x)
	return []answer{
		{"64-bit integers", low>>(x&63) + high + uint64(int64(x)/int64(questionTurns))},
		{"a product that must not be fused with a sum", uint64(math.Float32bits(float32(f*f) - (f + f - 1)))},
		{"local memory", 7},
		{"a store of one byte", x & 0xff << 8},
		{"vectors", uint64(8*questionTurns + 1)},
		{"atomic additions", 3 * questionItems},
		{longLoop, uint64(h)},
	}
}

// examine returns an error unless the device gives the right answers. A simulator is not asked: what it counts should be the program's.
func (d *Device) examine() error {
	if d.Kind() == "simulator" {
		return nil
	}
	const right = "right"
	shelf := cache.Shelf{Root: d.settings.Cache, Folder: "devices", Format: "nugo-device-1"}
	key := cache.Key(d.Identity(), questionsSource)
	verdict := string(shelf.Load(key))
	if verdict == "" {
		wrong, err := d.ask(questionsSource)
		if err != nil {
			return err
		}
		verdict = cmp.Or(wrong, right)
		_ = shelf.Store(key, []byte(verdict)) // costs only time
	}
	fault := fmt.Errorf("%s: %s %s gives a wrong result for %s; update the driver", d.Name, d.Platform, d.Driver, verdict)
	switch {
	case verdict == right:
	case verdict == longLoop && d.Kind() == "CPU" && d.Target() == plan.GPU:
		// The user is trying out the GPU schedule, whose loops are mostly short.
		d.CutsLoops = true
		fmt.Fprintf(os.Stderr, "nugo: NU_SCHEDULE=gpu uses %v\n", fault)
	default:
		d.unfit = fault
	}
	return d.unfit
}

// ask runs source, and returns the topic of the first wrong answer, if there is one.
func (d *Device) ask(source string) (wrong string, err error) {
	kernels, err := d.build(&Source{Text: source, Kernels: []string{"questions"}, Passing: true})
	if err != nil {
		return "", err
	}
	defer Release(kernels)
	k, want := kernels[0], rightAnswers()
	got := make([]uint64, len(want))
	if err := cmp.Or(k.SetValue(1, bytesOf([]uint64{questionX})), k.SetValue(2, bytesOf([]float32{questionF})), k.SetValue(3, bytesOf([]uint32{questionTurns}))); err != nil {
		return "", err
	}
	if err := d.runAside(k, &cl.Range{Dims: 1, Global: [3]int64{questionItems}, Local: [3]int64{min(2, k.MaxGroup)}}, bytesOf(got), 0, 1); err != nil {
		return "", d.wrap(err)
	}
	if record.On() {
		record.Emit(&record.Event{Kind: record.Driver, Device: d.Index, Why: "a new device answered the known questions"})
	}
	for i, a := range want {
		if got[i] != a.value {
			return a.topic, nil
		}
	}
	return "", nil
}

func bytesOf[T any](s []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(&s[0])), len(s)*int(unsafe.Sizeof(s[0])))
}

// runAside runs k on data, which is n of its arguments from first on, apart from the program's work and its trace.
func (d *Device) runAside(k *Kernel, r *cl.Range, data []byte, first, n int) error {
	defer cl.SaveSignals().Restore()
	m, err := d.api.NewFilledBuffer(d.context, data)
	if err != nil {
		return err
	}
	defer d.api.ReleaseMem(m)
	await := func(e cl.Event, err error) error {
		if err != nil {
			return err
		}
		defer d.api.ReleaseEvent(e)
		if err = d.api.Wait(e); err != nil {
			_ = d.api.Finish(d.utility) // the device must be done with data
		}
		return err
	}
	for i := first; err == nil && i < first+n; i++ {
		err = d.api.SetMem(k.handle, i, m)
	}
	if err == nil {
		err = await(d.api.Launch(d.utility, k.handle, r, nil))
	}
	if err == nil {
		err = await(d.api.Read(d.utility, m, 0, data, nil))
	}
	runtime.KeepAlive(data)
	return err
}
