package cpu_test

import (
	"testing"

	"github.com/nugo-gpu/nugo/internal/check/passtest"
)

func TestInnerLanes(t *testing.T) {
	rowSums.Changes(t, "cpu i() j(block=8 lanes=4 tail=4)", "inner", change{After: []string{`var s = splat\(0\)`, `for block in`, `lane`}})
	rowSums.Refuses(t, map[string]string{
		"cpu i() j(block=8 lanes=8 tail=4)":         "tail must equal lanes",
		"cpu i() j(block=8 lanes=4 halves)":         "no edges or sums",
		"cpu i(block=2 lanes=2) j(block=4 lanes=4)": "no loop within it can",
		"cpu i() j(block=4 lanes=4 tile=8)":         "is not parallel",
	})
	passtest.Loop(`
		a := slice[int32](t, "a", n*m)
		//nu:work
		for i := range n {
			for j := 2; j < m; j++ {
				a[i*m+j] += a[i*m+j-2]
			}
		}`).Refuses(t, map[string]string{"cpu i() j(block=4 lanes=4)": "the loop j must run in order"})
}

func TestCheckEnds(t *testing.T) {
	passtest.Loop(`
		y, a, ends := slice[int32](t, "y", n), slice[int32](t, "a", m+1), indices[int32](t, n, m+1, t.Risky())
		//nu:work
		for i := range n {
			var s int32
			for j := range int(ends[i]) {
				s += a[j]
			}
			y[i] = s
		}`).Changes(t, "cpu i() checkends", "inner", change{After: []string{`(?s)if [^\n]*\{\s+for j.*\} else \{\s+for j.*check`}})
}
