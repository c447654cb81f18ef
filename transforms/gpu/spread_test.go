package gpu_test

import (
	"testing"

	"github.com/nugo-gpu/nugo/internal/check/passtest"
)

func TestSpread(t *testing.T) {
	scale.Changes(t, "gpu i(group=8)", "spread", change{Before: []string{`for i in`}, After: []string{`globalid0`, `globalsize0`}})
	scale.Changes(t, "gpu i(group=4 block=2) narrow jam", "spread", change{Before: []string{`for i in`}, After: []string{`origin := int64\(min\(`, `lane \+ 4`}})
	scale.Refuses(t, map[string]string{
		"gpu i()":                       "each loop needs a group",
		"gpu i(group=4 block=2)":        "need jam",
		"gpu i(group=4) jam":            "jam needs narrow",
		"gpu checked i(group=4) narrow": "narrow needs tests at launch",
	})
}

func TestBlocksWithChecksRunInTurn(t *testing.T) {
	passtest.Loop(`
		y, x, c := slice[int32](t, "y", n), slice[int32](t, "x", m+1), indices[int32](t, n, m+1, t.Risky())
		//nu:work
		for i := range n {
			y[i] = x[c[i]]
		}`).Changes(t, "gpu i(group=2 block=2) narrow jam", "spread", change{Before: []string{`check `}, After: []string{`(?s)fault .*y\[.*fault .*y\[`}})
}

func TestReductions(t *testing.T) {
	const total passtest.Loop = `
		x, s := slice[int32](t, "x", n), int32(0)
		t.Show("s", &s)
		//nu:work
		for i := range n {
			s += x[i]
		}`
	for _, schedule := range []string{"gpu i(group=12)", "gpu i(group=16 block=2) narrow jam"} {
		total.Changes(t, schedule, "reductions", change{Before: []string{`reduce s`}, After: []string{`(?s)sShares\[.*barrier local.*records\[`}})
	}
}

func TestPrivate(t *testing.T) {
	const histogram passtest.Loop = `
		h, c := slice[int](t, "h", m+1), indices[int32](t, n, m+1, false)
		//nu:work
		for i := range n {
			h[c[i]] += i - 9
		}`
	histogram.Changes(t, "gpu i(group=4) private narrow", "private", change{After: []string{`(?s)hPrivate\[.*barrier local.*hPrivate\[.* \+= .*barrier local.*h\[.* \+= `}})
	histogram.Changes(t, "gpu i(group=4) narrow", "updates", change{Before: []string{`h\[.* \+= `}, After: []string{`(?s)old := atomic h\[.*if \(high != 0\)`}})
}
