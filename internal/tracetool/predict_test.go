package tracetool

import (
	"compress/gzip"
	"io"
	"os"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/nugo-gpu/nugo/runtime/tracefile"
)

// A step is a 1 ms upload, a 2 ms launch and a 1 ms download.
func TestPredict(t *testing.T) {
	s := bounce("u", 10)
	r := load(t, s)
	own, _, err := calibrate(r)
	require.NoError(t, err)
	require.InEpsilon(t, 1e9, own.bandwidth, 0.001)
	// Staged, only the first piece's upload and the last one's download show.
	for c, want := range map[change]float64{noChange: 40 * ms, {4e9, -1, 1}: 25 * ms, {0, ms, 1}: 60 * ms, {0, -1, 4}: 25 * ms} {
		got, err := simulate(r, c.apply(r, own))
		require.NoError(t, err)
		require.InEpsilon(t, want, got.device, 0.01, c)
		require.InEpsilon(t, want, got.elapsed, 0.01, c)
	}
	out := words(ok(t, "predict", "-bandwidth", "2GB/s", s.save(t), "-split", "4"))
	require.Contains(t, out, "predicted 22.5 ms")
	require.NotContains(t, out, "does not fit")
}

func TestSplitCutsAllTheKernelsOfALoopButNotItsPieces(t *testing.T) {
	for stream, want := range map[int]string{0: "predicted 4.5 ms", -1: "No loop was cut"} {
		s := newScript()
		s.copy(tracefile.Upload, 1, stream)
		s.launch("loop", "rw", 1, stream)
		s.launch("loop", "rw", 1, stream)
		s.events[len(s.events)-1].Items = 3 // the edge
		s.copy(tracefile.Download, 1, stream)
		s.wait()
		require.Contains(t, words(ok(t, "predict", "-split", "4", s.save(t))), want)
	}
}

// Three goroutines wait for one launch. The last to wake takes 1 ms.
func TestWaitsAtOnceCountOnce(t *testing.T) {
	s := newScript()
	id, began := s.launch("k", "w", 0, 0), s.now
	s.wait()
	s.now += ms
	for range 2 {
		s.host(tracefile.Event{Kind: tracefile.Wait, After: []int64{id}, Dur: s.now - began})
	}
	_, model, err := calibrate(load(t, s))
	require.NoError(t, err)
	require.InEpsilon(t, 3*ms, model.elapsed, 0.01)
}

// The model has one time for a kernel, so it misses that the host hid only the short launch.
func TestAModelThatDoesNotFitSaysSo(t *testing.T) {
	s := newScript()
	s.command(tracefile.Event{Kind: tracefile.Launch, Name: "k"}, 20*ms)
	s.now += 20 * ms
	s.wait()
	s.command(tracefile.Event{Kind: tracefile.Launch, Name: "k"}, 1000)
	s.wait()
	require.Contains(t, words(ok(t, "predict", s.save(t))), "whole run 150%. Single commands lie 100% from their modelled times, on average. The model does not fit")
}

// unzipped returns a trace in testdata.
func unzipped(t *testing.T, name string) string {
	f, err := os.Open("testdata/" + name + ".jsonl.gz")
	require.NoError(t, err)
	z, err := gzip.NewReader(f)
	require.NoError(t, err)
	text, err := io.ReadAll(z)
	require.NoError(t, err)
	require.NoError(t, f.Close())
	return string(text)
}

func recorded(t *testing.T, name string) *run {
	r, err := (&job{file: saveText(t, unzipped(t, name))}).load()
	require.NoError(t, err)
	return r
}

// Real runs are predicted from their own parameters, and from those of another run of the same program.
func TestPredictRecordedRuns(t *testing.T) {
	for _, shape := range []string{"serial", "streams", "goroutines", "whole", "split"} {
		first, second := recorded(t, "runs/"+shape+"-1"), recorded(t, "runs/"+shape+"-2")
		p, own, err := calibrate(first)
		require.NoError(t, err)
		other, err := simulate(second, p)
		require.NoError(t, err)
		t.Logf("%-10s own: device %s, whole %s; other run: device %s, whole %s; %v", shape,
			percent(own.device, measured(first).device), percent(own.elapsed, measured(first).elapsed),
			percent(other.device, measured(second).device), percent(other.elapsed, measured(second).elapsed), p)
		require.Less(t, own.distance(measured(first)), tolerance, shape)
		require.Less(t, other.distance(measured(second)), tolerance, shape)

		p.bandwidth /= 3
		wrong, err := simulate(first, p)
		require.NoError(t, err)
		require.Greater(t, wrong.distance(measured(first)), tolerance, shape)
	}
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
