package cpu_test

import "testing"

func TestSpread(t *testing.T) {
	scale.Changes(t, "cpu i(block=4 lanes=4) items=2", "spread", change{
		Before: []string{`for i in first\.\.`},
		After:  []string{`from := `, `(?s)for block in .*splat\(3\).*for i in rest\.\.`},
	})
	gather.Changes(t, "host hoisted i(tile=5)", "spread", change{Before: []string{`check `}, After: []string{`(?s)faulted: \{.*fault i.*exit faulted`}})
}

func TestEnds(t *testing.T) {
	stencil.Changes(t, "cpu i(block=2) j(block=8 lanes=4 tail=2 overlap align=2)", "spread", change{After: []string{`aligned := `, `fits := `}})
	scale.Changes(t, "cpu i(block=4 lanes=2 halves)", "spread", change{After: []string{`>> 1`}})
}

func TestIllegalSpreadsAreRefused(t *testing.T) {
	stencil.Refuses(t, map[string]string{
		"cpu i()":                            "it must start with the loops that run in parallel, in any order: i, j",
		"cpu i() x()":                        "there is no loop x, only i, j",
		"cpu i() i()":                        "it names the loop i twice",
		"cpu i(block=4 lanes=4) j()":         "only the last can run in lanes",
		"cpu i() j(block=6 lanes=4)":         "block a multiple of that",
		"cpu i() j(block=32 lanes=32)":       "lanes must be 2, 4, 8 or 16",
		"cpu i() j(block=4 lanes=4 tail=8)":  "tail must be a power of two",
		"cpu i() j(block=4 lanes=4 overlap)": "overlap needs a tail",
		"cpu j() i(block=4 lanes=4 align=4)": "a store to neighbouring elements",
		"cpu i() j(block=12 lanes=4 halves)": "halves needs a block of two vectors",
		"cpu i(block=5000) j()":              "a block has at most 4096",
		"cpu i(block=4096) j(block=4096)":    "its blocks would have over",
	})
	scale.Refuses(t, map[string]string{"cpu i(block=4 lanes=4 tail=4 overlap)": "only store what they do not read"})
	gather.Refuses(t, map[string]string{"cpu i(block=8 lanes=4)": "a check remains in it"})
}
