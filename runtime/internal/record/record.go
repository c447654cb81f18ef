package record

import (
	"fmt"
	"hash/crc32"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/nugo-gpu/nugo/runtime/tracefile"
)

var (
	on     atomic.Bool
	arrays atomic.Int64
	epoch  = time.Now()
	env    sync.Once

	mu       sync.Mutex // guards the rest
	sinks    []*sink
	commands int64
	devices  = map[int]string{}
	clocks   = timers{offsets: map[int]*offset{}}
	lines    = positions{byPC: map[uintptr]string{}, byName: map[string]placed{}}
	buf      []byte
)

// A sink is one trace being written.
type sink struct {
	w    io.Writer
	err  error
	fail func(error) // if not nil, told of err at once
	// A run of commands may be held back until it fills room. NU_TRACE has none,
	// because Go gives a library no chance to flush when the program ends.
	held []byte
	room int
}

// On reports whether anything is being recorded.
func On() bool { return on.Load() }

// NewArray returns a number that no other array has.
func NewArray() int64 {
	FromEnv() // An array older than the trace would not be followed.
	return arrays.Add(1)
}

// Now returns the time on the trace's clock.
func Now() int64 { return int64(time.Since(epoch)) }

// Digest returns an upload's Digest, which is never zero.
func Digest(data []byte) uint32 { return crc32.Checksum(data, crc32.MakeTable(crc32.Castagnoli)) | 1 }

// FromEnv starts the trace that NU_TRACE asks for, on its first call.
// A file that cannot be written is reported, and the program goes on.
func FromEnv() {
	env.Do(func() {
		name := os.Getenv("NU_TRACE")
		if name == "" {
			return
		}
		fail := func(err error) {
			fmt.Fprintf(os.Stderr, "nugo: NU_TRACE: %v; the program goes on without a trace\n", err)
		}
		f, err := create(name)
		if err != nil {
			fail(err)
			return
		}
		attach(&sink{w: f, fail: fail})
	})
}

// Start records to w, beside any other trace, until stop is called.
// stop returns the first error from w.
func Start(w io.Writer) (stop func() error) {
	s := &sink{w: w, room: 16 << 10}
	attach(s)
	return func() error {
		mu.Lock()
		defer mu.Unlock()
		if slices.Contains(sinks, s) {
			write(clocks.collect(buf[:0]), false)
			detach(func(other *sink) bool { return other == s })
		}
		return s.err
	}
}

func attach(s *sink) {
	mu.Lock()
	defer mu.Unlock()
	first := Event{Kind: tracefile.Header, Format: tracefile.Format, Version: tracefile.Version, T: Now(), ID: commands, Array: arrays.Load()}
	if len(os.Args) > 0 {
		first.Name = filepath.Base(os.Args[0])
	}
	b := first.AppendLine(nil)
	for _, d := range slices.Sorted(maps.Keys(devices)) {
		b = (&Event{Kind: tracefile.Device, Device: d, Name: devices[d]}).AppendLine(b)
	}
	if s.write(b, false); s.err == nil {
		sinks = append(sinks, s)
		on.Store(true)
	}
}

func detach(which func(*sink) bool) {
	if sinks = slices.DeleteFunc(sinks, which); len(sinks) == 0 {
		on.Store(false)
		clocks.release()
	}
}

func (s *sink) write(b []byte, mayHold bool) {
	if s.room > 0 {
		if s.held = append(s.held, b...); mayHold && len(s.held) < s.room {
			return
		}
		b, s.held = s.held, s.held[:0]
	}
	if len(b) == 0 {
		return
	}
	if _, s.err = s.w.Write(b); s.err != nil && s.fail != nil {
		s.fail(s.err)
	}
}

func write(b []byte, mayHold bool) {
	buf = b
	failed := len(sinks) == 0 // The last may have gone since the caller asked On.
	for _, s := range sinks {
		s.write(b, mayHold)
		failed = failed || s.err != nil
	}
	if failed {
		detach(func(s *sink) bool { return s.err != nil })
	}
}

// NameDevice says what a device is called, to this trace and to later ones.
func NameDevice(device int, name string) {
	mu.Lock()
	defer mu.Unlock()
	devices[device] = name
	write((&Event{Kind: tracefile.Device, Device: device, Name: name}).AppendLine(buf[:0]), false)
}

// Emit records what the host did.
func Emit(e *Event) {
	mu.Lock()
	defer mu.Unlock()
	e.T = Now()
	b := buf[:0]
	if e.Kind == Wait {
		b = clocks.collect(b)
	}
	write(appendWithPos(b, e), false)
}

// Enqueued records a command and returns its ID. It takes over the timer.
func Enqueued(e *Event, timer Timer) int64 {
	mu.Lock()
	defer mu.Unlock()
	commands++
	e.ID, e.T = commands, Now()
	clocks.add(e.Device, e.Stream, pending{e.ID, e.T, timer, e.Kind == Fill || e.Kind == Move})
	b := appendWithPos(buf[:0], e)
	if commands%pollEvery == 0 {
		b = clocks.collect(b)
	}
	write(b, true)
	return e.ID
}

func appendWithPos(b []byte, e *Event) []byte {
	whole := *e // The caller may use e again.
	whole.Pos = lines.complete(e.Pos)
	if e.Kind == Declare {
		whole.Callers = lines.callers()
	}
	return whole.AppendLine(b)
}
