package record

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
)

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

// A remoteTimer is on another machine's clock.
type remoteTimer struct{ start, end int64 }

func (r remoteTimer) Times() (queued, start, end int64, done bool) { return 0, r.start, r.end, true }

func (remoteTimer) Release() {}

func TestRemoteTimesAreInOrder(t *testing.T) {
	const clock = 1 << 50
	var b bytes.Buffer
	stop := Start(&b)
	Enqueued(&Event{Kind: Copy, Device: 9}, remoteTimer{clock, clock + 300})
	Enqueued(&Event{Kind: Fill, Device: 9}, remoteTimer{7, clock})
	Enqueued(&Event{Kind: Launch, Device: 9}, remoteTimer{clock + 200, clock + 1000})
	require.NoError(t, stop())
	e, kinds := decode(t, b.String())
	require.Equal(t, "trace copy fill launch done done done", kinds)
	require.Equal(t, []int64{300, 0, 0, e[4].T + 300, 700}, []int64{e[4].Dur, e[5].T, e[5].Dur, e[6].T, e[6].Dur})
	require.LessOrEqual(t, e[6].T+e[6].Dur, Now())
}

func TestHeldCommandsAreWrittenAtStop(t *testing.T) {
	var b bytes.Buffer
	stop := Start(&b)
	Enqueued(&Event{Kind: Launch}, new(fakeTimer))
	require.NoError(t, stop())
	_, kinds := decode(t, b.String())
	require.Equal(t, "trace launch", kinds)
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

func TestAnEventAllocatesNothing(t *testing.T) {
	stop, timer := Start(io.Discard), &fakeTimer{start: 6000, end: 7000}
	require.Zero(t, testing.AllocsPerRun(10, func() {
		Enqueued(&Event{Kind: Launch, Uses: []Use{{Array: 1, Mode: In}}}, timer)
		Emit(&Event{Kind: Wait, After: []int64{1}, Pos: "record_test.go:1"})
	}))
	require.NoError(t, stop())
}

// BenchmarkEvent writes launches and their Done events to a file, as NU_TRACE does.
func BenchmarkEvent(b *testing.B) {
	f, err := create(filepath.Join(b.TempDir(), "run.jsonl"))
	require.NoError(b, err)
	attach(&sink{w: f})
	timer := &fakeTimer{start: 6000, end: 7000}
	for b.Loop() {
		uses := [...]Use{{Array: 1, Name: "x", Mode: In, Bytes: 1 << 20}, {Array: 2, Name: "y", Mode: InOut, Bytes: 1 << 20}}
		Enqueued(&Event{Kind: Launch, Name: "saxpy", Items: 1 << 18, Uses: uses[:]}, timer)
	}
	require.True(b, On())
	detach(func(*sink) bool { return true })
	b.ReportMetric(float64(b.Elapsed())/float64(2*b.N), "ns/event")
}
