package tracetool

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/nugo-gpu/nugo/runtime/tracefile"
)

const (
	mb = 1_000_000
	ms = 1_000_000
)

// A script makes up a trace, of a device that copies a byte a nanosecond and
// runs any number of streams at once, unless it is serial.
type script struct {
	events  []tracefile.Event
	now, id int64
	ends    map[int64]int64 // by command
	free    map[int]int64   // when each stream is
	done    []tracefile.Event
	pos     string
	serial  bool
}

func newScript() *script {
	s := &script{ends: map[int64]int64{}, free: map[int]int64{}, now: 1000, pos: "main.go:1"}
	s.events = []tracefile.Event{{Kind: tracefile.Header, Format: "nugo-trace", Version: 1, T: s.now, Name: "prog"}, {Kind: tracefile.Device, Name: "paper"}}
	return s
}

func (s *script) at(pos string) *script {
	s.pos = pos
	return s
}

// host adds an event, and returns its line.
func (s *script) host(e tracefile.Event) int {
	s.now += 1000
	e.T, e.Pos = s.now, s.pos
	s.events = append(s.events, e)
	return len(s.events)
}

func (s *script) array(id int64, name, class string) {
	s.host(tracefile.Event{Kind: tracefile.Declare, Array: id, Name: name, Bytes: mb, Class: class, Addr: 4096})
	s.host(tracefile.Event{Kind: tracefile.Alloc, Array: id, Bytes: mb})
}

func (s *script) command(e tracefile.Event, takes int64) int64 {
	s.id++
	e.ID = s.id
	s.host(e)
	start := max(s.now, s.free[e.Stream], s.free[0])
	for _, id := range e.After {
		start = max(start, s.ends[id])
	}
	for _, end := range s.free {
		if e.Stream == 0 || s.serial {
			start = max(start, end)
		}
	}
	s.free[e.Stream], s.ends[e.ID] = start+takes, start+takes
	s.done = append(s.done, tracefile.Event{Kind: tracefile.Done, ID: e.ID, T: start, Dur: takes})
	return e.ID
}

func (s *script) copy(dir string, array int64, stream int, after ...int64) int64 {
	return s.command(tracefile.Event{Kind: tracefile.Copy, Dir: dir, Array: array, Bytes: mb, Stream: stream, After: after, Why: "it is asked for"}, ms)
}

func (s *script) launch(name, mode string, array int64, stream int, after ...int64) int64 {
	uses := []tracefile.Use{{Array: array, Mode: mode, Bytes: mb}}
	return s.command(tracefile.Event{Kind: tracefile.Launch, Name: name, Uses: uses, Stream: stream, After: after, Items: 64}, 2*ms)
}

// wait waits for everything.
func (s *script) wait() {
	e, began := tracefile.Event{Kind: tracefile.Wait, Why: "it needs the result"}, s.now
	for _, d := range s.done {
		e.After, s.now = append(e.After, d.ID), max(s.now, d.T+d.Dur)
	}
	e.After = e.After[max(len(e.After)-8, 0):]
	e.Dur, s.events, s.done = s.now+1000-began, append(s.events, s.done...), nil
	s.host(e)
}

func (s *script) access(kind tracefile.Kind, array int64) int {
	return s.host(tracefile.Event{Kind: kind, Array: array, Bytes: mb})
}

// line returns the line of the first event of a kind.
func (s *script) line(kind tracefile.Kind, dir string) int {
	return 1 + slices.IndexFunc(s.events, func(e tracefile.Event) bool { return e.Kind == kind && e.Dir == dir })
}

// bounce is a program that changes an array on the host between launches.
func bounce(name string, steps int) *script {
	s := newScript()
	s.at("main.go:5").array(1, name, "array")
	for range steps {
		s.at("main.go:10").copy(tracefile.Upload, 1, 0)
		s.launch("step", "rw", 1, 0)
		s.at("main.go:20").copy(tracefile.Download, 1, 0)
		s.wait()
		s.access(tracefile.Write, 1)
	}
	return s
}

func (s *script) save(t testing.TB) string { return saveText(t, s.text()) }

func (s *script) text() string {
	var text []byte
	for _, e := range s.events {
		text = e.AppendLine(text)
	}
	return string(text)
}

func saveText(t testing.TB, text string) string {
	name := filepath.Join(t.TempDir(), "run.jsonl")
	require.NoError(t, os.WriteFile(name, []byte(text), 0o666))
	return name
}

func tool(args ...string) (status int, stdout, stderr string) {
	var out, errs bytes.Buffer
	status = Main(args, &out, &errs)
	return status, out.String(), errs.String()
}

// ok runs a command that must succeed quietly.
func ok(t testing.TB, args ...string) string {
	t.Helper()
	status, out, errs := tool(args...)
	require.Empty(t, errs)
	require.Zero(t, status)
	return out
}
