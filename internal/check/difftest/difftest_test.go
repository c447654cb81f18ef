package difftest

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nugo-gpu/nugo/internal/check/scratch"
)

func generate(n uint64) (loops []Loop) {
	for seed := range n {
		loops = append(loops, Generate(seed))
	}
	return loops
}

func TestRandomLoopsGiveGosResults(t *testing.T) {
	dir := t.TempDir()
	checkout, err := scratch.Build(dir)
	require.NoError(t, err)
	modes, err := Modes(dir, "cpu", "copies", "gpu", "host")
	require.NoError(t, err)
	failures, _, err := Tester{checkout.Nugo, dir}.Compare(generate(16), modes)
	require.NoError(t, err)
	for _, f := range failures {
		t.Errorf("%v\n%s", f, f.Source)
	}
}

func TestGeneratorIsSeededAndBroad(t *testing.T) {
	assert.Equal(t, Generate(7), Generate(7))
	var all strings.Builder
	for _, l := range generate(200) {
		all.WriteString(l.Source)
	}
	for _, feature := range []string{"nu:dmine", "nu:unroll", "nu:inline", "nu:tile", "nu:permute", "nu:pack", "split=", "fma",
		"goto", "fallthrough", "continue inner", "complex128", "jagged", "overlap", "short", "panic(", "copy(", ":= func", "counts["} {
		assert.True(t, strings.Contains(all.String(), feature), feature)
	}
}

// The tester must notice a wrong translator: here, one that turns a sum into a difference.
func TestWrongResultIsFoundAndShrunk(t *testing.T) {
	dir := t.TempDir()
	wrong := filepath.Join(dir, "wrong")
	script := "#!/bin/sh\nmkdir -p ../wrong.d && cd ../wrong.d && rm -f * && cp ../source/* . && perl -pi -e 's/ \\+= 7/ -= 7/' *.go && exec go \"$@\"\n"
	require.NoError(t, os.WriteFile(wrong, []byte(script), 0o777))
	source, err := repair(`package main
func init() { loops["loopX"] = loopX }
func loopX(t *trial) {
	n, m, p, k := t.start(1, 1)
	a := slice[int](t, "a", n)
	//nu:work
	for i := range n {
		a[i] *= 12345
		a[i] += 7
	}
}`)
	require.NoError(t, err)
	tester := Tester{wrong, dir}
	failures, _, err := tester.Compare([]Loop{{"loopX", source}}, []Mode{{Name: "wrong"}})
	require.NoError(t, err)
	require.Len(t, failures, 1)
	assert.Contains(t, failures[0].Detail, "got  a, scalar 0")
	shrunk := tester.Shrink(failures[0], time.Minute)
	assert.Contains(t, shrunk.Source, "+= 7")
	assert.NotContains(t, shrunk.Source, "12345")
}
