package driver

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nugo-gpu/nugo/internal/build/gocmd"
	"github.com/nugo-gpu/nugo/internal/diag"
)

// project writes a module with one file of n different loops.
func project(t testing.TB, n int) string {
	var b strings.Builder
	b.WriteString("package p\n")
	for i := range n {
		fmt.Fprintf(&b, "\nfunc f%d(y, x []float32) {\n\t//nu:work\n\tfor i := range y {\n\t\ty[i] += %d * x[i]\n\t}\n}\n", i, i+2)
	}
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, "go.mod"), []byte("module p\n\ngo 1.26\n"), 0o644))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "p.go"), []byte(b.String()), 0o644))
	return dir
}

func translated(t testing.TB, dir string) string {
	g, err := gocmd.New(dir, nil)
	require.NoError(t, err)
	r, err := Translate(Config{Go: g, Scratch: t.TempDir()})
	require.NoError(t, err)
	require.NoError(t, r.Overlay())
	return string(g.Overlay[filepath.Join(dir, "p.go")])
}

func TestOutputDoesNotDependOnTiming(t *testing.T) {
	dir := project(t, 16)
	first := translated(t, dir)
	assert.Equal(t, 16, strings.Count(first, "nu_launch.Options"))
	assert.Equal(t, first, translated(t, dir))
}

func TestAPanicBecomesAnErrorAtItsLoop(t *testing.T) {
	errs := run([]job{
		{7, func() diag.List { return make([]diag.List, 0)[len(t.Name())] }},
		{9, func() diag.List { return diag.List{{Pos: 9}} }},
	})
	require.Len(t, errs, 2)
	assert.EqualValues(t, 7, errs[0].Pos)
	assert.Regexp(t, `^internal error in internal/build/driver\.TestAPanic.*index out of range`, errs[0].Cause)
}

// BenchmarkTranslate shows how the time grows with the number of loops.
func BenchmarkTranslate(b *testing.B) {
	for _, n := range []int{100, 1000} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			for dir := project(b, n); b.Loop(); {
				translated(b, dir)
			}
			b.ReportMetric(b.Elapsed().Seconds()*1e3/float64(b.N*n), "ms/loop")
		})
	}
}
