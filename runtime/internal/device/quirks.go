package device

import (
	"math"
	"math/rand/v2"
	"os"
	"slices"

	"github.com/nugo-gpu/nugo/runtime/internal/cl"
)

// What drivers do, where OpenCL leaves it open or they do not say.

var (
	inPlace = map[cl.Device]bool{}
	// abandoned is memory that a failed device may still write.
	abandoned [][]byte
)

// worksInPlace reports whether a buffer over the host's memory is that memory.
// OpenCL lets a driver keep a copy instead, even on a CPU.
func (d *Device) worksInPlace() bool {
	if probed, ok := inPlace[d.id]; ok {
		return probed
	}
	size := int64(os.Getpagesize())
	page := Aligned(size, size)
	m, err := d.api.NewHostBuffer(d.context, address(page), size, true)
	if err != nil {
		return false
	}
	defer d.api.ReleaseMem(m)
	e, err := d.api.Fill(d.utility, m, 0, size, 1, nil)
	if err != nil {
		return false
	}
	defer d.api.ReleaseEvent(e)
	if d.api.Finish(d.utility) != nil {
		abandoned = append(abandoned, page)
		return false
	}
	inPlace[d.id] = !slices.Contains(page, 0)
	return inPlace[d.id]
}

// DividesExactly reports whether an open device rounds float32 division and
// square root correctly. Intel's CPU runtime uses the processor's exact
// instructions without saying so, so a CPU that does not say is tried.
func (d *Device) DividesExactly() bool {
	d.division.once.Do(func() { d.division.exact = d.ExactDivide || d.Kind() == "CPU" && d.tryDivision() })
	return d.division.exact
}

const divisionSource = `__kernel void divide(__global float *f) {
	f += 64 * get_global_id(0);
	float a = f[15], b = f[31];
	vstore16(vload16(0, f) / vload16(1, f), 2, f);
	vstore16(sqrt(vload16(0, f)), 3, f);
	f[47] = a / b;
	f[63] = sqrt(a);
}`

// tryDivision compares some thousands of results with Go's. An approximation gets one in ten wrong.
func (d *Device) tryDivision() bool {
	const items = 1024
	f, rng := make([]float32, 64*items), rand.New(rand.NewPCG(1, 1))
	for i := range f {
		f[i] = math.Float32frombits(1 + rng.Uint32N(0x7f000000))
	}
	kernels, err := d.Build(&Source{Name: "a test of division", Text: divisionSource, Kernels: []string{"divide"}})
	if err != nil {
		return false
	}
	defer Release(kernels)
	ran := d.runAside(kernels[0], &cl.Range{Dims: 1, Global: [3]int64{items}}, bytesOf(f), 0, 1) == nil
	for ; ran && len(f) > 0; f = f[64:] {
		for i, a := range f[:16] {
			ran = ran && f[32+i] == a/f[16+i] && f[48+i] == float32(math.Sqrt(float64(a)))
		}
	}
	return ran
}
