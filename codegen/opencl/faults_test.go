package opencl

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nugo-gpu/nugo/internal/plan"
	"github.com/nugo-gpu/nugo/runtime/nu"
)

// The drivers at hand all have 64-bit atomics, so the other way to record a fault is built on purpose.
func TestLowestFaultWins(t *testing.T) {
	for name, prefix := range map[string]string{
		"64-bit atomics": "#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable\n",
		"a lock":         "#undef cl_khr_int64_base_atomics\n",
	} {
		t.Run(name, func(t *testing.T) {
			p := &printer{defined: map[string]bool{}}
			p.helper("nu_fault", faultHelper)
			kernel, err := nu.Compile(prefix+p.helpers.String()+`kernel void every(global ulong *faults) {
				ulong i = (1UL << 40) + get_global_id(0) * 7919 % 5003 + 3;
				nu_fault(faults, i, i % 11, -i, i * 3);
			}`, "every")
			require.NoError(t, err)
			buffer := nu.New[uint64](plan.FaultWords)
			for i := range buffer.Len() {
				buffer.Set(i, ^uint64(0))
			}
			require.NoError(t, kernel.Launch(nu.Grid(5003), nu.InOut(buffer)))

			const first = 1<<40 + 3
			fault, ok := plan.DecodeFault((*[plan.FaultWords]uint64)(buffer.Read()))
			assert.True(t, ok)
			assert.Equal(t, plan.Fault{Iteration: first, Check: first % 11, X: -first, Y: first * 3}, fault)
		})
	}
}
