package engine

import (
	"math"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/nugo-gpu/nugo/runtime/internal/coherence"
	"github.com/nugo-gpu/nugo/runtime/internal/device"
	"github.com/nugo-gpu/nugo/runtime/internal/settings"
)

// Which of the two computes a Late may depend on timing.
func TestTheCalculatorHasTheHostsBits(t *testing.T) {
	used, err := device.Used(&settings.Settings{Device: "cpu"})
	require.NoError(t, err)
	d := used[0]
	var kernels []*device.Kernel
	for range 3 {
		kernels = calculator(d, false)
	}
	require.NotNil(t, kernels)
	device.Mu.Lock()
	defer device.Mu.Unlock()
	q, err := device.Stream{}.Queue(d)
	require.NoError(t, err)

	values := []float64{0, math.Copysign(0, -1), 1, -3, 0.1, 1e-40, 5e-324, 3e38, 1 + 0x1p-24, 1e308, math.Inf(1), math.NaN()}
	for _, single := range []bool{false, true} {
		for _, x := range values {
			b, a := &backlog{device: d, queue: q}, Constant(x, single)
			for _, y := range values {
				for _, op := range []Operator{'+', '-', '*', '/'} {
					b.add(&Late{op: op, a: a, b: Constant(y, single), single: single})
				}
			}
			b.add(&Late{op: Negate, a: a, single: single})
			b.add(&Late{op: Convert, a: a, single: !single})
			b.add(&Late{op: Sqrt, a: Constant(x, false)})
			partial := &records{width: 2}
			require.NoError(t, partial.Open(q, 200, "records", coherence.Alloc))
			for i := range partial.Words() {
				partial.Words()[i] = floatBits(1/float64(i-100)*math.Pow(-3, float64(i%9)), single)
			}
			require.NoError(t, partial.Send(q))
			b.add(&Late{op: addUp, bits: a.bits, single: single, records: partial, word: 1})

			require.NoError(t, b.fetch(kernels))
			for _, l := range b.lates {
				got, want := b.slots.Words()[l.slot], l.calculate()
				if !math.IsNaN(floatOf(got, l.single)) || !math.IsNaN(floatOf(want, l.single)) {
					require.Equal(t, want, got, "%c in slot %d, from %v", l.op, l.slot, x)
				}
			}
		}
	}
}
