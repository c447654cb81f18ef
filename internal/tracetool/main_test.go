package tracetool

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/nugo-gpu/nugo/runtime/tracefile"
)

var everyCommand = [][]string{
	{"summary"}, {"check"}, {"view", "-o", "-"}, {"predict", "-split", "2"},
	{"export", "-format", "pnml"}, {"export", "-format", "dot"}, {"export", "-format", "svg"}, {"export", "-format", "chrome"},
	{"export", "-format", "pprof"},
}

func TestWrongUsage(t *testing.T) {
	file := bounce("u", 1).save(t)
	for _, args := range [][]string{
		{}, {"sumary", file}, {"check"}, {"check", file, file}, {"check", "-o", "x", file}, {"export", file},
		{"export", "-format", "png", file}, {"predict", "-split", "0", file}, {"predict", "-bandwidth", "25", file},
	} {
		status, out, errs := tool(args...)
		require.Equal(t, 2, status, args)
		require.Empty(t, out)
		require.Contains(t, errs, "Usage:")
	}
	require.Contains(t, ok(t, "help"), "Example:")
	require.Contains(t, ok(t, "view", "-h"), "Example:")
}

func TestBadFiles(t *testing.T) {
	data, err := os.ReadFile(bounce("u", 2).save(t))
	require.NoError(t, err)
	good := string(data)
	for _, args := range everyCommand {
		run := func(file string) (int, string, string) { return tool(append(args, file)...) }
		status, out, errs := run(saveText(t, good[:len(good)-9]))
		require.Zero(t, status, errs)
		require.NotEmpty(t, out)
		require.Contains(t, errs, "run.jsonl:20: warning: the trace is cut short")

		for file, want := range map[string]string{
			saveText(t, strings.Replace(good, `"alloc"`, `"alloc`, 1)): "run.jsonl:4: damaged event",
			saveText(t, "package main\n"):                              "run.jsonl:1: this is not the start of a nugo trace",
			filepath.Join(t.TempDir(), "none"):                         "no such file",
			t.TempDir():                                                "is a directory",
		} {
			status, out, errs := run(file)
			require.Equal(t, 1, status)
			require.Empty(t, out)
			require.Contains(t, errs, want)
		}
	}
}

func TestEveryVersionOpens(t *testing.T) {
	const sample = "../../runtime/tracefile/testdata/version1.jsonl"
	require.Contains(t, ok(t, "check", sample), "3 copies, 1 fill, 2 launches")
	for _, args := range everyCommand {
		require.NotEmpty(t, ok(t, append(args, sample)...))
	}
	require.Contains(t, ok(t, "check", strings.Replace(sample, "1", "2", 1)), "all 19 events")
	for name, want := range map[string]string{
		"bounce": "212 events: 40 copies", "pipeline": "118 events: 20 copies", "heat": "60 copies, 3 fills, 3060 launches",
	} {
		require.Contains(t, ok(t, "check", saveText(t, unzipped(t, "release1/"+name))), want)
	}
}

func TestOutputNeverReplacesTheTrace(t *testing.T) {
	file := bounce("u", 1).save(t)
	for out, want := range map[string]string{file: "it is the trace itself", filepath.Join(file, "x"): "cannot write"} {
		status, _, errs := tool("view", "-o", out, file)
		require.Equal(t, 1, status)
		require.Contains(t, errs, want)
	}
	ok(t, "check", file)
}

// Well-formed events in any order get an answer or an error, never a crash.
func TestNonsense(t *testing.T) {
	kinds := []tracefile.Kind{
		tracefile.Declare, tracefile.Alloc, tracefile.Free, tracefile.Copy, tracefile.Fill, tracefile.Launch, tracefile.Done,
		tracefile.Wait, tracefile.Read, tracefile.Write, tracefile.Host, tracefile.Build, tracefile.Device, tracefile.Move,
	}
	rapid.Check(t, func(r *rapid.T) {
		n := func(most int64) int64 { return rapid.Int64Range(0, most).Draw(r, "n") }
		s := bounce("u", int(n(2)))
		for range n(8) {
			e := tracefile.Event{
				Kind: rapid.SampledFrom(kinds).Draw(r, "kind"), ID: 1 + n(9), T: n(9 * ms), Dur: n(9 * ms), Device: int(n(1)), Stream: int(n(3) - 1),
				After: []int64{n(9)}, Array: n(2), Offset: n(mb), Bytes: n(mb),
				Dir: []string{tracefile.Upload, tracefile.Download, ""}[n(2)], Uses: []tracefile.Use{{Array: n(2), Mode: "rw", Bytes: n(mb)}},
			}
			at := 1 + int(n(int64(len(s.events)-1)))
			s.events = append(s.events[:at:at], append([]tracefile.Event{e}, s.events[at:]...)...)
		}
		file := s.save(t)
		for _, args := range everyCommand {
			status, out, errs := tool(append(args, file)...)
			require.True(r, status == 0 && out != "" || status == 1 && errs != "", args)
		}
	})
}
