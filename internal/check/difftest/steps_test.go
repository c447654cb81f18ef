package difftest

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nugo-gpu/nugo/internal/check/scratch"
)

// knownSteps has two loops that run together, and a sum and a panic that goroutines get from a kernel.
var knownSteps = Loop{"known", `package main

func init() { loops["known"] = known }

func known(t *trial) {
	t.Start(1, 1)
	a, b, sum := slice[int](t, "a", 20_000), slice[int](t, "b", 20_000), 0
	for step := range 10 {
		//nu:work
		for i := 1; i < len(a)-1; i++ {
			b[i] = a[i-1] + a[i+1] + step
		}
		//nu:work
		for i := range a {
			a[i] -= b[i]
		}
	}
	//nu:work
	for i := range a {
		sum += b[i+a[i]&t.Number]
	}
	a[0] = sum
}
`}

// checkChains makes sure that the mode "chains" tests what it is meant to, in a program that has knownSteps.
func checkChains(t *testing.T, tester Tester) {
	modes, err := Modes(tester.Dir, "chains")
	require.NoError(t, err)
	file := filepath.Join(tester.Dir, "chains.jsonl")
	_, _, err = tester.run("offloaded", append(modes[0].Env, "NU_TRACE="+file), []Loop{knownSteps})
	require.NoError(t, err)
	trace, err := os.ReadFile(file)
	require.NoError(t, err)
	assert.Regexp(t, `"steps":10,"fused":\["known.go:14"\].*known.go:10`, string(trace))
	assert.Regexp(t, `goroutines called its kernel.*known.go:19`, string(trace))
	_, err = scratch.Command{Args: []string{tester.Nugo, "trace", "check", file}}.Run()
	assert.NoError(t, err)
}
