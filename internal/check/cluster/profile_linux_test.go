package main

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/google/pprof/profile"
	"github.com/stretchr/testify/require"
)

func TestGoToolsSeeEachLoopUnderItsLine(t *testing.T) {
	source, err := os.ReadFile("testdata/work/main.go")
	require.NoError(t, err)
	loops := map[string]string{}
	for _, name := range []string{"churn", "triangle"} {
		before, _, found := strings.Cut(string(source), "// "+name+"'s loop")
		require.True(t, found)
		loops[name] = fmt.Sprint("main.go:", 1+strings.Count(before, "\n"))
	}
	for _, device := range []string{"opencl", "host"} {
		t.Run(device, func(t *testing.T) {
			dir := t.TempDir()
			site{"env", "NU_DEVICE=" + device}.run(t, dir, "work profile")
			trace, err := os.ReadFile(filepath.Join(dir, "go.trace"))
			require.NoError(t, err)
			for name, pos := range loops {
				require.True(t, strings.Contains(string(trace), "nugo: main."+name+" at "+pos), "the trace has no region for %s", name)
			}
			if device == "opencl" && runtime.GOARCH != "amd64" {
				return // Only there are a driver's threads followed.
			}

			data, err := os.ReadFile(filepath.Join(dir, "cpu.pprof"))
			require.NoError(t, err)
			p, err := profile.ParseData(data)
			require.NoError(t, err)
			var total int64
			byLine := map[string]int64{}
			for _, s := range p.Sample {
				total += s.Value[0]
				lines := map[string]bool{}
				for _, at := range s.Location {
					for _, l := range at.Line {
						lines[fmt.Sprint(filepath.Base(l.Function.Filename), ":", l.Line)] = true
					}
				}
				for line := range lines {
					byLine[line] += s.Value[0]
				}
			}
			churn, triangle := byLine[loops["churn"]], byLine[loops["triangle"]]
			t.Logf("of %d samples, churn has %d and triangle %d", total, churn, triangle)
			require.Positive(t, min(churn, triangle))
			require.Greater(t, churn+triangle, total*3/4)
		})
	}
}
