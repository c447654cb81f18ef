package schedule

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nugo-gpu/nugo/internal/plan"
)

func TestTextReadsBack(t *testing.T) {
	for text, want := range map[string]Schedule{
		"cpu i(block=6 least=24) j(block=16 lanes=8 tail=4 overlap) pack=a,m.data shift items=64": {Target: plan.CPU,
			Loops: []Loop{{Name: "i", Block: 6, Least: 24}, {Name: "j", Block: 16, Lanes: 8, Tail: 4, Overlap: true}},
			Pack:  []string{"a", "m.data"}, Shift: true, Items: 64},
		"gpu checked shift(group=64) instance=2": {Target: plan.GPU, Basis: Checked, Instance: 2, Loops: []Loop{{Name: "shift", LoopOnGPU: LoopOnGPU{Group: 64}}}},
		"host hoisted größe() k#2() private":     {Target: plan.Host, Basis: Hoisted, Private: true, Loops: []Loop{{Name: "größe"}, {Name: "k#2"}}},
	} {
		got, err := Parse(text)
		require.NoError(t, err, text)
		assert.Equal(t, want, got)
		assert.Equal(t, text, want.String())
		assert.NoError(t, want.Check())
	}
}

func TestSpacingDoesNotMatter(t *testing.T) {
	s, err := Parse(" cpu\u00a0i ( block = 6\ttile=8 )j(block=1)  pack = a, b\r")
	require.NoError(t, err)
	assert.Equal(t, "cpu i(block=6 tile=8) j() pack=a,b", s.String())
}

func TestMistakesAreNamed(t *testing.T) {
	for text, want := range map[string]string{
		"":                       "must start with cpu, gpu or host",
		"cpu i(block=4":          "brackets do not match",
		"cpu i(blok=4)":          "blok is none of the parts that may stand there on a cpu: block, lanes",
		"gpu i(lanes=4)":         "lanes is none of the parts",
		"cpu i() block=4":        "block is none of the parts",
		"cpu i(block=4 block=8)": "block is given twice",
		"cpu i(block=0)":         "block needs a number from 1",
		"cpu i(block=n)":         "block needs a number from 1",
		"cpu i(block)":           "block needs a value",
		"cpu i() shift=1":        "shift takes no value",
	} {
		_, err := Parse(text)
		assert.ErrorContains(t, err, want, text)
	}
	assert.ErrorContains(t, Schedule{Target: plan.Host, Loops: []Loop{{Lanes: 4}}}.Check(), "a host has no lanes")
	assert.ErrorContains(t, Schedule{Target: plan.CPU, Items: -1}.Check(), "items needs a number")
}
