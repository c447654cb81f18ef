package cpu_test

import "testing"

func TestShareOffsets(t *testing.T) {
	scale.Changes(t, "cpu i(block=8 lanes=4)", "offsets", change{After: []string{`y\[at\]`, `y\[\(at \+ 16\)\]`}})
}
