package tracetool

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/nugo-gpu/nugo/runtime/tracefile"
)

// words makes a report's spacing and line breaks not matter.
func words(s string) string { return strings.Join(strings.Fields(s), " ") }

func load(t *testing.T, s *script) *run {
	r, err := (&job{file: s.save(t)}).load()
	require.NoError(t, err)
	return r
}

func TestSummary(t *testing.T) {
	s := bounce("u", 10)
	s.now += 5 * ms
	s.at("main.go:30").host(tracefile.Event{Kind: tracefile.Host, Name: "main.tiny", Why: "too small", Dur: 5 * ms})
	out := words(ok(t, "summary", s.save(t)))
	for _, want := range []string{
		"10 launches, 10 uploads (9.54 MiB), 10 downloads (9.54 MiB)",
		"main.go:10 10 20 ms 9.54 MiB - 10 ms",
		"main.go:30 - - - - - - 5 ms -",
		"main.go:20 10 x download u 9.54 MiB it is asked for",
		"main.go:30 1 x main.tiny 5 ms too small",
		"Critical path 44% 20 ms launch step main.go:10",
		"main.go:20: u bounces between host and device 9 times: 9 downloads here (8.58 MiB) and 9 uploads at main.go:10 (8.58 MiB) take 18 ms",
		"takes it for writing at main.go:20",
	} {
		require.Contains(t, out, want)
	}
}

func TestCriticalPathSkipsHiddenWork(t *testing.T) {
	s := newScript()
	s.array(1, "u", "array")
	s.array(2, "v", "array")
	s.launch("long", "w", 1, 1)
	s.copy(tracefile.Upload, 2, 2)
	s.wait()
	r := load(t, s)
	path, total := criticalPath(r), int64(0)
	for _, k := range path.keys {
		total += *path.at(k)
	}
	require.Equal(t, r.span.length(), total)
	require.EqualValues(t, 2*ms, *path.at(stretch{"launch long", "main.go:1"}))
	require.Zero(t, *path.at(stretch{"upload v", "main.go:1"}))
}

func TestCriticalPathFollowsWhatKeptTheDeviceBusy(t *testing.T) {
	s := newScript()
	s.serial = true
	s.launch("first", "w", 0, 1)
	s.launch("second", "w", 0, 2)
	s.wait()
	path := criticalPath(load(t, s))
	require.InDelta(t, 2*ms, *path.at(stretch{"launch first", "main.go:1"}), 1000)
	require.Less(t, *path.at(stretch{inDriver, ""}), int64(10_000))
}

func TestAdvice(t *testing.T) {
	twoStreams := func(between func(*script)) func(*script) {
		return func(s *script) {
			s.array(2, "v", "array")
			s.launch("a", "w", 1, 1)
			between(s.at("main.go:7"))
			s.launch("b", "w", 2, 2)
		}
	}
	for want, write := range map[string]func(*script){
		"nothing read 1 upload of u": func(s *script) {
			s.copy(tracefile.Upload, 1, 0)
			s.launch("overwrite", "w", 1, 0)
			s.launch("read", "r", 1, 0)
		},
		"nothing read 1 download of u": func(s *script) {
			s.launch("k", "w", 1, 0)
			s.copy(tracefile.Download, 1, 0)
		},
		"x is uploaded again 2 times": func(s *script) {
			for id := int64(2); id < 5; id++ {
				s.array(id, "x", "slice")
				s.copy(tracefile.Upload, id, 0)
				s.launch("k", "r", id, 0)
			}
		},
		"y is uploaded again 2 times: 4 uploads (1.91 MiB) take 4 ms": func(s *script) { // in two pieces
			for id := int64(2); id < 5; id++ {
				s.array(id, "y", "slice")
				for piece := range int64(2) {
					s.command(tracefile.Event{Kind: tracefile.Copy, Dir: tracefile.Upload, Array: id, Offset: piece * mb / 2, Bytes: mb / 2}, ms)
				}
				s.launch("k", "r", id, 0)
			}
		},
		"w bounces between host and device 4 times": func(s *script) { // two arrays of one name
			for id := int64(2); id < 4; id++ {
				s.array(id, "w", "array")
				for range 3 {
					s.copy(tracefile.Upload, id, 0)
					s.launch("k", "rw", id, 0)
					s.copy(tracefile.Download, id, 0)
					s.access(tracefile.Write, id)
				}
			}
		},
		"The host waits between them, at main.go:7":            twoStreams((*script).wait),
		"launch on the default stream comes between them, at ": twoStreams(func(s *script) { s.launch("c", "r", 1, 0) }),
		"They wait for each other":                             func(s *script) { s.launch("b", "r", 1, 2, s.launch("a", "w", 1, 1)) },
		"":                                                     twoStreams(func(*script) {}),
	} {
		s := newScript()
		s.array(1, "u", "array")
		write(s)
		s.wait()
		if advice := advise(load(t, s)); want == "" {
			require.Empty(t, advice)
		} else {
			require.Len(t, advice, 1, want)
			require.Contains(t, advice[0].text, want)
		}
	}
}
