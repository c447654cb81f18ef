package trace_test

import (
	"errors"
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/nugo-gpu/nugo/runtime/trace"
)

const (
	header = `{"kind":"trace","format":"nugo-trace","version":1}` + "\n"
	upload = `{"kind":"copy","id":1,"array":1,"name":"é","dir":"upload","bytes":64,"why":"it is read","pos":"a.go:3"}` + "\n"
)

func readAll(text string) (events []trace.Event, truncated bool, err error) {
	for r := trace.NewReader(strings.NewReader(text)); ; {
		e, err := r.Next()
		if errors.Is(err, io.EOF) {
			return events, r.Truncated(), nil
		}
		if err != nil {
			return events, false, err
		}
		events = append(events, *e)
	}
}

func TestHowAFileIsSavedChangesNothing(t *testing.T) {
	want, _, err := readAll(header + upload)
	require.NoError(t, err)
	require.Len(t, want, 2)
	for _, text := range []string{
		"\ufeff" + header + upload, strings.ReplaceAll(header+upload, "\n", "\r\n"), "\n" + header + " \n\n" + upload + "\n",
		strings.TrimSpace(header + upload), header + strings.Replace(upload, "{", `{"later":[1],`, 1),
	} {
		got, truncated, err := readAll(text)
		require.NoError(t, err)
		require.False(t, truncated)
		require.Equal(t, want, got)
	}
}

func TestATraceCutAnywhere(t *testing.T) {
	for n := 1; n < len(upload)-1; n++ {
		events, truncated, err := readAll(header + upload + upload[:n])
		require.NoError(t, err, n)
		require.True(t, truncated)
		require.Len(t, events, 2)
	}
}

func TestBadInput(t *testing.T) {
	spoil := func(from, to string) string { return header + "\n" + strings.Replace(upload, from, to, 1) }
	for text, want := range map[string]string{
		"":                    "line 1: the trace is empty",
		"\x89PNG\r\n":         "line 1: this is not the start of a nugo trace",
		`{"traceEvents": []}`: "line 1: this is not the start of a nugo trace",
		upload:                "line 1: this is not the start of a nugo trace",
		`{"kind":7,"format":"nugo-trace","version":2}`: "line 1: the trace has version 2",
		header + header:             "line 2: damaged event: a second trace",
		header + "garbage":          "line 2: damaged event",
		header + upload[:20] + "\n": "line 2: damaged event",
		spoil("copy", "cpy"):        `line 3: damaged event: unknown kind "cpy"`,
		spoil("upload", "sideways"): "line 3: damaged event: a copy's dir",
		spoil("64", "-64"):          "line 3: damaged event: a number is out of range",
		spoil("64", `"64"`):         "line 3: damaged event",
	} {
		_, _, err := readAll(text)
		require.ErrorContains(t, err, want)
		require.ErrorAs(t, err, new(*trace.Error))
	}
	_, _, err := readAll(header + strings.Repeat("x", 17<<20))
	require.ErrorContains(t, err, "line 2: a line of over 16 MiB")
}

func TestBudget(t *testing.T) {
	own := `{"kind":"copy","id":3,"name":"fault words","dir":"download","bytes":8}` + "\n"
	check := func(b trace.Budget) error { return b.Check(strings.NewReader(header + upload + upload + own)) }
	require.NoError(t, check(trace.Budget{Uploads: 2}))
	require.NoError(t, check(trace.Budget{Uploads: 2, Bytes: 128}))
	require.Error(t, check(trace.Budget{Uploads: 2, Bytes: 127}))
	require.ErrorContains(t, check(trace.Budget{Uploads: 1, Downloads: 5}), "a.go:3: 2 x upload of é: it is read")
	require.ErrorContains(t, trace.Budget{}.Check(strings.NewReader(header+upload[:9])), "cut short")
	require.ErrorContains(t, trace.Budget{}.Check(strings.NewReader("")), "empty")
}
