package draft_test

import (
	"fmt"
	"testing"

	"github.com/nugo-gpu/nugo/internal/check/passtest"
)

func TestNumber(t *testing.T) {
	passtest.Loop(`
		x, best, at := slice[int32](t, "x", n), int32(0), -1
		//nu:work
		for i := range n {
			if x[i] > best {
				best, at = x[i], 7
			}
		}
		t.Show("at", &at)`).Changes(t, "cpu i()", "number", passtest.Change{Before: []string{`reduce best \w+, 7\n`}, After: []string{`reduce best \w+, 7, i\n`}})
}

func TestApproximate(t *testing.T) {
	passtest.Loop(`
		y, x := slice[float32](t, "y", n), slice[uint8](t, "x", n)
		//nu:work fastmath
		for i := range n {
			y[i] = 8 / float32(math.Sqrt(float64(float32(4*int(x[i]&1)+12*int(x[i]&1)))))
		}`).Changes(t, "cpu i()", "approximate", passtest.Change{Before: []string{`\bSqrt\(`}, After: []string{`InverseSqrt\(`}})
}

const rows = `
	y, a := slice[int32](t, "y", n*m), slice[int32](t, "a", k)
	//nu:work
	for i := range n {
		y[i*m] = 0
		//nu:%s 2
		for j := range m - 1 {
			for l := range k {
				y[i*m+j+1] ^= a[l] + int32(j)
			}
		}
	}`

// Two iterations of j share one loop over l.
func TestDmine(t *testing.T) {
	passtest.Loop(fmt.Sprintf(rows, "dmine")).Changes(t, "gpu i(group=4)", "inner",
		passtest.Change{After: []string{`(?s)for block in [^}]*for l in [^}]*\^[^}]*\^`}})
}

// Each has its own.
func TestUnroll(t *testing.T) {
	passtest.Loop(fmt.Sprintf(rows, "unroll")).Changes(t, "cpu i()", "unroll",
		passtest.Change{After: []string{`(?s)for block in .*for l in .*for l in .*rest := `}})
}

func TestFinish(t *testing.T) {
	passtest.Loop(`
		y := slice[float32](t, "y", n)
		//nu:work
		for i := range n {
			y[i] = min(y[i], 2)
		}`).Changes(t, "cpu i()", "finish", passtest.Change{Before: []string{`min\(y`}, After: []string{`select\(\(2 < y`}})
}
