package opencl

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nugo-gpu/nugo/internal/plan"
	"github.com/nugo-gpu/nugo/runtime/nu"
)

// Most drivers have 64-bit atomics, so the other way to record a fault is built on purpose.
func TestLowestFaultWins(t *testing.T) {
	for name, c := range map[string]struct {
		prefix string
		first  int64
	}{
		"64-bit atomics": {"#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable\n", 1<<40 + 3},
		"32-bit atomics": {"#undef cl_khr_int64_base_atomics\n", plan.NarrowIterations - 5003},
	} {
		t.Run(name, func(t *testing.T) {
			p := &printer{defined: map[string]bool{}}
			p.helper("nu_fault", faultHelper)
			kernel, err := nu.Compile(c.prefix+p.helpers.String()+`kernel void every(global ulong *faults, long first) {
				ulong i = first + (get_global_id(0) + 2500) * 7919 % 5003;
				nu_fault(faults, i, i % 65521, -i, i * 3);
			}`, "every")
			require.NoError(t, err)
			buffer := nu.New[uint64](plan.FaultWords)
			for i := range buffer.Len() {
				buffer.Set(i, ^uint64(0))
			}
			require.NoError(t, kernel.Launch(nu.Grid(5003), nu.InOut(buffer), c.first))

			fault, ok := plan.DecodeFault((*[plan.FaultWords]uint64)(buffer.Read()))
			assert.True(t, ok)
			assert.Equal(t, plan.Fault{Iteration: c.first, Check: int(c.first % 65521), X: -c.first, Y: c.first * 3}, fault)
		})
	}
}
