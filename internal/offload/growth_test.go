package offload_test

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nugo-gpu/nugo/internal/build/driver"
	"github.com/nugo-gpu/nugo/internal/check/scratch"
	"github.com/nugo-gpu/nugo/internal/offload"
)

// A body repeats a line, in which %[1]d counts, between two others.
type body struct{ name, first, line, last string }

var bodies = []body{
	{"loads", "var s int32", "s += a[i+%[1]d]", "out[i] = s"},
	{"gathers", "var s int32", "s += a[int(b[i])+%[1]d]", "out[i] = s"},
	{"stores", "", "out[i*5000+%[1]d] = a[i] + %[1]d", ""},
	{"updates", "", "out[b[i]+%[1]d] += a[i]", ""},
	{"cases", "switch b[i] {", "case %[1]d: out[i] = a[i] * %[1]d", "}"},
	{"values", "var s int32; switch b[i] {", "case %[1]d: s = a[i] * %[1]d", "}; out[i] = s"},
	{"branches", "var s int32", "if a[i] > %[1]d { s ^= b[i+%[1]d] }", "out[i] = s"},
	{"continues", "", "if a[i] == %[1]d { out[i] = %[1]d; continue }", ""},
	{"variables", "s := a[i]", "v%[1]d := s; v%[1]d++; if s > %[1]d { v%[1]d = s * s }; s ^= v%[1]d", "out[i] = s"},
	{"loops", "var s int32", "for k := range b[i] { s += k ^ %[1]d }", "out[i] = s"},
}

// translation returns a function that translates a loop with n of the body's lines.
func (y body) translation(t testing.TB, n int) func() {
	var text strings.Builder
	fmt.Fprintf(&text, "package p\nfunc F(out, a, b []int32, n int) {\n//nu:work\nfor i := range n {\n%s\n", y.first)
	for k := range n {
		fmt.Fprintf(&text, y.line+"\n", k)
	}
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, "go.mod"), []byte("module p\ngo 1.26\n"), 0o644))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "p.go"), []byte(text.String()+y.last+"\n}\n}\n"), 0o644))
	prog, pkgs, err := driver.Load(dir, ".")
	require.NoError(t, err)
	return func() {
		for _, loop := range pkgs[0].Directives.Loops {
			if loop.Work != nil {
				_, errs := offload.Loop(prog, pkgs[0], loop, offload.Options{})
				require.Empty(t, errs)
			}
		}
	}
}

// Memory stands for work here, since it does not depend on the machine.
func TestTranslationGrowsWithTheSource(t *testing.T) {
	scratch.SkipIfShort(t)
	for _, y := range bodies {
		allocated := func(lines int) uint64 {
			var before, after runtime.MemStats
			translate := y.translation(t, lines)
			runtime.ReadMemStats(&before)
			translate()
			runtime.ReadMemStats(&after)
			return after.TotalAlloc - before.TotalAlloc
		}
		assert.Less(t, allocated(400), 15*allocated(40), y.name)
	}
}

// BenchmarkGrowth reports how many times longer 2,000 lines take than 200.
func BenchmarkGrowth(b *testing.B) {
	for _, y := range bodies {
		b.Run(y.name, func(b *testing.B) {
			var times [2]time.Duration
			translations := []func(){y.translation(b, 200), y.translation(b, 2000)}
			for b.Loop() {
				for i, translate := range translations {
					start := time.Now()
					translate()
					times[i] += time.Since(start)
				}
			}
			b.ReportMetric(float64(times[1])/float64(times[0]), "ratio")
		})
	}
}
