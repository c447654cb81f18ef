package cpu_test

import "testing"

func TestShift(t *testing.T) {
	scale.Changes(t, "cpu i(block=3) shift", "spread", change{
		Before: []string{`for i in`}, // there is no remainder
		After:  []string{`for panel in`, `(?s)min\(first.*\} else \{\s+if \(first\w* <= `},
	})
	gather.Refuses(t, map[string]string{"cpu i(block=3) shift": "an iteration without checks"})
}

// A row's operand is used up before the next is loaded, so that all rows share one register.
func TestRowsKeepTheirLoads(t *testing.T) {
	product.Changes(t, "cpu i(block=2) j(block=8 lanes=4) shift", "spread", change{
		After: []string{`(?s)( := a\[[^\n]*\n(?:[^\n]*\*[^\n]*\n){2}.*){2}`},
	})
}
