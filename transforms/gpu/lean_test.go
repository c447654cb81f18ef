package gpu_test

import (
	"testing"

	"github.com/nugo-gpu/nugo/internal/check/passtest"
)

func TestNarrow(t *testing.T) {
	passtest.Loop(`
		y, x := slice[int](t, "y", n), slice[int](t, "x", n)
		//nu:work
		for i := range n {
			for j := range k {
				y[i] += x[min(i+j, n-1)] + i*n*m*2654435761%(k+1)
			}
		}`).Changes(t, "gpu i(group=4) narrow", "narrow", change{After: []string{`for j in 0\.\.int64\(int32\(k\)\)`, `min\(int32\(`}})
}

func TestLean(t *testing.T) {
	product.Changes(t, "gpu i(group=2) j(group=2 block=2) narrow jam", "lean", change{
		Before: []string{`for l in`},
		After:  []string{`(?s):= b\[\(int64\(at\) \* 4\)\].*:= b\[\(\(int64\(at\) \* 4\) \+ 8\)\]`},
	})
}

func TestJoin(t *testing.T) {
	product.Changes(t, "gpu i(group=1 block=2) j(group=2 block=4) pack=a,b narrow jam depth=2", "join", change{
		After: []string{`:= aTile\[.* aligned`, `:= bTile\[.* aligned`, `lane3\(b\)`},
	})
}
