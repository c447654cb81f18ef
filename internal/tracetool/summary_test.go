package tracetool

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/nugo-gpu/nugo/runtime/trace"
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
	s.at("main.go:30").host(trace.Event{Kind: trace.Host, Name: "main.tiny", Why: "too small", Dur: 5 * ms})
	out := words(ok(t, "summary", s.save(t)))
	for _, want := range []string{
		"10 launches, 10 uploads (9.54 MiB), 10 downloads (9.54 MiB)",
		"main.go:10 10 20 ms 9.54 MiB - 10 ms",
		"main.go:20 10 x download u 9.54 MiB it is asked for",
		"main.go:30 1 x main.tiny 5 ms too small",
		"Critical path 44% 20 ms launch step main.go:10",
		"main.go:20: u bounces between host and device: 9 times",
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
	s.copy(trace.Upload, 2, 2)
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
			s.copy(trace.Upload, 1, 0)
			s.launch("overwrite", "w", 1, 0)
			s.launch("read", "r", 1, 0)
		},
		"nothing read 1 download of u": func(s *script) {
			s.launch("k", "w", 1, 0)
			s.copy(trace.Download, 1, 0)
		},
		"x is uploaded again 2 times": func(s *script) {
			for id := int64(2); id < 5; id++ {
				s.array(id, "x", "slice")
				s.copy(trace.Upload, id, 0)
				s.launch("k", "r", id, 0)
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
			require.Contains(t, advice[0], want)
		}
	}
}

// A step is a 1 ms upload, a 2 ms launch and a 1 ms download.
func TestPredict(t *testing.T) {
	s := bounce("u", 10)
	r := load(t, s)
	own := calibrate(r)
	require.InEpsilon(t, 1e9, own.bandwidth, 0.001)
	faster, staged := own, own
	faster.bandwidth, staged.split, staged.overlap = 4e9, 4, true
	// Staged, only the first piece's upload and the last one's download show.
	for a, want := range map[assumptions]float64{own: 40 * ms, faster: 25 * ms, staged: 25 * ms} {
		got, err := simulate(r, a)
		require.NoError(t, err)
		require.InEpsilon(t, want, got.device, 0.01, a)
		require.InEpsilon(t, want, got.elapsed, 0.01, a)
	}
	out := words(ok(t, "predict", "-bandwidth", "2GB/s", s.save(t), "-split", "4"))
	require.Contains(t, out, "predicted 22.5 ms")
}

func TestParseRate(t *testing.T) {
	for text, want := range map[string]float64{"25GB/s": 25e9, "1.5 MiB/s": 1.5 * (1 << 20), "2e9B": 2e9, "8kB/s": 8000} {
		got, err := parseRate(text)
		require.NoError(t, err)
		require.Equal(t, want, got)
	}
	for _, text := range []string{"", "25", "fast", "0GB/s", "-1GB/s", "25Gb/s", "1.2.3GB/s"} {
		_, err := parseRate(text)
		require.Error(t, err, text)
	}
}
