package cpu_test

import (
	"testing"

	"github.com/nugo-gpu/nugo/internal/check/passtest"
)

func TestReductions(t *testing.T) {
	passtest.Loop(`
		x, sum := slice[int32](t, "x", n), int32(0)
		//nu:work
		for i := range n {
			sum += x[i]
		}
		t.Show("sum", &sum)`).Changes(t, "cpu i(block=4 lanes=4) items=2", "reductions",
		change{Before: []string{`reduce sum`}, After: []string{`var sum = 0`, `var sum = splat\(0\)`, `records\[`}})
}

func TestUpdates(t *testing.T) {
	histogram.Changes(t, "cpu i()", "updates", change{Before: []string{`\+= 1`}, After: []string{`atomic bins\[`}})
	histogram.Changes(t, "cpu i() private", "updates", change{Before: []string{`\+= 1`}, After: []string{`old := binsPrivate\[`}})
}

func TestNarrow(t *testing.T) {
	passtest.Loop(`
		y, x := slice[uint8](t, "y", n), slice[uint8](t, "x", n)
		//nu:work
		for i := range n {
			y[i] = uint8((int(x[i]) + int(y[i])) / 2)
		}`).Changes(t, "cpu i(block=8 lanes=8)", "narrow", change{Before: []string{`int64x8`}, After: []string{`int16x8`}})
}

func TestInterleave(t *testing.T) {
	passtest.Loop(`
		z, x := slice[int32](t, "z", 2*n), slice[int32](t, "x", n)
		//nu:work
		for i := range n {
			z[2*i], z[2*i+1] = x[i], -x[i]
		}`).Changes(t, "cpu i(block=4 lanes=4)", "interleave", change{Before: []string{`z\[ramp`}, After: []string{`z\[.*\] = x\w*, `}})
}
