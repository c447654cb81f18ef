package cpu_test

import "testing"

func TestPanels(t *testing.T) {
	product.Changes(t, "cpu i(block=3) j(block=4 lanes=4) pack=b shift", "panels", change{
		Before: []string{`(?s)step main.* := b\[`},
		After:  []string{`(?s)step pack.* := b\[.*bPacked\[.*step main.* := a\[.* := bPacked\[`},
	})
	product.Refuses(t, map[string]string{
		"cpu i() j() pack=a":           "pack needs shift",
		"cpu i() j() pack=c shift":     "c cannot be packed",
		"cpu i() j() shift cache=1024": "cache needs pack",
	})
}
