package cpu_test

import "testing"

func TestShift(t *testing.T) {
	scale.Changes(t, "cpu i(block=3) shift", "spread", change{
		Before: []string{`for i in`}, // there is no remainder
		After:  []string{`for panel in`, `(?s)min\(first.*\} else \{\s+if \(first\w* <= `},
	})
	gather.Refuses(t, map[string]string{"cpu i(block=3) shift": "an iteration without checks"})
}
