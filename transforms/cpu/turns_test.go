package cpu_test

import (
	"fmt"
	"testing"

	"github.com/nugo-gpu/nugo/internal/check/passtest"
)

func TestRowsOfABandShareTurns(t *testing.T) {
	for _, bounds := range []string{"l := 0; l <= i", "l := i; l < n", "l := max(i-k, 0); l < min(i+2, n)", "l := i; l < n-i"} {
		passtest.Loop(fmt.Sprintf(`
			y, x, a := slice[int32](t, "y", n), slice[int32](t, "x", n), slice[int32](t, "a", n*n)
			//nu:work
			for i := range n {
				var s int32
				for %s; l++ {
					s = 3*s + a[i*n+l]*x[l]
				}
				y[i] = s
			}`, bounds)).Changes(t, "cpu i(block=3) shift", "spread",
			change{After: []string{`for l in \w+\.\.shared \{[^}]* := a\[[^}]* := a\[[^}]* := a\[`}})
	}
}

func TestBlocksOutsideATriangleAreSkipped(t *testing.T) {
	passtest.Loop(`
		c, a := slice[int32](t, "c", n*n), slice[int32](t, "a", n*k)
		//nu:work
		for i := range n {
			for j := range i {
				var s int32
				for l := range k {
					s += a[i*k+l] * a[j*k+l]
				}
				c[i*n+j], c[j*n+i] = s, -s
			}
		}`).Changes(t, "cpu i(block=3) j(block=4 lanes=4) pack=a shift flat", "spread",
		change{After: []string{`(?s)if \(j < \(i \+ 2\)\) \{.*for l in .*aPacked`}})
}
