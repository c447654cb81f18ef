package main

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestJudge(t *testing.T) {
	expert := counts{Passes: 10, Instructions: 100, Path: 5}
	worst, over := judge(counts{Items: 64, Passes: 20, Instructions: 50, Path: 15, Atomics: 2}, expert)
	assert.Equal(t, 3.0, worst)
	assert.Empty(t, over)
	_, over = judge(counts{Items: 64, Passes: 21, Instructions: 201, Path: 21, Atomics: 3}, expert)
	assert.Equal(t, []string{"passes", "instructions", "path", "atomics"}, over)
}
