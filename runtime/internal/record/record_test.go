package record

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestEncodingMatchesJSON(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		e := rapid.Make[Event]().Draw(r, "event")
		for i := range e.After {
			e.After[i] |= 1 // Zeros are dropped.
		}
		standard, err := json.Marshal(e)
		require.NoError(r, err)
		var want, got Event
		require.NoError(r, json.Unmarshal(standard, &want))
		require.NoError(r, json.Unmarshal(e.appendJSON(nil), &got))
		require.Equal(r, want, got)
	})
}

type fakeTimer struct {
	start, end int64
	polled     func()
	released   int
}

func (f *fakeTimer) Times() (queued, start, end int64, done bool) {
	if f.polled != nil {
		defer f.polled()
	}
	return 5000, f.start, f.end, f.end > 0
}

func (f *fakeTimer) Release() { f.released++ }

func decode(t *testing.T, text string) (events []Event, kinds string) {
	for line := range strings.Lines(text) {
		var e Event
		require.NoError(t, json.Unmarshal([]byte(line), &e))
		events, kinds = append(events, e), kinds+" "+string(e.Kind)
	}
	return events, kinds[1:]
}

func TestCommandsFinishInCausalOrder(t *testing.T) {
	var b bytes.Buffer
	stop := Start(&b)
	first, second, never := &fakeTimer{}, &fakeTimer{start: 8000, end: 8500}, &fakeTimer{}
	// The first ends just after it is polled, and the second, which waits for it, just before.
	first.polled = func() { first.start, first.end = 6000, 7000 }
	id := Enqueued(&Event{Kind: Fill, Stream: 1}, first)
	Enqueued(&Event{Kind: Launch, Stream: 2, After: []int64{0, id}}, second)
	Enqueued(&Event{Kind: Launch, Stream: 2}, never)
	Emit(&Event{Kind: Wait})
	require.NoError(t, stop())
	require.False(t, On())

	e, kinds := decode(t, b.String())
	require.Equal(t, "trace fill launch launch done done wait", kinds)
	require.Equal(t, []int64{id}, e[2].After)
	require.Equal(t, []int64{id, 1000, 2000}, []int64{e[4].ID, e[4].Dur, e[5].T - e[4].T})
	require.Equal(t, []int{1, 1, 1}, []int{first.released, second.released, never.released})
}

func TestPositions(t *testing.T) {
	var b bytes.Buffer
	stop := Start(&b)
	_, file, line, _ := runtime.Caller(0)
	Emit(&Event{Kind: Read})
	Emit(&Event{Kind: Host, Pos: "record_test.go:7"})
	Emit(&Event{Kind: Host, Pos: "other.go:7"})
	require.NoError(t, stop())
	e, _ := decode(t, b.String())
	require.Equal(t, []string{fmt.Sprint(file, ":", line+1), file + ":7", "other.go:7"}, []string{e[1].Pos, e[2].Pos, e[3].Pos})
}

type failing struct{ writes int }

func (f *failing) Write(b []byte) (int, error) {
	if f.writes++; f.writes > 1 {
		return 0, errors.New("disk full")
	}
	return len(b), nil
}

func TestAFailingWriterLeavesOthersAlone(t *testing.T) {
	var good bytes.Buffer
	bad := new(failing)
	stopGood, stopBad := Start(&good), Start(bad)
	var wg sync.WaitGroup
	for range 8 {
		wg.Go(func() { Emit(&Event{Kind: Read}) })
	}
	wg.Wait()
	require.EqualError(t, stopBad(), "disk full")
	require.Equal(t, 2, bad.writes)
	require.NoError(t, stopGood())
	e, _ := decode(t, good.String())
	require.Len(t, e, 9)
}

func TestFromEnv(t *testing.T) {
	if os.Getenv("RECORD_CHILD") != "" {
		Emit(&Event{Kind: Declare, Array: NewArray()})
		os.Exit(0) // Nothing gets to flush.
	}
	child := func(file string) string {
		cmd := exec.Command(os.Args[0], "-test.run=TestFromEnv")
		cmd.Env = append(os.Environ(), "RECORD_CHILD=1", "NU_TRACE="+file)
		out, err := cmd.CombinedOutput()
		require.NoError(t, err)
		return string(out)
	}
	file := filepath.Join(t.TempDir(), "run.jsonl")
	require.Empty(t, child(file))
	text, err := os.ReadFile(file)
	require.NoError(t, err)
	_, kinds := decode(t, string(text))
	require.Equal(t, "trace array", kinds)
	require.Contains(t, child(filepath.Join(file, "x")), "the program goes on without a trace")
}

// BenchmarkEvent writes launches and their Done events to a file.
func BenchmarkEvent(b *testing.B) {
	f, err := os.Create(filepath.Join(b.TempDir(), "run.jsonl"))
	require.NoError(b, err)
	stop, timer := Start(f), &fakeTimer{start: 6000, end: 7000}
	for b.Loop() {
		uses := [...]Use{{1, "x", In, 0, 1 << 20, false}, {2, "y", InOut, 0, 1 << 20, false}}
		Enqueued(&Event{Kind: Launch, Name: "saxpy", Items: 1 << 18, Uses: uses[:], Pos: "main.go:12"}, timer)
	}
	require.NoError(b, errors.Join(stop(), f.Close()))
}
