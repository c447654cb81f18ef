package tracefile

import (
	"errors"
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

const (
	header = `{"kind":"trace","format":"nugo-trace","version":1}` + "\n"
	upload = `{"kind":"copy","id":1,"array":1,"name":"é","dir":"upload","bytes":64,"why":"it is read","pos":"a.go:3"}` + "\n"
)

func readAll(text string) (events []Event, truncated bool, err error) {
	for r := NewReader(strings.NewReader(text)); ; {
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
	// A mapped file gets a line's brace last, and the rest in any order.
	_, truncated, err := readAll(header + " " + upload[1:9] + "      " + upload[15:40] + "    ")
	require.NoError(t, err)
	require.True(t, truncated)
}

func TestBadInput(t *testing.T) {
	spoil := func(from, to string) string { return header + "\n" + strings.Replace(upload, from, to, 1) }
	for text, want := range map[string]string{
		"":                    "line 1: the trace is empty",
		"\x89PNG\r\n":         "line 1: this is not the start of a nugo trace",
		`{"traceEvents": []}`: "line 1: this is not the start of a nugo trace",
		"\xff\xfe{\x00":       "line 1: the file is in UTF-16",
		upload:                "line 1: this is not the start of a nugo trace",
		`{"kind":7,"format":"nugo-trace","version":3}`: "line 1: the trace has version 3",
		strings.Replace(header, "1", "1.5", 1):         "line 1: damaged event",
		header + header:                                "line 2: damaged event: a second trace",
		header + "garbage":                             "line 2: damaged event",
		header + upload[:20] + "\n":                    "line 2: damaged event",
		spoil("copy", "cpy"):                           `line 3: damaged event: unknown kind "cpy"`,
		spoil("upload", "sideways"):                    "line 3: damaged event: a copy's dir",
		spoil("64", "-64"):                             "line 3: damaged event: a number is out of range",
		spoil("64", `"64"`):                            "line 3: damaged event",
	} {
		_, _, err := readAll(text)
		require.ErrorContains(t, err, want)
		require.ErrorAs(t, err, new(*Error))
	}
	_, _, err := readAll(header + strings.Repeat("x", 17<<20))
	require.ErrorContains(t, err, "line 2: a line of over 16 MiB")
}
