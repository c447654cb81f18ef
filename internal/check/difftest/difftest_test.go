package difftest

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nugo-gpu/nugo/internal/check/scratch"
)

// Package direct has the breadth. This one build is for what it leaves out: lift, launch code, residency and goroutines.
func TestRandomProgramsGiveGosResults(t *testing.T) {
	scratch.SkipIfShort(t)
	dir := t.TempDir()
	checkout, err := scratch.Build(dir)
	require.NoError(t, err)
	modes, err := Modes(dir, "copies", "chains", "host")
	require.NoError(t, err)
	loops := []Loop{knownSteps}
	for seed, kind := range Kinds() {
		loops = append(loops, Generate(uint64(seed)), GenerateProgram(kind, uint64(seed)))
	}
	failures, _, err := Tester{checkout, dir}.Compare(loops, modes)
	require.NoError(t, err)
	for _, f := range failures {
		t.Errorf("%v\n%s", f, f.Source)
	}
	checkChains(t, Tester{checkout, dir})
}

func TestGeneratorIsSeededAndBroad(t *testing.T) {
	assert.Equal(t, Generate(7), Generate(7))
	var all strings.Builder
	shapes := slices.Clone(loopShapes)
	for _, kind := range Kinds() {
		shapes = append(shapes, programShapes[kind])
	}
	for seed := range uint64(500) {
		g := &generator{Rand: rand.New(rand.NewPCG(seed, 0)), name: "loop"}
		all.WriteString(g.file(seed, pick(g, shapes...)))
	}
	for _, feature := range []string{"nu:dmine", "nu:unroll", "nu:inline", "nu:tile", "nu:permute", "nu:pack", "split=", "fma",
		"goto", "fallthrough", "continue inner", "complex128", "jagged", "overlap", "short", "panic(", "copy(", ":= func", "counts[",
		"twin(", "edge[", "optional(", "Mask(", ".apply", "range rows", "*first", "nu.Wrap", "nu:kernel", "F applier"} {
		assert.True(t, strings.Contains(all.String(), feature), feature)
	}
}

// The tester must notice a wrong translator: here, one that turns a sum into a difference.
func TestWrongResultIsFoundAndShrunk(t *testing.T) {
	scratch.SkipIfShort(t)
	dir := t.TempDir()
	wrong := filepath.Join(dir, "wrong")
	script := "#!/bin/sh\nrm -rf ../wrong.d && cp -r ../source ../wrong.d && cd ../wrong.d && perl -pi -e 's/ \\+= 7/ -= 7/' *.go && exec go \"$@\"\n"
	require.NoError(t, os.WriteFile(wrong, []byte(script), 0o777))
	source, err := repair(`package main
func init() { loops["loopX"] = loopX }
func loopX(t *trial) {
	n, m, p, k := t.Start(1, 1)
	a := slice[int](t, "a", n)
	//nu:work
	for i := range n {
		a[i] *= 12345
		a[i] += 7
	}
}`)
	require.NoError(t, err)
	root, err := filepath.Abs("../../..")
	require.NoError(t, err)
	tester := Tester{scratch.Checkout{Root: root, Nugo: wrong}, dir}
	failures, _, err := tester.Compare([]Loop{{"loopX", source}}, []Mode{{Name: "wrong"}})
	require.NoError(t, err)
	require.Len(t, failures, 1)
	assert.Contains(t, failures[0].Detail, "got  a, scalar 0")
	shrunk := tester.Shrink(failures[0], time.Minute)
	assert.Contains(t, shrunk.Source, "+= 7")
	assert.NotContains(t, shrunk.Source, "12345")
}
